"""Writing a snapshot into a folder of its own."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from flagpost import api, disk
from flagpost.base.paths import VERSION_CONTROL, ProjectPath, printable
from flagpost.base.task import Task
from flagpost.errors import Damaged, FlagpostError
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.store.readable import ReadablePart, damaged_folders
from flagpost.store.trees import Entry, Kind
from flagpost.timeline import ids
from flagpost.workspace.parallel import for_each
from flagpost.workspace.roots import locate
from flagpost.workspace.staging import write_entry


def _empty_folder(typed: str) -> Path:
    """Resolve the folder that the user named, and refuse one that holds anything."""
    folder = Path(os.path.realpath(typed))
    if VERSION_CONTROL.intersection(folder.parts):
        raise FlagpostError(
            f"{printable(typed)} belongs to version control; choose another folder."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FlagpostError(
            f"{printable(typed)} is not an empty folder; choose a new or empty one."
        )
    return folder


@operation
def export(request: api.Export, project: OpenProject, task: Task) -> api.Exported:
    """Write a snapshot into a folder, but for what is damaged.

    If that fails or is cancelled, remove what was written.
    """
    snapshot = ids.point(project.catalog, request.id).required_snapshot()
    whole, folder = project.store.view(snapshot.manifest), _empty_folder(request.folder)
    view = ReadablePart(whole.read).of(whole)
    damaged = set(damaged_folders(view))
    entries = [(path, entry) for path, entry in view.walk() if entry.recorded]
    folders = [(locate(folder, path), e.mode) for path, e in entries if e.kind == Kind.FOLDER]
    made = [] if folder.exists() else [str(folder)]
    written = []

    def pieces(entry: Entry) -> Iterator[bytes]:
        for piece in files.content(project.store.packs, entry):
            task.advance(len(piece))
            yield piece

    def write(item: tuple[ProjectPath, Entry]) -> None:
        path, entry = item
        location = locate(folder, path)
        written.append(location)
        try:
            write_entry(location, entry, pieces(entry))
        except FileExistsError:
            written.remove(location)
            raise
        except Damaged:
            disk.remove(location)
            damaged.add(path)

    task.begin("copying", view.manifest.size)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for location, _ in folders:
            disk.make_folder(location, disk.UNFINISHED_FOLDER)
            made.append(location)
        for_each([each for each in entries if each[1].kind != Kind.FOLDER], write, threads=True)
        disk.flush_drive(folder)
    except BaseException:
        for location in (*written, *reversed(made)):
            with contextlib.suppress(OSError):  # never made, or it holds somebody else's file
                if disk.is_folder(location):
                    disk.remove_folder(location)
                else:
                    disk.remove(location)
        raise
    for location, mode in reversed(folders):
        disk.set_mode(location, mode)
    if not damaged:
        return api.Exported(whole.manifest.files, whole.manifest.size, whole.manifest.skipped)
    sizes = [e.size for path, e in entries if e.kind != Kind.FOLDER and path not in damaged]
    return api.Exported(len(sizes), sum(sizes), whole.manifest.skipped, sorted(damaged))
