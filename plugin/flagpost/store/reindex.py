"""Finding the objects of a pack that the catalog does not know."""

import mmap
from collections.abc import Iterator
from pathlib import Path

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.store.packs import MAGIC, RECORD, SPLIT, SPLIT_RECORD_SIZE, Packs, check_record


def _find_records(path: Path) -> Iterator[tuple[bytes, int, int]]:
    """Yield the digest, start and length of each sound record in a pack.

    After a damaged stretch it goes on from the next place where a record proves itself.
    """
    with (
        disk.open_to_read(path) as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        start = len(MAGIC)
        while start + RECORD.size <= len(data):
            digest, flags, payload = RECORD.unpack_from(data, start)
            length = RECORD.size + payload
            try:
                if flags > SPLIT or start + length > len(data) or not any(digest):
                    raise ValueError
                check_record(data[start : start + length], digest)
            except ValueError:  # no record starts here
                start += 1
                continue
            yield digest, start, length
            start += length


def adopt(packs: Packs, pack: int, size: int) -> None:
    """Enter a pack, and every sound object in it, in the catalog."""
    found = list(_find_records(packs.path(pack))) if size else []
    with packs.catalog.transaction():
        packs.catalog.run("insert or replace into packs values (?, ?)", pack, size)
        packs.catalog.run_many(
            "insert or replace into objects values (?, ?, ?, ?, 0)",
            ((digest, pack, start, length) for digest, start, length in found),
        )
        packs.next_generation()


def adopt_split(packs: Packs) -> None:
    """Enter the split objects, which a version that knows only format 1 leaves out of a rebuild."""
    for pack, size in packs.catalog.rows("select id, size from packs"):
        with log_and_continue("A pack was not searched for split objects", OSError, ValueError):
            found = [
                (digest, pack, start, length)
                for digest, start, length in _find_records(packs.path(pack))
                if length == SPLIT_RECORD_SIZE and start + length <= size
            ]
            packs.catalog.run_many("insert or ignore into objects values (?, ?, ?, ?, 0)", found)
