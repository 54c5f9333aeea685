"""Following sub-resources from one version to another, from their users down.

An id alone proves nothing: Godot 3 renumbers them at will, and Godot 4 gives a freed one out again.
"""

from collections import Counter
from collections.abc import Hashable, Iterable

from flagpost.base.task import Task
from flagpost.formats.scene.godot.contents import Contents
from flagpost.formats.scene.godot.model import GodotObject
from flagpost.formats.scene.godot.pairs import Group, Pair, Pairs, Sign


class ResourcePairing:
    """Pairs the sub-resources of two versions whose other objects are paired."""

    def __init__(self, old: Contents, new: Contents, pairs: Pairs, task: Task) -> None:
        self._old, self._new, self._pairs, self._task = old, new, pairs, task
        self._all = old.scene.tagged("sub_resource"), new.scene.tagged("sub_resource")
        self._version = dict.fromkeys(self._all[0], old) | dict.fromkeys(self._all[1], new)
        self._ids_last = not (old.scene.is_godot_3 or new.scene.is_godot_3)
        self._followed = 0

    def run(self) -> None:
        pairs = self._pairs
        self._follow_users()
        for sign in (self._id_and_content, self._content, self._id):
            for pair in pairs.only(*self._all, sign):
                if any(map(self._has_known_user, pair)):
                    pairs.add(*pair)
            self._follow_users()
        unused = [[each for each in side if each.parent is None] for side in self._all]
        for sign in (self._id_and_content, self._content, lambda each: (each.key, each.type)):
            pairs.add_in_order(unused[0], unused[1], sign)
        self._follow_users()

    def _follow_users(self) -> None:
        """Pair what paired objects use, one level at a time."""
        while level := self._pairs.found[self._followed :]:
            self._followed += len(level)
            self._pair_level([(old, new) for old, new in level if old.uses and new.uses])

    def _pair_level(self, users: list[Pair]) -> None:
        slots = [
            self._resources(keys, new.uses[slot])
            for old, new in users
            for slot, keys in old.uses.items()
            if slot in new.uses
        ]
        by_user = [self._resources(_used(old), _used(new)) for old, new in users]
        everywhere = [r for old, _ in by_user for r in old], [r for _, new in by_user for r in new]
        self._vote(slots, self._id_and_content)
        self._vote([(old, new) for old, new in slots if len(old) == len(new) == 1], self._id)
        self._vote(slots, self._content, needs_equal_counts=False)
        self._vote([everywhere], self._id_and_content, needs_equal_counts=False)
        self._vote(by_user, self._id, needs_equal_counts=False)
        self._vote(slots, lambda each: each.type)
        self._vote(by_user, self._content)

    def _vote(self, places: list[Group], sign: Sign, *, needs_equal_counts: bool = True) -> None:
        """Pair those with one sign in one place. A shared one goes with most of its users."""
        votes: Counter[Pair] = Counter()
        for place in places:
            self._task.check()
            for old, new in self._pairs.groups(*place, sign):
                if len(old) == len(new) or not needs_equal_counts:
                    votes.update(zip(old, new, strict=False))
        for pair, _ in votes.most_common():
            self._pairs.add(*pair)

    def _resources(self, old_keys: Iterable[str], new_keys: Iterable[str]) -> Group:
        old, new = self._old.scene.sections, self._new.scene.sections
        return (
            [old[key] for key in dict.fromkeys(old_keys) if key in old],
            [new[key] for key in dict.fromkeys(new_keys) if key in new],
        )

    def _has_known_user(self, resource: GodotObject) -> bool:
        return self._version[resource].scene.parent(resource) in self._pairs

    def _content(self, resource: GodotObject) -> Hashable:
        return self._version[resource].of_resource(resource)

    def _id(self, resource: GodotObject) -> Hashable:
        return (resource.key, resource.type) if self._ids_last else None

    def _id_and_content(self, resource: GodotObject) -> Hashable:
        return (resource.key, self._content(resource)) if self._ids_last else None


def _used(user: GodotObject) -> list[str]:
    return [key for keys in user.uses.values() for key in keys]
