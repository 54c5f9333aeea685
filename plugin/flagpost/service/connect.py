"""Choosing where a command or a script runs its requests."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from flagpost.api import R, Recover, Request, Survey, Sweep, Verify
from flagpost.base.logged import log_and_continue
from flagpost.base.values import Event
from flagpost.errors import FlagpostError
from flagpost.machine import home, sweeps
from flagpost.service import control
from flagpost.service.remote import Remote

if TYPE_CHECKING:
    from flagpost.service.local import Local


_INSPECTIONS = (Recover, Survey, Verify)


class Service:
    """Runs each request in the resident service if that is running, and else in this process."""

    def __init__(self, root: Path | None) -> None:
        """With no root, it takes only requests about the machine."""
        self._root = root or home.data_folder()
        self._may_sweep = False
        self._local: Local | None = None

    def call(
        self,
        request: Request[R],
        on_event: Callable[[Event], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> R:
        self._may_sweep = False
        result = self._choose_runner().call(request, on_event, cancel)
        # Whoever is looking at what would go, or changing the rules, must not find it gone.
        self._may_sweep = not (
            request.about_machine
            or isinstance(request, _INSPECTIONS)
            or getattr(request, "dry_run", False)
        )
        return result

    def _choose_runner(self) -> "Remote | Local":
        if control.find_running(self._root):
            return Remote(self._root)
        if self._local is None:
            from flagpost.service.local import Local  # most of the import time is behind this

            self._local = Local(self._root)
        return self._local

    def close(self) -> None:
        """Release the project.

        Using one counts as opening it, so the daily sweep runs first if due.
        """
        if self._may_sweep and sweeps.is_due(time.time()):
            with log_and_continue("The daily sweep failed", FlagpostError):
                self.call(Sweep())
        if self._local:
            self._local.close()
            self._local = None
