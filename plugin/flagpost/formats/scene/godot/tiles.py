"""The cells of tile maps and grid maps, which Godot packs into arrays of numbers."""

import base64
import struct
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from flagpost.formats.scene.godot.literals import Element
from flagpost.formats.scene.godot.variant import Dictionary, Place, Translate, Variant, variant
from flagpost.formats.scene.merged import MergedValue, Taken
from flagpost.formats.scene.objects import Value

_CELL_SIZE = 12  # bytes, in every encoding
_LAYER_HEADER = bytes(2)  # version 0 of a TileMapLayer's data
_ERASED = "ff" * 8  # ends a cell that Godot 4 saved before it had cleared it away
_FLIPS = ("flipped horizontally", "flipped vertically", "transposed")


class Encoding(NamedTuple):
    """How one kind of map stores a cell."""

    name: str
    position_size: int  # the bytes at a cell's start that say where it is
    describe: Callable[[bytes], str]
    sorted_by_row: bool = False


def _describe_godot3_tile(cell: bytes) -> str:
    x, y, tile, column, row = struct.unpack("<hhIhh", cell)
    subtile = f", subtile ({column}, {row})" if column or row else ""
    return f"cell ({x}, {y}): tile {tile % 2**29}{subtile}{_flips(tile >> 29)}"


def _describe_tile(cell: bytes) -> str:
    x, y, source, column, row, last = struct.unpack("<hhHHHH", cell)
    alternative = f", alternative {last % 2**12}" if last % 2**12 else ""
    atlas = f"atlas ({column}, {row})"
    return f"cell ({x}, {y}): source {source}, {atlas}{alternative}{_flips(last >> 12)}"


def _describe_grid_cell(cell: bytes) -> str:
    x, y, z, item, last = struct.unpack("<hhh2xHH", cell)
    orientation = f", orientation {last % 2**5}" if last % 2**5 else ""
    return f"cell ({x}, {y}, {z}): item {item}{orientation}"


def _flips(bits: int) -> str:
    return "".join(f", {flip}" for bit, flip in enumerate(_FLIPS) if bits >> bit & 1)


GODOT3_TILES = Encoding("Godot 3 tiles", 4, _describe_godot3_tile, sorted_by_row=True)
TILES = Encoding("tiles", 4, _describe_tile)
GRID = Encoding("grid", 8, _describe_grid_cell)


class Cell(Value):
    """One cell, with its position."""

    def __init__(self, label: str, encoding: Encoding, data: bytes) -> None:
        self.label, self.text, self._encoding = label, data.hex(), encoding

    def shown(self) -> str:
        return self._encoding.describe(bytes.fromhex(self.text))


class Cells(Variant):
    """A map's cells, by position. It is one piece if its numbers are not whole cells."""

    def __init__(self, place: Place, raw: str, encoding: Encoding) -> None:
        super().__init__(place, raw)
        self.frame, self._encoding = encoding.name, encoding
        self._constructor, _, arguments = raw.strip().partition("(")
        self._arguments = arguments.removesuffix(")")

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        """Its bytes, which are the same whether it is written in base64 or in numbers."""
        return super().text if self._data is None else self._data.hex()

    def described(self) -> str:
        if self._data is None:
            return super().described()
        count = len(self._data) // _CELL_SIZE if self._cells is None else len(self._cells)
        return f"{count:,} cell{'' if count == 1 else 's'}"

    def parts(self) -> Mapping[str, Value] | None:
        return self._cells

    def joined(
        self, theirs: Variant, parts: Mapping[str, MergedValue], translate: Translate
    ) -> str:
        assert isinstance(theirs, Cells)
        cells = [bytes.fromhex(each.value.text) for each in parts.values() if type(each) is Taken]
        if self._encoding.sorted_by_row:
            cells.sort(key=lambda cell: struct.unpack_from("<hh", cell)[::-1])
        return (self if self._data else theirs)._encode(b"".join(cells))

    @cached_property
    def _cells(self) -> dict[str, Cell] | None:
        data, encoding = self._data, self._encoding
        if data is None:
            return None
        starts = range(0, len(data), _CELL_SIZE)
        cells = [Cell(self.label, encoding, data[at : at + _CELL_SIZE]) for at in starts]
        by_position = {cell.text[: 2 * encoding.position_size]: cell for cell in cells}
        if len(by_position) != len(cells):
            return None
        return {key: cell for key, cell in by_position.items() if not cell.text.endswith(_ERASED)}

    @cached_property
    def _data(self) -> bytes | None:
        try:
            data = self._decode()
        except (ValueError, struct.error):  # not numbers of its kind, so it stays one piece
            return None
        return None if len(data) % _CELL_SIZE else data

    def _decode(self) -> bytes:
        arguments = self._arguments.strip()
        if self._constructor not in ("PoolIntArray", "PackedInt32Array", "PackedByteArray"):
            raise ValueError("not an array of whole numbers")
        if not arguments:
            return b""
        if self._constructor != "PackedByteArray":
            numbers = list(map(int, arguments.split(",")))
            return struct.pack(f"<{len(numbers)}i", *numbers)
        if arguments.startswith('"'):
            data = base64.b64decode(arguments.strip('"'), validate=True)
        else:
            data = bytes(map(int, arguments.split(",")))
        if not data.startswith(_LAYER_HEADER):
            raise ValueError("a later version of the data")
        return data.removeprefix(_LAYER_HEADER)

    def _encode(self, data: bytes) -> str:
        """Return cells written the way that this value is."""
        if self._constructor != "PackedByteArray":
            arguments = ", ".join(map(str, struct.unpack(f"<{len(data) // 4}i", data)))
        elif not data:
            arguments = ""
        elif '"' in self._arguments:
            arguments = f'"{base64.b64encode(_LAYER_HEADER + data).decode()}"'
        else:
            arguments = ", ".join(map(str, _LAYER_HEADER + data))
        padding = " " if self._arguments.startswith(" ") else ""
        return f"{self._constructor}({padding}{arguments}{padding})"


class OwnCells(Cells):
    """The cells of a map that inherits none. Godot leaves them out when the last one is erased."""

    def emptied(self) -> Value | None:
        return OwnCells(self.place, self._encode(b""), self._encoding)


class GridData(Dictionary):
    """A GridMap's data, which holds its cells."""

    merges_by_part = True

    def described(self) -> str:
        entries = self.entries or {}
        return entries['"cells"'].described() if list(entries) == ['"cells"'] else self.text

    def child(self, place: Place, element: Element) -> Variant:
        if element.key != '"cells"':
            return variant(place, element.value)
        return Cells(place._replace(path=()), element.value, GRID)
