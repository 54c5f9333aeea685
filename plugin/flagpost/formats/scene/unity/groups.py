"""Fields that depend on each other, and so are shown and merged as one."""

from collections.abc import Mapping
from functools import cached_property

from flagpost.formats.scene.objects import Value
from flagpost.formats.scene.unity import labels
from flagpost.formats.scene.unity.nodes import Node
from flagpost.formats.scene.unity.values import Group, NodeValue

_QUATERNION, _ANGLES = "m_LocalRotation", "m_LocalEulerAnglesHint"
# A cell holds an index into each of these arrays, whose items count the cells that use them.
_ARRAY_OF = {
    "m_TileIndex": "m_TileAssetArray",
    "m_TileSpriteIndex": "m_TileSpriteArray",
    "m_TileMatrixIndex": "m_TileMatrixArray",
    "m_TileColorIndex": "m_TileColorArray",
    "m_TileObjectToInstantiateIndex": "m_TileObjectToInstantiateArray",
}
_TILES = ("m_Tiles", "m_AnimatedTiles", *_ARRAY_OF.values(), "m_Origin", "m_Size")


class Quaternion(NodeValue):
    """A rotation, shown as the Inspector's angles."""

    def shown(self) -> str:
        return labels.euler_angles(self.text) or super().shown()


class Rotation(Group):
    """A transform's quaternion, with the angles that were typed in for it."""

    merges_by_part = True

    def __init__(self, fields: Mapping[str, NodeValue]) -> None:
        members = {key: fields[key] for key in (_QUATERNION, _ANGLES) if key in fields}
        if plain := members.get(_QUATERNION):
            members[_QUATERNION] = Quaternion(plain.label, plain.node, plain.find_asset)
        super().__init__("Rotation", members)

    def shown(self) -> str:
        quaternion = self.members.get(_QUATERNION)
        return quaternion.shown() if quaternion else super().shown()

    def parts_since(self, old: Value | None) -> Mapping[str, Value] | None:
        """Return the two apart only where Unity rewrote one of them. Turning changes both."""
        before = (old and old.parts()) or {}
        kept = (key in before and before[key].text == x.text for key, x in self.members.items())
        return self.members if any(kept) else None


class Cell(Value):
    """One cell of a tilemap, with what its indexes stand for."""

    def __init__(self, tiles: NodeValue, position: Node, data: Mapping[str, str]) -> None:
        self._find_asset = tiles.find_asset
        self._tile = data.get("m_TileIndex", "")
        label = f"Cell {labels.value(position.value, tiles.find_asset)}"
        super().__init__(label, ", ".join(f"{key}: {text}" for key, text in data.items()))

    def shown(self) -> str:
        return labels.value(self._tile, self._find_asset)


class Tiles(Group):
    """The cells of a tilemap, with the arrays and bounds that follow from them."""

    def shown(self) -> str:
        if (cells := self._cells) is None:
            return super().shown()
        return "1 cell" if len(cells) == 1 else f"{len(cells):,} cells"

    def parts(self) -> Mapping[str, Value] | None:
        return self._cells

    @cached_property
    def _cells(self) -> dict[str, Value] | None:
        if not (tiles := self.members.get("m_Tiles")):
            return None
        arrays = {index: self._array(name) for index, name in _ARRAY_OF.items()}
        cells: dict[str, Value] = {}
        for item in tiles.node.children:
            position, cell = item.child("first"), item.child("second")
            if not (position and cell) or position.value in cells:
                return None
            data = {
                each.key: arrays.get(each.key, {}).get(each.value) or each.meaning()
                for each in cell.children
                if each.key
            }
            cells[position.value] = Cell(tiles, position, data)
        return cells

    def _array(self, name: str) -> dict[str, str]:
        items = self.members[name].node.children if name in self.members else ()
        return {str(i): (item.child("m_Data") or item).meaning() for i, item in enumerate(items)}


def grouped(kind: str, fields: Mapping[str, NodeValue]) -> dict[str, Value]:
    """Return the fields of an object of some type, with a group in place of its members."""
    group: Group
    if kind in ("Transform", "RectTransform"):
        group = Rotation(fields)
    elif kind == "Tilemap":
        group = Tiles("Tiles", {key: fields[key] for key in _TILES if key in fields})
    elif kind == "Mesh":
        group = Group("Mesh", {key: each for key, each in fields.items() if key != "m_Name"})
    else:
        return dict(fields)
    found: dict[str, Value] = {}
    for key, value in fields.items():
        if key in group.members:
            found["@group"] = group
        else:
            found[key] = value
    return found
