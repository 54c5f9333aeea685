"""Telling from their contents whether two versions are of the same file, at a bounded cost."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol

from flagpost.base.paths import ProjectPath, asset_path, split
from flagpost.errors import Damaged
from flagpost.store import files
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind

# Past these limits a file gives no evidence, and only its digest and its folder can pair it.
MAX_IDS = 4000
MAX_TEXTS = 1000
MAX_TEXT_SIZE = 2**20
MAX_TOTAL_SIZE = 16 * 2**20
# A line that more files than this have says nothing about any of them.
_MAX_FILES_PER_LINE = 8

_GODOT_SCENES = (".tscn", ".tres")
_SIDECAR_ID = re.compile(rb'^(?:\xef\xbb\xbf)?(?:guid: |(?:uid=")?uid://)(\w+)', re.MULTILINE)
_HEADER_ID = re.compile(rb'\[gd_(?:scene|resource) [^\n]*?\buid="uid://(\w+)"')
# What unrelated files have in common: comments, imports, and the engines' script templates.
_BOILERPLATE = re.compile(
    r"""\W*$ | \# | // | /?\* | ; | \[gd_ | % | @tool
    | (?:extends|using|import|from|namespace)\s
    | (?:pass|else|return|break|continue|end)\W*(?:\#|$)
    | func\ _(?:ready|init|process|physics_process|input)\(
    | [\w ]*void\ (?:Awake|Start|Update|FixedUpdate|_Ready|_Process)\(""",
    re.VERBOSE,
)

Files = Mapping[ProjectPath, Entry]


class Reader(Protocol):
    """Gives the bytes of a version, from either end of the steps."""

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes: ...

    def read(self, path: ProjectPath, entry: Entry) -> bytes: ...


class StoredReader(NamedTuple):
    """Reads versions from the store, to follow a file that was moved and edited."""

    store: Store

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes:
        return next(files.content(self.store.packs, entry), b"")

    def read(self, path: ProjectPath, entry: Entry) -> bytes:
        return b"".join(files.content(self.store.packs, entry))


class Likeness:
    """Compares versions, and reads each at most once. One that cannot be read is like no other."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._ids: dict[bytes, bytes] = {}
        self._lines: dict[bytes, frozenset[str] | None] = {}
        self._size_read = 0

    def id(self, path: ProjectPath, entry: Entry) -> bytes:
        """Return the GUID or uid in a sidecar or a scene's header, or nothing."""
        pattern = _SIDECAR_ID if asset_path(path) else _HEADER_ID
        if entry.kind != Kind.FILE or not (asset_path(path) or path.endswith(_GODOT_SCENES)):
            return b""
        if entry.digest not in self._ids and len(self._ids) < MAX_IDS:
            try:
                found = pattern.search(self._reader.beginning(path, entry))
            except (Damaged, OSError):  # whoever needs its bytes reports that
                found = None
            self._ids[entry.digest] = found[1] if found else b""
        return self._ids.get(entry.digest, b"")

    def is_rewritten(self, path: ProjectPath, before: Entry, after: Entry) -> bool:
        """Return whether a path may hold another file now: less than half of its text is left."""
        old, new = self._telling_lines(path, before), self._telling_lines(path, after)
        if old is None or new is None:
            return True
        return 2 * _weight(old & new) < _weight(old)

    def similar(self, old: Files, new: Files) -> list[tuple[ProjectPath, ProjectPath]]:
        """Return the new and old paths of texts that share half of the longer, likeliest first.

        With different endings they must share four fifths.
        """
        old_endings, new_endings = set(map(_ending, old)), set(map(_ending, new))
        old_lines: dict[ProjectPath, frozenset[str]] = {}
        new_lines: dict[ProjectPath, frozenset[str]] = {}
        if old and new:  # the likelier endings are read first, in case a limit is reached
            for endings in (old_endings & new_endings, old_endings ^ new_endings):
                old_lines |= self._texts(old, endings)
                new_lines |= self._texts(new, endings)
        having: dict[str, list[ProjectPath]] = {}
        for path, lines in old_lines.items():
            for line in lines:
                having.setdefault(line, []).append(path)
        ranked = []
        for path, lines in new_lines.items():
            holders = (having.get(line, ()) for line in lines)
            counts = Counter(
                p for each in holders if len(each) <= _MAX_FILES_PER_LINE for p in each
            )
            for source, count in counts.most_common(_MAX_FILES_PER_LINE):
                same_name = split(source)[1] == split(path)[1]
                longer = max(_weight(lines), _weight(old_lines[source]))
                share = _weight(lines & old_lines[source]) / longer
                least = 0.5 if _ending(source) == _ending(path) else 0.8
                if share >= least and (same_name or count >= 2) and source != path:
                    ranked.append((-share, not same_name, path, source))
        return [(path, source) for _, _, path, source in sorted(ranked)]

    def _texts(self, side: Files, endings: set[str]) -> dict[ProjectPath, frozenset[str]]:
        found = {p: self._telling_lines(p, e) for p, e in side.items() if _ending(p) in endings}
        return {path: lines for path, lines in found.items() if lines}

    def _telling_lines(self, path: ProjectPath, entry: Entry) -> frozenset[str] | None:
        """Return a text's lines without indentation and boilerplate, or None if it is not read."""
        if entry.kind != Kind.FILE or entry.size > MAX_TEXT_SIZE:
            return None
        has_room = len(self._lines) < MAX_TEXTS and self._size_read < MAX_TOTAL_SIZE
        if entry.digest not in self._lines and has_room:
            self._size_read += entry.size
            try:
                self._lines[entry.digest] = _without_boilerplate(self._reader.read(path, entry))
            except (Damaged, OSError):  # whoever needs its bytes reports that
                self._lines[entry.digest] = None
        return self._lines.get(entry.digest)


def _without_boilerplate(data: bytes) -> frozenset[str] | None:
    is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    if "\0" in text:
        return None
    lines = {line.strip() for line in text.splitlines()}
    return frozenset(line for line in lines if not _BOILERPLATE.match(line))


def _weight(lines: frozenset[str]) -> int:
    return sum(map(len, lines))


def _ending(path: ProjectPath) -> str:
    return PurePosixPath(path).suffix.lower()
