"""Watching with inotify itself, one watch for each covered folder.

The kernel queues an event before the call that caused it returns, so reading the queue to its end
is an exact barrier. watchdog cannot offer that: it holds events back for half a second after a
move, watches excluded caches too, and only logs that it has run out of watches.
"""

import ctypes
import errno
import fcntl
import os
import select
import struct
import sys
import termios
import threading
from collections.abc import Callable
from pathlib import Path

import psutil

from flagpost.base.paths import OWN_FOLDER, ROOT, ProjectPath, join

assert sys.platform == "linux"

_LIBC = ctypes.CDLL(None, use_errno=True)
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name
# Modify, attrib, close after writing (the one sign of a memory map), both moves, create, delete.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200
_ONLY_FOLDERS, _NO_LINKS, _NOT_UNLINKED = 0x1000000, 0x2000000, 0x4000000
_UNMOUNTED, _OVERFLOW, _IGNORED = 0x2000, 0x4000, 0x8000
_LOCAL_FILE_SYSTEMS = [
    "bcachefs",
    "btrfs",
    "exfat",
    "ext2",
    "ext3",
    "ext4",
    "f2fs",
    "jfs",
    "ntfs3",
    "overlay",
    "tmpfs",
    "vfat",
    "xfs",
    "zfs",
]
_BATCH = 0.02  # seconds between reads, so that a storm of events costs few switches of thread


class LinuxWatcher:
    """A Watcher on inotify. It calls `changed` with a path, or with None if anything may have."""

    def __init__(self, root: Path, changed: Callable[[ProjectPath | None], None]) -> None:
        self._root = root
        self._on_change = changed
        self._folders: dict[int, ProjectPath] = {}
        self._lock = threading.Lock()
        self._identity = self._root_identity()
        self._out_of_watches = False
        self._closed = threading.Event()
        self._descriptor = _LIBC.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._mounts = select.poll()
        self._mount_table = open("/proc/self/mounts", "rb")  # noqa: SIM115 (it signals changes)
        self._mounts.register(self._mount_table, select.POLLPRI)
        self._why_remote = _check_disks(root)
        self.watch(str(root), ROOT)
        if self._descriptor >= 0:
            threading.Thread(target=self._listen, name="flagpost-watcher", daemon=True).start()

    def watch(self, location: str, folder: ProjectPath) -> None:
        mask = _CHANGES | _ONLY_FOLDERS | _NO_LINKS | _NOT_UNLINKED
        with self._lock:
            watch = _LIBC.inotify_add_watch(self._descriptor, os.fsencode(location), mask)
            if watch >= 0:
                self._folders[watch] = folder
            # A folder that is gone or unreadable fails to be listed too, and is tried again.
            elif ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                self._out_of_watches = True

    def why_untrusted(self) -> str | None:
        if self._out_of_watches:
            return "the system has no inotify watches left; raise fs.inotify.max_user_watches"
        return self._why_remote

    def is_alive(self) -> bool:
        return not self._out_of_watches

    def catch_up(self) -> bool:
        self._drain()
        with self._lock:
            remounted = bool(self._mounts.poll(0))
        if remounted:
            self._why_remote = _check_disks(self._root)
        # No event tells of a folder above the root being renamed.
        identity = self._identity
        self._identity = self._root_identity()
        if remounted or identity != self._identity:
            self._on_change(None)
        return self.why_untrusted() is None

    def close(self) -> None:
        self._closed.set()
        self._mount_table.close()

    def _root_identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._root)
        except OSError:  # the root has gone, which counts as a change of identity
            return None
        return status.st_dev, status.st_ino

    def _listen(self) -> None:
        waiting = select.poll()
        waiting.register(self._descriptor, select.POLLIN)
        while not self._closed.is_set():
            if waiting.poll(1000) and not self._closed.is_set():
                self._drain()
                self._closed.wait(_BATCH)
        os.close(self._descriptor)

    def _drain(self) -> None:
        """Report the queued events.

        It reads no more than was queued at the start, so a busy writer cannot keep it here.
        """
        with self._lock:
            queued = bytearray(4)
            fcntl.ioctl(self._descriptor, termios.FIONREAD, queued)
            if not (size := int.from_bytes(queued, sys.byteorder)):
                return
            data = os.read(self._descriptor, size)
            offset = 0
            paths: set[ProjectPath | None] = set()
            while offset < len(data):
                watch, mask, _, length = _EVENT.unpack_from(data, offset)
                offset += _EVENT.size + length
                folder = self._folders.get(watch)
                if mask & (_OVERFLOW | _UNMOUNTED) or (mask & _IGNORED and folder == ROOT):
                    paths.add(None)
                elif length and folder is not None:
                    paths.add(
                        join(folder, os.fsdecode(data[offset - length : offset].rstrip(b"\0")))
                    )
                if mask & _IGNORED:
                    self._folders.pop(watch, None)
            for path in paths - {OWN_FOLDER}:
                self._on_change(path)


def _check_disks(root: Path) -> str | None:
    """Return why the project's disks cannot be watched, or None if they are all local.

    Another machine's writes to a network or shared disk raise no event here.
    """
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    root_kind = next(
        (mounts[folder] for folder in (root, *root.parents) if folder in mounts), "unknown"
    )
    kinds = [root_kind, *(kind for folder, kind in mounts.items() if root in folder.parents)]
    other = next((kind for kind in kinds if kind not in _LOCAL_FILE_SYSTEMS), None)
    if not other:
        return None
    return f"the project is on a disk ({other}) that may change without notice"
