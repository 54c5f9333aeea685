"""Makes a Qt application's documents an editor that Flagpost can save and reload."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from flagpost.editors.protocol import Unsaved
from flagpost.editors.server import EditorServer
from flagpost.errors import EditorError, cause

T = TypeVar("T")

# A call that the UI thread has not begun by then is dropped. Its caller has given up, and a save
# that ran late could land in the middle of something else.
BEGIN_SECONDS = 20

WORKBENCH = "Flagpost workbench"  # the editor that the window's own tabs are


class AsyncDocuments(Protocol):
    """The plugin's `OpenDocuments`, for an application that may answer later.

    Paths are relative to the project's root, with "/".

    These are called on the UI thread. Each returns its result, or a Future of it when the work goes
    on elsewhere. An exception becomes the error that the user sees.
    """

    def unsaved(self) -> Unsaved | Future[Unsaved]: ...

    def save_all(self, skip: list[str]) -> Future[list[str]] | list[str] | None:
        """Save each titled document with unsaved edits, except these. Write no other.

        Return the files in which that replaced another program's change, if that is known.
        """

    def hold(self) -> Future[None] | None:
        """A restore begins: do not save unasked, or react to the disk, until `reload`."""

    def reload(self, changed: list[str], removed: list[str]) -> list[str] | Future[list[str]]:
        """Reload and close documents, and end a hold. Return those kept for their unsaved edits."""


class EditorLink(QObject):
    """Announces the documents until `close`. The server's threads wait; the UI thread does not."""

    failed = Signal(str)  # the editor could not be announced, so Flagpost will not save it
    _called = Signal(object, object)

    def __init__(
        self, name: str, root: Path, documents: AsyncDocuments, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self._lock = threading.Lock()
        self._closed = False
        self._answers: set[Future[Any]] = set()
        self._called.connect(self._run, Qt.ConnectionType.QueuedConnection)
        starter = ThreadPoolExecutor(1, "flagpost-editor")
        self._server = starter.submit(EditorServer, name, root, _Relay(documents, self._call))
        starter.shutdown(wait=False)
        self._server.add_done_callback(lambda _: self._called.emit(self._report, Future()))

    def close(self) -> None:
        """Withdraw the announcement, and fail the calls that are still waiting."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
            waiting = list(self._answers)
        for answer in waiting:
            with suppress(InvalidStateError):  # it was answered or cancelled meanwhile
                answer.set_exception(EditorError("it is closing"))
        if self._server.exception() is None:
            self._server.result().close()

    def _report(self) -> None:
        if error := self._server.exception():
            self.failed.emit(cause(error))

    def _call(self, method: Callable[[], T | Future[T]]) -> T:
        """Run a method on the UI thread, and wait for its result on this one."""
        answer: Future[T | Future[T]] = Future()
        with self._lock:
            if self._closed:
                raise EditorError("it is closing")
            self._answers.add(answer)
            self._called.emit(method, answer)
        try:
            wait([answer], BEGIN_SECONDS)
            if answer.cancel():
                raise EditorError("its window is not responding")
            result = answer.result()
        finally:
            with self._lock:
                self._answers.discard(answer)
        return result.result() if isinstance(result, Future) else result

    @Slot(object, object)
    def _run(self, method: Callable[[], object], answer: Future[object]) -> None:
        if self._closed or not answer.set_running_or_notify_cancel():
            return
        with suppress(InvalidStateError):  # the method itself may have closed this link
            try:
                answer.set_result(method())
            except Exception as error:
                answer.set_exception(error)


class _Relay:
    """The `OpenDocuments` that the server's threads call. It passes each call to the UI thread."""

    def __init__(self, documents: AsyncDocuments, call: Callable[[Callable[[], Any]], Any]) -> None:
        self._documents = documents
        self._call = call

    def unsaved(self) -> Unsaved:
        unsaved: Unsaved = self._call(self._documents.unsaved)
        return unsaved

    def save_all(self, skip: list[str]) -> list[str]:
        return list(self._call(lambda: self._documents.save_all(skip)) or [])

    def hold(self) -> None:
        self._call(self._documents.hold)

    def reload(self, changed: list[str], removed: list[str]) -> list[str]:
        return list(self._call(lambda: self._documents.reload(changed, removed)))
