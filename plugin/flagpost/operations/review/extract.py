"""Copying one version of a file out of the history, to look at it."""

import contextlib
import os
import stat
import time
from pathlib import Path

from flagpost import api, disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, printable, split
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.formats import file_types
from flagpost.machine import home
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader, readers_for
from flagpost.store.trees import Entry, Kind
from flagpost.timeline import ids

_COPIES_LAST = 86_400  # seconds


@operation
def extract(request: api.Extract, project: OpenProject, task: Task) -> api.Extracted:
    """Make a read-only copy of one side's file, and remove those older than a day."""
    old, new = readers_for(request.span, project, task)
    reader, path = new if request.side == "new" else old, request.path
    if (entry := reader.view.entry(path)) is None or entry.kind != Kind.FILE:
        raise FlagpostError(f"There is no file {printable(path)} on that side.")
    copies = home.private_folder("copies")
    for folder in copies.glob("[!-]" * 16):  # scratch copies are here too, under longer names
        with log_and_continue("An old copy was not removed", OSError):
            if time.time() - folder.stat().st_mtime > _COPIES_LAST:
                disk.remove_tree(folder)
    copy = copies / entry.digest.hex()[:16] / split(path)[1]
    if not copy.exists():
        _write_copy(copy, reader, path, entry, task)
    with copy.open("rb") as file:
        return api.Extracted(str(copy), file_types.may_open(path, file.read(32)))


def _write_copy(
    copy: Path, reader: TreeReader, path: ProjectPath, entry: Entry, task: Task
) -> None:
    """Write a copy wholly or not at all."""
    copy.parent.mkdir(exist_ok=True)
    draft = copy.with_name(ids.new_id())
    task.begin("copying", entry.size)
    try:
        with disk.create(draft) as file:
            for piece in reader.pieces(path, entry):
                disk.write(file, piece)
                task.advance(len(piece))
        os.chmod(draft, stat.S_IRUSR)
        with contextlib.suppress(FileExistsError):  # another request made the same copy
            disk.move(draft, copy)
    finally:
        disk.remove_tree(draft)
