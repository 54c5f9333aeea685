"""One state of the project as the rules see it: which paths exist, and what each file says."""

from collections.abc import Callable, Collection, Iterator
from typing import Generic, TypeVar

import msgspec
from blake3 import blake3

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, join
from flagpost.base.task import Task
from flagpost.checks.cache import Cache
from flagpost.errors import Damaged
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.files import SMALL
from flagpost.store.trees import Entry, Kind
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot

T = TypeVar("T")

MAX_READ = 64 * 2**20  # bytes; a larger file is not checked
_MOST_SNAPSHOTS = 500  # that are looked back through


class Facts(Generic[T]):
    """A way to read what the rules need from a kind of file."""

    def __init__(
        self, name: str, kind: type[T], read: Callable[[bytes, Task], T], *, whole: bool = True
    ) -> None:
        """`read` depends on the content alone, and returns valid Unicode that msgspec can store.

        Without `whole` it needs only a file's beginning.
        """
        self.whole = whole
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
        # Two ways for rules to save work, which they are free to ignore.
        self.since: Files | None = None  # the problems that this state has too are not wanted
        self.only: Collection[ProjectPath] | None = None  # nor are those of other files
        self.has_missed = False  # a file could not be read

    def changes(
        self, folder: ProjectPath
    ) -> Iterator[tuple[ProjectPath, Entry | None, Entry | None]]:
        """Yield each path below a folder that differs from `since`, with its old and new entry."""
        assert self.since
        stack = [(folder, self.since.view.entry(folder), self.view.entry(folder))]
        while stack:
            folder, before, after = stack.pop()
            old, new = self.since.view.children(before), self.view.children(after)
            for name in old.keys() | new.keys():
                if old.get(name) != new.get(name):
                    stack.append((join(folder, name), old.get(name), new.get(name)))
                    yield stack[-1]

    def history(self) -> list[Snapshot]:
        """Return the last snapshots up to this state, oldest first."""
        last = self.reader.snapshot.position if self.reader.snapshot else None
        clause = "where ?1 is null or position <= ?1 order by position desc limit ?2"
        return snapshots.select(self.reader.project.catalog, clause, last, _MOST_SNAPSHOTS)[::-1]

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
        if not entry or entry.kind != Kind.FILE or (facts.whole and entry.size > MAX_READ):
            return None
        key = facts.key + entry.digest
        if (cached := self.cache.load(key, facts.decode)) is not None:
            return cached
        self.task.check()
        with log_and_continue("A file was not checked", OSError, Damaged):
            if (data := self._read(path, entry, whole=facts.whole)) is not None:
                found = facts.read(data, self.task)
                if self.reader.snapshot or len(data) == entry.size:  # else it was not verified
                    self.cache.put(key, msgspec.msgpack.encode(found))
                return found
        self.has_missed = True
        return None

    def _read(self, path: ProjectPath, entry: Entry, *, whole: bool) -> bytes | None:
        """Return a file's content, or None if the disk's has changed since it was hashed."""
        if entry.size > SMALL and not whole:
            return self.reader.beginning(path, entry)
        data = b"".join(self.reader.pieces(path, entry))
        return data if blake3(data).digest() == entry.digest else None
