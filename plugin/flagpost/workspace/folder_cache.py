"""What the last scan learned of each folder, so that unchanged files are not read again."""

import os
from collections.abc import Callable, Iterable, Iterator

import msgspec
from msgspec import Struct

from flagpost.base.paths import ROOT, ProjectPath, join, split
from flagpost.base.values import Skipped
from flagpost.disk import Stamp
from flagpost.store.catalog import Catalog
from flagpost.store.packs import add_checksum, strip_checksum
from flagpost.store.trees import Entry, Kind, Layer, Tree


class FolderCache(Struct):
    """A folder. A scan makes new ones along the changed paths, and shares all the others."""

    entries: Tree = {}
    stamps: dict[str, Stamp] = {}  # only of files whose metadata is old enough to trust
    inner: "dict[str, FolderCache]" = {}
    scope: bytes = b""  # the key of the rules that these entries were covered by
    digest: bytes = b""
    # In this generation of the store, every file but the `unstored` was seen to be in it.
    generation: int = -1
    unstored: set[str] = set()
    shared: bool = False  # a file here has another hard link, through which no watcher sees
    unread: set[str] = set()  # names that could not be read, and are tried at every scan
    own: tuple[int, int] = (0, 0)  # how many files it holds itself, and their size
    saved: bool = False  # its row in the catalog says the same

    # These are of the folder with all that is below it.
    stored: bool = False
    always_rescan: bool = False  # something is `shared` or `unread`
    layers: list[Layer] = []
    skipped: list[Skipped] = []
    files: int = 0
    size: int = 0

    def settle(self, old: "FolderCache", touched: set[str] | None) -> bool:
        """Complete and sort the entries. Are they as before? Only `touched` may not be."""
        entries, before = self.entries, old.entries
        for name in self.inner if touched is None else touched & self.inner.keys():
            if entries[name].digest != self.inner[name].digest:
                entries[name] = msgspec.structs.replace(
                    entries[name], digest=self.inner[name].digest
                )
        if touched is None:
            same, same_names = entries == before, entries.keys() == before.keys()
            self.own = _totals(entries.values())
        else:
            was, now = ({n: tree[n] for n in touched if n in tree} for tree in (before, entries))
            same, same_names, entries = was == now, was.keys() == now.keys(), now
            (count, size), less, more = old.own, _totals(was.values()), _totals(now.values())
            self.own = (count - less[0] + more[0], size - less[1] + more[1])
        self.entries = before | entries if same_names else dict(sorted(self.entries.items()))
        return same and bool(old.digest)

    def sum_up(self, *, stored: bool) -> None:
        self.files, self.size = self.own
        self.stored, self.always_rescan = stored, self.shared or bool(self.unread)
        for child in self.inner.values():
            self.files += child.files
            self.size += child.size
            self.layers += child.layers
            self.skipped += child.skipped
            self.stored &= child.stored and child.generation == self.generation
            self.always_rescan |= child.always_rescan

    def below(
        self, wanted: "Callable[[FolderCache], bool]" = lambda _: True, path: ProjectPath = ROOT
    ) -> "Iterator[tuple[ProjectPath, FolderCache]]":
        """This folder and those inside it, passing over each that is not `wanted`."""
        stack = [(path, self)]
        while stack:
            path, known = stack.pop()
            if wanted(known):
                yield path, known
                stack += ((join(path, name), child) for name, child in known.inner.items())

    def reader(self) -> Callable[[bytes], Tree]:
        """Trees by digest. A folder is only ever asked for after the one above it."""
        seen, opened = {self.digest: self}, set()

        def read(digest: bytes) -> Tree:
            if digest not in opened:
                seen.update([(child.digest, child) for child in seen[digest].inner.values()])
                opened.add(digest)
            return seen[digest].entries

        return read


def _totals(entries: Iterable[Entry]) -> tuple[int, int]:
    file = Kind.FILE
    sizes = [entry.size for entry in entries if entry.kind is file]
    return len(sizes), sum(sizes)


class _Row(Struct, array_like=True):
    names: bytes  # separated by NUL
    entries: list[Entry]
    stamps: list[Stamp | None]
    scope: bytes
    digest: bytes
    generation: int
    shared: bool


class CacheTable:
    """The catalog's copy, from which the next process starts. It may lag, and is never wrong."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._paths: set[ProjectPath] = set()

    def load(self) -> FolderCache:
        folders = {}
        decoder = msgspec.msgpack.Decoder(_Row)
        for path, data in self._catalog.rows("select path, known from folders"):
            try:
                row, folder = decoder.decode(strip_checksum(data)), os.fsdecode(path)
            except (ValueError, TypeError, msgspec.DecodeError):
                continue
            names = os.fsdecode(row.names).split("\0") if row.entries else []
            entries = dict(zip(names, row.entries, strict=True))
            folders[folder] = FolderCache(
                entries=entries,
                stamps={name: s for name, s in zip(names, row.stamps, strict=True) if s},
                scope=row.scope,
                digest=row.digest,
                generation=row.generation,
                shared=row.shared,
                saved=True,
                stored=True,
            )
        self._paths = set(folders)
        for folder, known in folders.items():
            above, name = split(folder)
            entry = folders[above].entries.get(name) if above in folders else None
            if entry and entry.kind == Kind.FOLDER:
                folders[above].inner[name] = known
        return folders.get(ROOT) or FolderCache()

    def save(self, root: FolderCache) -> None:
        """Needs the project's lock."""
        folders = dict(root.below())
        changed = {path: k for path, k in folders.items() if k.stored and not k.saved}
        gone = self._paths - folders.keys()
        if not (changed or gone):
            return
        with self._catalog.transaction(durable=False):
            self._catalog.run_many(
                "insert or replace into folders values (?, ?)",
                ((os.fsencode(path), _encoded(known)) for path, known in changed.items()),
            )
            sql = "delete from folders where path = ?"
            self._catalog.run_many(sql, ((os.fsencode(path),) for path in gone))
        for known in changed.values():
            known.saved = True
        self._paths = self._paths - gone | changed.keys()


def _encoded(known: FolderCache) -> bytes:
    row = _Row(
        os.fsencode("\0".join(known.entries)),
        list(known.entries.values()),
        list(map(known.stamps.get, known.entries)),
        known.scope,
        known.digest,
        known.generation,
        known.shared,
    )
    return add_checksum(msgspec.msgpack.encode(row))
