"""Running requests in the project's resident service."""

import contextlib
import secrets
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal, cast, get_args

from flagpost import api
from flagpost.api import Invalidated, R, Request, Result, Topic
from flagpost.base.values import Event
from flagpost.errors import FlagpostError, Interrupted, RollbackIncomplete
from flagpost.service import address, control, wire

_ATTEMPTS = 3
_ENDED = "Flagpost's service ended unexpectedly."
_CHANGE_FILES = (api.Restore, api.UndoRestore, api.PickSide, api.Send)


class Remote:
    """Runs requests in the service, and starts it when there is none.

    It is thread-safe, and survives a crash of the service.
    """

    def __init__(self, root: Path, python: str | None = None) -> None:
        self._root = root
        self._python = python
        self._starting = threading.Lock()

    def _dial(
        self, op: Literal["request", "watch"], request: object = None, ticket: str = ""
    ) -> socket.socket:
        root = self._root.resolve()
        for _ in range(_ATTEMPTS):
            service = address.read(address.file_for(root))
            if service and (connection := control.dial(service, op, request, ticket)):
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
        ticket = secrets.token_hex(8)
        recovering = False

        def relay(event: Event) -> None:
            nonlocal recovering
            recovering |= isinstance(event, api.Recovering)
            if on_event:
                on_event(event)

        if (result := self._ask(request, relay, cancel, ticket)) is not None:
            return result
        changes_files = isinstance(request, _CHANGE_FILES) and not getattr(
            request, "dry_run", False
        )
        if changes_files or recovering:
            outcome = self._recover(ticket, relay)
            if outcome.result:
                return cast(R, api.Done() if isinstance(request, api.PickSide) else outcome.result)
            if outcome.changed:
                raise Interrupted(
                    f"{_ENDED} The work was cut off after it had begun, so files may have changed. "
                    "Nothing is lost."
                )
        elif isinstance(request, api.Setup):
            raise Interrupted(f"{_ENDED} The setup may be half done; run it again.")
        raise FlagpostError(f"{_ENDED} Nothing is lost; try again.")

    def _ask(
        self,
        request: Request[R],
        on_event: Callable[[Event], None],
        cancel: threading.Event | None = None,
        ticket: str = "",
    ) -> R | None:
        """Return a request's result, or None if the connection was lost."""
        connection = self._dial("request", request, ticket)
        with connection, contextlib.suppress(ConnectionError):
            for answer in wire.answers(connection, cancel):
                if isinstance(answer, Result):
                    return cast(R, answer)
                if isinstance(answer, wire.Failure):
                    raise answer.error()
                if isinstance(answer, Event):
                    on_event(answer)
        return None

    def _recover(self, ticket: str, on_event: Callable[[Event], None]) -> api.CallOutcome:
        """Have a new service finish the recovery, and return how the lost call ended."""

        def relay(event: Event) -> None:
            if not isinstance(event, api.Recovering):  # it only undoes what the lost call did
                on_event(event)

        unknown = f"{_ENDED} Files may have changed; the next use of Flagpost puts that right."
        try:
            outcome = self._ask(api.Recover(ticket), relay)
        except RollbackIncomplete:
            raise
        except (FlagpostError, OSError) as error:
            raise Interrupted(f"{unknown} {error}") from error
        if outcome is None:
            raise Interrupted(unknown)
        return outcome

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
