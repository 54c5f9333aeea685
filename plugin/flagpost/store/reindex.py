"""Finding the objects of a pack that the catalog does not know."""

import mmap
from collections.abc import Iterator
from pathlib import Path

from flagpost import disk
from flagpost.store.packs import COMPRESSED, MAGIC, RECORD, Packs, unpack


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
                if flags > COMPRESSED or start + length > len(data) or not any(digest):
                    raise ValueError
                unpack(data[start : start + length], digest)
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
