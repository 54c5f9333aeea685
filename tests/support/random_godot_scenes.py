"""Random scenes and edits to them, saved as Godot saves them. Nothing here reads with Flagpost."""

import copy
import itertools
import re
from dataclasses import dataclass, field

DIALECTS = ("Godot 3", "Godot 4", "Godot 4.6")
PICTURES = 40  # a scene's textures are 0.tres, 1.tres and so on
_SIZE = 12


@dataclass
class Node:
    name: str
    parent: int | None  # a lower number than its own
    fields: dict
    picture: int | None = None  # of an external resource
    material: int | None = None  # a value in its sub-resource
    signals: dict = field(default_factory=dict)  # their targets by method


@dataclass
class Scene:
    dialect: str
    nodes: dict
    ids: dict = field(default_factory=dict)

    def after(self, edits):
        scene = copy.deepcopy(self)
        for _, edit in edits:
            edit(scene.nodes)
        return scene

    def path(self, number):
        node = self.nodes[number]
        return f"{self.path(node.parent)}/{node.name}".removeprefix("./") if number else "."

    def text(self):
        nodes = {number: self.nodes[number] for number in self._walk(0)}
        pictures = sorted({n.picture for n in nodes.values()} - {None})
        owners = [number for number, node in nodes.items() if node.material is not None]
        self._give_ids("Ext", pictures)
        self._give_ids("Sub", owners)
        steps = f" load_steps={len(pictures + owners) + 1}" if pictures or owners else ""
        old = self.dialect == "Godot 3"
        blocks = [f"[gd_scene{steps} format={2 if old else 3}]\n"]
        link = '[ext_resource type="Texture2D" path="res://{}.tres" id={}]\n'
        blocks.append("".join(link.format(each, self._id("Ext", each)) for each in pictures))
        blocks += [
            f'[sub_resource type="CanvasItemMaterial" id={self._id("Sub", owner)}]\n'
            f'resource_name = "m{nodes[owner].material}"\n'
            for owner in owners
        ]
        blocks += [self._node(number, node) for number, node in nodes.items()]
        signal = '[connection signal="ready" from="{}" to="{}" method="{}"]\n'
        blocks.append(
            "".join(
                signal.format(self.path(number), self.path(target), method)
                for number, node in nodes.items()
                for method, target in node.signals.items()
            )
        )
        return "\n".join(filter(None, blocks))

    def _walk(self, parent):
        yield parent
        for number, node in self.nodes.items():
            if node.parent == parent:
                yield from self._walk(number)

    def _give_ids(self, kind, resources):
        """Godot 3 counts anew at each save. A new id is the lowest free one, so sides collide."""
        last = {} if self.dialect == "Godot 3" else self.ids.get(kind, {})
        kept = {each: last[each] for each in resources if each in last}
        free = (n for n in itertools.count(1) if n not in kept.values())
        self.ids[kind] = {each: kept.get(each) or next(free) for each in resources}

    def _id(self, kind, resource):
        number = self.ids[kind][resource]
        return number if self.dialect == "Godot 3" else f'"{number}_a"'

    def _node(self, number, node):
        heading = f'node name="{node.name}" type="Sprite2D"'
        heading += f' parent="{self.path(node.parent)}"' if number else ""
        heading += f" unique_id={number + 1}" if self.dialect == "Godot 4.6" else ""
        call = "{}Resource( {} )" if self.dialect == "Godot 3" else "{}Resource({})"
        fields = {f"metadata/{name}": value for name, value in node.fields.items()}
        if node.material is not None:
            fields["material"] = call.format("Sub", self._id("Sub", number))
        if node.picture is not None:
            fields["texture"] = call.format("Ext", self._id("Ext", node.picture))
        return f"[{heading}]\n" + "".join(f"{name} = {text}\n" for name, text in fields.items())


def random_scene(chance, dialect):
    """Its last four nodes are leaves that nothing refers to."""
    nodes = {}
    for number in range(_SIZE):
        parent = chance.randrange(min(number, _SIZE - 4)) if number else None
        nodes[number] = _new_node(chance, number, parent)
    scene = Scene(dialect, nodes)
    scene.text()  # gives it its ids
    return scene


def _new_node(chance, number, parent):
    return Node(
        f"N{number}",
        parent,
        dict.fromkeys("abcd", number),
        chance.choice([None, chance.randrange(4)]),
        chance.choice([None, 0, number]),
        chance.choice([{}, {f"on_{number}": chance.randrange(_SIZE - 4)}]),
    )


def random_edits(chance, scene, side):
    """Edits to some even or, for side 1, odd nodes. Each comes with the node that it is about."""
    numbers = chance.sample(range(side, _SIZE, 2), chance.randint(1, 5))
    return [_random_edit(chance, scene.nodes[number], number) for number in numbers]


def _random_edit(chance, node, number):
    def setting(name, value):
        return f"N{number}", lambda nodes: setattr(nodes[number], name, value)

    other = chance.randrange(_SIZE - 4)
    child = _new_node(chance, 100 + number, other)
    edits = [
        setting("name", f"N{number}x"),
        setting("fields", node.fields | {chance.choice("ae"): -1}),
        setting("picture", chance.randrange(4, PICTURES)),
        setting("material", 100 + number),
        setting("signals", node.signals | {f"new_{number}": other}),
        (child.name, lambda nodes: nodes.update({100 + number: copy.deepcopy(child)})),
    ]
    for name, nothing in (("picture", None), ("material", None), ("signals", {})):
        if getattr(node, name) != nothing:
            edits.append(setting(name, nothing))
    if other < number and other != node.parent:
        edits += [setting("parent", other)] * 2
    if number >= _SIZE - 4:
        edits += [(node.name, lambda nodes: nodes.pop(number))] * 2
    return chance.choice(edits)


def meaning(text):
    """A scene's sections in no order, with each resource in place of its id."""
    resources, found = {}, []
    for section in re.split(r"\n+(?=\[)", text.strip()):
        section = re.sub(r"(\w+)Resource\( ?(\S+) ?\)", lambda m: resources[m[1], m[2]], section)
        if defined := re.match(r"\[(ext|sub)_resource.*( id=(\S+))\]", section):
            key = defined[1].title(), defined[3]
            assert key not in resources
            resources[key] = section = section.replace(defined[2], "")
        found.append(section)
    return sorted(found)
