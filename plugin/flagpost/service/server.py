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
from flagpost.base.logged import log
from flagpost.base.values import Event
from flagpost.errors import Busy, Cancelled, FlagpostError
from flagpost.service import address, wire
from flagpost.service.dock import Docks
from flagpost.service.local import Local
from flagpost.service.monitor import Monitor

IDLE_EXIT = 600.0
_SWEEP_CHECK = 3600.0
_STOP_CHECK = 0.2  # the longest that `shutdown` waits
# A client that takes this long to send its call, or to read an answer, is treated as gone.
_CLIENT_TIMEOUT = 30.0
# What a window asks by itself, all the time. Background work goes on beside these.
_READS = (api.Log, api.Flags, api.Status, api.Conversations, api.GetPreferences, api.Typing)


class _Handler(socketserver.StreamRequestHandler):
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
            return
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
                self._serve(request)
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
            except OSError:
                self._cancel.set()
                with contextlib.suppress(OSError):  # so that later answers fail without a wait
                    self.connection.shutdown(socket.SHUT_RDWR)

    def _accept(self, on_cancel: Callable[[], None]) -> None:
        def wait() -> None:
            while True:
                try:
                    self.connection.recv(1)
                except TimeoutError:
                    continue
                except OSError:
                    pass
                return on_cancel()

        self._send(wire.Accepted())
        threading.Thread(target=wait, daemon=True).start()

    @contextlib.contextmanager
    def _watching(self) -> Iterator[queue.SimpleQueue[Event | None]]:
        """Gives the service's events, and None once the client has gone."""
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
        """With no window the call is not accepted, and the client opens one."""
        for inbox in self.server.windows[-1:]:
            inbox.put(api.Summoned(message))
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

    def _serve(self, request: api.Request[api.Result]) -> None:
        monitor = self.server.monitor

        def on_event(event: Event) -> None:
            self._send(event)
            if isinstance(event, api.TurnStarted | api.ReplyGrew):
                monitor.publish(event)
            if isinstance(event, api.TurnStarted):
                monitor.poke()

        self._accept(self._cancel.set)
        if isinstance(request, api.Typing):
            monitor.idle.expect_prompt()
        try:
            with (
                contextlib.nullcontext()
                if isinstance(request, _READS)
                else monitor.idle.giving_way()
            ):
                self._send(self.server.local.call(request, on_event, self._cancel))
        except FlagpostError as error:
            if not isinstance(error, Busy | Cancelled):
                log.warning("A request was refused", exc_info=error)
            self._send(wire.Failure(type(error).__name__, str(error), error.code))
        except Exception as error:
            log.exception("A request failed")
            sentence = f"Flagpost met an internal error: {error!r}"
            self._send(wire.Failure("FlagpostError", sentence, "bug"))
        monitor.poke()


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = secrets.token_hex(16)
        self.local = Local(root)
        self.monitor = Monitor(self.local.project)
        self.docks = Docks(self.local, self.monitor)
        self.windows: list[queue.SimpleQueue[Event | None]] = []  # their inboxes, the latest last
        self.stopping = threading.Event()
        self._root = root
        self._state = threading.Condition()
        self._calls: set[threading.Event] = set()
        self._watchers = 0
        self._last_call = time.monotonic()
        self._next_sweep = self._last_call + _SWEEP_CHECK

    def admit(self, cancel: threading.Event) -> bool:
        with self._state:
            if not self.stopping.is_set():
                self._calls.add(cancel)
            return cancel in self._calls

    def dismiss(self, cancel: threading.Event, watching: int = 0) -> None:
        """A watcher keeps the service from idling out, but is not waited for when it stops."""
        with self._state:
            self._calls.discard(cancel)
            self._watchers += watching
            self._last_call = time.monotonic()
            self._state.notify_all()

    def _keep_house(self) -> None:
        with contextlib.suppress(FlagpostError, OSError):
            self.local.project.attach()  # lets go of a store that was moved or forgotten
        if time.monotonic() > self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP_CHECK
            threading.Thread(target=self._sweep, daemon=True).start()

    def _sweep(self) -> None:
        """A window may stay open for weeks."""
        if self.admit(cancel := threading.Event()):
            try:
                with contextlib.suppress(FlagpostError):
                    self.local.call(api.Sweep(), None, cancel)
            finally:
                self.dismiss(cancel)

    def run(self, idle_exit: float = IDLE_EXIT) -> None:
        """Until stopped or idle, or until the project or the data folder goes away."""
        file, port = Path(address.file_for(self._root)), self.server_address[1]
        own = address.Address(str(self._root), os.getpid(), port, self.token, address.version())
        self.monitor.start()
        threading.Thread(target=self.serve_forever, args=(_STOP_CHECK,), daemon=True).start()
        disk.write_atomically(file, codec.dumps(own._asdict()))
        while not self.stopping.wait(min(idle_exit, 2.0)):
            with self._state:
                idle = not (self._calls or self._watchers)
                idle = idle and time.monotonic() - self._last_call > idle_exit
                if idle or not (file.exists() and self._root.is_dir()):
                    self.stopping.set()
            self._keep_house()
        with self._state:
            for cancel in self._calls:
                cancel.set()
            self._state.wait_for(lambda: not self._calls)
        file.unlink(missing_ok=True)
        self.shutdown()
        self.local.close()
