"""Appending objects to packs. Only the holder of the project's lock may have a Packer."""

import contextlib
import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from io import FileIO
from typing import NamedTuple

import zstandard

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.errors import CatalogDamaged, StoreError, cause
from flagpost.store.packs import COMPRESSED, MAGIC, RECORD, Packs, digest_of
from flagpost.store.reindex import adopt

MAX_PACK = 32 * 2**20
_BUFFER = 2**20
# A commit rewrites a page of the index for each object, up to all its pages. So the more packs a
# store has, the more full ones share a commit: one for each eight, and at most 512 MiB of them.
_PACKS_FOR_ONE_MORE, _MOST_WAITING = 8, 16

# Levels of zstd. The quick one only looks for repeats, which is all that compressed media may have.
NORMAL, QUICK = 3, -1

# Each object and its level of zstd, by its digest. With no level it is not compressed.
Batch = dict[bytes, tuple[bytes | memoryview, int | None]]

_thread = threading.local()


def _record(digest: bytes, data: bytes | memoryview, level: int | None) -> bytes:
    """Return an object's record, compressed if that makes it smaller."""
    if level is not None:
        if not hasattr(_thread, "compressors"):
            _thread.compressors = {n: zstandard.ZstdCompressor(level=n) for n in (NORMAL, QUICK)}
        smaller: bytes = _thread.compressors[level].compress(data)
        if len(smaller) < len(data):
            return RECORD.pack(digest, COMPRESSED, len(smaller)) + smaller
    return RECORD.pack(digest, 0, len(data)) + data


def _sync_and_close(file: FileIO) -> None:
    with file:
        disk.sync(file)


class _FullPack(NamedTuple):
    """A pack that is written to its end, and whose new objects have no rows yet."""

    pack: int
    size: int
    synced: Future[None]


