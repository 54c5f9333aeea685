"""Failing, killing or cutting the power at one chosen operation of the file-system seam."""

import errno
import os
import shutil
import sqlite3
import stat
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from flagpost import disk
from flagpost.store.catalog import Catalog

MAKING = ("create", "open_to_append", "make_link", "make_folder")
CHANGING = ("write", "truncate", "punch", "set_mode", "set_times", "move", "replace")
REMOVING = ("remove", "remove_without_waiting", "remove_folder", "trash")
SYNCING = ("sync", "sync_in_batch", "flush_drive", "sync_folder")


@contextmanager
def seam(before, cache=None):
    """Calls `before(number, name, arguments)` ahead of each change, and yields their names.

    A transaction has two points, "commit" and "committed": one may land and still report failure.
    """
    names, lock = [], threading.RLock()
    transaction = Catalog.transaction

    def point(name, arguments=()):
        with lock:
            names.append(name)
            before(len(names) - 1, name, arguments)

    def watched(name, real):
        def operation(*arguments, **options):
            point(name, arguments)
            with lock:
                if cache:
                    return cache.through(name, lambda: real(*arguments, **options), arguments)
                return None if name in SYNCING else real(*arguments, **options)

        return operation

    @contextmanager
    def committing(catalog, **options):
        with catalog._guarded():
            counts = catalog.file and not catalog._connection.in_transaction
            with transaction(catalog, **options):
                yield
                if counts:
                    point("commit")
            if counts:
                point("committed")

    def whole(name, real):
        def operation(catalog, *arguments):
            with catalog._guarded():
                point(name)
                real(catalog, *arguments)

        return operation

    with pytest.MonkeyPatch.context() as patch:
        for name in (*MAKING, *CHANGING, *REMOVING, *SYNCING):
            patch.setattr(disk, name, watched(name, getattr(disk, name)))
        patch.setattr(Catalog, "transaction", committing)
        for name in ("back_up", "shrink"):
            patch.setattr(Catalog, name, whole(name, getattr(Catalog, name)))
        yield names


def tear(name, arguments):
    """A write that is cut off has put down some of its bytes."""
    if name == "write":
        file, data = arguments
        file.write(data[: len(data) // 2])


def fail(name, arguments):
    if name in ("commit", "committed", "back_up", "shrink"):
        raise sqlite3.OperationalError("disk I/O error")
    tear(name, arguments)
    raise OSError(errno.EIO, "Input/output error")


def empty(folder):
    """The folder itself stays, since a project is known by its inode."""
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


@dataclass(eq=False)
class _Node:
    mode: int
    content: bytes | str
    place: tuple | None  # its folder's node and its name, as programs see them
    durable_place: tuple | None = None
    modified: int = 0


class DiskCache:
    """Knows what a power cut would leave of some folders.

    Bytes, modes and times last once synced, and a name once its folder is. A rename is atomic, as
    on a journalling file system. What SQLite writes is durable. As on macOS, a file that was
    synced in a batch lasts only once its own drive is flushed.
    """

    def __init__(self, folders):
        self._tops = {folder: _Node(0, b"", None) for folder in folders}
        self._nodes = {folder.stat().st_ino: node for folder, node in self._tops.items()}
        self._all = []
        self._unflushed = {}  # by volume, the nodes in the drive's cache and their new states
        for path in self._paths():
            if not path.name.startswith("catalog"):
                node = self._add(path)
                node.durable_place = node.place

    def _paths(self):
        return [path for folder in self._tops for path in sorted(folder.rglob("*"))]

    def _node(self, path):
        return self._nodes.get(os.lstat(path).st_ino) if os.path.lexists(path) else None

    def _place(self, path):
        return self._node(Path(path).parent), Path(path).name

    def _add(self, path):
        status, content = os.lstat(path), b""
        if stat.S_ISLNK(status.st_mode):
            content = os.readlink(path)
        elif stat.S_ISREG(status.st_mode):
            content = Path(path).read_bytes()
        self._nodes[status.st_ino] = node = _Node(status.st_mode, content, self._place(path))
        node.modified = status.st_mtime_ns
        self._all.append(node)
        return node

    def through(self, name, operation, arguments):
        first = arguments[0]
        if name in SYNCING:
            return getattr(self, f"_{name}")(first)
        if name in MAKING:
            existed, result = os.path.lexists(first), operation()
            if not existed:
                self._add(first)
            return result
        if name in ("move", "replace"):
            moved, gone = self._node(first), [self._node(arguments[1])]
        elif name in REMOVING:
            moved, gone = None, [self._node(p) for p in (first if name == "trash" else [first])]
        else:
            return operation()
        operation()
        for node in filter(None, gone):
            node.place = None
        if moved:
            moved.place = self._place(arguments[1])
        return None

    def _state(self, file):
        status = os.fstat(file.fileno())
        path = next(p for p in self._paths() if p.lstat().st_ino == status.st_ino)
        state = status.st_mode, path.read_bytes(), status.st_mtime_ns
        return path, self._nodes[status.st_ino], state

    def _sync(self, file):
        _, node, state = self._state(file)
        node.mode, node.content, node.modified = state

    def _sync_in_batch(self, file):
        path, node, state = self._state(file)
        self._unflushed.setdefault(disk.volume(path.parent), {})[node] = state

    def _flush_drive(self, folder):
        for node, state in self._unflushed.pop(disk.volume(folder), {}).items():
            node.mode, node.content, node.modified = state

    def _sync_folder(self, path):
        if folder := self._node(path):
            folder.mode = os.stat(path).st_mode
            for node in self._all:
                if any(place and place[0] is folder for place in (node.place, node.durable_place)):
                    self._settle(node)

    def _settle(self, node):
        """What had to make way for it, or to leave it before it could go, is settled too."""
        if node.durable_place != node.place:
            node.durable_place = node.place
            for other in self._all:
                was = other.durable_place
                made_way = was == node.place
                if was and (made_way or (was[0] is node and node.place is None)):
                    self._settle(other)

    def cut_power(self, *, names_last):
        """With `names_last` only bytes are lost, as when the disk wrote its folders early."""
        catalogs = {p: p.read_bytes() for p in self._paths() if p.name.startswith("catalog")}
        for folder, node in self._tops.items():
            empty(folder)
            self._rebuild(folder, node, "place" if names_last else "durable_place")
        for path, content in catalogs.items():
            if path.parent.is_dir():
                path.write_bytes(content)

    def _rebuild(self, folder, parent, which):
        for node in self._all:
            if (place := getattr(node, which)) and place[0] is parent:
                path = folder / place[1]
                if stat.S_ISLNK(node.mode):
                    path.symlink_to(node.content)
                    continue
                if stat.S_ISDIR(node.mode):
                    path.mkdir()
                    self._rebuild(path, node, which)
                else:
                    path.write_bytes(node.content)
                    os.utime(path, ns=(node.modified, node.modified))
                path.chmod(stat.S_IMODE(node.mode))
