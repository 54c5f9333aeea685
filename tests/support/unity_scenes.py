"""Unity scenes written as the editor writes them, and random edits to them."""

import copy
from dataclasses import dataclass, field

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import MergeOptions
from flagpost.formats.scene import diff, rows

SCRIPT, PREFAB = "a1" * 16, "b2" * 16
find_asset = {SCRIPT: "Assets/Mover.cs", PREFAB: "Assets/Chest.prefab"}.get


def asset(*documents):
    heading = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
    return heading + "".join(f"--- !u!{each}\n" for each in documents)


def data_asset(fields):
    return asset(f"114 &11400000\nMonoBehaviour:\n  m_Name: Data\n{fields}")


def instance(overrides, file_id=1, father=0):
    items = "".join(
        f"\n    - target: {{fileID: {part}, guid: {PREFAB},\n        type: 3}}"
        f"\n      propertyPath: {path}\n      value: {value}\n      objectReference: {{fileID: 0}}"
        for (part, path), value in overrides.items()
    )
    return (
        f"1001 &{file_id}\nPrefabInstance:\n  m_Modification:\n"
        f"    m_TransformParent: {{fileID: {father}}}\n    m_Modifications:{items or ' []'}\n"
        f"  m_SourcePrefab: {{fileID: 100100000, guid: {PREFAB}, type: 3}}"
    )


def stripped(file_id, part, owner=1):
    return (
        f"4 &{file_id} stripped\nTransform:\n"
        f"  m_CorrespondingSourceObject: {{fileID: {part}, guid: {PREFAB}, type: 3}}\n"
        f"  m_PrefabInstance: {{fileID: {owner}}}"
    )


def changes(old, new):
    """Return the rows of a diff as (object, field or kind, old, new)."""
    found = scene.changes(_bytes(old), _bytes(new), find_asset, Task(), diff.FOR_A_LIST)
    return [(row.object, row.field or row.kind, row.old, row.new) for row in rows.flatten(found)]


def merge(base, ours, theirs, pick=None):
    """Merge by object, without the short cut for a side that is unchanged."""
    options = MergeOptions(lambda _: pick, find_asset, Task())
    return scene._merge(_bytes(base), _bytes(ours), _bytes(theirs), options)


def _bytes(version):
    return str(version).encode(errors="surrogateescape")


@dataclass
class Thing:
    """A game object or a prefab instance. Its transform's file ID follows its own."""

    name: str
    parent: int = 0
    is_instance: bool = False
    x: int = 0
    scripts: dict = field(default_factory=dict)  # speed by file ID
    target: int = 0  # the transform that its scripts follow


@dataclass
class Level:
    """Things by file ID, in the order of the Hierarchy."""

    things: dict
    lists_roots: bool = True  # as Unity does since 2022

    def copy(self):
        return copy.deepcopy(self)

    def children(self, parent):
        return [key for key, each in self.things.items() if each.parent == parent]

    def family(self, key):
        return {key}.union(*map(self.family, self.children(key)))

    def __str__(self):
        documents = [text for key in sorted(self.things) for text in self._documents(key)]
        if self.lists_roots:
            roots = [key + (not self.things[key].is_instance) for key in self.children(0)]
            documents.append(
                f"1660057539 &9223372036854775807\nSceneRoots:\n  m_Roots:{_list(roots)}"
            )
        return asset(*documents)

    def _documents(self, key):
        thing = self.things[key]
        father, place = thing.parent and thing.parent + 1, self.children(thing.parent).index(key)
        if thing.is_instance:
            overrides = {(7, "m_Name"): thing.name, (8, "m_LocalPosition.x"): thing.x}
            overrides |= {} if self.lists_roots else {(8, "m_RootOrder"): place}
            overrides |= {(9, f"speed{n}"): speed for n, speed in sorted(thing.scripts.items())}
            yield instance(overrides, key, father)
            if father or self.children(key) or key + 1 in (x.target for x in self.things.values()):
                yield stripped(key + 1, 8, key)
            return
        components = _list([key + 1, *thing.scripts], "component: ")
        yield (
            f"1 &{key}\nGameObject:\n  m_ObjectHideFlags: 0\n  serializedVersion: 6\n"
            f"  m_Component:{components}\n  m_Name: {thing.name}"
        )
        yield (
            f"4 &{key + 1}\nTransform:\n  m_GameObject: {{fileID: {key}}}\n"
            f"  m_LocalPosition: {{x: {thing.x}, y: 0, z: 0}}\n"
            f"  m_Children:{_list([child + 1 for child in self.children(key)])}\n"
            f"  m_Father: {{fileID: {father}}}"
        ) + ("" if self.lists_roots else f"\n  m_RootOrder: {place}")
        for file_id, speed in thing.scripts.items():
            yield (
                f"114 &{file_id}\nMonoBehaviour:\n  m_GameObject: {{fileID: {key}}}\n"
                f"  m_Script: {{fileID: 11500000, guid: {SCRIPT},\n    type: 3}}\n  m_Name: \n"
                f"  speed: {speed}\n  target: {{fileID: {thing.target}}}"
            )


def _list(file_ids, word=""):
    return "".join(f"\n  - {word}{{fileID: {each}}}" for each in file_ids) or " []"


def random_level(chance):
    """Return a level whose roots are named 1000 and 2000, at least."""
    level = Level({1000: Thing("Left"), 2000: Thing("Right")}, chance.random() < 0.5)
    for _ in range(8):
        _add(level, chance, chance.choice([0, *level.things]))
    return level


def _add(level, chance, parent):
    key = chance.randrange(1000, 10**8) * 10
    scripts = {key + 2: 5} if chance.random() < 0.6 else {}
    level.things[key] = Thing(f"Thing{key}", parent, chance.random() < 0.3, scripts=scripts)


def edit(level, chance, root):
    """Make one edit at or below a root, and return whether it changed the file."""
    before, family = str(level), sorted(level.family(root))
    key, number = chance.choice(family), chance.randrange(10, 10**6)
    thing, inside = level.things[key], level.family(key)
    match chance.choice(["x", "name", "add", "script", "drop", "target", "move", "last", "remove"]):
        case "x":
            thing.x = number
        case "name":
            thing.name = f"Name{number}"
        case "add":
            _add(level, chance, key)
        case "script":
            thing.scripts[key + chance.randrange(2, 6)] = number
        case "drop" if thing.scripts:
            thing.scripts.popitem()
        case "target" if len(thing.scripts) == 1 and not thing.is_instance:
            thing.target = chance.choice(family) + 1
        case "move" if key != root:
            thing.parent = chance.choice([each for each in family if each not in inside])
        case "last" if key != root:
            level.things[key] = level.things.pop(key)
        case "remove" if key != root:
            level.things = {k: each for k, each in level.things.items() if k not in inside}
    for each in level.things.values():
        if each.target - 1 not in level.things or not each.scripts:
            each.target = 0
    return str(level) != before
