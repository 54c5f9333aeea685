"""Cancelling older requests, so that only the newest answer is delivered."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject
from shiboken6 import isValid

from flagpost_ui.client.bridge import OnError

T = TypeVar("T")


class Latest:
    """Runs one piece of work at a time, for an owner that wants only the newest answer.

    Starting again cancels what runs and drops its answer. So does deleting the owner.
    """

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._cancel = threading.Event()
        self._ticket = object()

    def stop(self) -> None:
        self._cancel.set()
        self._ticket = object()

    def start(
        self,
        begin: Callable[[Callable[[T], None], OnError], threading.Event],
        on_result: Callable[[T], None],
        on_error: OnError,
    ) -> None:
        """Stop the former work, and begin this. Its callbacks run only while it is the newest."""
        self.stop()
        ticket = self._ticket

        def if_current(callback: Callable[[Any], None]) -> Callable[[Any], None]:
            return lambda answer: (
                callback(answer) if ticket is self._ticket and isValid(self._owner) else None
            )

        self._cancel = begin(if_current(on_result), if_current(on_error))
