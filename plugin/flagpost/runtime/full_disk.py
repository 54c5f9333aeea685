"""The few small writes on the way to a cleanup, which have to work on a full disk."""

import os
from collections.abc import Callable
from pathlib import Path

from flagpost import disk
from flagpost.errors import FlagpostError, code_of
from flagpost.machine import registry
from flagpost.machine.registry import Record
from flagpost.store import reserve


def with_room(folder: Path, write: Callable[[], object]) -> None:
    """Make a small write in a folder. If its disk is full, borrow room from a store there."""
    try:
        write()
    except (OSError, FlagpostError) as error:
        if code_of(error) != "disk_full" or not _borrow_near(folder):
            raise
        write()


def _borrow_near(folder: Path) -> bool:
    stores = [Path(record.store) for record in registry.records() if os.path.isdir(record.store)]
    device = next(each for each in (folder, *folder.parents) if each.exists()).stat().st_dev
    return any(reserve.borrow(store) for store in stores if store.stat().st_dev == device)


def forget_in_place(record: Record) -> None:
    """Delete a history's content and then its record, which takes no room.

    If this is cut off, the project is still listed, and can be forgotten again.
    """
    for name in ("spare", "packs", "project.json"):
        disk.remove_tree(Path(record.store, name))
    registry.remove(record)
