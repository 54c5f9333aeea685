"""Watching on Windows and macOS, through watchdog."""

import ctypes
import itertools
import os
import re
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import psutil
from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ProjectPath
from flagpost.errors import FlagpostError
from flagpost.workspace.staging import ensure_flagpost_folder

# Opening and reading are left out, or every scan would set off the next.
_EVENT_TYPES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirAttribEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]
_BARRIER_TIMEOUT = 1.0
# On Windows watchdog holds each event this long, and wakes this often when idle.
_BATCH_FOR = 0.01
WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
_SHORT_NAME = re.compile(r"(^|/)[^/a-z]{1,6}~[0-9]+(\.[^/a-z]{1,3})?(/|$)")


def _make_observer() -> BaseObserver:
    if sys.platform == "win32":
        from watchdog.observers import read_directory_changes, winapi

        # Windows reports a new access time as a change, and a scan's own reading sets one.
        changes = winapi.WATCHDOG_FILE_NOTIFY_FLAGS & ~winapi.FILE_NOTIFY_CHANGE_LAST_ACCESS
        return read_directory_changes.WindowsApiObserver(timeout=_BATCH_FOR, notify_filter=changes)
    return Observer()


class OtherWatcher(events.FileSystemEventHandler):
    """A Watcher on watchdog. It calls `changed` with a path, or with None if anything may have."""

    def __init__(self, root: Path, changed: Callable[[ProjectPath | None], None]) -> None:
        self._root = root
        self._on_change = changed
        self._numbers = itertools.count()
        self._barriers: dict[ProjectPath, threading.Event] = {}
        self._observer = _make_observer()
        with log_and_continue("The project's folder could not be watched", OSError):
            self._observer.schedule(self, str(root), recursive=True, event_filter=_EVENT_TYPES)
            self._observer.start()
        drives = [d for d in psutil.disk_partitions() if root.is_relative_to(d.mountpoint)]
        self._local = any("fixed" in drive.opts.split(",") for drive in drives)

    def watch(self, location: str, folder: ProjectPath) -> None:
        """The one watch on the root covers every folder."""

    def is_alive(self) -> bool:
        emitters = self._observer.emitters
        return self._observer.is_alive() and all(emitter.is_alive() for emitter in emitters)

    def why_untrusted(self) -> str | None:
        if sys.platform != "win32":
            return "this system may report changes out of order"
        if WINE:
            return "Wine reports changes in a moved folder under its old name"
        if not self._local:
            return "the project is not on a fixed local disk"
        return None if self.is_alive() else "the system has stopped reporting changes"

    def catch_up(self) -> bool:
        """Make a file and wait for its event. Returns whether that came in time.

        Events come in order, so once a new file's has come back, all earlier ones have too.
        """
        name = f"barrier-{os.getpid()}-{next(self._numbers)}"
        path = f"{OWN_FOLDER}/{name}"
        self._barriers[path] = arrived = threading.Event()
        try:
            marker = os.path.join(ensure_flagpost_folder(self._root), name)
            disk.create(marker).close()
            disk.remove(marker)
            return arrived.wait(_BARRIER_TIMEOUT)
        except (OSError, FlagpostError):  # as in a read-only project; the scan lists everything
            return False
        finally:
            del self._barriers[path]

    def close(self) -> None:
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._on_change(None)
            return
        for location in filter(None, (event.src_path, event.dest_path)):
            path = os.fsdecode(location)[len(str(self._root)) + 1 :].replace(os.sep, "/")
            if arrived := self._barriers.get(path):
                arrived.set()
            elif path.partition("/")[0] != OWN_FOLDER:
                # Windows may name a file by its short alias, which no listing has.
                self._on_change(None if not path or _SHORT_NAME.search(path) else path)
