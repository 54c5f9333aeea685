"""The values of Unity's fields, each with the nodes that it is written in."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from flagpost.formats.format import FindAsset
from flagpost.formats.scene.objects import Noise, Value
from flagpost.formats.scene.unity import labels, list_keys
from flagpost.formats.scene.unity.nodes import Node

T = TypeVar("T")

_EMPTY = ("", "[]", "{}", "{fileID: 0}")
# These only hold fields, and the editor shows no heading for them.
_UNNAMED = ("m_Modification", "m_SavedProperties", *list_keys.MATERIAL_PROPERTIES)


class NodeValue(Value):
    """A field or an item. Its parts are the children of `content`, which lies within its node."""

    def __init__(
        self, label: str, node: Node, find_asset: FindAsset, content: Node | None = None
    ) -> None:
        super().__init__(label, node.meaning())
        self.node, self.content, self.find_asset = node, content or node, find_asset
        self.frame = list_keys.form(node) + (node.comment if node.children else "")
        self.order_matters = node.is_list and node.key not in _UNNAMED
        if node.key is not None and self.text in _EMPTY:
            self.noise = Noise.WHEN_NEW

    def shown(self) -> str:
        text = self.text if self.content is self.node else self.content.meaning()
        return labels.value(text, self.find_asset)

    def color(self) -> str:
        return labels.color(self.content.value)

    def parts(self) -> Mapping[str, Value] | None:
        return self._parts

    def items(self) -> Sequence[Value] | None:
        if not self.content.is_list:
            return None
        return [
            NodeValue(f"{self.label}[{index}]", item, self.find_asset)
            for index, item in enumerate(self.content.children)
        ]

    @cached_property
    def _parts(self) -> Mapping[str, Value] | None:
        return self.read_parts()

    def read_parts(self) -> Mapping[str, Value] | None:
        node = self.content
        if (entries := list_keys.entries(node)) is not None:
            return {entry.key: self._entry(entry) for entry in entries}
        if node.is_list or not (node.children or node.value == "{}"):
            return None
        is_unnamed = node.key in _UNNAMED or (node.column == 0 and self.label.endswith("Importer"))
        return fields_of(node, "" if is_unnamed else self.label, self.find_asset)

    def _entry(self, entry: list_keys.Entry) -> Value:
        label = f"{self.label}[{entry.name}]" if entry.name else self.label
        if self.node.key in list_keys.MATERIAL_PROPERTIES:
            label = entry.name
        value = NodeValue(label, entry.item, self.find_asset, entry.content)
        is_addition = self.node.key in list_keys.ADDED_TO_INSTANCE
        value.noise = Noise.WITH_THE_TREE if is_addition else Noise.NEVER
        return value


class Group(Value):
    """Fields or items that stand side by side in the file, and are one thing in the editor."""

    merges_by_part = False

    def __init__(self, label: str, members: Mapping[str, NodeValue]) -> None:
        texts = (f"{members[key].label}: {members[key].text}" for key in sorted(members))
        super().__init__(label, ", ".join(texts))
        self.members = members

    def shown(self) -> str:
        return ", ".join(f"{each.label} = {each.shown()}" for each in self.members.values())

    def parts(self) -> Mapping[str, Value] | None:
        return self.members


def fields_of(node: Node, outer_label: str, find_asset: FindAsset) -> dict[str, NodeValue]:
    """Return the entries of a mapping."""
    return numbered(
        (child.key or "", NodeValue(labels.inside(outer_label, child.key or ""), child, find_asset))
        for child in node.children
    )


def numbered(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Return values by key, with a number after each key that is repeated."""
    seen: Counter[str] = Counter()
    found = {}
    for key, value in pairs:
        found[f"{key}\n{seen[key]}" if seen[key] else key] = value
        seen[key] += 1
    return found