class Packer:
    """Appends objects to the newest pack, from any thread.

    Thread-safe. What `put` takes is durable after `flush`, and `close` may drop it otherwise.
    """

    def __init__(self, packs: Packs) -> None:
        self.packs = packs
        self._catalog = packs.catalog
        self._lock = threading.RLock()
        self._file: FileIO | None = None
        self._pack = self._size = self._written = self._committed = 0
        self._buffer: list[bytes] = []
        self._pending: dict[bytes, tuple[int, int, int]] = {}  # pack, start and length, for rows
        self._full: list[_FullPack] = []
        self._sealed: set[int] = set()  # packs that must not be appended to
        self._failure: StoreError | None = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Hold the lock for a write, and turn its failure into a StoreError.

        After one failed write the file's end is unknown, so every thread's next write fails.
        """
        with self._lock:
            if self._failure:
                raise self._failure
            try:
                yield
            except OSError as error:
                self._failure = StoreError(
                    f"The history in {self.packs.folder.parent} cannot be written: "
                    f"{cause(error)}; make room or run `flagpost cleanup`, then try again."
                )
                raise self._failure from error
            except StoreError as error:
                self._failure = error
                raise

    def reconcile(self) -> None:
        """Cut off what a crash left in packs, and mark what was lost, to be stored afresh."""
        with self._writing():
            listing = disk.list_folder(str(self.packs.folder))
            sizes = {name: stamp[0] for name, _, stamp in listing}
            for pack, size in self._catalog.rows("select id, size from packs"):
                if not (isinstance(pack, int) and isinstance(size, int)):
                    raise CatalogDamaged(self._catalog.file)
                actual = sizes.pop(f"{pack:08}.pack", 0)
                if actual < size:
                    self._sealed.add(pack)
                    self._suspect_beyond(pack, actual)
                elif actual > size or not size:
                    sql = "select 1 from objects where pack = ? and start + length > ?"
                    if self._catalog.rows(f"{sql} limit 1", pack, size):
                        raise CatalogDamaged(self._catalog.file)
                    self.cut(pack, size)
            for name, size in sizes.items():
                if re.fullmatch(r"[0-9]{8}\.pack", name):
                    adopt(self.packs, int(name[:8]), size)
            punched = [int(name[:8]) for name in sizes if re.fullmatch(r"[0-9]{8}\.punched", name)]
            for pack in punched:
                sql = "select digest, pack, start, length from objects where pack = ?"
                for row in self._catalog.rows(sql, pack):
                    self.packs.verified_record(*row)
            self.record_damage()
            for pack in punched:
                disk.remove(self.packs.punched_mark(pack))

    def _suspect_beyond(self, pack: int, size: int) -> None:
        """Note as unreadable the objects that end beyond what is left of a pack."""
        sql = "select digest from objects where pack = ? and start + length > ? and not damaged"
        self.packs.unreadable.update(self._catalog.column(sql, pack, size))

    def record_damage(self) -> None:
        """Mark the objects that failed to read as damaged, so that they are stored afresh.

        Rows are marked and not dropped, because a pack that is missing may come back.
        """
        if unreadable := list(self.packs.unreadable):
            with self._catalog.transaction():
                sql = "update objects set damaged = 1 where digest = ?"
                self._catalog.run_many(sql, ((digest,) for digest in unreadable))
                self.packs.next_generation()
            self.packs.unreadable.difference_update(unreadable)

    def cut(self, pack: int, size: int) -> None:
        """Shorten a pack to the size that its row already states. An empty one is removed."""
        if size:
            if self.packs.path(pack).stat().st_size > size:
                disk.truncate(self.packs.path(pack), size)
            return
        with contextlib.suppress(FileNotFoundError):  # a crash may leave a row without its file
            disk.remove(self.packs.path(pack))
        disk.sync_folder(self.packs.folder)
        self._catalog.run("delete from packs where id = ?", pack)

    def seal(self, packs: set[int]) -> None:
        """Close the open pack, and append to none of these from now on."""
        self.close()
        self._sealed |= packs

    def has(self, digest: bytes) -> bool:
        return digest in self._pending or self.packs.has(digest)

    def put(self, data: bytes | memoryview, *, compress: bool = True, level: int = NORMAL) -> bytes:
        """Store an object unless the store has it, and return its digest."""
        digest = digest_of(data)
        self.put_all({digest: (data, level if compress else None)})
        return digest

    def put_all(self, batch: Batch) -> None:
        """Store those of up to some hundred objects that the store lacks, with one look-up.

        They are taken out of the batch, so that none is in memory both as data and as a record.
        """
        wanted = [digest for digest in batch if digest not in self._pending]
        stored = set(self.packs.stored_among(wanted))
        if missing := [digest for digest in wanted if digest not in stored]:
            self._append_all({digest: _record(digest, *batch.pop(digest)) for digest in missing})

    def append(self, digest: bytes, record: bytes) -> None:
        """Add a finished record, even if another pack holds the same object."""
        self._append_all({digest: record})

    def _append_all(self, records: dict[bytes, bytes]) -> None:
        with self._writing():
            for digest, record in records.items():
                if digest in self._pending:
                    continue
                file = self._file or self._open()
                self._pending[digest] = (self._pack, self._size, len(record))
                self._buffer.append(record)
                self._size += len(record)
                if self._size >= MAX_PACK:
                    self._finish_pack(file)
                elif self._size - self._written >= _BUFFER:
                    self._write_buffer(file)

    def _finish_pack(self, file: FileIO) -> None:
        """Have a full pack synced on another thread, while the next one is filled."""
        self._write_buffer(file)
        if self._full:
            self._full[-1].synced.result()
        if len(self._full) > min(self._pack // _PACKS_FOR_ONE_MORE, _MOST_WAITING - 1):
            self._commit_full()
        pool = ThreadPoolExecutor(1)
        self._full.append(_FullPack(self._pack, self._size, pool.submit(_sync_and_close, file)))
        self._file = None
        pool.shutdown(wait=False)

    def _commit_full(self) -> None:
        """Name the objects of the full packs, once those are synced."""
        sizes = self._synced_sizes()
        with self._catalog.transaction(durable=False):
            self._write_rows(sizes)
        self._pending = {key: at for key, at in self._pending.items() if at[0] not in sizes}
        self._full = []

    def _synced_sizes(self) -> dict[int, int]:
        """Wait for the full packs' syncs, and return their sizes. Raises a sync's error."""
        for full in self._full:
            full.synced.result()
        return {full.pack: full.size for full in self._full}

    def _write_rows(self, sizes: dict[int, int]) -> None:
        """Write the rows of these packs and their objects, in the order of the index."""
        rows = sorted((digest, *at) for digest, at in self._pending.items() if at[0] in sizes)
        self._catalog.run_many("insert or replace into objects values (?, ?, ?, ?, 0)", rows)
        sql = "update packs set size = ? where id = ?"
        self._catalog.run_many(sql, ((size, pack) for pack, size in sizes.items()))

    def _open(self) -> FileIO:
        """Open the newest pack for appending, or start one if it is full or sealed."""
        newest = self._catalog.rows("select id, size from packs order by id desc limit 1")
        pack, size = newest[0] if newest else (0, 0)
        if 0 < size < MAX_PACK and pack not in self._sealed and not self._full:
            self._pack = pack
            self._committed = self._written = self._size = size
            self._file = disk.open_to_append(self.packs.path(pack))
            return self._file
        pack += 1
        # The row comes first, so a pack without one is never a leftover, and is never removed.
        self._catalog.insert("packs", id=pack, size=0)
        self._pack = pack
        self._committed = self._written = 0
        self._size = len(MAGIC)
        self._file = disk.create(self.packs.path(pack))
        self._buffer.append(MAGIC)
        disk.sync_folder(self.packs.folder)
        return self._file

    def _write_buffer(self, file: FileIO) -> None:
        disk.write(file, b"".join(self._buffer))
        self._buffer, self._written = [], self._size

    def flush(self, *, durable: bool = True) -> None:
        with self.committing(durable=durable):
            pass

    @contextmanager
    def committing(self, *, durable: bool = True) -> Iterator[None]:
        """Sync the data, then name it in one transaction with whatever the block writes."""
        with self._writing():
            sizes = self._synced_sizes()
            if self._file and self._pending:
                self._write_buffer(self._file)
                disk.sync(self._file)
                sizes[self._pack] = self._size
            with self._catalog.transaction(durable=durable):
                if sizes:
                    self._write_rows(sizes)
                yield
            self._committed = self._size
            self._pending = {}
            self._full = []

    def close(self) -> None:
        """Keep the full packs, and drop what else was not flushed. The Packer can be used again."""
        with self._lock:
            file, self._file = self._file, None
            try:
                if file:
                    self._drop_unflushed(file)
                if self._full:
                    with log_and_continue("Full packs could not be kept", OSError, StoreError):
                        self._commit_full()
            finally:
                left, self._full = self._full, []
                self._pending = {}
                self._buffer = []
                self._failure = None
                self._sealed.update(full.pack for full in left)
            for full in left:
                full.synced.exception()  # waits until its file is closed
                with log_and_continue("A pack could not be cut back", OSError, StoreError):
                    self._cut_to_row(full.pack)

    def _drop_unflushed(self, file: FileIO) -> None:
        """Close the open pack, and give back the space of what was not flushed."""
        self._sealed.add(self._pack)
        # The next reconcile tries again.
        with log_and_continue("A pack could not be closed and cut back", OSError, StoreError):
            file.close()
            if self._size != self._committed:
                self._cut_to_row(self._pack)
            self._sealed.discard(self._pack)

    def _cut_to_row(self, pack: int) -> None:
        # A commit that reported failure may still have landed, so the row decides.
        self.cut(pack, self._catalog.value("select size from packs where id = ?", pack))
