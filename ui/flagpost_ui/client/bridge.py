"""The one bridge between the service and the UI thread."""

import contextlib
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from flagpost.api import Invalidated, Recovered, Request, Result
from flagpost.base.logged import log
from flagpost.base.values import Event
from flagpost.errors import Cancelled, FlagpostError
from flagpost.service import address
from flagpost.service.remote import Remote

R = TypeVar("R", bound=Result)
T = TypeVar("T")
OnError: TypeAlias = Callable[[FlagpostError], None]

# A restore that has begun cannot be cancelled. The service finishes it with nobody waiting.
_SHUTDOWN_SECONDS = 5


def _cancel_all(workers: dict[threading.Thread, threading.Event]) -> None:
    for cancel in workers.values():
        cancel.set()


class Call(Protocol):
    """Sends a request from a worker, and waits for its result."""

    def __call__(self, request: Request[R]) -> R: ...


class Bridge(QObject):
    """Runs each request on a thread of its own. Callbacks and signals run on the UI thread."""

    pushed = Signal(object)  # an Event that the service sent to its watchers
    reconnected = Signal()  # the watch is back, on a new service
    recovered = Signal(str)  # what was done about a crash, as any request may learn
    _arrived = Signal(object)

    def __init__(self, root: Path, python: str | None, parent: QObject) -> None:
        super().__init__(parent)
        self._root = root
        self._remote = Remote(root, python)
        self._watched: address.Address | None = None
        self._workers: dict[threading.Thread, threading.Event] = {}
        self._pending: dict[str, Callable[[], None] | None] = {}
        self._watching = False
        self._closed = False
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # A host may delete the panel without shutting it down.
        self.destroyed.connect(partial(_cancel_all, self._workers))

    def call(
        self,
        request: Request[R],
        on_result: Callable[[R], None],
        on_error: OnError,
        on_event: Callable[[Event], None] | None = None,
    ) -> threading.Event:
        """Send a request on a worker.

        Exactly one of `on_result` and `on_error` follows. Set the returned event to cancel.
        """
        relay = partial(self._relay, on_event)
        return self._start(partial(self._remote.call, request, relay), on_result, on_error)

    def _relay(self, on_event: Callable[[Event], None] | None, event: Event) -> None:
        """Pass a request's event to the UI thread, from its worker."""
        if isinstance(event, Recovered):
            self._post(lambda: self.recovered.emit(event.text))
        elif on_event:
            self._post(on_event, event)

    def work(
        self, function: Callable[[Call], T], on_result: Callable[[T], None], on_error: OnError
    ) -> threading.Event:
        """Run a function on a worker, for requests that are followed by slow work.

        The callbacks and the returned event are as in `call`.
        """

        def run(cancel: threading.Event) -> T:
            def call(request: Request[R]) -> R:
                if cancel.is_set():
                    raise Cancelled("Cancelled.")
                return self._remote.call(request, partial(self._relay, None), cancel)

            return function(call)

        return self._start(run, on_result, on_error)

    def ask(
        self, topic: str, request: Request[R], on_result: Callable[[R], None], on_error: OnError
    ) -> None:
        """Send a request that is repeated often, one at a time for each topic.

        So a late answer never replaces a newer one, and a burst costs two requests.
        """
        if topic in self._pending:
            self._pending[topic] = partial(self.ask, topic, request, on_result, on_error)
            return

        def deliver(callback: Callable[[Any], None], answer: object) -> None:
            if again := self._pending.pop(topic):
                again()
            callback(answer)

        self._pending[topic] = None
        self.call(request, partial(deliver, on_result), partial(deliver, on_error))

    def watch(self, on_error: OnError) -> None:
        """Emit `pushed` from now on. After `on_error` it may be called again."""

        def failed(error: FlagpostError) -> None:
            self._watching = False
            on_error(error)

        if not self._watching:
            self._watching = True
            self._start(partial(self._remote.watch, self._on_event), lambda _: None, failed)

    def _on_event(self, event: Event) -> None:
        """Pass a watched event to the UI thread, from the watch's thread.

        Each connection begins by calling everything stale.
        """
        service = None
        if isinstance(event, Invalidated):
            service = address.read(address.file_for(self._root.resolve()))
        if service:
            if self._watched not in (None, service):
                self._post(lambda: self.reconnected.emit())
            self._watched = service
        self._post(lambda: self.pushed.emit(event))

    def shutdown(self) -> None:
        """Cancel everything. No callback runs after this."""
        self._closed = True
        _cancel_all(self._workers)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
        self._workers.clear()

    def _start(
        self,
        work: Callable[[threading.Event], Any],
        on_result: Callable[[Any], None],
        on_error: OnError,
    ) -> threading.Event:
        cancel = threading.Event()
        unexpected = self.tr("Flagpost ran into a fault of its own: {error}")

        def finish(callback: Callable[[Any], None], value: object) -> None:
            del self._workers[worker]
            callback(value)

        def run() -> None:
            try:
                self._post(finish, on_result, work(cancel))
            except FlagpostError as error:
                self._post(finish, on_error, error)
            except Exception as error:
                log.exception("A request failed")
                self._post(finish, on_error, FlagpostError(unexpected.format(error=repr(error))))

        if not self._closed:
            worker = threading.Thread(target=run, name="flagpost-bridge", daemon=True)
            self._workers[worker] = cancel
            worker.start()
        return cancel

    def _post(self, callback: Callable[..., object], *arguments: object) -> None:
        """Queue a call for the UI thread."""
        with contextlib.suppress(RuntimeError):  # the bridge was deleted, so nobody is listening
            self._arrived.emit(partial(callback, *arguments))

    @Slot(object)
    def _deliver(self, callback: Callable[[], None]) -> None:
        if not self._closed:
            callback()
