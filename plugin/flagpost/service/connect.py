"""Choosing where a command or a script runs its requests."""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from flagpost.api import R, Request, Survey, Sweep, Verify
from flagpost.base.values import Event
from flagpost.errors import FlagpostError
from flagpost.machine import home, sweeps
from flagpost.service import control
from flagpost.service.remote import Remote

if TYPE_CHECKING:
    from flagpost.service.local import Local


_CAUTIOUS = (Survey, Verify)


class Service:
    """Each request goes to the resident service if that is running, and else runs in-process."""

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
        result = self._where().call(request, on_event, cancel)
        # Whoever is looking at what would go, or changing the rules, must not find it gone.
        self._may_sweep = not (
            request.about_machine
            or isinstance(request, _CAUTIOUS)
            or getattr(request, "dry_run", False)
        )
        return result

    def _where(self) -> "Remote | Local":
        if control.running(self._root):
            return Remote(self._root)
        if self._local is None:
            from flagpost.service.local import Local  # most of the import time is behind this

            self._local = Local(self._root)
        return self._local

    def close(self) -> None:
        """Using a project counts as opening it, so the daily sweep runs now if it is due."""
        if self._may_sweep and sweeps.is_due(time.time()):
            with contextlib.suppress(FlagpostError):
                self.call(Sweep())
        if self._local:
            self._local.close()
            self._local = None
