"""Making a request from a terminal: its progress, its streamed reply, and Ctrl+C."""

import contextlib
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from flagpost.api import Done, R, Recovered, Recovering, Request, TurnStarted
from flagpost.base.values import Event, Progress
from flagpost.cli.console import Console
from flagpost.cli.progress import Bar
from flagpost.errors import FlagpostError

# On Windows a signal cannot interrupt a wait, so Ctrl+C is noticed between waits.
_WAKE_EVERY = 0.1

OnEvent = Callable[[Event], Request[Done] | None]


def call(root: Path | None, request: Request[R], on_event: OnEvent | None = None) -> R:
    """Run a request on a worker thread, and return its result.

    `on_event` is called on this thread, with no bar showing, and may return a request to make in
    answer. A request about the machine needs no root.
    """
    from flagpost.service.connect import Service

    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    cancel = threading.Event()
    service = Service(root)
    context = click.get_current_context(silent=True)
    console: Console = context.obj.console if context else Console()

    def work() -> R:
        try:
            with contextlib.closing(service):
                return service.call(request, on_event=events.put, cancel=cancel)
        finally:
            events.put(None)

    with _cancelling_on_signals(cancel), ThreadPoolExecutor(1) as worker, Bar() as bar:
        future = worker.submit(work)
        for event in _until_none(events):
            console.files_changed |= isinstance(event, Recovering | TurnStarted)
            if isinstance(event, Progress):
                bar.show(event)
            elif isinstance(event, Recovered):
                bar.hide()
                console.recovered(event.text)
            elif on_event:
                bar.hide()
                if answer := on_event(event):
                    with contextlib.suppress(FlagpostError):  # the turn may have ended meanwhile
                        service.call(answer)
        return future.result()


def _until_none(events: queue.SimpleQueue[Event | None]) -> Iterator[Event]:
    while True:
        try:
            event = events.get(timeout=_WAKE_EVERY)
        except queue.Empty:  # only to let a signal in
            continue
        if event is None:
            return
        yield event


@contextlib.contextmanager
def _cancelling_on_signals(cancel: threading.Event) -> Iterator[None]:
    """Have Ctrl+C, a polite kill or a closed terminal cancel the request where that is safe."""

    def on_signal(*_: object) -> None:
        if not cancel.is_set():  # `set` takes a lock, which an interrupted handler may hold
            cancel.set()

    previous = {
        number: signal.signal(number, on_signal)
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
