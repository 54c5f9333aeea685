"""Reading commits, tags and trees from a Git repository's loose objects and packs."""

import bisect
import contextlib
import functools
import io
import os
import re
import struct
import zlib
from collections import deque
from pathlib import Path
from typing import BinaryIO

from flagpost import disk

_PARENT = re.compile(rb"^parent ([0-9a-f]+)$", re.M)
_COMMITTED = re.compile(rb"^committer .* (\d+) \S+$", re.M)
_FIRST_LINE = re.compile(rb"(tree|object) ([0-9a-f]+)\n")
_MAX_COMMITS = 10_000  # walked in search of an ancestor
_CLOCK_SKEW = 86_400  # how much older than its ancestor a commit may claim to be
_MAX_SIZE = 32 * 2**20
_FANOUT = struct.Struct(">8x256I")
_OFFSET_DELTA, _NAMED_DELTA = 6, 7


class Objects(contextlib.ExitStack):
    """A repository's objects by their hexadecimal names. Leaving it closes the packs."""

    def __init__(self, common: Path) -> None:
        super().__init__()
        self._folders = [common / "objects"]
        with contextlib.suppress(OSError, ValueError):  # few repositories borrow objects
            borrowed = (common / "objects/info/alternates").read_text("utf-8").splitlines()
            self._folders += [common / "objects" / line for line in borrowed]
        self._trees: dict[str, dict[bytes, str]] = {}

    def read(self, name: str) -> bytes | None:
        """Return an object's content, or None if it is missing or damaged."""
        try:
            for folder in self._folders:
                with (
                    contextlib.suppress(FileNotFoundError),  # it is in a pack
                    disk.open_to_read(str(folder / name[:2] / name[2:])) as file,
                ):
                    return _inflate(file).partition(b"\0")[2]
            found = (pack.read(bytes.fromhex(name)) for pack in self._packs)
            return next((content for content in found if content is not None), None)
        except (OSError, ValueError, IndexError, RecursionError, struct.error, zlib.error):
            return None  # the repository is not ours to check

    @functools.cached_property
    def _packs(self) -> "list[_Pack]":
        def opened(file: Path) -> BinaryIO:
            return self.enter_context(file.open("rb"))

        indexes = (index for folder in self._folders for index in folder.glob("pack/*.idx"))
        pairs = ((index, index.with_suffix(".pack")) for index in indexes)
        return [_Pack(opened(index), opened(pack)) for index, pack in pairs if pack.is_file()]

    def commit_of(self, name: str) -> str:
        """Return the commit that an annotated tag names. Any other object stands for itself."""
        first = _FIRST_LINE.match(self.read(name) or b"")
        return first[2].decode() if first and first[1] == b"object" else name

    def tree_of(self, commit: str) -> str | None:
        """Return the name of a commit's tree, or None if the commit cannot be read."""
        first = _FIRST_LINE.match(self.read(commit) or b"")
        return first[2].decode() if first else None

    def lookup(self, tree: str, path: bytes) -> str | None:
        """Return the object at a path below a tree. Raises LookupError if a tree is unreadable."""
        for name in path.split(b"/"):
            if tree not in self._trees:
                if (content := self.read(tree)) is None:
                    raise LookupError(tree)
                entries = re.findall(rb"(?s)\d+ ([^\0]+)\0(.{%d})" % (len(tree) // 2), content)
                self._trees[tree] = {entry: digest.hex() for entry, digest in entries}
            if name not in self._trees[tree]:
                return None
            tree = self._trees[tree][name]
        return tree

    def descends_from(self, commit: str, ancestor: str) -> bool:
        """Return whether `ancestor` is found in the commit's history."""
        oldest: int | None = None
        seen, queue = {commit}, deque([commit])
        while queue and ancestor not in seen and len(seen) < _MAX_COMMITS:
            header = self._header(queue.popleft())
            parents = {parent.decode() for parent in _PARENT.findall(header)} - seen
            seen |= parents
            if ancestor not in seen:
                oldest = oldest or _commit_time(self._header(ancestor)) - _CLOCK_SKEW
                if _commit_time(header) >= oldest:
                    queue += sorted(parents)
        return ancestor in seen

    def _header(self, commit: str) -> bytes:
        return (self.read(commit) or b"").partition(b"\n\n")[0]


def _commit_time(header: bytes) -> int:
    return int(match[1]) if (match := _COMMITTED.search(header)) else 0


def _inflate(file: BinaryIO) -> bytes:
    inflater, content = zlib.decompressobj(), bytearray()
    while not inflater.eof:
        if not (piece := file.read(4096)) or len(content) > _MAX_SIZE:
            raise ValueError("The object is cut short, or is no commit or tree.")
        content += inflater.decompress(piece)
    return bytes(content)


def read_offset(file: BinaryIO) -> int:
    """Read a number in the variable-length encoding of pack offsets and index names."""
    number = -1
    while True:
        byte = file.read(1)[0]
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return number


def _skip_size(file: BinaryIO) -> None:
    while file.read(1)[0] & 0x80:
        pass


class _Pack:
    """A pack with its index, in version 2 of that format."""

    def __init__(self, index: BinaryIO, pack: BinaryIO) -> None:
        self._index, self._pack = index, pack
        self._fanout = (0, *_FANOUT.unpack(index.read(_FANOUT.size)))

    def read(self, name: bytes) -> bytes | None:
        offset = self._find(name)
        return None if offset is None else self._read_at(offset, len(name))

    def _find(self, name: bytes) -> int | None:
        def field(start: int, size: int) -> bytes:
            self._index.seek(_FANOUT.size + start)
            return self._index.read(size)

        def name_at(number: int) -> bytes:
            return field(number * len(name), len(name))

        count, low, high = self._fanout[-1], self._fanout[name[0]], self._fanout[name[0] + 1]
        number = bisect.bisect_left(range(count), name, low, high, key=name_at)
        if number == high or name_at(number) != name:
            return None
        offsets = count * (len(name) + 4)  # past the names and their checksums
        offset = int.from_bytes(field(offsets + 4 * number, 4))
        if offset >= 2**31:  # it is a place in the table of large offsets
            return int.from_bytes(field(offsets + 4 * count + 8 * (offset - 2**31), 8))
        return offset

    def _read_at(self, offset: int, name_size: int) -> bytes:
        pack = self._pack
        pack.seek(offset)
        kind = pack.read(1)[0] >> 4 & 7
        pack.seek(-1, os.SEEK_CUR)
        _skip_size(pack)
        if kind not in (_OFFSET_DELTA, _NAMED_DELTA):
            return _inflate(pack)
        is_named = kind == _NAMED_DELTA
        base = self._find(pack.read(name_size)) if is_named else offset - read_offset(pack)
        if base is None:
            raise ValueError("A delta's base is not in its pack.")
        delta = _inflate(pack)
        return _apply_delta(self._read_at(base, name_size), io.BytesIO(delta))


def _apply_delta(base: bytes, delta: BinaryIO) -> bytes:
    _skip_size(delta)  # the base's
    _skip_size(delta)  # the result's
    result = bytearray()
    while command := delta.read(1):
        if command[0] < 0x80:
            result += delta.read(command[0])
            continue
        # A copy. Each low bit says whether a byte of its start or its size follows.
        fields = b"".join(delta.read(1) if command[0] >> bit & 1 else b"\0" for bit in range(7))
        start, size = int.from_bytes(fields[:4], "little"), int.from_bytes(fields[4:], "little")
        result += base[start : start + (size or 0x10000)]
    return bytes(result)
