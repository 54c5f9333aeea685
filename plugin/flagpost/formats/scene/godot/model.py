"""The objects of a Godot scene or resource file: one for each of its sections."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from flagpost.formats.scene.godot.document import (
    STRING,
    Document,
    Heading,
    Section,
    Statement,
    statements,
    unquoted,
)
from flagpost.formats.scene.godot.ids import with_references
from flagpost.formats.scene.godot.poses import with_transform
from flagpost.formats.scene.godot.properties import fields_of
from flagpost.formats.scene.objects import Noise, Role, Scene, SceneObject, Value

FILE, ROOT = "file", "node ."  # the keys of the file's heading, and of its root or main resource
COMMENTS, LAST_COMMENTS, GROUP, NODE_PATH = "@;", "@;;", "@group ", "@node_paths "
LISTS = {"groups": GROUP, "node_paths": NODE_PATH}  # attributes with a field for each item

_ADDED_BY_GODOT = (
    "uid",
    "unique_id",
    "parent_id_path",
    "owner_uid_path",
    "from_uid_path",
    "to_uid_path",
)
_NOISE = dict.fromkeys(_ADDED_BY_GODOT, Noise.WHEN_NEW) | {"index": Noise.WITH_THE_TREE}
_ITSELF = (("from", '"."'), ("path", '"."'))  # these say no more than the parent does
_STRING = re.compile(rf"({STRING})|;[^\n]*+")


class Word(Value):
    """A value of a heading, or some comments."""

    def __init__(self, label: str, text: str, shown: str, noise: Noise = Noise.NEVER) -> None:
        super().__init__(label, text)
        self._shown = shown
        self.noise = noise

    def shown(self) -> str:
        return self._shown


class NodeExport(Word):
    """A property that its node's heading lists in `node_paths`. The two come and go together."""

    def __init__(self, path: Value) -> None:
        super().__init__(path.label, f"the node at {path.text}", path.shown())
        self.path = path


class Slot(NamedTuple):
    """Where an object uses a sub-resource."""

    name: str  # of the property
    entry: str  # the key in a dictionary, if it is in one


@dataclass(eq=False, kw_only=True)
class GodotObject(SceneObject):
    """A section of a file."""

    tag: str
    section: Section
    heading: Heading
    attributes: Mapping[str, str]  # those that are fields, with references for ids and paths
    path: str = ""  # of a node, from the root
    last_comments: str = ""  # of the file, which its heading holds
    uses: dict[Slot, list[str]] = field(default_factory=dict)  # keys of sub-resources

    @cached_property
    def statements(self) -> list[Statement]:
        return statements(self.section.body)

    @cached_property
    def properties(self) -> dict[str, str]:
        """Its properties' texts by name, with references for ids."""
        return {each.name: with_references(each.value) for each in self.statements}

    @property
    def is_instance(self) -> bool:
        """Whether it is another scene, whose nodes this file does not list."""
        return "instance" in self.attributes or "instance_placeholder" in self.attributes

    @property
    def is_override(self) -> bool:
        """Whether it only sets properties of a node that comes from another scene."""
        return self.tag == "node" and not ("type" in self.attributes or self.is_instance)

    def listed(self, attribute: str) -> list[str]:
        """Return the strings in an attribute, with their quotes."""
        return [each for each in _STRING.findall(self.attributes.get(attribute, "")) if each]

    def read_fields(self) -> Mapping[str, Value]:
        fields = dict(self._heading_fields())
        fields |= fields_of(self.type, self.properties)
        if self.tag == "node" and "layout_mode" in fields:
            fields["layout_mode"].noise = Noise.WHEN_NEW  # Godot gives every Control one
        for name in dict.fromkeys(self.listed("node_paths")):
            if key := next((k for k in (name, unquoted(name)) if k in fields), None):
                fields[key] = NodeExport(fields[key])
            else:
                fields[NODE_PATH + name] = Word("node_paths", name, unquoted(name))
        leads = [self.section.comments, self.heading.closing.partition("]")[2]]
        leads += [each.lead for each in self.statements]
        for key, text in ((COMMENTS, "".join(leads)), (LAST_COMMENTS, self.last_comments)):
            if lines := "\n".join(filter(None, map(str.strip, text.split("\n")))):
                fields[key] = Word("comments", lines, lines, Noise.WHEN_DROPPED)
        return fields

    def _heading_fields(self) -> Iterator[tuple[str, Value]]:
        for name, text in self.attributes.items():
            if name not in LISTS and (name, text) not in _ITSELF:
                shown = self.type if name == "instance" else unquoted(text).removeprefix("res://")
                yield f"@{name}", Word(name, text, shown, _NOISE.get(name, Noise.NEVER))
        for group in self.listed("groups"):
            yield GROUP + group, Word("group", group, unquoted(group))


class GodotScene(Scene):
    """A .tscn or .tres file."""

    def __init__(self, document: Document, sections: Sequence[GodotObject]) -> None:
        super().__init__(sections)
        self.document = document
        self.sections = {each.key: each for each in sections}
        self.is_godot_3 = sections[0].heading.value("format") in ("1", "2")

    def respelled(self, later: Mapping[str, SceneObject]) -> str | None:
        changed = {}
        for node in self.tagged("node"):
            saved = later.get(node.key)
            if isinstance(saved, GodotObject) and saved.section.body != node.section.body:
                changed[node.section] = with_transform(node.section, saved.section, node.type)
        if all(old is new for old, new in changed.items()):
            return None
        sections = [changed.get(each, each) for each in self.document.sections]
        return self.document._replace(sections=sections).text()

    def tagged(self, *tags: str) -> list[GodotObject]:
        """Return the sections of some kinds, in the file's order."""
        return [each for each in self.sections.values() if each.tag in tags]

    def below(self, parent: GodotObject, role: Role = Role.NODE) -> list[GodotObject]:
        """Return an object's children of one role."""
        children = self.children.get(parent, [])
        return [self.sections[each.key] for each in children if each.role == role]


def joined(*paths: str) -> str:
    """Join paths of nodes, and spell the result as Godot does."""
    names = "/".join(paths).split("/")
    if "" in names or "." in names:
        names = [name for name in names if name not in ("", ".")]
    return "/".join(names) or "."
