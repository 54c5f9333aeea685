"""Moving stores to the preferred location.

A project's record names one whole store at every instant. The other copy is its `leftover`, which
is removed when the move ends, or else at the next sweep.
"""

import contextlib
import os
from pathlib import Path

from msgspec.structs import replace

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError, cause
from flagpost.machine import locations, registry
from flagpost.machine.registry import Record
from flagpost.runtime.access import WAIT_FOR_WRITER
from flagpost.runtime.open_project import OpenProject
from flagpost.store.copy import copy_store


def check_location(location: Path) -> None:
    """Refuse a folder for the stores that is unsafe, is inside a project or cannot be written."""
    if not any(location.glob("stores/*/project.json")):  # histories that are there must still open
        locations.refuse_unsafe(location)
    real = location.resolve()
    for record in registry.records():
        if real.is_relative_to(Path(record.store).resolve()) or real.is_relative_to(record.root):
            raise FlagpostError(
                f"{printable(str(location))} is inside a project or its history; "
                "choose another folder."
            )
    try:
        disk.make_folders(location / "stores")
        probe = location / "stores" / ".probe"
        disk.write_atomically(probe, b"")
        disk.remove(probe)
    except OSError as error:
        raise FlagpostError(
            f"{printable(str(location))} cannot be written: {cause(error)}."
        ) from error


def move_store(project: OpenProject, stores: Path, task: Task) -> None:
    """Copy a project's store into `stores`, switch to the copy, and remove the old one."""
    with project.locks().writer.held("the history is being moved", task, WAIT_FOR_WRITER):
        project.attach()
        if (record := project.record) is None:
            return
        record = drop_leftover(record)
        target = stores / record.id
        if os.path.realpath(target) == os.path.realpath(record.store) or record.leftover:
            registry.save(record)  # it may have been found there, after a move by hand
            return
        locations.refuse_unsafe(stores)
        if not stores.parent.is_dir():
            raise FlagpostError(f"{stores.parent} is not there; is its drive connected?")
        if disk.exists(target):
            raise FlagpostError(f"{target} already exists; move it away first.")
        record = replace(record, leftover=str(target))
        registry.save(record)
        try:
            copy_store(project.store, target, task)
        except BaseException:
            drop_leftover(record)
            raise
        record = replace(record, store=str(target), leftover=record.store)
        registry.save(record)
        project.attach()
        project.store.reserve_space()
        drop_leftover(record)


def drop_leftover(record: Record) -> Record:
    """Remove a store's unused copy, and return the record as it then is.

    On Windows the copy stays for as long as another process has its catalog open.
    """
    if record.leftover:
        with log_and_continue("A store's old copy was not removed", OSError):
            if os.path.realpath(record.leftover) != os.path.realpath(record.store):
                registry.sync()  # or a power cut could bring back a record that names this copy
                disk.remove_tree(record.leftover)
                with contextlib.suppress(FileNotFoundError):  # the whole location has gone
                    disk.sync_folder(Path(record.leftover).parent)
            if not record.root:
                registry.remove(record)
            else:
                registry.save(replace(record, leftover=""))
            return replace(record, leftover="")
    return record
