"""A slow walk in the background, for the changes that no watcher sees."""

import contextlib
import stat
from collections.abc import Iterator
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import OWN_FOLDER, ProjectPath, join
from flagpost.base.task import Task
from flagpost.store.trees import Kind
from flagpost.workspace.folder_cache import FolderCache
from flagpost.workspace.roots import locate


def differences(root: Path, root_cache: FolderCache, task: Task) -> Iterator[ProjectPath]:
    """Yield the paths that are not as the cache has them.

    It takes no lock, so a checkpoint never waits for it.
    """
    for folder, cache in root_cache.walk():
        task.check()
        with contextlib.suppress(OSError):  # the folder has just gone, or a scan will report it
            listing = disk.list_folder(locate(root, folder))
            names = cache.entries.keys() ^ {name for name, _, _ in listing}
            for name, mode, stamp in listing:
                entry = cache.entries.get(name)
                if not (entry and entry.kind == Kind.FILE):
                    continue
                if cache.stamps.get(name) != stamp or stat.S_IMODE(mode) != entry.mode:
                    names.add(name)
            yield from {join(folder, name) for name in names} - {OWN_FOLDER}
