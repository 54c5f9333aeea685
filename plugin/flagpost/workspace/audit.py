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


def differences(root: Path, top: FolderCache, task: Task) -> Iterator[ProjectPath]:
    """What is not as it was known. It takes no lock, so a checkpoint never waits for it."""
    for folder, known in top.below():
        task.check()
        with contextlib.suppress(OSError):
            listing = disk.list_folder(locate(root, folder))
            names = known.entries.keys() ^ {name for name, _, _ in listing}
            for name, mode, stamp in listing:
                entry = known.entries.get(name)
                if not (entry and entry.kind == Kind.FILE):
                    continue
                if known.stamps.get(name) != stamp or stat.S_IMODE(mode) != entry.mode:
                    names.add(name)
            yield from {join(folder, name) for name in names} - {OWN_FOLDER}
