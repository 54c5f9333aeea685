"""Finding the asset that a Unity GUID stands for."""

import functools
import re
import time
from collections.abc import Sequence

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.formats.format import FindAsset
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import Kind

_SEARCH_SECONDS = 3.0
_GUID = re.compile(rb"guid: (\w+)")


def asset_finder(readers: Sequence[TreeReader], task: Task) -> FindAsset:
    """Return a lookup from GUIDs to paths, which reads no sidecar until it is asked."""
    paths_by_guid = functools.cache(lambda: _read_guids(readers, task))
    return lambda guid: paths_by_guid().get(guid)


def _read_guids(readers: Sequence[TreeReader], task: Task) -> dict[str, ProjectPath]:
    """Read as many .meta files as there is time for."""
    found: dict[str, ProjectPath] = {}
    seen = set()
    deadline = time.monotonic() + _SEARCH_SECONDS
    for reader in readers:
        for path, entry in reader.view.walk():
            if not path.endswith(".meta") or entry.kind != Kind.FILE or (path, entry) in seen:
                continue
            task.check()
            if time.monotonic() > deadline:
                return found
            seen.add((path, entry))
            with log_and_continue("A sidecar was not read for its GUID", OSError, Damaged):
                if guid := _GUID.search(reader.beginning(path, entry)):
                    found.setdefault(guid[1].decode(), path.removesuffix(".meta"))
    return found
