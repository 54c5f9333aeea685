"""The resident process: one for each project, serving each call on a thread."""

import contextlib
import hmac
import os
import queue
import secrets
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from flagpost import api, disk
from flagpost.base import codec
from flagpost.base.logged import log, log_and_continue
from flagpost.base.loopback import LoopbackServer
from flagpost.base.task import Task
from flagpost.base.values import Event
from flagpost.errors import Busy, Cancelled, FlagpostError
from flagpost.runtime import terminal_watch
from flagpost.runtime.access import writing
from flagpost.runtime.full_disk import with_room
from flagpost.service import address, wire
from flagpost.service.dock import Docks
from flagpost.service.loads import Loads
from flagpost.service.local import Local
from flagpost.service.monitor import Monitor

IDLE_EXIT = 600.0
_SWEEP_CHECK = 3600.0
_FIRST_SWEEP_CHECK = IDLE_EXIT / 2  # or a service that only hooks use would seldom live to sweep
_HOUSEKEEPING = 2.0
# A client that takes this long to send its call, or to read an answer, is treated as gone.
_CLIENT_TIMEOUT = 30.0
# What a window asks all the time, and what only reads for long. Background work goes on beside.
_READS = (
    api.Play,
    api.GetGodot,
    api.Log,
    api.Flags,
    api.Status,
    api.Conversations,
    api.GetPreferences,
    api.Typing,
)


class _Handler(socketserver.StreamRequestHandler):
    """Serves one connection, and so one call."""

    server: "Server"
    timeout = _CLIENT_TIMEOUT
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self._cancel = threading.Event()
        self._sending = threading.Lock()
        try:
            call = codec.loads(self.rfile.readline(wire.MAX_REQUEST), wire.Call)
            if not hmac.compare_digest(call.token.encode(), self.server.token.encode()):
                return
            if call.op in ("request", "watch") and call.version != address.version():
                return
            request = msgspec.convert(call.request, wire.REQUEST) if call.op == "request" else None
        except (OSError, ValueError, msgspec.ValidationError):
            return  # not one of Flagpost's clients
        if not self.server.admit(self._cancel):
            return
        try:
            if call.op == "watch":
                self._watch()
            elif call.op == "dock":
                self._serve_dock(call.request)
            elif call.op == "summon":
                self._summon(call.request)
            elif request:
                self._serve(request, call.ticket)
            else:
                self._send(wire.Accepted())
                if call.op == "stop":
                    self.server.stopping.set()
        finally:
            self.server.dismiss(self._cancel)
            with contextlib.suppress(OSError):  # ends the thread that waits for a cancellation
                self.connection.shutdown(socket.SHUT_RDWR)

    def _send(self, answer: object) -> None:
        with self._sending:
            try:
                self.connection.sendall(wire.line(answer))
            except OSError:  # the client has gone
                self._cancel.set()
                with contextlib.suppress(OSError):  # so that later answers fail without a wait
                    self.connection.shutdown(socket.SHUT_RDWR)

    def _accept(self, on_cancel: Callable[[], None]) -> None:
        """Accept the call, and call `on_cancel` when the client cancels or goes away."""

        def wait() -> None:
            while True:
                try:
                    self.connection.recv(1)
                except TimeoutError:  # a client is silent until it cancels
                    continue
                except OSError:
                    pass  # going away cancels too
                return on_cancel()

        self._send(wire.Accepted())
        threading.Thread(target=wait, daemon=True).start()

    @contextlib.contextmanager
    def _watching(self) -> Iterator[queue.SimpleQueue[Event | None]]:
        """Accept the call, and give the service's events, then None once the client has gone."""
        with self.server.monitor.inbox() as inbox:
            self.server.dismiss(self._cancel, watching=1)
            try:
                self._accept(lambda: inbox.put(None))
                yield inbox
            finally:
                self.server.dismiss(self._cancel, watching=-1)

    def _watch(self) -> None:
        with self._watching() as inbox:
            self.server.windows.append(inbox)
            try:
                for event in iter(inbox.get, None):
                    self._send(event)
            finally:
                self.server.windows.remove(inbox)

    def _summon(self, message: str | None) -> None:
        """Bring the latest window forward.

        With no window the call is not accepted, and the client opens one.
        """
        windows = list(self.server.windows)  # one may close meanwhile
        if windows:
            windows[-1].put(api.Summoned(message))
            self._send(wire.Accepted())

    def _serve_dock(self, request: object) -> None:
        docks = self.server.docks
        match request:
            case {"action": "watch", "folder": str(folder)} if docks.serves(folder):
                with self._watching() as inbox:
                    docks.follow(folder, inbox, self._send)
            case {"action": "checkpoint", "folder": str(folder)} if docks.serves(folder):
                self._send(wire.Accepted())
                docks.checkpoint(self._cancel)

    def _serve(self, request: api.Request[api.Result], ticket: str) -> None:
        monitor = self.server.monitor

        def on_event(event: Event) -> None:
            self._send(event)
            if isinstance(event, api.TurnStarted | api.ReplyGrew):
                monitor.publish(event)
            if isinstance(event, api.TurnStarted):
                monitor.check_soon()

        self._accept(self._cancel.set)
        if isinstance(request, api.Typing):
            monitor.idle.expect_prompt()
        background = (
            contextlib.nullcontext() if isinstance(request, _READS) else monitor.idle.paused()
        )
        try:
            with background:
                self._send(self.server.local.call(request, on_event, self._cancel, ticket))
        except FlagpostError as error:
            if not isinstance(error, Busy | Cancelled):
                log.warning("A request was refused", exc_info=error)
            self._send(wire.Failure(type(error).__name__, str(error), error.code))
        except Exception as error:
            log.exception("A request failed")
            sentence = f"Flagpost met an internal error: {error!r}"
            self._send(wire.Failure("FlagpostError", sentence, "bug"))
        monitor.check_soon()
        if not isinstance(request, _READS):
            self.server.trash_removed_files()


