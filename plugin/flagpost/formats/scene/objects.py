"""A scene as any engine has it: objects in a tree, with fields that may refer to other objects.

Each engine subclasses these to keep their places in its document.
"""

import copy
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import Self

MAX_SIZE = 64 * 2**20
MAX_DEPTH = 128  # of objects in objects, and of values in values
REFERENCE = re.compile("\0([^\0]*)\0")
NAME = "@name"  # the key of the field that holds an object's name, where it has one

_MAX_PATH = 300  # characters; a longer path keeps its end


class Unreadable(Exception):
    """The text is not a scene that Flagpost can read. The message completes "because…"."""


def reference(key: str) -> str:
    """Return the text by which a value refers to an object.

    It cannot be confused with a value, as a file that has a NUL is never parsed.
    """
    return f"\0{key}\0"


def referred_keys(text: str) -> list[str]:
    """Return the key in each of a text's references."""
    return text.split("\0")[1:-1:2]


class Noise(Enum):
    """When a difference in a value is nobody's edit."""

    NEVER = auto()
    ALWAYS = auto()  # an id that the engine chose
    WHEN_NEW = auto()  # the engine adds it by itself, as it does a first uid
    WHEN_DROPPED = auto()  # the engine drops it by itself, as it does a comment; still shown
    WITH_THE_TREE = auto()  # it repeats where an object stands, and changes when others move


class Value:
    """What a field holds, or a part of that.

    `text` is its meaning: two values are equal if their texts are, and their references lead to the
    same objects. `label` is the whole of its name in the editor.
    """

    noise = Noise.NEVER
    frame = ""  # what it holds apart from its parts or items, such as a dictionary's types
    order_matters = False  # of its parts
    merges_by_part = True  # false where the parts depend on each other
    is_routine = False  # every such object has it, so it is not listed for one that came or went
    names_parent = False  # if so, the row of a move stands for its change

    def __init__(self, label: str, text: str) -> None:
        self.label = label
        self.text = text

    def shown(self) -> str:
        """Return it as the editor shows it. References stay, for the caller to name."""
        return self.text

    def color(self) -> str:
        """Return it as "#rrggbbaa" if it is a colour, and else nothing."""
        return ""

    def parts(self) -> "Mapping[str, Value] | None":
        """Return its parts, if they are matched by key. A key holds no reference."""
        return None

    def parts_since(self, old: "Value | None") -> "Mapping[str, Value] | None":
        """Return its parts by the keys that they have in an older version, if that can be told."""
        return self.parts()

    def parts_beside(self, old: "Value | None", other: "Value") -> "Mapping[str, Value] | None":
        """Return its parts for a merge with another version that came from the same old one."""
        return self.parts_since(old)

    def emptied(self) -> "Value | None":
        """Return it without its parts, if a file that leaves it out means just that."""
        return None

    def items(self) -> "Sequence[Value] | None":
        """Return its items, if it is a list. They are compared one by one, and merged as one."""
        return None


class Role(IntEnum):  # which hashes faster than an Enum
    """What an object is to the others."""

    NODE = auto()  # a node, a game object, a prefab instance, or a section of settings
    COMPONENT = auto()  # belongs to its parent, and is ordered apart from that one's nodes
    RESOURCE = auto()  # exists for those that refer to it; its parent is the first of them
    LINK = auto()  # stands for something in another file, and exists for those that refer to it


@dataclass(eq=False, kw_only=True)
class SceneObject:
    """One object of a scene. Its fields are read only when they are first needed.

    `source` is all its text, with references in place of ids and paths. Where two versions' sources
    are the same, so are their fields.
    """

    key: str  # unique within one file
    name: str
    type: str
    source: str
    role: Role = Role.NODE
    parent: str | None = None
    needs: str | None = None  # another object that it goes with, as a connection with its target
    rank: int | None = None  # its place among its siblings of the same role, where that matters
    identity: Hashable = None  # if two sides both add it under one parent, they added one object

    is_only_a_heading = False  # if so, a side that removed it has just removed each of its fields
    order_matters = False  # of its fields
    omits_defaults = False  # if so, leaving a field out is a choice of its value too

    @cached_property
    def fields(self) -> Mapping[str, Value]:
        return self.read_fields()

    def read_fields(self) -> Mapping[str, Value]:
        """Return its fields by key, in the file's order. Raises Unreadable."""
        raise NotImplementedError

    @property
    def on_demand(self) -> bool:
        """Whether it exists only for the objects that refer to it."""
        return self.role in (Role.RESOURCE, Role.LINK)


class Scene:
    """The objects of one file. Every byte of the file is in some object's source, or is noise."""

    # Whether its writer empties a reference to what a pick removed. If not, the whole value goes.
    empties_references = False

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self._tree = object()  # the same for all versions that come from it by `with_objects`
        self.objects = {each.key: each for each in objects}
        if len(self.objects) != len(objects):
            raise Unreadable("two of its objects have the same id or path")
        self.children: dict[SceneObject | None, list[SceneObject]] = {}
        for each in objects:
            parent = None if each.parent is None else self.objects.get(each.parent)
            self.children.setdefault(parent, []).append(each)
        level, reached = self.children.get(None, []), 0
        for _ in range(MAX_DEPTH):
            reached += len(level)
            level = [child for parent in level for child in self.children.get(parent, ())]
        if level:
            raise Unreadable(f"its objects are nested more than {MAX_DEPTH} deep")
        if reached != len(objects):
            raise Unreadable("one of its objects is its own ancestor")

    def with_objects(self, edited: Mapping[str, SceneObject]) -> Self:
        """Return a version in which these objects have other fields, and the rest are shared.

        They must keep their keys and their places in the tree, and add or mend no problem.
        """
        scene = copy.copy(self)
        scene.objects = {**self.objects, **edited}
        scene.children = dict(self.children)
        for parent in set(map(self.parent, edited.values())):
            scene.children[parent] = [scene.objects[each.key] for each in self.children[parent]]
        for key, each in edited.items():
            if children := scene.children.pop(self.objects[key], None):
                scene.children[each] = children
        return scene

    def shares_tree(self, other: "Scene") -> bool:
        """Return whether two versions are known to differ only in their objects' fields."""
        return self._tree is other._tree

    def unshared(self, other: "Scene") -> list[SceneObject]:
        """Return the objects that may differ from those of a version with the same tree."""
        return [each for key, each in self.objects.items() if each is not other.objects[key]]

    def parent(self, child: SceneObject) -> SceneObject | None:
        return None if child.parent is None else self.objects.get(child.parent)

    def respelled(self, later: Mapping[str, SceneObject]) -> str | None:
        """Return its text with what the engine has since rewritten, or None if there is nothing.

        `later` has a later version of the objects, by their keys here.
        """
        return None

    def path(self, target: SceneObject) -> str:
        """Return the names from the top of the scene down to an object."""
        path = target.name
        parent = self.parent(target)
        while parent and len(path) < _MAX_PATH:
            path = f"{parent.name}/{path}"
            parent = self.parent(parent)
        return path[-_MAX_PATH:]
