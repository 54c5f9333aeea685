"""One project's store: its folder, catalog and packs."""

import contextlib
import copy
import functools
import sqlite3
from collections.abc import Callable
from pathlib import Path

from flagpost import disk
from flagpost.base import codec
from flagpost.errors import CatalogDamaged, Damaged, StoreError, cause
from flagpost.store import reserve
from flagpost.store.catalog import Catalog
from flagpost.store.packs import Packs
from flagpost.store.reindex import adopt_split
from flagpost.store.trees import Manifest, Tree, View, decode_tree

_OLDEST_SQLITE = (3, 34)  # for the trigram index; an older one would report a damaged catalog
_CACHED_ENTRIES = 400_000  # about 100 MB


def catalog_name(edition: int) -> str:
    """Return the file name of a catalog that has been rebuilt this many times.

    A rebuilt catalog gets a new name, as other processes may have the old one open.
    """
    return f"catalog-{edition}.sqlite" if edition else "catalog.sqlite"


class Store:
    """A project's history on disk, with a cache of the trees and manifests read from it."""

    def __init__(self, folder: Path | None, edition: int = 0) -> None:
        """With no folder it is the empty store of a project that has no history yet."""
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}; "
                "install Flagpost in one that has 3.34 or later."
            )
        self.folder = folder or Path()
        self.catalog_file = self.folder / catalog_name(edition)
        self.exists = folder is not None
        self.catalog = self._open_catalog() if folder else Catalog(None)
        self.packs = Packs(self.folder / "packs", self.catalog)
        self._trees: dict[bytes, Tree] = {}
        self._cached_entries = 0
        self.manifest = functools.lru_cache(maxsize=8192)(self._read_manifest)
        self._make_view: Callable[[bytes], View] | None = None
        if not folder:
            self.catalog.migrate()

    def _open_catalog(self) -> Catalog:
        if not self.folder.is_dir():
            raise StoreError(
                f"The history in {self.folder} is not there. Connect its drive, set store.location "
                "to where it is now, or start afresh with `flagpost forget`."
            )
        try:
            disk.make_folders(self.folder / "packs")
        except OSError as error:
            raise StoreError(f"{self.folder} cannot be made: {cause(error)}.") from error
        try:
            return Catalog(self.catalog_file)
        except CatalogDamaged:
            raise
        except StoreError:
            # Even reading needs a little room, for SQLite's shared memory file.
            if reserve.borrow(self.folder):
                with contextlib.suppress(StoreError):  # another program took it; see below
                    return Catalog(self.catalog_file)
            return Catalog(self.catalog_file, exclusive=True)

    def migrate(self) -> None:
        """Bring the catalog to the current format. Needs the project's lock.

        Packs beside a blank catalog mean that the real one is lost.
        """
        if not self.catalog.has_tables() and any(self.packs.folder.iterdir()):
            raise CatalogDamaged(self.catalog_file)
        try:
            if self.catalog_file.name != catalog_name(0) and self.catalog.has_tables():
                adopt_split(self.packs)
            self.catalog.migrate()
        except StoreError as error:
            # On a full disk a history stays in format 1, so that it can be read and cleaned up.
            if isinstance(error, CatalogDamaged) or not self.catalog.has_tables():
                raise

    def close(self) -> None:
        self.catalog.close()

    def tree(self, digest: bytes) -> Tree:
        if (tree := self._trees.get(digest)) is None:
            tree = decode_tree(self.packs.get(digest))
            self.cache_tree(digest, tree)
        return tree

    def cache_tree(self, digest: bytes, tree: Tree) -> None:
        if self._cached_entries > _CACHED_ENTRIES:
            self._trees = {}
            self._cached_entries = 0
        self._trees[digest] = tree
        self._cached_entries += len(tree) + 1

    def _read_manifest(self, digest: bytes) -> Manifest:
        try:
            return codec.loads(self.packs.get(digest), Manifest)
        except ValueError as error:
            raise Damaged(f"A stored snapshot cannot be read ({error}).") from error

    def view(self, manifest: bytes) -> View:
        if self._make_view:
            return self._make_view(manifest)
        return View(self.manifest(manifest), self.tree)

    def viewed_through(self, make_view: Callable[[bytes], View]) -> "Store":
        """Return a second handle on this store, whose views that function makes."""
        other = copy.copy(self)
        other._make_view = make_view
        return other

    def size(self) -> int:
        """Return what the history takes on disk, without the reserved space."""
        packs = self.catalog.value("select coalesce(sum(size), 0) from packs")
        return int(packs + self.catalog_file.stat().st_size) if self.exists else 0

    def reserve_space(self) -> None:
        """Reserve the room that cleanup needs on a full disk, as far as there is any."""
        reserve.fill(self.folder)
