"""Which folder is the project, and naming things inside it."""

import os
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import VERSION_CONTROL, printable, same_folder
from flagpost.errors import FlagpostError, NotAProject
from flagpost.machine import home, registry
from flagpost.workspace.engines import engines_in


def _holds_home_or_drive(folder: Path) -> bool:
    return folder == folder.parent or Path.home().resolve().is_relative_to(folder)


def validate_root(path: Path) -> Path:
    """Resolve a project's folder. Raises FlagpostError if it cannot be a project's root."""
    root = Path(os.path.realpath(os.path.expanduser(path)))
    if not os.path.isdir(root):
        problem = "is not a folder" if os.path.exists(root) else "does not exist"
        raise FlagpostError(f"{printable(str(path))} {problem}; name the project's folder.")
    if _holds_home_or_drive(root):
        raise NotAProject(
            f"{printable(str(root))} is a home folder or a drive's root; "
            "name the game's own folder."
        )
    if VERSION_CONTROL.intersection(root.parts) or root == home.data_folder().resolve():
        raise NotAProject(
            f"{printable(str(root))} belongs to version control or to Flagpost; "
            "name the game's folder."
        )
    return root


def _has_root_marker(folder: Path) -> bool:
    """Return whether a folder holds an engine's project or a repository.

    A blend file marks no root, as there is one in many a game's art folder.
    """
    try:
        names = set(os.listdir(folder))
    except OSError:  # a folder above the project need not be readable
        return False
    engines = {engine.name for engine in engines_in(str(folder), names)}
    return bool(engines - {"Blender"} or VERSION_CONTROL.intersection(names))


def find_root(start: Path) -> Path:
    """Return the nearest registered project upward, else the nearest marked folder or `start`."""
    start = Path(os.path.realpath(start))
    folders = [folder for folder in (start, *start.parents) if not _holds_home_or_drive(folder)]
    registered = [record.root for record in registry.records()]
    for folder in folders:
        if any(same_folder(root, folder) for root in registered):
            return validate_root(folder)
    return validate_root(next(filter(_has_root_marker, folders), start))


def locate(root: Path, path: str) -> str:
    """Return the system's spelling of a project path."""
    top = disk.extended(root)
    return top + os.sep + path.replace("/", os.sep) if path else top


def project_path(root: Path, typed: str) -> str:
    """Convert a path as a user typed it, absolute or from the root, to a project path.

    Its last name may be a link.
    """
    given = Path(os.path.normpath(root / typed))
    for path in (given, Path(os.path.realpath(given.parent), given.name)):
        if path.is_relative_to(root):
            return "" if path == root else path.relative_to(root).as_posix()
    raise FlagpostError(f"{printable(typed)} is not inside the project {printable(str(root))}.")
