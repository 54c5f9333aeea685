"""The Linux and macOS half of the file-system seam."""

import contextlib
import ctypes
import errno
import fcntl
import os
import stat
import struct
import sys
from io import FileIO
from pathlib import Path

assert sys.platform != "win32"

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCL = -100, 1, 4
_PUNCH_HOLE_AND_KEEP_SIZE, _F_PUNCHHOLE = 3, 99
_SF_DATALESS = 0x40000000  # macOS: the content is in the cloud
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)
# As Linux and macOS name them, less any "fuse." in front.
_NETWORK_FILE_SYSTEMS = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb", "smb3", "smbfs", "afpfs", "afs", "ncpfs", "coda"),
        *("sshfs", "davfs", "davfs2", "webdav", "ftp", "curlftpfs", "gvfsd-fuse", "kio-fuse"),
        *("ceph", "ceph-fuse", "glusterfs", "lustre", "beegfs", "smbnetfs"),
        *("rclone", "s3fs", "gcsfuse", "blobfuse2", "juicefs"),
    }
)

remove = os.unlink
remove_folder = os.rmdir
replace = os.replace


def list_folder(path: str) -> list[tuple[str, int, tuple[int, int, int, int]]]:
    """Return each name in a folder with its mode and stamp, following no link."""
    return list_some(path, None, exact=True)


def list_some(
    path: str, names: set[str] | None, *, exact: bool
) -> list[tuple[str, int, tuple[int, int, int, int]]]:
    """List those of the names that exist, or all for None.

    Unless `exact`, a case-blind disk may spell one otherwise.
    """
    listing = []
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        found = os.listdir(descriptor) if exact or names is None else names
        if names is not None:
            found = names.intersection(found)
        for name in found:
            try:
                s = os.lstat(name, dir_fd=descriptor)
            except FileNotFoundError:  # it has gone, or was only asked about
                continue
            listing.append((name, s.st_mode, (s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)))
    finally:
        os.close(descriptor)
    return listing


def mode_of(path: str | Path) -> int | None:
    """Return the st_mode of the path itself, or None if nothing is there."""
    try:
        return os.lstat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None


def open_to_read(path: str | Path) -> FileIO:
    """Open a regular file. It follows no link, waits for no pipe and downloads nothing."""
    if sys.platform == "darwin" and os.lstat(path).st_flags & _SF_DATALESS:
        raise OSError(errno.EREMOTE, "it is stored online only")
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "it is no longer a file")
    return FileIO(descriptor)


def read_link(path: str | Path) -> tuple[str, int]:
    """Return a link's target, and its type where the system has several."""
    return os.readlink(path), 0


def make_link(path: str | Path, target: str, _type: int) -> None:
    """Make a symbolic link, whether or not its target exists."""
    os.symlink(target, path)


def move(source: str | Path, target: str | Path) -> None:
    """Rename, but never over something else: that raises FileExistsError."""
    old, new = os.fsencode(source), os.fsencode(target)
    if sys.platform == "darwin":
        failed = _LIBC.renamex_np(old, new, _RENAME_EXCL)
        code = ctypes.get_errno() if failed else 0
    elif hasattr(_LIBC, "renameat2"):
        failed = _LIBC.renameat2(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_NOREPLACE)
        code = ctypes.get_errno() if failed else 0
    else:
        code = errno.ENOSYS
    if code in _UNSUPPORTED:  # some network and FUSE disks: checking first is the best they allow
        if not os.path.lexists(target):
            os.rename(source, target)
            return
        code = errno.EEXIST
    if code:
        raise OSError(code, os.strerror(code), os.fspath(source))


def sync(file: FileIO) -> None:
    """Make a file's content durable."""
    if not _full_sync(file.fileno()):
        os.fsync(file)


def flush_drive(folder: str | Path) -> None:
    """Make durable all that was synced on a folder's drive. Only macOS needs that."""
    if sys.platform == "darwin":
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            _full_sync(descriptor)
        finally:
            os.close(descriptor)


def _full_sync(descriptor: int) -> bool:
    """Sync a file and empty its drive's cache, which fsync on macOS does not. It takes 5 to 20 ms.

    Returns False where there is only fsync.
    """
    if sys.platform == "darwin":
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return True
        except OSError as error:  # SMB and some other disks lack it
            if error.errno not in (*_UNSUPPORTED, errno.EOPNOTSUPP, errno.ENOTTY):
                raise
    return False


