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
    """What a scan learned of one folder, with the same for each folder inside it.

    A scan makes new ones along the changed paths, and shares all the others.
    """

    entries: Tree = {}
    stamps: dict[str, Stamp] = {}  # only of files whose metadata is old enough to trust
    children: "dict[str, FolderCache]" = {}
    scope: bytes = b""  # the key of the rules that these entries were covered by
    digest: bytes = b""
    # In this generation of the store, every file but the `unstored` was seen to be in it.
    generation: int = -1
    unstored: set[str] = set()
    has_hard_links: bool = False  # no watcher sees a write through a file's other name
    unreadable: set[str] = set()  # names that could not be read, and are tried at every scan
    direct_totals: tuple[int, int] = (0, 0)  # how many files it holds itself, and their size
    saved: bool = False  # its row in the catalog says the same

    # These are of the folder with all that is below it.
    stored: bool = False
    always_rescan: bool = False  # a file has hard links or is unreadable
    layers: list[Layer] = []
    skipped: list[Skipped] = []
    files: int = 0
    size: int = 0

    def carry_over(self, old: "FolderCache", but: Iterable[str]) -> None:
        """Start from what an earlier cache holds, without these names."""
        self.entries, self.stamps = old.entries.copy(), old.stamps.copy()
        self.children = old.children.copy()
        for name in but:
            for table in (self.entries, self.stamps, self.children):
                table.pop(name, None)

    def finish_entries(self, old: "FolderCache", examined: set[str] | None) -> bool:
        """Give subfolders their digests, sort the entries, and count the files.

        Returns whether the entries are as in `old`. Only those `examined` can differ; None means
        all.
        """
        entries, before = self.entries, old.entries
        for name in self.children if examined is None else examined & self.children.keys():
            if entries[name].digest != self.children[name].digest:
                entries[name] = msgspec.structs.replace(
                    entries[name], digest=self.children[name].digest
                )
        if examined is None:
            same = entries == before
            same_names = entries.keys() == before.keys()
            self.direct_totals = _totals(entries.values())
        else:
            was = {name: before[name] for name in examined if name in before}
            entries = {name: entries[name] for name in examined if name in entries}
            same = was == entries
            same_names = was.keys() == entries.keys()
            count, size = old.direct_totals
            old_count, old_size = _totals(was.values())
            new_count, new_size = _totals(entries.values())
            self.direct_totals = (count - old_count + new_count, size - old_size + new_size)
        # With the same names, the old tree lends its order, which saves sorting.
        self.entries = before | entries if same_names else dict(sorted(self.entries.items()))
        return same and bool(old.digest)

    def add_up_totals(self, *, stored: bool) -> None:
        """Set the fields that cover all below this folder, from its finished children."""
        self.files, self.size = self.direct_totals
        self.stored = stored
        self.always_rescan = self.has_hard_links or bool(self.unreadable)
        for child in self.children.values():
            self.files += child.files
            self.size += child.size
            self.layers += child.layers
            self.skipped += child.skipped
            self.stored &= child.stored and child.generation == self.generation
            self.always_rescan |= child.always_rescan

    def walk(
        self, include: "Callable[[FolderCache], bool]" = lambda _: True, path: ProjectPath = ROOT
    ) -> "Iterator[tuple[ProjectPath, FolderCache]]":
        """Yield this folder and all below it, skipping each subtree that `include` rejects."""
        stack = [(path, self)]
        while stack:
            path, cache = stack.pop()
            if include(cache):
                yield path, cache
                stack += ((join(path, name), child) for name, child in cache.children.items())

    def reader(self) -> Callable[[bytes], Tree]:
        """Return a function that gives these folders' trees by digest.

        A folder is only ever asked for after the one above it.
        """
        seen = {self.digest: self}
        opened = set()

        def read(digest: bytes) -> Tree:
            if digest not in opened:
                seen.update([(child.digest, child) for child in seen[digest].children.values()])
                opened.add(digest)
            return seen[digest].entries

        return read


def _totals(entries: Iterable[Entry]) -> tuple[int, int]:
    """Return how many of these entries are files, and their total size."""
    file = Kind.FILE
    sizes = [entry.size for entry in entries if entry.kind is file]
    return len(sizes), sum(sizes)


class _Row(Struct, array_like=True):
    """A folder's cache as the catalog stores it. The fields' order is the stored format."""

    names: bytes  # separated by NUL
    entries: list[Entry]
    stamps: list[Stamp | None]
    scope: bytes
    digest: bytes
    generation: int
    has_hard_links: bool


class CacheTable:
    """The catalog's copy of the cache, from which the next process starts.

    It may lag, and is never wrong.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._paths: set[ProjectPath] = set()

    def load(self) -> FolderCache:
        """Return the root's cache, with every folder whose row can be read."""
        folders = {}
        decoder = msgspec.msgpack.Decoder(_Row)
        for path, data in self._catalog.rows("select path, known from folders"):
            try:
                row = decoder.decode(strip_checksum(data))
                folder = os.fsdecode(path)
            except (ValueError, TypeError, msgspec.DecodeError):  # its files are read again
                continue
            names = os.fsdecode(row.names).split("\0") if row.entries else []
            entries = dict(zip(names, row.entries, strict=True))
            files, size = _totals(row.entries)
            folders[folder] = FolderCache(
                entries=entries,
                stamps={name: s for name, s in zip(names, row.stamps, strict=True) if s},
                scope=row.scope,
                digest=row.digest,
                generation=row.generation,
                has_hard_links=row.has_hard_links,
                direct_totals=(files, size),
                files=files,  # the first scan adds those of any subfolders
                size=size,
                saved=True,
                stored=True,
            )
        self._paths = set(folders)
        for folder, cache in folders.items():
            parent, name = split(folder)
            entry = folders[parent].entries.get(name) if parent in folders else None
            if entry and entry.kind == Kind.FOLDER:
                folders[parent].children[name] = cache
        return folders.get(ROOT) or FolderCache()

    def save(self, root: FolderCache) -> None:
        """Write the changed folders' rows and delete those that have gone.

        Needs the project's lock.
        """
        folders = dict(root.walk())
        changed = {
            path: cache for path, cache in folders.items() if cache.stored and not cache.saved
        }
        gone = self._paths - folders.keys()
        if not (changed or gone):
            return
        with self._catalog.transaction(durable=False):
            self._catalog.run_many(
                "insert or replace into folders values (?, ?)",
                ((os.fsencode(path), _encode_row(cache)) for path, cache in changed.items()),
            )
            sql = "delete from folders where path = ?"
            self._catalog.run_many(sql, ((os.fsencode(path),) for path in gone))
        for cache in changed.values():
            cache.saved = True
        self._paths = self._paths - gone | changed.keys()


def _encode_row(cache: FolderCache) -> bytes:
    row = _Row(
        os.fsencode("\0".join(cache.entries)),
        list(cache.entries.values()),
        list(map(cache.stamps.get, cache.entries)),
        cache.scope,
        cache.digest,
        cache.generation,
        cache.has_hard_links,
    )
    return add_checksum(msgspec.msgpack.encode(row))
