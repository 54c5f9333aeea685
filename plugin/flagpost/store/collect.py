"""Freeing the space of objects that no snapshot needs."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from flagpost.base.task import Task
from flagpost.store import files
from flagpost.store.packer import Packer
from flagpost.store.packs import MAGIC
from flagpost.store.store import RESERVED_BYTES, Store
from flagpost.store.trees import Kind, decode_tree

# A pack is rewritten once this share of it is dead. Less is not worth the copying.
_MAX_WASTE = 0.02
# Steps are small enough for the reserved space to hold one, with the catalog's log.
_STEP_BYTES = RESERVED_BYTES // 4
_STEP_ROWS = 250


class _Survivor(NamedTuple):
    """A live object in a pack that is to be rewritten."""

    start: int
    length: int
    digest: bytes


def reachable(store: Store, manifests: Iterable[bytes], task: Task) -> set[bytes]:
    """Return every object that these snapshots need. Raises Damaged if that cannot be known."""
    live = set(manifests)
    # Kept apart from `live`, because a user's file may have the same bytes as a tree or a list.
    trees = {store.manifest(digest).tree for digest in live}
    lists: set[bytes] = set()
    unread = list(trees)
    while unread:
        task.advance()
        for entry in decode_tree(store.packs.get(unread.pop())).values():
            if entry.kind == Kind.FOLDER and entry.digest not in trees:
                trees.add(entry.digest)
                unread.append(entry.digest)
            elif entry.kind == Kind.FILE and not entry.chunks:
                live.add(entry.digest)
            elif entry.kind == Kind.FILE and entry.chunks not in lists:
                lists.add(entry.chunks)
                live.update(files.objects_of(store.packs, entry))
    return live | trees


class Garbage:
    """The objects that are not `live`, and the packs worth rewriting without them.

    `size` is how many bytes `collect` would free.
    """

    def __init__(self, store: Store, live: set[bytes]) -> None:
        self._store = store
        self._dead: list[bytes] = []
        self._live_bytes: Counter[int] = Counter()
        last = b""
        sql = "select digest, pack, length from objects where digest > ? order by digest limit 9999"
        while rows := store.catalog.rows(sql, last):
            for digest, pack, length in rows:
                if digest in live:
                    self._live_bytes[pack] += length
                else:
                    self._dead.append(digest)
            last = rows[-1][0]
        sizes = dict(store.catalog.rows("select id, size from packs"))
        waste = {pack: size - len(MAGIC) - self._live_bytes[pack] for pack, size in sizes.items()}
        self._packs_to_rewrite = {pack for pack in sizes if waste[pack] > sizes[pack] * _MAX_WASTE}
        self.size = sum(waste[pack] for pack in self._packs_to_rewrite)

    def collect(self, packer: Packer, task: Task) -> None:
        """Delete the dead objects' rows, then rewrite the wasteful packs, emptiest first."""
        catalog = self._store.catalog
        if self._dead:
            self._store.packs.next_generation()
        for start in range(0, len(self._dead), _STEP_ROWS):
            task.check()
            step = self._dead[start : start + _STEP_ROWS]
            catalog.run_many("delete from objects where digest = ?", ((d,) for d in step))
        packer.seal(self._packs_to_rewrite)
        survivors = self._find_survivors()
        task.begin("cleaning", len(self._packs_to_rewrite))
        for pack in sorted(self._packs_to_rewrite, key=self._live_bytes.__getitem__):
            self._evacuate(pack, survivors[pack], packer)
            task.advance()
        catalog.shrink()

    def _find_survivors(self) -> dict[int, list[_Survivor]]:
        """Return the objects left in each pack that is to be rewritten, in their order there."""
        survivors: dict[int, list[_Survivor]] = {pack: [] for pack in self._packs_to_rewrite}
        for pack, start, length, digest in self._store.catalog.rows(
            "select pack, start, length, digest from objects"
            " where pack in (select value from json_each(?)) order by start",
            str(sorted(self._packs_to_rewrite)),
        ):
            survivors[pack].append(_Survivor(start, length, digest))
        return survivors

    def _evacuate(self, pack: int, survivors: list[_Survivor], packer: Packer) -> None:
        """Move a pack's objects out from its end, cutting it shorter at each step."""
        packs = self._store.packs
        while True:
            moved = rows = 0
            while survivors and moved < _STEP_BYTES and rows < _STEP_ROWS:
                start, length, digest = survivors.pop()
                record = packs.verified_record(digest, pack, start, length)
                if record is None:  # what is left of it may still be of use, so the pack stays
                    packer.flush()
                    return
                packer.append(digest, record)
                moved += length
                rows += 1
            size = survivors[-1].start + survivors[-1].length if survivors else 0
            with packer.committing():
                packs.catalog.run("update packs set size = ? where id = ?", size, pack)
            packer.cut(pack, size)
            if not survivors:
                return
