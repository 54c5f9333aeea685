"""Finding which of a project's files another program has open."""

import contextlib
import os
import sys
from collections.abc import Collection
from pathlib import Path

import psutil

from flagpost import disk
from flagpost.base.paths import ProjectPath
from flagpost.workspace.roots import locate

_SHARING_VIOLATION = 32


def open_elsewhere(root: Path, paths: Collection[ProjectPath]) -> set[ProjectPath]:
    """Return those of these files that are open. Another user's programs may go unseen."""
    by_location = {locate(root, path): path for path in paths if disk.exists(locate(root, path))}
    if not by_location:
        return set()
    if sys.platform == "win32":
        return {path for location, path in by_location.items() if _is_locked(location)}
    found = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):  # it has exited, or is another user's
            found |= {by_location[f.path] for f in process.open_files() if f.path in by_location}
    return found


def _is_locked(location: str) -> bool:
    """Return whether Windows would refuse to move a file. Asking changes nothing."""
    try:
        os.rename(location, location)
    except OSError as error:
        return getattr(error, "winerror", None) == _SHARING_VIOLATION
    return False
