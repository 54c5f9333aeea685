"""Copying a store to another folder. The caller holds the project's lock."""

from pathlib import Path

from blake3 import blake3

from flagpost import disk
from flagpost.base.task import Task
from flagpost.errors import StoreError
from flagpost.store import files, ledger
from flagpost.store.store import Store

_PIECE = 2**20


def copy_store(store: Store, target: Path, task: Task) -> None:
    """Copy a store's packs, catalog and ledger into `target`.

    On return the copy is durable, and each pack has been read back.
    """
    disk.make_folders(target / "packs")
    packs = sorted(store.packs.folder.iterdir())
    task.begin("copying", sum(pack.stat().st_size for pack in packs))
    for pack in packs:
        _copy_file(pack, target / "packs" / pack.name, task)
    disk.sync_folder(target / "packs")
    store.catalog.back_up(target / store.catalog_file.name)
    ledger.rewrite(target, ledger.read(store.folder))
    disk.sync_folder(target)


def _copy_file(source: Path, target: Path, task: Task) -> None:
    whole = blake3()
    with disk.open_to_read(source) as old, disk.create(target) as new:
        while piece := old.read(_PIECE):
            whole.update(piece)
            disk.write(new, piece)
            task.advance(len(piece))
        disk.sync(new)
    with disk.open_to_read(target) as copy:
        if files.digest_of_file(copy) != whole.digest():
            raise StoreError(f"{target} does not read back as it was written; check that disk.")
