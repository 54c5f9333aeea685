"""Looking up one path in thousands of snapshots, without decoding whole folders."""

import functools
from collections.abc import Callable

import msgspec

from flagpost.base.paths import ProjectPath
from flagpost.errors import Damaged
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind


class Lookup:
    """Finds what snapshots have at a path. It remembers each answer of each folder."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._child = functools.cache(self._read_child)

    def entry(self, manifest: bytes, path: ProjectPath) -> Entry | None:
        """Return the entry at a path, or None if nothing was there.

        Below a folder that was left out, or is damaged, the entry is not `recorded`.
        """
        try:
            entry: Entry | None = Entry(Kind.FOLDER, digest=self._store.manifest(manifest).tree)
            for name in path.split("/"):
                if entry is None or not entry.recorded:
                    break
                entry = self._child(entry.digest, name) if entry.kind == Kind.FOLDER else None
        except Damaged:
            return Entry(Kind.SKIPPED)
        return entry

    def _read_child(self, tree: bytes, name: str) -> Entry | None:
        try:
            return _decoder_of(name)(self._store.packs.get(tree))
        except (msgspec.DecodeError, ValueError):  # names as bytes, or one that no field may have
            return self._store.tree(tree).get(name)


@functools.lru_cache(maxsize=256)
def _decoder_of(name: str) -> Callable[[bytes], Entry | None]:
    """Return a function that decodes this one name of a tree, and passes over the others."""
    only = msgspec.defstruct("Only", [("entry", Entry | None, None)], rename={"entry": name})
    decoder = msgspec.msgpack.Decoder(only)
    return lambda data: decoder.decode(data).entry  # type: ignore[attr-defined]
