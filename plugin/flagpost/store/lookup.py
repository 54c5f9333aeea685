"""Questions about thousands of snapshots, answered without decoding whole folders."""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

import msgspec

from flagpost.base import codec
from flagpost.base.paths import ProjectPath
from flagpost.errors import Damaged
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind

_DAMAGED = Entry(Kind.SKIPPED)
_ROOT = ""  # stands for a manifest's one child
_undecoded = msgspec.msgpack.Decoder(dict[Any, msgspec.Raw])


class _Root(msgspec.Struct):
    """The part of a manifest that names its tree."""

    tree: bytes


class Lookup:
    """Finds what snapshots have at a path. It remembers each answer of each folder."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._children: dict[str, dict[bytes, Entry | None]] = {}  # by name, then by parent
        self._names = functools.lru_cache(maxsize=64)(self._read_names)

    def entries(self, manifests: Sequence[bytes], path: ProjectPath) -> list[Entry | None]:
        """Return the entry at a path in up to some hundred snapshots, or None where nothing was.

        Below a folder that was left out, or is damaged, the entry is not `recorded`.
        """
        found: list[Entry | None] = [Entry(Kind.FOLDER, digest=each) for each in manifests]
        for name in (_ROOT, *path.split("/")):
            known = self._children.setdefault(name, {})
            folders = {each.digest for each in found if each and each.kind == Kind.FOLDER}
            known |= self._read_children({each for each in folders if each not in known}, name)
            for index, entry in enumerate(found):
                if entry and entry.recorded:
                    found[index] = known[entry.digest] if entry.kind == Kind.FOLDER else None
        return found

    def may_lack_names(self, earlier: bytes, later: bytes) -> bool:
        """Return whether a name below one tree is gone from another, or is of another kind."""
        if earlier == later:
            return False
        try:
            new, old = self._names(later), self._names(earlier)
            for name in [name for name, raw in old.items() if new.get(name) != raw]:
                if name not in new:
                    return True
                before, after = (msgspec.msgpack.decode(x[name], type=Entry) for x in (old, new))
                if before.kind != after.kind:
                    return True
                if before.kind == Kind.FOLDER and self.may_lack_names(before.digest, after.digest):
                    return True
        except msgspec.DecodeError:  # reading it in full names the damage
            return True
        return False

    def _read_names(self, tree: bytes) -> dict[Any, msgspec.Raw]:
        return _undecoded.decode(self._store.packs.get(tree))

    def _read_children(self, parents: Collection[bytes], name: str) -> dict[bytes, Entry | None]:
        found = {}
        for parent, data in self._store.packs.get_readable(parents):
            try:
                found[parent] = _decoder_of(name)(data)
            except (msgspec.DecodeError, ValueError):
                continue  # names as bytes, or one that no field may have
        return {each: found[each] if each in found else self._child(each, name) for each in parents}

    def _child(self, parent: bytes, name: str) -> Entry | None:
        """Return one entry the slow way, which decodes all of its parent."""
        try:
            if name == _ROOT:
                return Entry(Kind.FOLDER, digest=self._store.manifest(parent).tree)
            return self._store.tree(parent).get(name)
        except Damaged:
            return _DAMAGED


@functools.lru_cache(maxsize=256)
def _decoder_of(name: str) -> Callable[[bytes], Entry | None]:
    """Return a function that decodes this one name of a tree, and passes over the others."""
    if name == _ROOT:
        return lambda data: Entry(Kind.FOLDER, digest=codec.loads(data, _Root).tree)
    only = msgspec.defstruct("Only", [("entry", Entry | None, None)], rename={"entry": name})
    decoder = msgspec.msgpack.Decoder(only)
    return lambda data: decoder.decode(data).entry  # type: ignore[attr-defined]
