"""Reading a Godot scene or resource file into objects.

A node's parent is the nearest node above it that this file creates. What lies between, inside an
instanced scene, is part of its name. So nothing moves when an override there comes or goes.
"""

import re

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.godot.document import (
    STRING,
    Heading,
    Section,
    heading_of,
    parse,
    unquoted,
)
from flagpost.formats.scene.godot.ids import CALLS, key_of, with_references
from flagpost.formats.scene.godot.model import FILE, ROOT, GodotObject, GodotScene, Slot, joined
from flagpost.formats.scene.objects import MAX_DEPTH, REFERENCE, Role, Unreadable, reference

_BEGINNING = re.compile(r"(?:\s++|;[^\n]*+)*+\[gd_(?:scene|resource)[\s\]]")
_SUB_RESOURCE = re.compile(
    rf"({STRING})(?::\s*+\0(SubResource [^\0]*+)\0)?|{REFERENCE.pattern}|;[^\n]*+"
)


def recognises(text: str) -> bool:
    """Return whether a file begins as a scene or a resource does."""
    return _BEGINNING.match(text) is not None


def read(
    text: str, find_asset: FindAsset, task: Task, like: GodotScene | None = None
) -> GodotScene:
    """Read a .tscn or .tres file. Raises Unreadable."""
    if not recognises(text):
        raise Unreadable("it does not begin as a Godot scene or resource does")
    document = parse(text, task)
    reader = _Reader()
    known = {each.section.heading: each.heading for each in like.sections.values()} if like else {}
    for section in document.sections:
        task.check()
        reader.add(section, known.get(section.heading) or heading_of(section))
    file = reader.objects[FILE]
    file.last_comments = document.tail.strip()
    file.source += file.last_comments
    if ROOT in reader.objects:
        file.parent = ROOT
    _nest_resources(reader.objects, task)
    return GodotScene(document, list(reader.objects.values()))


