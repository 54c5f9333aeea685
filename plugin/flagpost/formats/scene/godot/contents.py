"""What objects hold, in a form that compares between two versions whatever their ids are."""

import re
from collections.abc import Hashable, Mapping
from typing import TypeAlias

from flagpost.formats.scene.godot.model import GodotObject, GodotScene
from flagpost.formats.scene.objects import REFERENCE, Role, reference

Numbers: TypeAlias = dict[Hashable, int]


class Contents:
    """Numbers the contents of one version's objects. Versions that share `numbers` agree."""

    def __init__(self, scene: GodotScene, links: Mapping[str, str], numbers: Numbers) -> None:
        """`links` has a name for each external resource that is the same in both versions."""
        self.scene = scene
        self._numbers = numbers
        self._meanings = dict(links)
        self._features: dict[GodotObject, frozenset[int]] = {}
        for each in scene.tagged("sub_resource"):  # a file has them before their users
            number = self._number(self._resolved(each.source))
            self._meanings[each.key] = str(number)

    def of_resource(self, resource: GodotObject) -> str:
        """Return a text that is the same for equal sub-resources."""
        return self._meanings[resource.key]

    def properties(self, node: GodotObject) -> frozenset[int]:
        """Return a number for each property of a node."""
        found = ((name, self._resolved(text)) for name, text in node.properties.items())
        return frozenset(map(self._number, found))

    def features(self, node: GodotObject) -> frozenset[int]:
        """Return a number for each property, group, connection and child of a node."""
        if node not in self._features:
            found: list[Hashable] = [*node.listed("groups")]
            found += [(each.name,) for each in self.scene.below(node, Role.COMPONENT)]
            for child in self.scene.below(node):
                found += [(child.name, child.type, None), (child.name, self.features(child))]
            self._features[node] = self.properties(node).union(map(self._number, found))
        return self._features[node]

    def _resolved(self, text: str) -> str:
        def meaning(match: re.Match[str]) -> str:
            return reference(self._meanings.get(match[1], ""))

        return REFERENCE.sub(meaning, text).replace('&"', '"')  # Godot 4.4 respells keys so

    def _number(self, content: Hashable) -> int:
        return self._numbers.setdefault(content, len(self._numbers))
