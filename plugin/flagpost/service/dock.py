"""Keeping the docks in Godot up to date, and taking the checkpoints that they ask for."""

import os
import queue
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.values import Event
from flagpost.errors import FlagpostError
from flagpost.service import address
from flagpost.service.local import Local
from flagpost.service.monitor import Monitor
from flagpost.setup.files import repair_launcher
from flagpost.workspace.roots import find_root

_PAUSE = 0.25  # between two views, since an import changes files by the thousand
_RETRY = 2.0  # after an error, whose end no event may tell


class _Remark(NamedTuple):
    """The outcome of a checkpoint, shown for as long as `newest` is the newest message."""

    text: str
    newest: list[str]


class Docks:
    """Serves the Godot docks that have this project open."""

    def __init__(self, local: Local, monitor: Monitor) -> None:
        self._local = local
        self._monitor = monitor
        self._checkpointing = threading.Lock()
        self._remark = _Remark("", [])

    def serves(self, folder: str) -> bool:
        """Return whether a command run in this folder would come to this service.

        A dock calls on every service, since the rules that pick one are Flagpost's.
        """
        try:
            return (
                os.path.isabs(folder)
                and find_root(Path(folder)) == self._local.project.root
                and address.version() == address.installed_version()
            )
        except (FlagpostError, OSError, ValueError):  # the folder is gone, or can be no project
            return False

    def follow(
        self, folder: str, inbox: queue.SimpleQueue[Event | None], send: Callable[[object], None]
    ) -> None:
        """Send the view whenever it changes, until None arrives or another service takes over."""
        with log_and_continue("The launcher could not be written", OSError):
            repair_launcher()
        shown: api.DockView | None = None
        view: api.DockView | None = None
        while self.serves(folder):
            previous = view
            view = self._view(folder)
            # Godot misses a call whenever it imports or saves, so a new error waits for a repeat.
            new_error = view.tone == "error" and previous is not None and previous.tone != "error"
            if view != shown and not new_error:
                send(view)
                shown = view
            time.sleep(_PAUSE)
            if not _wait_until_stale(inbox, _RETRY if view.tone == "error" else None):
                return

    def checkpoint(self, cancel: threading.Event) -> None:
        """Take a checkpoint, unless a dock's is already being taken."""
        if not self._checkpointing.acquire(blocking=False):
            return
        try:
            self._monitor.publish(api.Invalidated("status"))
            with self._monitor.idle.paused():
                self._remark = self._take_checkpoint(cancel)
        finally:
            self._checkpointing.release()
            self._monitor.publish(api.Invalidated("status"))

    def _take_checkpoint(self, cancel: threading.Event) -> _Remark:
        newest = []
        try:
            newest = _newest_id(self._local.call(api.Dock(str(self._local.project.root))).rows)
            survey = self._local.call(api.Survey(), None, cancel)
            if survey.moved_from or survey.large:
                return _Remark("Open Flagpost, which has a question before the first one.", newest)
            sent = self._local.call(api.Checkpoint(), None, cancel)
        except FlagpostError as error:
            return _Remark(f"No checkpoint was taken. {error}", newest)
        return _Remark(" ".join(sent.mentions), [sent.id])

    def _view(self, folder: str) -> api.DockView:
        try:
            view = self._local.call(api.Dock(folder))
        except FlagpostError as error:
            reason = "Flagpost cannot read this project"
            return api.DockView(
                tone="error", title=reason, detail=str(error), checkpoint_reason=reason
            )
        if self._checkpointing.locked():
            working = "Taking a checkpoint…"
            return replace(view, remark=working, can_checkpoint=False, checkpoint_reason=working)
        if self._remark.text and self._remark.newest == _newest_id(view.rows):
            return replace(view, remark=self._remark.text)
        return view


def _newest_id(rows: list[api.DockRow]) -> list[str]:
    """Return the ID of the newest row, as a list of one or none."""
    return [row.id for row in rows[:1]]


def _wait_until_stale(inbox: queue.SimpleQueue[Event | None], seconds: float | None) -> bool:
    """Wait until the view is stale or the time is up, and return whether the dock is still there.

    Every event that has arrived is consumed.
    """
    stale = False
    try:
        while event := inbox.get(block=not stale, timeout=seconds):
            stale = stale or isinstance(event, api.Invalidated)
    except queue.Empty:
        return True
    return False
