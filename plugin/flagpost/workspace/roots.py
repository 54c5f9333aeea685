"""Which folder is the project, and naming things inside it."""

import contextlib
import os
import sys
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import VERSION_CONTROL, printable, same_folder, shell_quote
from flagpost.errors import FlagpostError, NotAProject
from flagpost.machine import home, registry
from flagpost.workspace.engines import engines_in

_FS_IOC_GETVERSION = 0x80087601


def _holds_home_or_drive(folder: Path) -> bool:
    return folder == folder.parent or Path.home().resolve().is_relative_to(folder)


def validate_root(path: Path, *, may_be_gone: bool = False) -> Path:
    """Resolve a project's folder. Raises FlagpostError if it cannot be a project's root.

    With `may_be_gone`, a folder that has a history need not exist any more.
    """
    root = Path(os.path.realpath(os.path.expanduser(path)))
    if not os.path.isdir(root):
        if registry.find(root):
            if may_be_gone:
                return root
            status = f"flagpost status -C {printable(shell_quote(str(root)))}"
            raise FlagpostError(
                f"{printable(str(root))} is no longer there, but its history is kept. To see how "
                f"to get its files back, run `{status}`."
            )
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


def has_root_marker(folder: Path) -> bool:
    """Return whether a folder holds an engine's project or a repository.

    A blend file marks no root, as there is one in many a game's art folder.
    """
    try:
        names = set(os.listdir(folder))
    except OSError:  # a folder above the project need not be readable
        return False
    engines = {engine.name for engine in engines_in(str(folder), names)}
    return bool(engines - {"Blender"} or VERSION_CONTROL.intersection(names))


def find_root(start: Path, *, may_be_gone: bool = False) -> Path:
    """Return the nearest registered project upward, else the nearest marked folder or `start`."""
    start = Path(os.path.realpath(start))
    folders = [folder for folder in (start, *start.parents) if not _holds_home_or_drive(folder)]
    registered = [record.root for record in registry.records()]
    for folder in folders:
        if any(same_folder(root, folder) for root in registered):
            return validate_root(folder, may_be_gone=may_be_gone)
    return validate_root(next(filter(has_root_marker, folders), start))


def folder_identity(folder: Path) -> str:
    """Return what tells a folder from a later one of the same name.

    Linux gives a new folder the inode of one just deleted, but with another generation number.
    """
    identity = str(folder.stat().st_ino)
    if sys.platform == "linux":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        with contextlib.suppress(OSError):  # not every file system has generations
            identity += ":" + fcntl.ioctl(descriptor, _FS_IOC_GETVERSION, bytes(8))[:4].hex()
        os.close(descriptor)
    return identity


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
