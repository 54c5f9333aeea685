"""Finding the asset that a Unity GUID stands for."""

import functools
import re
from collections.abc import Sequence

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.formats.format import FindAsset
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store import files
from flagpost.store.trees import Entry, Kind

_GUID = re.compile(rb"guid: (\w+)")


def asset_finder(readers: Sequence[TreeReader], task: Task) -> FindAsset:
    """Return a lookup from GUIDs to paths, which reads no sidecar until it is asked.

    The first reader that has a GUID gives its path.
    """
    tables = [functools.cache(functools.partial(_paths_by_guid, each, task)) for each in readers]
    return lambda guid: next((table()[guid] for table in tables if guid in table()), None)


def _paths_by_guid(reader: TreeReader, task: Task) -> dict[str, ProjectPath]:
    found: dict[str, ProjectPath] = {}
    for path, entry in reader.view.walk():
        if path.endswith(".meta") and entry.kind == Kind.FILE:
            guid = reader.project.guids.get(entry.digest)
            if guid is None:
                task.check()
                with log_and_continue("A sidecar was not read for its GUID", OSError, Damaged):
                    guid = _read_guid(reader, path, entry)
            if guid:
                found.setdefault(guid, path.removesuffix(".meta"))
    return found


def _read_guid(reader: TreeReader, path: ProjectPath, entry: Entry) -> str:
    """Read a .meta file's GUID, and have the project remember it if the store has that file.

    The one on disk may have changed since it was hashed.
    """
    packs = reader.project.store.packs
    if not files.is_stored(packs, entry):
        return _guid_in(reader.beginning(path, entry))
    guid = _guid_in(next(files.content(packs, entry), b""))
    reader.project.guids[entry.digest] = guid
    return guid


def _guid_in(text: bytes) -> str:
    match = _GUID.search(text)
    return match[1].decode() if match else ""
