"""Running requests in the project's resident service."""

import contextlib
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal, cast, get_args

from flagpost.api import Invalidated, R, Request, Result, Topic
from flagpost.base.values import Event
from flagpost.errors import FlagpostError
from flagpost.service import address, control, wire

_ATTEMPTS = 3


class Remote:
    """Runs requests in the service, and starts it when there is none.

    It is thread-safe, and survives a crash of the service.
    """

    def __init__(self, root: Path, python: str | None = None) -> None:
        self._root = root
        self._python = python
        self._starting = threading.Lock()

    def _dial(self, op: Literal["request", "watch"], request: object = None) -> socket.socket:
        root = self._root.resolve()
        for _ in range(_ATTEMPTS):
            service = address.read(address.file_for(root))
            if service and (connection := control.dial(service, op, request)):
                return connection
            with self._starting:
                control.start(root, self._python)
        raise FlagpostError("Flagpost's service does not answer; run `flagpost service stop`.")

    def call(
        self,
        request: Request[R],
        on_event: Callable[[Event], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> R:
        # A lost connection ends in the error below.
        with self._dial("request", request) as connection, contextlib.suppress(ConnectionError):
            for answer in wire.answers(connection, cancel):
                if isinstance(answer, Result):
                    return cast(R, answer)
                if isinstance(answer, wire.Failure):
                    raise answer.error()
                if isinstance(answer, Event) and on_event:
                    on_event(answer)
        raise FlagpostError("Flagpost's service ended unexpectedly. Nothing is lost; try again.")

    def watch(self, on_event: Callable[[Event], None], cancel: threading.Event) -> None:
        """Pass on what the service pushes, until cancelled."""
        while not cancel.is_set():
            # A lost connection is made anew.
            with self._dial("watch") as connection, contextlib.suppress(OSError):
                for topic in get_args(Topic):
                    on_event(Invalidated(topic))
                for answer in wire.answers(connection, cancel):
                    if isinstance(answer, Event):
                        on_event(answer)
            cancel.wait(0.5)
