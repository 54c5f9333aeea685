"""The one object that carries a request's progress and cancellation."""

import threading
import time
from collections.abc import Callable

from flagpost.base.values import Event, Progress, Stage
from flagpost.errors import Cancelled

# Often enough for a smooth bar, and quick work reports no steps at all.
_REPORT_EVERY = 0.1


class Task:
    """Reports a running request's events to its client, and tells it when to stop."""

    def __init__(
        self,
        on_event: Callable[[Event], None] | None = None,
        cancel: threading.Event | None = None,
        ticket: str = "",
    ) -> None:
        """`ticket` names the call of a client in another process, which may outlive this one."""
        self.ticket = ticket
        self.has_listener = on_event is not None
        self.emit = on_event or (lambda _event: None)
        self.cancel = cancel or threading.Event()
        self.turn_started = False
        self._lock = threading.Lock()
        self._stage: Stage = "waiting"
        self._detail = ""
        self._done = self._total = 0
        self._reported = time.monotonic()

    def uncancellable(self) -> "Task":
        """Return a task with the same listener, for work that must finish once it has begun."""
        return Task(self.emit if self.has_listener else None, ticket=self.ticket)

    def check(self) -> None:
        """Raise Cancelled if the caller has cancelled."""
        if self.cancel.is_set():
            raise Cancelled("Cancelled. Nothing was changed.")

    def begin(self, stage: Stage, total: int = 0, detail: str = "") -> None:
        """Start counting a new stage. `total` is 0 while unknown."""
        self._stage, self._done, self._total, self._detail = stage, 0, total, detail
        self.advance(0)

    def advance(self, amount: int = 1) -> None:
        """Count work done, from any thread. Raises Cancelled once the caller has cancelled."""
        self.check()
        with self._lock:
            self._done += amount
            if (now := time.monotonic()) - self._reported < _REPORT_EVERY:
                return
            self._reported = now
            done = min(self._done, self._total) if self._total else self._done
            self.emit(Progress(self._stage, done, self._total, self._detail))
