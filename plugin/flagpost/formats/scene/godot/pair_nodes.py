"""Following nodes from one version to another, through renames and moves.

Pairing a removed node with an unrelated new one would hand it the other side's edits unasked. So a
node that has neither its id nor its path any more needs good evidence, or counts as removed.
"""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from flagpost.base.task import Task
from flagpost.formats.scene.godot.contents import Contents
from flagpost.formats.scene.godot.model import GodotObject
from flagpost.formats.scene.godot.pairs import Pair, Pairs

_MAX_ROUNDS = 8  # each can follow a rename below one that the last round found
_RICH = 3  # features, from which equal content is no coincidence


class NodePairing:
    """Pairs the nodes of two versions, from the surest sign to the weakest."""

    def __init__(self, old: Contents, new: Contents, pairs: Pairs, task: Task) -> None:
        self._old, self._new, self._pairs, self._task = old, new, pairs, task
        self._nodes = old.scene.tagged("node"), new.scene.tagged("node")
        self._version = dict.fromkeys(self._nodes[0], old) | dict.fromkeys(self._nodes[1], new)
        self._followed = 0

    def run(self) -> None:
        pairs = self._pairs
        for pair in pairs.only(*self._nodes, _unique_id):
            pairs.add(*pair)
        self._follow_names()
        orphans = [[node for node in nodes if node.parent is None] for nodes in self._nodes]
        pairs.add_in_order(orphans[0], orphans[1], lambda node: node.path)
        self._follow_names()
        # Making an instance local keeps the paths below it, but gives them other parents.
        for old, new in pairs.only(*self._nodes, lambda node: node.key):
            if old.is_override != new.is_override:
                pairs.add(old, new)
        self._follow_names()
        guesses = (
            self._moved,
            self._renamed,
            self._edited_too,
            self._renamed_above_edits,
            self._equal_anywhere,
        )
        for _ in range(_MAX_ROUNDS):
            known = len(pairs.found)
            for guess in guesses:
                if any(all(node in pairs for node in nodes) for nodes in self._nodes):
                    return
                for old, new in guess():
                    if not _have_other_ids(old, new):
                        pairs.add(old, new)
                        self._follow_names()
            if len(pairs.found) == known:
                return

    def _follow_names(self) -> None:
        """Pair the children of one name below each new pair, at any depth."""
        while self._followed < len(self._pairs.found):
            self._task.check()
            old, new = self._pairs.found[self._followed]
            self._followed += 1
            if before := self._old.scene.below(old):
                self._pairs.add_in_order(before, self._new.scene.below(new), lambda node: node.name)

    def _moved(self) -> list[Pair]:
        """Find nodes that are elsewhere with all that they had, out of or into a known parent."""
        found = self._pairs.only(*self._nodes, lambda n: (_own_name(n), n.type, self._features(n)))
        return [pair for pair in found if any(map(self._parent, pair))]

    def _renamed(self) -> list[Pair]:
        """Find nodes that differ only in name. An empty one also has to be in the same place."""
        places = {
            child: place
            for parent, version in self._version.items()
            for place, child in enumerate(version.scene.below(parent))
        }

        def sign(node: GodotObject) -> Hashable:
            if node.is_override:  # its name says which node of the other scene it is about
                return None
            parent, features = self._parent(node), self._features(node)
            return parent and (parent, node.type, features or places[node])

        return self._pairs.only(*self._nodes, sign)

    def _edited_too(self) -> list[Pair]:
        """Find nodes that were moved or renamed, and are still much alike."""
        found = [
            pair
            for pair in self._pairs.only(*self._nodes, lambda node: (_own_name(node), node.type))
            if any(map(self._parent, pair)) and self._likeness(*pair) >= 1 / 2
        ]
        owners: dict[int, list[GodotObject]] = {}
        for node in self._version:
            if node not in self._pairs and not node.is_override and self._parent(node):
                for feature in sorted(filter(self._is_distinctive, self._features(node))):
                    owners.setdefault(feature, []).append(node)
        candidates = dict.fromkeys((both[0], both[1]) for both in owners.values() if len(both) == 2)
        partners = Counter(node for pair in candidates for node in pair)
        for old, new in candidates:
            same_place = self._parent(old) == self._parent(new) and old.type == new.type
            if same_place and partners[old] == partners[new] == 1:
                found += [(old, new)] if self._likeness(old, new) >= 2 / 3 else []
        return found

    def _renamed_above_edits(self) -> list[Pair]:
        """Find renamed nodes by their own many properties, whatever became of their children."""

        def sign(node: GodotObject) -> Hashable:
            parent, own = self._parent(node), self._version[node].properties(node)
            return (parent, node.type, own) if parent and self._is_telling(node, own) else None

        return self._pairs.only(*self._nodes, sign)

    def _equal_anywhere(self) -> list[Pair]:
        """Find nodes with much content that is all the same, and that no other node has."""

        def sign(node: GodotObject) -> Hashable:
            features = self._features(node)
            return (node.type, features) if self._is_telling(node, features) else None

        return self._pairs.only(*self._nodes, sign)

    def _likeness(self, old: GodotObject, new: GodotObject) -> float:
        """Return the share of the richer node's features that the other has too."""
        before, after = self._features(old), self._features(new)
        return len(before & after) / max(len(before), len(after), 1)

    def _is_telling(self, node: GodotObject, features: frozenset[int]) -> bool:
        is_rich = len(features) >= _RICH and not node.is_override
        return is_rich and any(map(self._is_distinctive, features))

    def _is_distinctive(self, feature: int) -> bool:
        return all(counts[feature] == 1 for counts in self._feature_counts)

    @cached_property
    def _feature_counts(self) -> list[Counter[int]]:
        return [Counter(f for node in nodes for f in self._features(node)) for nodes in self._nodes]

    def _features(self, node: GodotObject) -> frozenset[int]:
        self._task.check()
        return self._version[node].features(node)

    def _parent(self, node: GodotObject) -> str | None:
        """Return the old key of a node's parent, if both versions have that."""
        return self._pairs.old_key(self._version[node].scene.sections.get(node.parent or ""))


def _unique_id(node: GodotObject) -> str | None:
    """Return a node's id. An override has that of the other scene's node, in each instance."""
    return None if node.is_override else node.attributes.get("unique_id")


def _have_other_ids(old: GodotObject, new: GodotObject) -> bool:
    return len({_unique_id(old), _unique_id(new)} - {None}) == 2


def _own_name(node: GodotObject) -> Hashable:
    """Return a node's name. An override cannot be moved, so it gets one that matches no other."""
    return node if node.is_override else node.heading.value("name")
