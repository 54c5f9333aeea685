"""Noticing what has gone stale, and telling the windows that watch."""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flagpost import api
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Event
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.runtime.open_project import OpenProject
from flagpost.service.idle import Idle

if sys.platform == "linux":
    from flagpost.workspace.watch_linux import LinuxWatcher as Watcher
else:
    from flagpost.workspace.watch_other import OtherWatcher as Watcher

_POLL = 0.5
_SETTLE = 0.03  # a save is several events
_WALK_WITHOUT_WATCHER = 5.0


class Monitor:
    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self._inboxes: list[queue.SimpleQueue[Event | None]] = []
        self.idle = Idle(project)
        self._file_changes = 0
        self._wake = threading.Event()

    def start(self) -> None:
        self._project.dirty_paths.follow(Watcher(self._project.root, self._file_changed))
        self.idle.start()
        for work in (self._follow_project, self._follow_editors):
            threading.Thread(target=work, daemon=True).start()

    @contextmanager
    def inbox(self) -> Iterator[queue.SimpleQueue[Event | None]]:
        inbox: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._inboxes.append(inbox)
        try:
            yield inbox
        finally:
            self._inboxes.remove(inbox)

    def publish(self, event: Event) -> None:
        for inbox in list(self._inboxes):
            inbox.put(event)

    def poke(self) -> None:
        """Something may have changed, so look now and not at the next poll."""
        if self._inboxes:
            self._wake.set()

    def _file_changed(self, path: ProjectPath | None) -> None:
        if path is None:
            self._project.dirty_paths.mark_all_dirty()
        elif self._project.scanner.ignores(path):
            return
        else:
            self._project.dirty_paths.add(path)
        self._file_changes += 1
        self.idle.files_changed()
        self.poke()

    def _files(self) -> object:
        if (watcher := self._project.dirty_paths.watcher) and watcher.is_alive():
            return self._file_changes
        return time.monotonic() // _WALK_WITHOUT_WATCHER

    def _catalog(self) -> object:
        self._project.attach()
        return self._project.record, self._project.catalog.revision(), self._project.is_busy()

    def _preferences(self) -> object:
        return home.preferences_file().read_bytes()

    def _editors(self) -> object:
        names = [editor.id for editor in open_editors(self._project.root)]
        return names, self._project.editor_states(Task())

    def _follow_project(self) -> None:
        signs = [
            _Sign(self, self._catalog, ("messages", "flags", "status")),
            _Sign(self, lambda: (a := self._project.agent) and a.modes.current, ("status",)),
            _Sign(self, self._files, ("flags",)),
            _Sign(self, self._preferences, ("preferences", "flags", "status")),
        ]
        while True:
            if self._wake.wait(_POLL):
                time.sleep(_SETTLE)
            self._wake.clear()
            for sign in signs if self._inboxes else ():
                sign.check()

    def _follow_editors(self) -> None:
        """On its own thread, since an editor may be slow to answer."""
        sign = _Sign(self, self._editors, ("flags", "status"))
        while True:
            time.sleep(_POLL)
            if self._inboxes:
                sign.check()


class _Sign:
    """Something cheap to read whose change makes these topics stale."""

    def __init__(
        self, monitor: Monitor, read: Callable[[], object], topics: tuple[api.Topic, ...]
    ) -> None:
        self._monitor, self._read, self._topics = monitor, read, topics
        self._last = object()

    def check(self) -> None:
        try:
            value = self._read()
        except (FlagpostError, OSError) as error:
            value = str(error)
        if value != self._last:
            self._last = value
            for topic in self._topics:
                self._monitor.publish(api.Invalidated(topic))
