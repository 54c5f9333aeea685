"""Finding the project that a hook fired for. In one that is set up, nothing slow is imported."""

import os
from collections.abc import Iterator

from flagpost.hook import client


def _upward(folder: str) -> Iterator[str]:
    """Yield a folder and those above it, short of the home folder and the drive's root."""
    home = os.path.normcase(os.path.realpath(os.path.expanduser("~")))
    while (parent := os.path.dirname(folder)) != folder and os.path.normcase(folder) != home:
        yield folder
        folder = parent


def _has_hook(folder: str, settings: str) -> bool:
    """Return whether a folder's settings file names a hook of Flagpost's."""
    try:
        with open(os.path.join(folder, settings), "rb") as file:
            text = file.read().replace(b"\0", b"")  # which makes ASCII of UTF-16
    except OSError:  # most folders have no such file
        return False
    return b"flagpost" in text and b" hook " in text


def is_hooked(folders: list[str], settings: str) -> bool:
    """Return whether one of these folders, or one above it, has a hook in this settings file."""
    return any(_has_hook(each, settings) for folder in folders for each in _upward(folder))


def find_project(folders: list[str], settings: str) -> str | None:
    """Return the project around the first of these folders that is in one.

    That is the nearest folder with this agent's hook, known or not, as it may have been moved or
    copied. Failing that it is the nearest known project, since an agent goes on running hooks that
    were taken out of its settings. A project whose folder is gone is the last resort.
    """
    for folder in sorted(folders, key=lambda each: not os.path.isdir(each)):
        above = list(_upward(folder))
        hooked = (each for each in above if _has_hook(each, settings))
        if root := next(hooked, None) or next(filter(client.is_known, above), None):
            return root
    return None


def unprotected_project(folder: str) -> str | None:
    """Return the engine's project or the repository around a folder, if it is in one."""
    from pathlib import Path

    from flagpost.workspace.roots import has_root_marker

    return next((each for each in _upward(folder) if has_root_marker(Path(each))), None)
