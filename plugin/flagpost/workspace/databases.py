"""SQLite databases, each of which is one unit with the side files beside it."""

import errno
from collections.abc import Container

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.store import files
from flagpost.store.trees import Kind
from flagpost.workspace import reading
from flagpost.workspace.walk import PendingFile, Walk

LOG_ENDINGS = ("-wal", "-journal")  # these hold part of the data
INDEX_ENDING = "-shm"  # SQLite makes this one again
SIDE_ENDINGS = (*LOG_ENDINGS, INDEX_ENDING)
_USUAL_ENDINGS = (".db", ".db3", ".sqlite", ".sqlite3")
_ATTEMPTS = 3


def database_of(name: str, *folders: Container[str]) -> str | None:
    """Return the database that a name is, or is a side file of, among the names of its folder."""
    if name.endswith(SIDE_ENDINGS):
        database = name.rpartition("-")[0]
        return database if any(database in names for names in folders) else None
    has_side_file = any(name + ending in names for ending in SIDE_ENDINGS for names in folders)
    return name if has_side_file or name.lower().endswith(_USUAL_ENDINGS) else None


def unit(database: ProjectPath) -> list[ProjectPath]:
    """Return a database's path, and those that its side files would have."""
    return [database, *(database + ending for ending in SIDE_ENDINGS)]


def read_as_units(walk: Walk, put: files.Put, task: Task) -> None:
    """Read again the log of each database that the walk has read, so that the two fit together.

    A log fits if the database is the same before and after it is read. One that never holds still
    is skipped.
    """
    found = set()
    for file in walk.to_read:
        names = walk.folders[file.folder].entries
        if file.name.endswith(LOG_ENDINGS):
            found.add((file.folder, file.name.rpartition("-")[0]))
        elif f"{file.name}-wal" in names or f"{file.name}-journal" in names:
            found.add((file.folder, file.name))
    for folder, database in sorted(found):
        entry = walk.folders[folder].entries.get(database)
        if entry and entry.kind == Kind.FILE:
            try:
                _read_unit(walk, folder, database, put, task)
            except OSError as error:
                walk.fail(folder, database, error)


def _read_unit(walk: Walk, folder: ProjectPath, database: str, put: files.Put, task: Task) -> None:
    entries = walk.folders[folder].entries

    def read_again(name: str) -> None:
        if (entry := entries.get(name)) and entry.kind == Kind.FILE:
            walk.to_read.append(PendingFile(folder, name, entry.mode, entry.size))
            location = walk.location(folder, name)
            try:
                entries[name], _ = reading.read_file(location, entry.mode, put, task.advance)
            except OSError as error:
                walk.fail(folder, name, error)

    for _ in range(_ATTEMPTS):
        for ending in LOG_ENDINGS:
            read_again(database + ending)
        entry = entries.get(database)
        if not (entry and entry.kind == Kind.FILE):  # it has gone, or is skipped already
            return
        if reading.has_content(walk.location(folder, database), entry):
            return
        read_again(database)
    raise OSError(errno.EBUSY, "it kept changing while it was read")
