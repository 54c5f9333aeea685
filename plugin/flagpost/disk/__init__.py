"""The file-system seam: each way in which the store and the workspace touch a disk.

Faults are tested by replacing these functions, so call them as `disk.name(...)`.
"""

import contextlib
import os
import secrets
import stat
import sys
from io import FileIO
from pathlib import Path
from typing import TypeAlias

from flagpost.base.logged import log_and_continue

if sys.platform == "win32":
    from flagpost.disk import windows as native
else:
    from flagpost.disk import posix as native

StrPath: TypeAlias = str | Path
# Size, modification time, change time (both in nanoseconds) and inode.
Stamp: TypeAlias = tuple[int, int, int, int]
# A name, its st_mode and its stamp. Every kind of link has the mode of a symbolic link.
Listed: TypeAlias = tuple[str, int, Stamp]

_BINARY = getattr(os, "O_BINARY", 0)
# On Windows 0o700 cuts a folder off from its parent's access list. One that an administrator's
# terminal made would lock its own user out, and one on another disk would after a reinstall.
OWN_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700

list_folder = native.list_folder
list_some = native.list_some
mode_of = native.mode_of
open_to_read = native.open_to_read
read_link = native.read_link
make_link = native.make_link
move = native.move
remove = native.remove
sync = native.sync
sync_folder = native.sync_folder
flush_drive = native.flush_drive
punch = native.punch
hide = native.hide
extended = native.extended
network_kind = native.network_kind
make_folder = os.mkdir
remove_folder = native.remove_folder
replace = native.replace
set_mode = os.chmod
set_times = os.utime
truncate = os.truncate
remove_without_waiting = os.unlink
volume = native.volume
hands_down = native.hands_down
is_in_use = native.is_in_use
why_unwritable = native.why_unwritable
why_unmovable = native.why_unmovable

# The mode of a user's folder while it is filled. On Windows, Python takes 0o700 as the wish for an
# access list that inherits nothing, which no later chmod undoes.
UNFINISHED_FOLDER = 0o777 if sys.platform == "win32" else 0o700


def create(path: StrPath, mode: int = 0o600) -> FileIO:
    """Create and open a file, which must not exist yet. It is private unless a mode is given."""
    return FileIO(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), "wb")


def open_to_append(path: StrPath) -> FileIO:
    """Open a file for unbuffered writing at its end, creating it if need be."""
    return FileIO(path, "ab")


def write(file: FileIO, data: bytes | bytearray) -> None:
    """Write all of the data, however many calls that takes."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def sync_in_batch(file: FileIO) -> None:
    """Hand a file's content to its drive. It is durable once `flush_drive` has followed."""
    os.fsync(file)


def trash(paths: list[str]) -> None:
    """Send files and folders to the system's trash."""
    from send2trash import send2trash  # slow to import, and most commands never need it

    send2trash(paths)


def exists(path: StrPath) -> bool:
    """Return whether anything has this name, even a link that leads nowhere."""
    return mode_of(path) is not None


def is_folder(path: StrPath) -> bool:
    """Return True for a real folder, and not for a link to one."""
    return stat.S_ISDIR(mode_of(path) or 0)


def make_folders(path: Path, mode: int = OWN_FOLDER_MODE) -> None:
    """Make a folder and those above it, durably. By default they are as Flagpost's own are."""
    if not path.is_dir():
        make_folders(path.parent, mode)
        with contextlib.suppress(FileExistsError):  # another process may be making it too
            make_folder(path, mode)
        sync_folder(path.parent)


def remove_tree(path: StrPath) -> None:
    """Remove a folder of Flagpost's own with all that it holds, following no link."""
    if is_folder(path):
        for name in os.listdir(path):
            remove_tree(os.path.join(path, name))
        remove_folder(path)
    elif exists(path):
        remove(path)


def write_atomically(path: Path, data: bytes, *, private: bool = True) -> None:
    """Give a small file new content, wholly or not at all.

    Unless `private`, it keeps its mode or, if it is new, gets what any new file there would.
    """
    mode = None if private else mode_of(path)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with create(draft) if private or mode else create(draft, 0o666) as file:
            write(file, data)
            if mode:
                set_mode(draft, stat.S_IMODE(mode))
            sync(file)
        replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):  # it may never have been made; the first error counts
            remove(draft)
        raise
    sync_folder(path.parent)


def remove_drafts(folder: Path) -> None:
    """Remove what a crash left of `write_atomically`. Nobody else may be writing there."""
    for draft in folder.glob(".*.tmp"):
        with log_and_continue("A leftover draft could not be removed", OSError):
            remove(draft)
