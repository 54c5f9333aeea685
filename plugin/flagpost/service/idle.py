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
_AUDIT_WHEN_TYPING, _AUDIT_ANYWAY = 30.0, 600.0


class Idle:
    def __init__(self, project: OpenProject) -> None:
        self._background = Background(project)
        self._state = threading.Condition()
        self._cancel = threading.Event()
        self._requests = 0
        self._store_at = time.monotonic()  # the first look starts the watches
        self._audited = time.monotonic()
        self._audit_at = self._audited + _AUDIT_ANYWAY

    def start(self) -> None:
        threading.Thread(target=self._run, name="flagpost-idle", daemon=True).start()

    def files_changed(self) -> None:
        with self._state:
            was_waiting, self._store_at = self._store_at < math.inf, time.monotonic() + QUIET
            if not was_waiting:
                self._state.notify()

    def expect_prompt(self) -> None:
        with self._state:
            self._audit_at = min(self._audit_at, self._audited + _AUDIT_WHEN_TYPING)
            self._state.notify()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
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
                while (
                    wait := min(self._store_at, self._audit_at) - time.monotonic()
                ) > 0 or self._requests:
                    self._state.wait(wait if wait > 0 else QUIET)
                auditing = self._audit_at <= time.monotonic()
                self._store_at, self._cancel = math.inf, threading.Event()
                task = Task(cancel=self._cancel)
            with contextlib.suppress(FlagpostError, OSError):
                if auditing:
                    self._audit(task)
                self._background.store_ahead(task)

    def _audit(self, task: Task) -> None:
        self._audited = time.monotonic()
        self._audit_at = self._audited + _AUDIT_ANYWAY
        try:
            self._background.audit(task)
        except Cancelled:
            self.expect_prompt()
            raise
