"""Freeing the space of objects that no snapshot needs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flagpost import disk
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import CatalogDamaged, Damaged, PackUnreadable, StoreError
from flagpost.store import files, reserve
from flagpost.store.packer import Packer
from flagpost.store.packs import MAGIC, SPLIT_RECORD_SIZE
from flagpost.store.store import Store
from flagpost.store.trees import Kind, Tree, decode_tree

# A pack is rewritten once this share of it is dead. Less is not worth the copying.
_MAX_WASTE = 0.02
# Steps are small enough for the reserved space to hold one, with the catalog's log.
_STEP_BYTES = reserve.RESERVED_BYTES // 4
_STEP_ROWS = 250
_BLOCK = 4096
_GIVEN_UP = "packs given up"


class _Survivor(NamedTuple):
    """A live object in a pack that is to be rewritten."""

    start: int
    length: int
    digest: bytes


def reachable(store: Store, manifests: Iterable[bytes], task: Task) -> set[bytes]:
    """Return every object that these snapshots need.

    What only a damaged tree or list names is of no use to them. Raises Damaged if that is in a
    pack which may yet come back, or if none of the snapshots can be read at all.
    """
    live = set(manifests)
    # Kept apart from `live`, because a user's file may have the same bytes as a tree or a list.
    trees: set[bytes] = set()
    lists: set[bytes] = set()
    for manifest in live:
        with _unless_lost(store):
            trees.add(store.manifest(manifest).tree)
    unread = list(trees)
    any_read = not live
    while unread:
        task.advance()
        entries: Tree = {}
        with _unless_lost(store):
            entries = decode_tree(store.packs.get(unread.pop()))
            any_read = True
        for entry in entries.values():
            if entry.kind == Kind.FOLDER and entry.digest not in trees:
                trees.add(entry.digest)
                unread.append(entry.digest)
            elif entry.kind == Kind.FILE and not entry.chunks:
                live.add(entry.digest)
            elif entry.kind == Kind.FILE and entry.chunks not in lists:
                lists.add(entry.chunks)
                with _unless_lost(store):
                    live.update(files.objects_of(store.packs, entry))
    if not any_read:
        raise Damaged(
            "None of the snapshots that cleanup would keep can be read, so it removed nothing. "
            "Take a checkpoint first; `flagpost verify` names what is affected."
        )
    live |= trees
    # Not only trees: a file with the same bytes as a split tree is stored as that tree.
    for digest in live.intersection(store.packs.maybe_split()):
        with _unless_lost(store):
            live.update(store.packs.parts_of(digest))
    return live


@contextmanager
def _unless_lost(store: Store) -> Iterator[None]:
    """Go on past damage, unless it is a pack that cannot be read and was not given up."""
    try:
        yield
    except Damaged as error:
        if isinstance(error, PackUnreadable) and error.pack not in _given_up(store):
            raise Damaged(
                f"{store.packs.path(error.pack)} cannot be read, so cleanup removed nothing. "
                "Put it back if you can. After `flagpost verify`, cleanup goes on without it."
            ) from error


def _given_up(store: Store) -> list[int]:
    return codec.loads_or(store.catalog.get(_GIVEN_UP) or b"[]", list[int], [])


def give_up(store: Store, packs: set[int]) -> None:
    """Let cleanup go on without these packs, as the user now knows that they cannot be read."""
    if sorted(packs) != _given_up(store):
        store.catalog.set(_GIVEN_UP, codec.dumps(sorted(packs)))


class Garbage:
    """The objects that are not `live`, and the packs worth rewriting without them.

    `size` is how many bytes `collect` would free.
    """

    def __init__(self, store: Store, live: set[bytes]) -> None:
        self._store = store
        self._live = live
        self._dead: list[bytes] = []
        dead_split: list[bytes] = []
        self._live_bytes: Counter[int] = Counter()
        last = b""
        sql = "select digest, pack, length from objects where digest > ? order by digest limit 9999"
        while rows := store.catalog.rows(sql, last):
            for digest, pack, length in rows:
                if digest in live:
                    self._live_bytes[pack] += length
                elif length == SPLIT_RECORD_SIZE:
                    dead_split.append(digest)
                else:
                    self._dead.append(digest)
            last = rows[-1][0]
        self._dead[:0] = dead_split  # first, so that a crash leaves none without its pieces
        sizes = dict(store.catalog.rows("select id, size from packs"))
        waste = {pack: size - len(MAGIC) - self._live_bytes[pack] for pack, size in sizes.items()}
        self._packs_to_rewrite = {pack for pack in sizes if waste[pack] > sizes[pack] * _MAX_WASTE}
        self._packs_to_rewrite -= {  # what is needed of a missing pack cannot be moved out
            pack for pack in self._live_bytes.keys() & sizes if not store.packs.path(pack).exists()
        }
        self.size = sum(waste[pack] for pack in self._packs_to_rewrite)

    def collect_after(self, delete_rows: Callable[[], None], packer: Packer, task: Task) -> None:
        """Delete the rows that named the garbage and collect it, however full the disk is.

        The reserve gives the room. If that is gone or too small, the garbage gives its own first.
        """
        folder = self._store.folder
        reserve.release(folder)
        try:
            try:
                delete_rows()
                self.collect(packer, task)
            except CatalogDamaged:
                raise
            except StoreError as error:
                packer.close()
                if error.code != "disk_full" and reserve.has_room(folder):
                    raise
                rest = Garbage(self._store, self._live)
                if not rest._punch():
                    raise
                delete_rows()
                rest.collect(packer, task)
                packer.reconcile()  # which takes the marks away
        finally:
            packer.close()
            reserve.fill(folder)

    def _punch(self) -> bool:
        """Free the dead stretches of packs, which takes no room. Return whether there were any.

        Rows still name them, so each pack is marked first, for the next writer to check.
        """
        packs, freed = self._store.packs, False
        for pack, objects in self._find_survivors().items():
            live = [each for each in objects if each.digest in self._live]
            ends = [len(MAGIC), *(each.start + each.length for each in live)]
            with log_and_continue("A pack's dead stretches were not freed", OSError):
                disk.open_to_append(packs.punched_mark(pack)).close()
                disk.sync_folder(packs.folder)
                if packs.path(pack).stat().st_size > ends[-1]:
                    disk.truncate(packs.path(pack), ends[-1])
                    freed = True
                for end, following in zip(ends, live, strict=False):
                    start, stop = -(-end // _BLOCK) * _BLOCK, following.start // _BLOCK * _BLOCK
                    if stop > start:
                        disk.punch(packs.path(pack), start, stop - start)
                        freed = True
        return freed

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
            room = reserve.free_space(self._store.folder)
            if room < 2 * _STEP_BYTES:
                packs.catalog.shrink()  # or its log would grow into what room there is
            most = min(_STEP_BYTES, room // 4 + 1)
            while survivors and moved < most and rows < _STEP_ROWS:
                start, length, digest = survivors.pop()
                try:
                    # What is left of a damaged one may still be of use, so it moves as it is.
                    record = packs.verified_record(digest, pack, start, length)
                    record = record or packs.read_record(pack, start, length) or b"\0"
                except OSError:  # it may be read another day, so the pack stays
                    packer.flush()
                    return
                packer.append(digest, record)
                moved += length
                rows += 1
            size = survivors[-1].start + survivors[-1].length if survivors else 0
            with packer.committing():
                packs.catalog.run("update packs set size = ? where id = ?", size, pack)
                packer.record_damage()
            packer.cut(pack, size)
            if not survivors:
                return
