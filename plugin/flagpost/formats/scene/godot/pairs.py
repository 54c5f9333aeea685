"""The objects of two versions that have been found to be the same."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from flagpost.formats.scene.godot.model import GodotObject

Pair: TypeAlias = tuple[GodotObject, GodotObject]
Sign: TypeAlias = Callable[[GodotObject], Hashable]  # what an object is known by, or None
Group: TypeAlias = tuple[list[GodotObject], list[GodotObject]]


class Pairs:
    """Pairs of an old and a new object. Each object is in one at most."""

    def __init__(self) -> None:
        self.found: list[Pair] = []
        self._old_keys: dict[GodotObject, str] = {}

    def __contains__(self, each: object) -> bool:
        return each in self._old_keys

    def add(self, old: GodotObject, new: GodotObject) -> None:
        """Pair two objects, unless either has its partner."""
        if old not in self and new not in self:
            self.found.append((old, new))
            self._old_keys[old] = self._old_keys[new] = old.key

    def old_key(self, each: GodotObject | None) -> str | None:
        """Return the key that an object of either version has in the old one, if it is paired."""
        return self._old_keys.get(each) if each else None

    def groups(
        self, old: Iterable[GodotObject], new: Iterable[GodotObject], sign: Sign
    ) -> Iterator[Group]:
        """Group the unpaired objects by a sign, and yield the groups that both versions have."""
        groups: dict[Hashable, Group] = {}
        for side, objects in enumerate((old, new)):
            for each in objects:
                if each not in self and (value := sign(each)) is not None:
                    groups.setdefault(value, ([], []))[side].append(each)
        return filter(all, groups.values())

    def add_in_order(
        self, old: Iterable[GodotObject], new: Iterable[GodotObject], sign: Sign
    ) -> None:
        """Pair the objects that have the same sign, the first with the first."""
        for before, after in self.groups(old, new, sign):
            for pair in zip(before, after, strict=False):
                self.add(*pair)

    def only(
        self, old: Iterable[GodotObject], new: Iterable[GodotObject], sign: Sign
    ) -> list[Pair]:
        """Return the unpaired objects that are alone with their sign in each version."""
        groups = self.groups(old, new, sign)
        return [(before[0], after[0]) for before, after in groups if len(before) == len(after) == 1]
