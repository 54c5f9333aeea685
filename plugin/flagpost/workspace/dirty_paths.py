"""The paths that may have changed since the last scan, and whether that is all of them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from flagpost.base.paths import ProjectPath

# Beyond this many, a walk is as quick, and memory stays bounded while nobody scans.
_MAX_PATHS = 100_000


class Watcher(Protocol):
    """A source of file-system events for one project."""

    def watch(self, location: str, folder: ProjectPath) -> None:
        """Report every change to this folder from now on. It is about to be listed."""

    def catch_up(self) -> bool:
        """Report every change made before this call, or return False."""

    def why_untrusted(self) -> str | None:
        """Return why it cannot be trusted at all, so that every scan walks, or None."""

    def is_alive(self) -> bool:
        """Return whether it hears of changes well enough for the flags."""


class DirtyPaths:
    """The paths that the next scan must examine. Any thread may add to them."""

    def __init__(self) -> None:
        self.watcher: Watcher | None = None
        self.gitignore = False  # the preference as the last scan had it
        self._lock = threading.Lock()
        self._paths: set[ProjectPath] = set()
        self._complete = False

    def add(self, path: ProjectPath) -> None:
        with self._lock:
            if len(self._paths) < _MAX_PATHS:
                self._paths.add(path)
            else:
                self._complete = False

    def mark_all_dirty(self) -> None:
        with self._lock:
            self._complete = False

    def follow(self, watcher: Watcher) -> None:
        """Rely on this watcher, after one more scan of everything."""
        with self._lock:
            self.watcher = watcher
            self._complete = False

    def watch(self, location: str, folder: ProjectPath) -> None:
        if self.watcher:
            self.watcher.watch(location, folder)

    def why_untrusted(self) -> str | None:
        if not self.watcher:
            return "no service is watching the project"
        return self.watcher.why_untrusted()

    @contextmanager
    def take(self) -> Iterator[tuple[set[ProjectPath], bool]]:
        """Yield the paths and whether nothing else has changed, and start a new set.

        If the block fails they are put back.
        """
        watcher = self.watcher
        trusted = watcher is not None and watcher.why_untrusted() is None and watcher.catch_up()
        with self._lock:
            paths = self._paths
            complete = self._complete and trusted
            self._paths = set()
            self._complete = trusted and watcher is self.watcher
        try:
            yield paths, complete
        except BaseException:
            with self._lock:
                self._paths |= paths
                self._complete = False
            raise
