"""One state of the project as the rules see it: which paths exist, and what each file says."""

from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec
from blake3 import blake3

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.checks.cache import Cache
from flagpost.errors import Damaged
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.trees import Entry, Kind

T = TypeVar("T")

MAX_READ = 64 * 2**20  # bytes; a larger file is not checked


class Facts(Generic[T]):
    """A way to read what the rules need from a kind of file."""

    def __init__(self, name: str, kind: type[T], read: Callable[[bytes, Task], T]) -> None:
        """`read` depends on the content alone, and returns valid Unicode that msgspec can store."""
        self.key = f"{name}\0".encode()
        self.read = read
        self.decode = msgspec.msgpack.Decoder(kind).decode


class Files:
    """A tree whose files are each read once, whichever snapshots and processes meet them."""

    def __init__(self, reader: TreeReader, cache: Cache, task: Task) -> None:
        self.reader = reader
        self.view = reader.view
        self.cache = cache
        self.task = task

    def is_absent(self, path: ProjectPath) -> bool:
        """Return whether nothing is there. What is excluded, unread or behind a link may be."""
        entry = self.view.entry("")
        for name in path.split("/"):
            if entry and entry.kind not in (Kind.FILE, Kind.FOLDER):
                return False
            entry = self.view.children(entry).get(name)
        return entry is None

    def facts(self, facts: Facts[T], path: ProjectPath, entry: Entry | None) -> T | None:
        """Return what a file says, or None if it is no file, too large or unreadable."""
        if not entry or entry.kind != Kind.FILE or entry.size > MAX_READ:
            return None
        key = facts.key + entry.digest
        if (cached := self.cache.get(key)) is not None:
            with log_and_continue("A cached check was damaged", ValueError, msgspec.DecodeError):
                return facts.decode(cached)
        self.task.check()
        with log_and_continue("A file was not checked", OSError, Damaged):
            data = b"".join(self.reader.pieces(path, entry))
            if blake3(data).digest() == entry.digest:  # the disk may have changed since the scan
                found = facts.read(data, self.task)
                self.cache.put(key, msgspec.msgpack.encode(found))
                return found
        return None
