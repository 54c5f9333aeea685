"""Versions of one scene side by side, with one id for each object that they share."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from flagpost.formats.scene.objects import (
    MAX_DEPTH,
    REFERENCE,
    Noise,
    Role,
    Scene,
    Unreadable,
    Value,
    reference,
    referred_keys,
)
from flagpost.formats.text.matching import hunks

Difference: TypeAlias = tuple[Value | None, Value | None]


class Version:
    """A scene whose objects go by ids that are the same in the versions it is compared with."""

    def __init__(self, scene: Scene, ids: Mapping[str, str]) -> None:
        """`ids` has the id for each of the scene's keys."""
        self.scene = scene
        self.ids = ids
        self.objects = {ids[key]: each for key, each in scene.objects.items()}
        self._children: dict[str | None, list[str]] = {}

    @classmethod
    def first(cls, scene: Scene) -> "Version":
        """Return the version whose keys serve as the ids."""
        return cls(scene, {key: key for key in scene.objects})

    @classmethod
    def later(cls, scene: Scene, old_keys: Mapping[str, str], prefix: str) -> "Version":
        """Return a version that follows the first. Ids of its new objects start with `prefix`."""
        return cls(scene, {key: old_keys.get(key, f"{prefix}\n{key}") for key in scene.objects})

    def meaning(self, text: str) -> str:
        """Return a text with ids in its references, so that it compares with another version's."""
        if "\0" not in text:
            return text
        return REFERENCE.sub(lambda match: reference(self._id(match[1])), text)

    def references(self, text: str) -> list[str]:
        """Return the ids of the objects that a text refers to, leaving out those that dangle."""
        return [self.ids[key] for key in referred_keys(text) if key in self.ids]

    def parent(self, object_id: str) -> str | None:
        """Return the id of an object's parent."""
        key = self.objects[object_id].parent
        return None if key is None else self.ids.get(key)

    def children(self, object_id: str | None) -> list[str]:
        """Return the ids of an object's children, or with None those at the top, by rank."""
        if (found := self._children.get(object_id)) is None:
            parent = None if object_id is None else self.objects.get(object_id)
            is_missing = object_id is not None and parent is None
            children = () if is_missing else self.scene.children.get(parent, ())
            by_rank = sorted(children, key=lambda child: child.rank or 0)
            found = self._children[object_id] = [self.ids[child.key] for child in by_rank]
        return found

    def ranked(self, object_id: str | None, role: Role) -> list[str]:
        """Return the children of one role whose order matters, in that order."""
        objects = self.objects
        return [
            child
            for child in self.children(object_id)
            if objects[child].role is role and objects[child].rank is not None
        ]

    @cached_property
    def used(self) -> set[str]:
        """The ids of the objects that another one refers to."""
        return {
            object_id
            for each in self.objects.values()
            for object_id in self.references(each.source)
        }

    def _id(self, key: str) -> str:
        return self.ids.get(key, f"missing\n{key}")


class Comparison:
    """Finds the smallest values that differ between two versions."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new

    def same_source(self, object_id: str) -> bool:
        before, after = self.old.objects[object_id].source, self.new.objects[object_id].source
        if before != after:
            return self.old.meaning(before) == self.new.meaning(after)
        if "\0" not in before:
            return True
        return all(self.old.ids.get(key) == self.new.ids.get(key) for key in referred_keys(before))

    def moved(self, object_id: str) -> bool:
        """Return whether an object has another parent. A resource has only users."""
        if self.old.parent(object_id) == self.new.parent(object_id):
            return False
        return self.new.objects[object_id].role != Role.RESOURCE

    def reordered(self, object_id: str | None, role: Role) -> bool:
        """Return whether the children that an object kept are in another order."""
        if self.old.children(object_id) == self.new.children(object_id):
            return False
        return is_reordered(self.old.ranked(object_id, role), self.new.ranked(object_id, role))

    def of_object(self, object_id: str) -> list[Difference]:
        """Return what differs in the fields of an object that both versions have."""
        if self.same_source(object_id):
            return []
        return list(
            self._of_parts(
                self.old.objects[object_id].fields, self.new.objects[object_id].fields, 0
            )
        )

    def of_value(self, old: Value | None, new: Value | None, depth: int = 0) -> list[Difference]:
        """Return the parts that differ, or the values themselves if the parts do not tell."""
        if old is None or new is None:
            return [] if old is new else [(old, new)]
        if self.old.meaning(old.text) == self.new.meaning(new.text):
            return []
        if depth > MAX_DEPTH:
            raise Unreadable(f"its values are nested more than {MAX_DEPTH} deep")
        return list(self._inside(old, new, depth + 1)) or [(old, new)]

    def _inside(self, old: Value, new: Value, depth: int) -> Iterator[Difference]:
        if self.old.meaning(old.frame) != self.new.meaning(new.frame):
            return
        old_parts, new_parts = old.parts(), new.parts_since(old)
        if old_parts is not None and new_parts is not None:
            if not (new.order_matters and is_reordered(list(old_parts), list(new_parts))):
                yield from self._of_parts(old_parts, new_parts, depth)
            return
        old_items, new_items = old.items(), new.items()
        if old_items is not None and new_items is not None:
            yield from self._of_items(old_items, new_items, depth)

    def _of_parts(
        self, old: Mapping[str, Value], new: Mapping[str, Value], depth: int
    ) -> Iterator[Difference]:
        for key in {**new, **old}:
            yield from self.of_value(old.get(key), new.get(key), depth)

    def _of_items(
        self, old: Sequence[Value], new: Sequence[Value], depth: int
    ) -> Iterator[Difference]:
        """Line the items up by content, so that an insertion shifts nothing after it."""
        old_texts = [self.old.meaning(item.text) for item in old]
        new_texts = [self.new.meaning(item.text) for item in new]
        if sorted(old_texts) == sorted(new_texts):
            return  # a new order is one edit, to the whole list
        if len(old) == len(new) and sum(map(str.__ne__, old_texts, new_texts)) == 1:
            stretches = [(old, new)]  # among equal items, the matcher may see two edits in one
        else:
            found = hunks(old_texts, new_texts)
            stretches = [(old[h.start : h.end], new[h.new_start : h.new_end]) for h in found]
        for before, after in stretches:
            if len(before) == len(after):
                for one, other in zip(before, after, strict=True):
                    yield from self.of_value(one, other, depth)
            else:
                yield from zip(before, itertools.repeat(None))
                yield from zip(itertools.repeat(None), after)


def is_reordered(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether the keys that two lists share are in another order."""
    if old == new:
        return False
    shared = set(old) & set(new)
    return [key for key in old if key in shared] != [key for key in new if key in shared]


def is_edit(difference: Difference) -> bool:
    """Return whether somebody made a difference, in whichever direction it is looked at."""
    old, new = difference
    value = new or old
    assert value
    if value.noise == Noise.WHEN_NEW:
        return old is not None and new is not None
    if value.noise == Noise.WHEN_DROPPED:
        return new is not None
    return value.noise == Noise.NEVER
