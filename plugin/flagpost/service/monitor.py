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
_DEBOUNCE = 0.005  # a save is several events
_REST = 0.025  # after each check, so that a long run of changes does not flood the windows
_WALK_WITHOUT_WATCHER = 5.0


class Monitor:
    """Watches the files, the catalog, the preferences and the editors, and publishes changes."""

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
        """Subscribe to the published events for the length of the block."""
        inbox: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._inboxes.append(inbox)
        try:
            yield inbox
        finally:
            self._inboxes.remove(inbox)

    def publish(self, event: Event) -> None:
        for inbox in list(self._inboxes):
            inbox.put(event)

    def check_soon(self) -> None:
        """Check for changes now, and not at the next poll."""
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
        self.check_soon()

    def _files_state(self) -> object:
        if (watcher := self._project.dirty_paths.watcher) and watcher.is_alive():
            return self._file_changes
        # With no watcher, this changes at each interval, so that windows ask again.
        return time.monotonic() // _WALK_WITHOUT_WATCHER

    def _catalog_state(self) -> object:
        self._project.attach()
        return self._project.record, self._project.catalog.revision(), self._project.is_busy()

    def _assistant_state(self) -> object:
        agent = self._project.agent
        return agent and (agent.state.options, agent.state.commands, agent.state.context)

    def _preferences_state(self) -> object:
        return home.preferences_file().read_bytes()

    def _editors_state(self) -> object:
        names = [editor.id for editor in open_editors(self._project.root)]
        return names, self._project.editor_states(Task())

    def _follow_project(self) -> None:
        probes = [
            _Probe(self, self._catalog_state, ("messages", "flags", "status")),
            _Probe(self, self._assistant_state, ("status",)),
            _Probe(self, self._project.load_check.state, ("problems",)),
            _Probe(self, self._files_state, ("flags",)),
            _Probe(self, self._preferences_state, ("preferences", "flags", "status")),
        ]
        while True:
            if self._wake.wait(_POLL):
                time.sleep(_DEBOUNCE)
            self._wake.clear()
            if self._inboxes:
                for probe in probes:
                    probe.check()
                time.sleep(_REST)

    def _follow_editors(self) -> None:
        """Poll the editors. This has its own thread, since an editor may be slow to answer."""
        probe = _Probe(self, self._editors_state, ("flags", "status"))
        while True:
            time.sleep(_POLL)
            if self._inboxes:
                probe.check()


class _Probe:
    """Something cheap to read whose change makes these topics stale."""

    def __init__(
        self, monitor: Monitor, read: Callable[[], object], topics: tuple[api.Topic, ...]
    ) -> None:
        self._monitor = monitor
        self._read = read
        self._topics = topics
        self._last = object()

    def check(self) -> None:
        try:
            value = self._read()
        except (FlagpostError, OSError) as error:
            value = str(error)  # a state too: the window asks again, and shows the error
        if value != self._last:
            self._last = value
            for topic in self._topics:
                self._monitor.publish(api.Invalidated(topic))