class _Reader:
    """Makes an object of each section, in the file's order."""

    def __init__(self) -> None:
        self.objects: dict[str, GodotObject] = {}
        self._created: dict[str, GodotObject] = {}  # nodes by path, without overrides

    def add(self, section: Section, heading: Heading) -> None:
        attributes = {name: with_references(a.value) for name, a in heading.attributes.items()}
        each = GodotObject(
            key="",
            name="",
            type=heading.value("type"),
            source="",
            tag=section.tag,
            section=section,
            heading=heading,
            attributes=attributes,
        )
        in_source = self._describe(each, attributes)
        each.omits_defaults = each.tag not in ("ext_resource", "editable") and not each.is_override
        changes = {name: attributes.get(name) for name in heading.attributes} | in_source
        each.source = section.comments + heading.respelled(changes) + with_references(section.body)
        if each.key in self.objects:
            if each.tag in CALLS:
                raise Unreadable(f"the id on line {section.line} is used twice")
            each.key += f"\n{section.line}"
        self.objects[each.key] = each

    def _describe(self, each: GodotObject, attributes: dict[str, str]) -> dict[str, str]:
        """Fill in an object, and respell its attributes. Return those that its source spells."""
        if not self.objects:
            each.key, each.name, each.type, each.role = FILE, "file", "", Role.COMPONENT
            attributes.pop("load_steps", None)
        elif each.tag == "node":
            return self._node(each, attributes)
        elif each.tag == "resource":
            if ROOT in self.objects:
                raise Unreadable(f"line {each.section.line} begins a second main resource")
            file = self.objects[FILE].heading
            each.key, each.identity, each.type = ROOT, ROOT, file.value("type")
            each.name = file.value("script_class") or each.type
        elif each.tag in CALLS:
            _resource(each, attributes)
        elif each.tag == "connection":
            self._connection(each, attributes)
        elif each.tag == "editable":
            each.parent, rest = self._locate(each, "path")
            attributes["path"] = f'"{rest}"'
            each.key, each.role = f"editable {each.heading.value('path')}", Role.COMPONENT
            each.name = "Editable Children" if rest == "." else f"{rest}/Editable Children"
            each.identity = each.tag, rest
        else:
            raise Unreadable(
                f"the heading on line {each.section.line} is of no kind that Godot has"
            )
        return {}

    def _node(self, node: GodotObject, attributes: dict[str, str]) -> dict[str, str]:
        name = _required(node, "name")
        in_source = {"name": attributes["name"]}
        node.name, node.path, node.rank = name, ".", len(self.objects)
        if "parent" in attributes:
            node.parent, rest = self._locate(node, "parent")
            written = unquoted(attributes.pop("parent"))
            in_source["parent"] = f'"{rest if written == joined(written) else written}"'
            node.name = name if rest == "." else f"{rest}/{name}"
            node.path = joined(written, name)
            attributes["name"] = f'"{node.name}"'
        node.key = f"node {node.path}"
        if instance := attributes.get("instance"):
            scene = self.objects.get(instance.strip("\0"))
            node.type = scene.name if scene else "a missing scene"
        node.identity = node.name, node.type
        if node.path == "." or not node.is_override:
            self._created.setdefault(node.path, node)
        return in_source

    def _connection(self, each: GodotObject, attributes: dict[str, str]) -> None:
        signal, method = _required(each, "signal"), _required(each, "method")
        each.parent, sender = self._locate(each, "from")
        each.needs, receiver = self._locate(each, "to")
        attributes["from"] = f'"{sender}"'
        if each.needs:
            inside = "" if receiver == "." else f"/{receiver}"
            attributes["to"] = f'"{reference(each.needs)}{inside}"'
        each.key = f"connection {len(self.objects)}"
        each.name = joined(sender, f"{signal} → {method}()")
        each.type, each.role = "Connection", Role.COMPONENT
        each.identity = each.name, each.heading.value("to")

    def _locate(self, each: GodotObject, attribute: str) -> tuple[str | None, str]:
        """Return the last created node on an attribute's path, and the rest of that path."""
        path = joined(_required(each, attribute))
        if found := self._created.get(path):
            return found.key, "."
        names = path.split("/")
        if len(names) > MAX_DEPTH:
            raise Unreadable(f"its objects are nested more than {MAX_DEPTH} deep")
        for length in reversed(range(len(names))):
            if found := self._created.get("/".join(names[:length]) or "."):
                return found.key, "/".join(names[length:])
        return None, path


def _resource(each: GodotObject, attributes: dict[str, str]) -> None:
    each.key = key_of(each.tag, _required(each, "id"))
    del attributes["id"]
    if each.tag == "ext_resource":
        each.role, each.name = Role.LINK, _required(each, "path").removeprefix("res://")
        each.identity = each.name
    else:
        each.role, each.name = Role.RESOURCE, each.type


def _required(each: GodotObject, attribute: str) -> str:
    if attribute not in each.heading.attributes:
        raise Unreadable(f"the heading on line {each.section.line} has no {attribute}")
    return each.heading.value(attribute)


def _nest_resources(objects: dict[str, GodotObject], task: Task) -> None:
    """Put each sub-resource under its first user, and name it for the field that uses it."""
    free = {key: each for key, each in objects.items() if each.role == Role.RESOURCE}
    queue = [each for each in objects.values() if each.key not in free]
    while queue or free:
        queue = queue or [free.popitem()[1]]  # an unused one; users come last in a file
        for user in queue:
            task.check()
            user.uses = _slots(user)
            for slot, keys in user.uses.items():
                for resource in filter(None, (free.pop(key, None) for key in keys)):
                    resource.parent, resource.name = user.key, slot.entry or slot.name
                    if len(keys) == 1 and user.identity is not None:
                        resource.identity = user.path or user.identity, slot, resource.type
                    queue.append(resource)
        queue = []


def _slots(user: GodotObject) -> dict[Slot, list[str]]:
    slots: dict[Slot, list[str]] = {}
    if "\0SubResource " in user.source:
        for name, text in user.properties.items():
            for entry, in_entry, plain in _SUB_RESOURCE.findall(text) if "\0" in text else ():
                if (key := in_entry or plain).startswith("SubResource "):
                    slots.setdefault(Slot(unquoted(name), unquoted(entry)), []).append(key)
    return slots
