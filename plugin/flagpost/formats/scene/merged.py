"""The outcome of a merge, which says for each object and value whose text an engine writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple, TypeAlias

from flagpost.formats.scene.objects import SceneObject, Value


class Source(IntEnum):  # which hashes faster than an Enum
    """One of the two changed versions. Ours is the file that the other's changes are put into."""

    OURS = auto()
    THEIRS = auto()


class Taken(NamedTuple):
    """A value as one side has it. Its references are to that side's keys."""

    source: Source
    value: Value


class Mixed(NamedTuple):
    """A value that both sides have, with parts from each, in their merged order."""

    ours: Value
    theirs: Value
    parts: "Mapping[str, MergedValue]"


MergedValue: TypeAlias = Taken | Mixed


@dataclass(eq=False)
class MergedObject:
    """An object of the result, with its version on each side that has one."""

    ours: SceneObject | None
    theirs: SceneObject | None
    # In their merged order. None leaves it as our side has it or, failing that, as theirs has.
    fields: Mapping[str, MergedValue] | None = None
    parent: "MergedObject | None" = None  # None for a resource, which has only users
    placed_by: Source = Source.OURS  # the side whose parent it has
    children: "list[MergedObject]" = field(default_factory=list)  # in their merged order


@dataclass(frozen=True)
class MergedScene:
    """The objects of the result. One of ours that is not among them is to be removed."""

    objects: list[MergedObject]  # in our file's order, with theirs after what they followed
    top: list[MergedObject]  # those without a parent, in their merged order
    by_key: Mapping[Source, Mapping[str, MergedObject]]
    # If so, all versions share a tree. Only objects with merged fields are given, and none goes.
    only_fields: bool = False

    def target(self, source: Source, key: str) -> MergedObject | None:
        """Return what one side's reference leads to. None means it dangled on that side too."""
        return self.by_key[source].get(key)