class Server(LoopbackServer):
    """A project's service. Setting `stopping` ends `run`."""

    request_queue_size = 64

    def __init__(self, root: Path) -> None:
        super().__init__(_Handler)
        self.token = secrets.token_hex(16)
        self.local = Local(root)
        self.local.project.is_resident = True
        self.monitor = Monitor(self.local.project)
        self.docks = Docks(self.local, self.monitor)
        self.windows: list[queue.SimpleQueue[Event | None]] = []  # their inboxes, the latest last
        self.stopping = threading.Event()
        self._root = root
        self._loads = Loads(self.local.project)
        self._state = threading.Condition()
        self._calls: set[threading.Event] = set()
        self._watchers = 0
        self._last_call = time.monotonic()
        self._next_sweep = self._last_call + _FIRST_SWEEP_CHECK

    def admit(self, cancel: threading.Event) -> bool:
        """Register a call by the event that cancels it. Return False if the service is stopping."""
        with self._state:
            if not self.stopping.is_set():
                self._calls.add(cancel)
            return cancel in self._calls

    def dismiss(self, cancel: threading.Event, watching: int = 0) -> None:
        """Unregister a call, and add `watching` to the number of watchers.

        A watcher keeps the service from idling out, but is not waited for when it stops.
        """
        with self._state:
            self._calls.discard(cancel)
            self._watchers += watching
            self._last_call = time.monotonic()
            self._state.notify_all()

    def trash_removed_files(self) -> None:
        """Send to the trash what a restore has left waiting, now that its client has the result."""
        project = self.local.project
        if project.trash_waits:
            project.trash_waits = False
            with (
                log_and_continue("Removed files still wait for the trash", FlagpostError, OSError),
                writing(project, "removed files are going to the trash", Task()),
            ):
                pass  # becoming the writer does it

    def _do_housekeeping(self) -> None:
        # This recurs every few seconds, and the next request reports a fault that lasts.
        with contextlib.suppress(FlagpostError, OSError):
            self.local.project.attach()  # lets go of a store that was moved or forgotten
            if cancel := self._loads.claim():
                threading.Thread(target=self._load, args=(cancel,), daemon=True).start()
            if terminal_watch.is_behind(self.local.project):
                threading.Thread(target=self._follow_terminals, daemon=True).start()
        if time.monotonic() > self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_CHECK
            threading.Thread(target=self._sweep, daemon=True).start()

    def _load(self, cancel: threading.Event) -> None:
        """Load the latest turns. It counts as a call, so stopping the service ends Godot."""
        if self.admit(cancel):
            try:
                with log_and_continue("The load check failed", FlagpostError):
                    self._loads.run(cancel)
            finally:
                self.dismiss(cancel)

    def _follow_terminals(self) -> None:
        """Record an Esc or a rewind in a terminal, of which no request tells."""
        if self.admit(cancel := threading.Event()):
            try:
                with log_and_continue("A terminal was not followed", FlagpostError, OSError):
                    terminal_watch.catch_up(self.local.project, Task(cancel=cancel))
            finally:
                self.dismiss(cancel)

    def _sweep(self) -> None:
        """Run the daily sweep if it is due, since a window may stay open for weeks."""
        if self.admit(cancel := threading.Event()):
            try:
                with log_and_continue("The daily sweep failed", FlagpostError):
                    self.local.call(api.Sweep(), None, cancel)
            finally:
                self.dismiss(cancel)

    def run(self, idle_exit: float = IDLE_EXIT) -> None:
        """Serve until stopped or idle, or until the project or the data folder goes away."""
        file = Path(address.file_for(self._root))
        port = self.server_address[1]
        announcement = address.Address(
            str(self._root), os.getpid(), port, self.token, address.version()
        )
        self.monitor.start()
        self.start()
        data = codec.dumps(announcement._asdict())
        with_room(file.parent, lambda: disk.write_atomically(file, data))
        while not self.stopping.wait(min(idle_exit, _HOUSEKEEPING)):
            with self._state:
                in_use = self._calls or self._watchers
                idle = not in_use and time.monotonic() - self._last_call > idle_exit
                if idle or not (file.exists() and self._root.is_dir()):
                    self.stopping.set()
            self._do_housekeeping()
        with self._state:
            for cancel in self._calls:
                cancel.set()
            self._state.wait_for(lambda: not self._calls)
        with contextlib.suppress(FileNotFoundError):  # its removal may be why the service ends
            disk.remove(file)  # which waits for a reader on Windows
        self.stop()
        self.local.close()
