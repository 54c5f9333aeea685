"""Real harm for a test to do: decay in a pack, and a disk with no room left."""

import errno
import os

import pytest

from flagpost.store import files
from flagpost.timeline import ids


def flip_a_byte_of(store, checkpoint, path):
    """Damage a stored file, or a large one's first chunk, without telling the store."""
    snapshot = ids.point(store.catalog, checkpoint).required_snapshot()
    entry = store.view(snapshot.manifest).entry(path)
    digest = next(each for each in files.objects_of(store.packs, entry) if each != entry.chunks)
    pack, start, length = store.packs._locate(digest)
    data = bytearray(store.packs.path(pack).read_bytes())
    data[start + length - 1] ^= 1
    store.packs.path(pack).write_bytes(data)


def fill(folder, leaving=0):
    """Take all the room on a small disk, and return the file that has it."""
    filler = folder / "filler"
    with open(filler, "ab", buffering=0) as file, pytest.raises(OSError) as full:
        while True:
            file.write(bytes(2**20))
    assert full.value.errno == errno.ENOSPC
    os.truncate(filler, filler.stat().st_size - leaving)
    return filler