def punch(path: str | Path, start: int, length: int) -> None:
    """Give a stretch of a file back to the disk. It then reads as zeros, and nothing moves."""
    with open(path, "r+b", buffering=0) as file:
        if sys.platform == "darwin":
            fcntl.fcntl(file, _F_PUNCHHOLE, struct.pack("8xqq", start, length))
            return
        stretch = ctypes.c_int64(start), ctypes.c_int64(length)
        if _LIBC.fallocate(file.fileno(), _PUNCH_HOLE_AND_KEEP_SIZE, *stretch):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)


def sync_folder(path: str | Path) -> None:
    """Make a folder's names durable, where its file system can."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def volume(folder: str | Path) -> object:
    """Return a value that two folders share if a file can be renamed between them."""
    mount = None
    if sys.platform == "linux":  # two mounts of one disk have the same device number
        descriptor = os.open(folder, os.O_PATH)
        try:
            with contextlib.suppress(OSError):  # there is no /proc
                fields = Path(f"/proc/self/fdinfo/{descriptor}").read_bytes()
                mount = fields.partition(b"mnt_id:")[2].partition(b"\n")[0]
        finally:
            os.close(descriptor)
    return os.stat(folder).st_dev, mount


def hands_down(folder: str | Path) -> bool:
    """Return whether a file made in a folder may get a group or an access list from it."""
    if sys.platform != "linux":
        return True
    status = os.stat(folder)
    if status.st_mode & stat.S_ISGID or status.st_gid != os.getegid():
        return True
    try:
        return any(name.startswith("system.") for name in os.listxattr(folder))
    except OSError as error:
        return error.errno not in _UNSUPPORTED


def is_in_use(error: OSError) -> bool:
    """Return whether a removal failed because a program has the file, as on a Windows share."""
    return error.errno in (errno.EBUSY, errno.ETXTBSY)


def why_unwritable(
    folder: str | Path, *, after_chmod: bool = False, chmod_only: bool = False
) -> str | None:
    """Return why no name can be made in a folder, with the way out, or None if one can.

    `after_chmod` allows for changing its mode first, and `chmod_only` asks about that alone.
    """
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        return "the disk is read-only; make it writable, or exclude the folder"
    is_owner = os.geteuid() in (0, os.stat(folder).st_uid)
    if chmod_only:
        return None if is_owner else "only a folder's owner can change its mode; ask them"
    if (after_chmod and is_owner) or os.access(folder, os.W_OK | os.X_OK, effective_ids=True):
        return None
    return "you may not write there; check the permissions"


def why_unmovable(path: str | Path) -> str | None:
    """Return why a name cannot be taken out of a writable folder, with the way out, or None."""
    above = os.path.dirname(path)
    status, folder = os.lstat(path), os.stat(above)
    if stat.S_ISDIR(status.st_mode) and volume(path) != volume(above):
        return "a disk is mounted there; unmount it, or exclude the folder"
    if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, status.st_uid, folder.st_uid):
        return "only a file's owner can replace it in that folder; ask them"
    return None


def hide(path: str | Path) -> None:
    """Do nothing, since a leading dot already hides a name."""


def extended(path: str | Path) -> str:
    """Return the spelling of an absolute path under which long names work."""
    return os.fspath(path)


def network_kind(path: str | Path) -> str | None:
    """Return the kind of network disk that a path is on, or None. The path need not exist."""
    import psutil  # slow to import

    real = Path(os.path.realpath(path))
    mounts = {Path(mount.mountpoint): mount for mount in psutil.disk_partitions(all=True)}
    mount = next((mounts[folder] for folder in (real, *real.parents) if folder in mounts), None)
    if mount is None:
        return None
    kind = mount.fstype.removeprefix("fuse.")
    # A FUSE disk with no name of its own shows its server as "host:folder", or as a URL.
    is_served = kind in ("fuse", "macfuse", "osxfuse") and ":" in mount.device
    return kind if kind in _NETWORK_FILE_SYSTEMS or is_served else None
