"""The paths that may have changed since the last scan, and whether that is all of them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from flagpost.base.paths import ProjectPath

# Beyond this many, a walk is as quick, and memory stays bounded while nobody scans.
_MOST = 100_000


class Watcher(Protocol):
    def watch(self, location: str, folder: ProjectPath) -> None:
        """A folder is about to be listed. Report every change to it from now on."""

    def catch_up(self) -> bool:
        """Report every change made before this call, or return False."""

    def why_untrusted(self) -> str | None:
        """Why it cannot be trusted at all, so that every scan walks."""

    def is_alive(self) -> bool:
        """Whether it hears of changes well enough for the flags."""


class DirtyPaths:
    def __init__(self) -> None:
        self.watcher: Watcher | None = None
        self.gitignore = False  # the preference as the last scan had it
        self._lock = threading.Lock()
        self._paths: set[ProjectPath] = set()
        self._complete = False

    def add(self, path: ProjectPath) -> None:
        with self._lock:
            if len(self._paths) < _MOST:
                self._paths.add(path)
            else:
                self._complete = False

    def mark_all_dirty(self) -> None:
        with self._lock:
            self._complete = False

    def follow(self, watcher: Watcher) -> None:
        with self._lock:
            self.watcher, self._complete = watcher, False

    def watch(self, location: str, folder: ProjectPath) -> None:
        if self.watcher:
            self.watcher.watch(location, folder)

    def why_untrusted(self) -> str | None:
        return (
            self.watcher.why_untrusted() if self.watcher else "no service is watching the project"
        )

    @contextmanager
    def taken(self) -> Iterator[tuple[set[ProjectPath], bool]]:
        """The paths, and whether nothing else has changed. If the block fails they are put back."""
        watcher = self.watcher
        trusted = watcher is not None and watcher.why_untrusted() is None and watcher.catch_up()
        with self._lock:
            paths, complete = self._paths, self._complete and trusted
            self._paths, self._complete = set(), trusted and watcher is self.watcher
        try:
            yield paths, complete
        except BaseException:
            with self._lock:
                self._paths |= paths
                self._complete = False
            raise
