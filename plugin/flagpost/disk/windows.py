"""The Windows half of the file-system seam."""

import contextlib
import ctypes
import errno
import msvcrt
import os
import stat
import struct
import sys
import time
from collections.abc import Callable, Iterator
from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID
from io import FileIO
from pathlib import Path
from typing import TypeVar

assert sys.platform == "win32"

_T = TypeVar("_T")

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateFileW.argtypes = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
_KERNEL.CreateFileW.restype = HANDLE
_KERNEL.CloseHandle.argtypes = (HANDLE,)
_NT = ctypes.WinDLL("ntdll")
_NT.NtQueryInformationFile.argtypes = (HANDLE, LPVOID, LPVOID, DWORD, DWORD)
_NT.NtQueryInformationFile.restype = DWORD
_NO_HANDLE = HANDLE(-1).value
_READ, _WRITE, _READ_ATTRIBUTES = 0x80000000, 0x40000000, 0x80
_SHARE_ALL, _OPEN_EXISTING, _FOLDERS_TOO, _LINK_ITSELF = 7, 3, 0x2000000, 0x200000
_SET_REPARSE_POINT, _SET_SPARSE, _SET_ZERO_DATA = 0x900A4, 0x900C4, 0x980C8
_ADD_FILE, _DELETE = 0x2, 0x10000
_ACCESS_DENIED, _WRITE_PROTECTED, _SHARING_VIOLATION, _PRIVILEGE_NOT_HELD = 5, 19, 32, 1314
# Of FILE_ALL_INFORMATION: the write and change times, in steps of 100 ns since 1601, the
# attributes, the size and the file's id. The name comes last, and is cut off with a warning.
_ALL_INFORMATION, _ALL = 18, struct.Struct("<16xqqI12xq8xQ32x")
_ANSWERED = (0, 0x80000005)
_TICKS_BEFORE_1970 = 116_444_736_000_000_000
_AllBuffer, _StatusBlock = ctypes.c_uint64 * (_ALL.size // 8), LPVOID * 2
_NEVER_TRUSTED = 2**63 - 1
_DRIVE_REMOTE = 4

_FILE_LINK, _FOLDER_LINK, _JUNCTION = 0, 1, 2
_LINK_TAGS = (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
# Offline, recall on open, recall on data access: reading would download the file.
_ONLINE_ONLY = 0x1000 | 0x40000 | 0x400000
# Virus scanners and importers hold a file for a moment after it changes.
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
# Every scan waits this long again for a file that an engine keeps locked.
_READ_PAUSES = _PAUSES[:4]


def _mode(status: os.stat_result) -> int:
    if status.st_reparse_tag in _LINK_TAGS:
        return stat.S_IFLNK
    if stat.S_ISDIR(status.st_mode):
        return stat.S_IFDIR | 0o777
    return stat.S_IFREG | status.st_mode & 0o666


def _retry(action: Callable[[], _T], pauses: tuple[float, ...] = _PAUSES) -> _T:
    """Call `action`, and again after each pause while another program has the file in use."""
    for pause in pauses:
        try:
            return action()
        except PermissionError as error:
            # A move of something in use may be "denied"; a read that is denied stays so.
            if pauses is _READ_PAUSES and error.winerror != _SHARING_VIOLATION:
                raise
            time.sleep(pause)
    return action()


def _last_error(path: str | Path) -> OSError:
    code = ctypes.get_last_error()
    return OSError(None, ctypes.FormatError(code).rstrip(". "), os.fspath(path), code)


def _open(path: str | Path, access: int, flags: int = 0) -> int:
    """Open a handle that leaves other programs free to write, rename and delete."""
    name = extended(path)
    handle: int = _KERNEL.CreateFileW(name, access, _SHARE_ALL, None, _OPEN_EXISTING, flags, None)
    if handle == _NO_HANDLE:
        raise _last_error(path)
    return handle


@contextlib.contextmanager
def _open_no_follow(path: str | Path, access: int) -> Iterator[HANDLE]:
    handle = HANDLE(_open(path, access, _FOLDERS_TOO | _LINK_ITSELF))
    try:
        yield handle
    finally:
        _KERNEL.CloseHandle(handle)


def _mode_and_stamp(path: str) -> tuple[int, tuple[int, int, int, int]]:
    """Return a file's mode and stamp. Python's own stat has no change time on Windows.

    One query gives all of it, where kernel32's functions would make three.
    """
    found = _AllBuffer()
    handle = _open(path, _READ_ATTRIBUTES, _FOLDERS_TOO | _LINK_ITSELF)
    try:
        code = _NT.NtQueryInformationFile(
            handle, _StatusBlock(), found, _ALL.size, _ALL_INFORMATION
        )
    finally:
        _KERNEL.CloseHandle(handle)
    if code not in _ANSWERED:
        raise ctypes.WinError(_NT.RtlNtStatusToDosError(DWORD(code)))
    written, changed, attributes, size, file_id = _ALL.unpack(found)
    permissions = 0o444 if attributes & stat.FILE_ATTRIBUTE_READONLY else 0o666
    return stat.S_IFREG | permissions, (
        size,
        (written - _TICKS_BEFORE_1970) * 100,
        max(changed - _TICKS_BEFORE_1970, 0) * 100,  # FAT keeps none
        file_id,
    )


def list_folder(path: str) -> list[tuple[str, int, tuple[int, int, int, int]]]:
    """Return each name in a folder with its mode and stamp, following no link."""
    return list_some(path, None, exact=True)


def list_some(
    path: str, names: set[str] | None, *, exact: bool
) -> list[tuple[str, int, tuple[int, int, int, int]]]:
    """List those of the names that exist, or all for None. The spelling is always exact here.

    Each file is asked for its own stamp, though the folder's listing has one too. NTFS lets that
    copy go stale while a file is open for writing, or is written by another name.
    """
    listing = []
    with os.scandir(path) as entries:
        for entry in entries:
            if names is not None and entry.name not in names:
                continue
            status = entry.stat(follow_symlinks=False)
            mode = _mode(status)
            stamp = (status.st_size, status.st_mtime_ns, _NEVER_TRUSTED, 0)
            if stat.S_ISREG(mode):
                with contextlib.suppress(OSError):  # reading it will name the cause
                    mode, stamp = _mode_and_stamp(entry.path)
            listing.append((entry.name, mode, stamp))
    return listing


def mode_of(path: str | Path) -> int | None:
    """Return the st_mode of the path itself, or None if nothing is there."""
    try:
        return _mode(os.lstat(path))
    except (FileNotFoundError, NotADirectoryError):
        return None


def open_to_read(path: str | Path) -> FileIO:
    """Open a regular file. It follows no link, locks nobody out and downloads nothing."""
    status = os.lstat(path)
    if status.st_file_attributes & _ONLINE_ONLY:
        raise OSError(errno.EIO, "it is stored online only")
    if not stat.S_ISREG(_mode(status)):
        raise OSError(errno.EINVAL, "it is no longer a file")
    handle = _retry(lambda: _open(path, _READ), _READ_PAUSES)
    return FileIO(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT))


def read_link(path: str | Path) -> tuple[str, int]:
    """Return a link's target, and its type where the system has several."""
    status = os.lstat(path)
    if status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return os.readlink(path), _JUNCTION
    folder = status.st_file_attributes & stat.FILE_ATTRIBUTE_DIRECTORY
    return os.readlink(path), _FOLDER_LINK if folder else _FILE_LINK


def make_link(path: str | Path, target: str, link_type: int) -> None:
    """Make a symbolic link or a junction, of the type that `read_link` gave."""
    if link_type == _JUNCTION:
        _make_junction(path, target)
    else:
        try:
            os.symlink(target, path, target_is_directory=link_type == _FOLDER_LINK)
        except OSError as error:
            if error.winerror != _PRIVILEGE_NOT_HELD:
                raise
            reason = "it is a link, and Windows makes links only in Developer Mode"
            raise OSError(errno.EPERM, reason) from error
    if mode_of(path) != stat.S_IFLNK:  # Wine reports success and makes nothing
        raise OSError(errno.EPERM, "it is a link, and this system cannot make one")


def _make_junction(path: str | Path, target: str) -> None:
    """Make a junction, whether or not its target exists.

    Python's own CreateJunction needs the target, which may be gone or not restored yet.
    """
    plain = target.removeprefix("\\\\?\\")
    real, shown = (name.encode("utf-16-le", "surrogatepass") for name in ("\\??\\" + plain, plain))
    names = struct.pack("<4H", 0, len(real), len(real) + 2, len(shown))
    names += real + b"\0\0" + shown + b"\0\0"
    data = struct.pack("<IH2x", stat.IO_REPARSE_TAG_MOUNT_POINT, len(names)) + names
    os.mkdir(path)
    with _open_no_follow(path, _WRITE) as handle:
        if not _KERNEL.DeviceIoControl(
            handle, _SET_REPARSE_POINT, data, len(data), None, 0, ctypes.byref(DWORD()), None
        ):
            raise _last_error(path)


def move(source: str | Path, target: str | Path) -> None:
    """Rename, but never over something else: that raises FileExistsError."""
    _retry(lambda: os.rename(source, target))


def replace(source: str | Path, target: str | Path) -> None:
    """Rename, over whatever file has the new name."""
    _retry(lambda: os.replace(source, target))


def _make_removable(path: str | Path) -> None:
    """Clear the read-only attribute.

    Windows removes nothing read-only, and Explorer marks so each folder with its own icon.
    """
    status = os.lstat(path)
    if status.st_file_attributes & stat.FILE_ATTRIBUTE_READONLY and _mode(status) != stat.S_IFLNK:
        os.chmod(path, stat.S_IWRITE)


def remove(path: str | Path) -> None:
    """Remove a file or link, even a read-only one."""
    _make_removable(path)
    _retry(lambda: os.unlink(path))


def remove_folder(path: str | Path) -> None:
    """Remove an empty folder, even a read-only one."""
    _make_removable(path)
    _retry(lambda: os.rmdir(path))


def sync(file: FileIO) -> None:
    """Make a file's content durable."""
    os.fsync(file)


def flush_drive(folder: str | Path) -> None:
    """Do nothing, since each sync already empties the drive's cache."""


def punch(path: str | Path, start: int, length: int) -> None:
    """Give a stretch of a file back to the disk. It then reads as zeros, and nothing moves."""
    stretch = struct.pack("<qq", start, start + length)
    with _open_no_follow(path, _READ | _WRITE) as handle:
        for code, data in ((_SET_SPARSE, b"\x01"), (_SET_ZERO_DATA, stretch)):
            if not _KERNEL.DeviceIoControl(
                handle, code, data, len(data), None, 0, ctypes.byref(DWORD()), None
            ):
                raise _last_error(path)


def sync_folder(path: str | Path) -> None:
    """Do nothing, since NTFS journals names itself."""


def volume(folder: str | Path) -> object:
    """Return the same for every folder: a mounted disk is a junction here, and never entered."""
    return None


def hands_down(folder: str | Path) -> bool:
    """Return True, since every new file gets its access list from its folder."""
    return True


def is_in_use(error: OSError) -> bool:
    """Return whether a removal failed because a program has the file, as it has a loaded DLL."""
    return error.winerror in (_ACCESS_DENIED, _SHARING_VIOLATION)


def _refusal(path: str | Path, access: int) -> int | None:
    """Return the code of the error with which this access to a path is refused, or None."""
    try:
        with _open_no_follow(path, access):
            return None
    except OSError as error:
        return error.winerror


def why_unwritable(
    folder: str | Path, *, after_chmod: bool = False, chmod_only: bool = False
) -> str | None:
    """Return why no name can be made in a folder, with the way out. A mode means nothing here."""
    if _refusal(folder, _ADD_FILE) in (_ACCESS_DENIED, _WRITE_PROTECTED):
        return "you may not write there; check the permissions"
    return None


def why_unmovable(path: str | Path) -> str | None:
    """Return why a name cannot be taken out of a writable folder, with the way out, or None."""
    if _refusal(path, _DELETE) == _SHARING_VIOLATION:
        return "a program has it open; close it there"
    return None


def hide(path: str | Path) -> None:
    """Give a file or folder the hidden attribute."""
    _KERNEL.SetFileAttributesW(os.fspath(path), stat.FILE_ATTRIBUTE_HIDDEN)


def extended(path: str | Path) -> str:
    """Return the spelling of an absolute path under which long names work."""
    text = os.fspath(path)
    if text.startswith("\\\\?\\"):
        return text
    text = os.path.abspath(text)  # under the prefix, "/" and ".." mean nothing
    return "\\\\?\\UNC" + text[1:] if text.startswith("\\\\") else "\\\\?\\" + text


def network_kind(path: str | Path) -> str | None:
    """Return the kind of network disk that a path is on, or None. The path need not exist."""
    for spell in (os.path.abspath, os.path.realpath):  # the second follows links
        with contextlib.suppress(OSError):  # it cannot be reached, which its first use reports
            name = extended(spell(path)).removeprefix("\\\\?\\")
            if name.upper().startswith("UNC\\"):
                return "a shared folder"
            if _KERNEL.GetDriveTypeW(name[:2] + "\\") == _DRIVE_REMOTE:
                return "a mapped drive"
    return None
