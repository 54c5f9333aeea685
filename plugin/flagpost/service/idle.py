"""When the service does its background work: in quiet moments, and never in a request's way."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from flagpost.base.task import Task
from flagpost.errors import Cancelled, FlagpostError
from flagpost.runtime.background import Background
from flagpost.runtime.open_project import OpenProject
from flagpost.workspace.reading import MARGIN_NS

# By then the changed files' times can be trusted, so they need not be read once more.
QUIET = MARGIN_NS / 1e9 + 0.1
# Seconds between walks: at least while someone types, and at most while nobody does.
_AUDIT_WHEN_TYPING = 30.0
_AUDIT_ANYWAY = 600.0


class Idle:
    """Schedules the background work: storing changed files ahead, and auditing the watcher."""

    def __init__(self, project: OpenProject) -> None:
        self._background = Background(project)
        self._state = threading.Condition()
        self._cancel = threading.Event()
        self._requests = 0
        self._store_at = time.monotonic()  # the first scan starts the watches
        self._last_audit = time.monotonic()
        self._audit_at = self._last_audit + _AUDIT_ANYWAY

    def start(self) -> None:
        threading.Thread(target=self._run, name="flagpost-idle", daemon=True).start()

    def files_changed(self) -> None:
        """Have the changes stored once the files have been quiet for a moment."""
        with self._state:
            was_waiting = self._store_at < math.inf
            self._store_at = time.monotonic() + QUIET
            if not was_waiting:
                self._state.notify()

    def expect_prompt(self) -> None:
        """Bring the next audit forward, since a checkpoint is about to be needed."""
        with self._state:
            self._audit_at = min(self._audit_at, self._last_audit + _AUDIT_WHEN_TYPING)
            self._state.notify()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Cancel the background work, and start none until the block ends."""
        with self._state:
            self._requests += 1
            self._cancel.set()
        try:
            yield
        finally:
            with self._state:
                self._requests -= 1
            self.files_changed()

    def _run(self) -> None:
        while True:
            with self._state:
                self._wait_until_due()
                auditing = self._audit_at <= time.monotonic()
                self._store_at = math.inf
                self._cancel = threading.Event()
                task = Task(cancel=self._cancel)
            # This recurs with every save, and the next checkpoint reports a fault that lasts.
            with contextlib.suppress(FlagpostError, OSError):
                if auditing:
                    self._audit(task)
                self._background.store_ahead(task)

    def _wait_until_due(self) -> None:
        """Wait until work is due and no request runs. The caller holds `_state`."""
        while True:
            remaining = min(self._store_at, self._audit_at) - time.monotonic()
            if remaining <= 0 and not self._requests:
                return
            self._state.wait(remaining if remaining > 0 else QUIET)

    def _audit(self, task: Task) -> None:
        self._last_audit = time.monotonic()
        self._audit_at = self._last_audit + _AUDIT_ANYWAY
        try:
            self._background.audit(task)
        except Cancelled:
            self.expect_prompt()
            raise
