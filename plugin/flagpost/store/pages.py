"""Reading rows straight from the pages of a SQLite file, where SQLite itself would stop.

Each page stands alone here, so a bad one hides no other, not even the schema's or a table's root.
The layout is that of https://www.sqlite.org/fileformat.html.
"""

import contextlib
import struct
from collections.abc import Collection, Iterator
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from flagpost import disk
from flagpost.base.logged import log_and_continue

_PAGE = 4096  # SQLite's default, which the catalog never changes
_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 10, 13
_LOG_HEADER = 32
_FRAME = struct.Struct(">II8s8x")  # the page's number, the file's pages if it commits, the salt
_MAPPED = _PAGE // 5  # how many of the pages after it a pointer map describes
_FREE = b"\x02\0\0\0\0"  # a free page's entry there
_FIXED_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)  # of null, six integers, a float, 0 and 1
_MALFORMED = (ValueError, IndexError, struct.error)


class Cell(NamedTuple):
    """A row as a page holds it. A column that is the rowid is None among the values."""

    rowid: int | None  # None in an index, or a table without rowid
    values: list[object]


def read_cells(
    file: Path, widths: Collection[int], index_widths: Collection[int]
) -> Iterator[Cell]:
    """Yield every whole row that has one of these numbers of columns, in no order.

    `index_widths` are for tables without rowid.
    """
    with (
        log_and_continue("A damaged catalog could not be opened", OSError),
        disk.open_to_read(file) as opened,
    ):
        pages = _Pages(opened, file.with_name(f"{file.name}-wal"))
        free = pages.free()  # these may hold rows that were deleted
        for number in range(2, pages.count + 1):
            page = pages.read(number)
            if number not in free and page[0] in (_INDEX_INTERIOR, _INDEX_LEAF, _TABLE_LEAF):
                yield from _cells_of(
                    page, pages, widths if page[0] == _TABLE_LEAF else index_widths
                )


class _Pages:
    """A database's pages, with the newer versions that its write-ahead log has."""

    def __init__(self, file: FileIO, log: Path) -> None:
        self._file = file
        self._logged: dict[int, bytes] = {}
        self.count = -(-file.seek(0, 2) // _PAGE)
        with contextlib.suppress(OSError):  # most of the time there is no log
            self._read_log(log.read_bytes())

    def _read_log(self, log: bytes) -> None:
        pending = {}
        frame = _FRAME.size + _PAGE
        most = self.count + len(log) // frame
        for start in range(_LOG_HEADER, len(log) - frame + 1, frame):
            number, count, salt = _FRAME.unpack_from(log, start)
            if salt != log[16:24]:  # the rest is from before the log was last reset
                return
            pending[number] = log[start + _FRAME.size : start + frame]
            if count:
                self._logged |= pending
                self.count, pending = min(count, most), {}

    def read(self, number: int) -> bytes:
        """Return a page, or zeros for what cannot be read."""
        if number in self._logged:
            return self._logged[number]
        try:
            self._file.seek((number - 1) * _PAGE)
            return self._file.read(_PAGE).ljust(_PAGE, b"\0")
        except OSError:  # a bad sector
            return bytes(_PAGE)

    def free(self) -> set[int]:
        """Return the free pages, by the pointer maps and the free list, as either may be lost."""
        found = set()
        for first in range(2, self.count + 1, _MAPPED + 1):
            page = self.read(first)
            found |= {first + 1 + n for n in range(_MAPPED) if page[5 * n : 5 * n + 5] == _FREE}
        trunks = set()
        trunk = int.from_bytes(self.read(1)[32:36])
        while 1 < trunk <= self.count and trunk not in trunks:
            trunks.add(trunk)
            trunk, length, *leaves = struct.unpack(f">{_PAGE // 4}I", self.read(trunk))
            found.update(leaves[:length] if length <= len(leaves) else ())
        return found


def _cells_of(page: bytes, pages: _Pages, widths: Collection[int]) -> Iterator[Cell]:
    pointers = 12 if page[0] == _INDEX_INTERIOR else 8
    others = 0
    for at in range(pointers, min(pointers + 2 * int.from_bytes(page[3:5]), _PAGE), 2):
        try:
            cell = _read_cell(page, int.from_bytes(page[at : at + 2]), pages)
        except _MALFORMED:  # this row is lost, and the next may be whole
            continue
        if len(cell.values) in widths:
            yield cell
        elif (others := others + 1) == 3:  # it is another table's page
            return


def _read_cell(page: bytes, at: int, pages: _Pages) -> Cell:
    rowid = None
    size, at = _varint(page, at + 4 if page[0] == _INDEX_INTERIOR else at)
    if page[0] == _TABLE_LEAF:
        rowid, at = _varint(page, at)
    # What does not fit is in a chain of overflow pages, each headed by the next one's number.
    most = _PAGE - 35 if page[0] == _TABLE_LEAF else (_PAGE - 12) * 64 // 255 - 23
    least = (_PAGE - 12) * 32 // 255 - 23
    local = size if size <= most else least + (size - least) % (_PAGE - 4)
    local = local if local <= most else least
    payload = bytearray(page[at : at + local])
    following = int.from_bytes(page[at + local : at + local + 4])
    seen = set()
    while len(payload) < size:
        if following in seen or not 1 < following <= pages.count:
            raise ValueError("the chain is broken")
        seen.add(following)
        overflow = pages.read(following)
        following = int.from_bytes(overflow[:4])
        payload += overflow[4:]
    return Cell(rowid, _decode_record(bytes(payload[:size])))


def _decode_record(record: bytes) -> list[object]:
    header_end, at = _varint(record, 0)
    start = header_end
    values: list[object] = []
    while at < header_end:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else _FIXED_SIZES[kind]
        values.append(_decode_value(kind, record[start : start + size]))
        start += size
    if start != len(record):
        raise ValueError("the values do not fill the record")
    return values


def _decode_value(kind: int, data: bytes) -> object:
    if kind >= 12:
        return data.decode(errors="replace") if kind % 2 else data
    if kind == 7:
        return struct.unpack(">d", data)[0]
    if kind >= 8:
        return kind - 8
    return int.from_bytes(data, signed=True) if kind else None


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Return the number at a place, and where it ends. None of the catalog's needs nine bytes."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("the number is too long")
