"""The file `spare`, which holds back the room that cleanup needs on a full disk."""

import contextlib
import os
import shutil
from pathlib import Path

from flagpost import disk
from flagpost.base.logged import log_and_continue

RESERVED_BYTES = 4 * 2**20
# Enough to open the catalog or to save a setting.
SLICE = 128 * 2**10


def free_space(store: Path) -> int:
    """Return how many bytes a store's disk has free, or 0 if it does not say."""
    try:
        return shutil.disk_usage(store).free
    except OSError:  # the next write reports what is wrong
        return 0


def has_room(store: Path) -> bool:
    """Return whether a store's disk has room for a few small writes."""
    return free_space(store) >= 2 * SLICE


def _size(store: Path) -> int:
    try:
        return (store / "spare").stat().st_size
    except OSError:  # there is none
        return 0


def fill(store: Path) -> None:
    """Bring the reserve up to its size, as far as the disk allows with a little left over."""
    if (size := _size(store)) >= RESERVED_BYTES:
        return
    if (more := min(RESERVED_BYTES - size, free_space(store) - 4 * SLICE)) <= 0:
        return
    try:
        with disk.open_to_append(store / "spare") as file:
            disk.write(file, os.urandom(more))  # random, for disks that compress
    except OSError:  # the room has gone meanwhile; the next checkpoint tries again
        with contextlib.suppress(OSError):  # it may never have been made
            disk.truncate(store / "spare", size)


def borrow(store: Path) -> bool:
    """Give a slice back to the disk, and return whether there was one. Half is cleanup's alone."""
    if (rest := _size(store) - SLICE) >= RESERVED_BYTES // 2:
        with log_and_continue("The reserved space could not be shortened", OSError):
            disk.truncate(store / "spare", rest)
            return True
    return False


def release(store: Path) -> bool:
    """Give all of the reserve back to the disk, and return whether there was any."""
    with (
        log_and_continue("The reserved space could not be released", OSError),
        contextlib.suppress(FileNotFoundError),  # none is reserved
    ):
        disk.remove(store / "spare")
        return True
    return False
