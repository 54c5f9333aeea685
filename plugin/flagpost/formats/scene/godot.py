"""Reading Godot's text scenes and resources, of version 3 and 4."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from flagpost.base.task import Task
from flagpost.formats.scene.objects import SceneObject, Unreadable, reference

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|["\[\](){{}}\n]', re.DOTALL)
_SPACE = re.compile(r"(?:\s++|;[^\n]*+)*+")
_PROPERTY = re.compile(rf"({_STRING}|[^=\n]++)\s*+=\s*+", re.DOTALL)
_ATTRIBUTE = re.compile(rf'\b(\w++)=((?:{_STRING}|\([^)]*+\)|\[[^\]]*+\]|[^\s"(\[])++)', re.DOTALL)
_RESOURCE = re.compile(rf'{_STRING}|(Ext|Sub)Resource\(\s*+"?([^"()\s]*+)"?\s*+\)', re.DOTALL)
_PLACE = ("name", "type", "parent", "index", "id", "unique_id", "parent_id_path")
_LONGEST_HEADING = 20_000


@dataclass
class _Section:
    """A heading in square brackets, and the properties below it."""

    tag: str
    attributes: dict[str, str]
    properties: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "").strip('"')


def _end_of_line(text: str, start: int) -> int:
    """Find where a line ends. It goes on for as long as a string or a bracket is open."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in "[({":
            depth += 1
        elif token[0] in "])}":
            depth -= 1
        if token[0] == '"' or depth < 0:
            raise Unreadable
        if token[0] == "\n" and not depth:
            return token.start()
    raise Unreadable


def _sections(text: str, task: Task) -> Iterator[_Section]:
    at, section = 0, None
    while (space := _SPACE.match(text, at)) and (at := space.end()) < len(text):
        task.check()
        if text[at] == "[":
            end = _end_of_line(text, at)
            heading = text[at + 1 : end].rstrip().removesuffix("]")
            at = end
            if len(heading) > _LONGEST_HEADING:
                raise Unreadable
            tag, _, rest = heading.partition(" ")
            section = _Section(tag, dict(_ATTRIBUTE.findall(rest)), {})
            yield section  # its properties are filled in as they are read
        elif section and (start := _PROPERTY.match(text, at)):
            at = _end_of_line(text, start.end())
            section.properties[start[1].strip().strip('"')] = text[start.end() : at].strip()
        else:
            raise Unreadable


def read(text: str, task: Task) -> list[SceneObject]:
    """Read the nodes and resources of a .tscn or .tres file. Raises Unreadable."""
    sections = list(_sections(text + "\n", task))
    if not sections:
        raise Unreadable
    files = {s["id"]: s["path"].removeprefix("res://") for s in sections if s.tag == "ext_resource"}

    def resolve(match: re.Match[str]) -> str:
        if match[1] == "Ext":
            return files.get(match[2], "a missing resource")
        return reference(f"sub {match[2]}") if match[1] else match[0]

    objects: list[SceneObject] = []
    nodes: dict[str, SceneObject] = {}
    for section in sections:
        given = {
            k: v for k, v in section.attributes.items() if k not in _PLACE
        } | section.properties
        fields = {name: _RESOURCE.sub(resolve, value) for name, value in given.items()}
        kind = section["type"] or fields.get("instance", "")
        match section.tag:
            case "node":
                parent, name = section["parent"], section["name"]
                path = "." if not parent else name if parent == "." else f"{parent}/{name}"
                # An instanced scene's nodes are not listed, though one below them may be.
                above = parent
                while above and above not in nodes:
                    above = above.rpartition("/")[0]
                owner = above or ("." if parent else None)
                name = path.removeprefix(f"{owner}/") if parent else name
                objects.append(
                    SceneObject(path, name, kind, owner, fields, section["unique_id"], len(objects))
                )
                nodes[path] = objects[-1]
            case "resource":
                objects.append(
                    SceneObject(".", sections[0]["type"], sections[0]["type"], None, fields)
                )
            case "sub_resource":
                objects.append(SceneObject(f"sub {section['id']}", kind, kind, None, fields))
            case "connection" if source := nodes.get(section["from"], nodes.get(".")):
                rest = (
                    f"{k}={v}"
                    for k, v in fields.items()
                    if k not in ("signal", "from", "to", "method")
                )
                label = f"signal {section['signal']} → {section['to']}.{section['method']}()"
                source.fields[label] = " ".join(["connected", *rest])
            case "editable" if "." in nodes:
                nodes["."].fields[f"editable children of {section['path']}"] = "true"
    _nest_resources(objects)
    return objects


def _nest_resources(objects: list[SceneObject]) -> None:
    """Put each built-in resource under the first field that uses it, as it has no name."""
    free = {
        scene_object.key: scene_object
        for scene_object in objects
        if scene_object.key.startswith("sub ")
    }
    queue = [scene_object for scene_object in objects if scene_object.key not in free]
    for owner in queue:
        for name, value in list(owner.fields.items()):
            for key in value.split("\0")[1::2]:
                if resource := free.pop(key, None):
                    resource.parent, resource.name = owner.key, name
                    queue.append(resource)
                    if value == reference(key):
                        del owner.fields[name]
