"""What the user asks for in any row, however deep that row is nested."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from flagpost.api import Request, Result
from flagpost.base.logged import log
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge

R = TypeVar("R", bound=Result)


class RowActions(QObject):
    """The signals and requests that all rows share, so that none needs to know the panel."""

    restore = Signal(object, str)  # the Message and the Mode
    restore_keeping_edits = Signal(object)  # the Message
    retry = Signal(object)  # the Message
    undo_turn = Signal(object)  # the Message
    undo = Signal(object)  # the marker's Message
    rewind = Signal(object)  # the Message
    play = Signal(object)  # the Message
    bisect = Signal(object)  # the Message whose checkpoint is known to be good
    fork = Signal(object)
    pin = Signal(object)  # the Message, whose `pinned` is to be turned over
    stop_and_restore = Signal(object)  # the Message; the user has stopped a terminal's turn
    review = Signal(object)  # a Span, or an EarlierVersion
    review_problem = Signal(str, object)  # a message's ID, and a Problem of its turn
    fix_requested = Signal(str)  # a prompt
    problems_stale = Signal()  # tells the rows to ask again
    review_file = Signal(object, object)  # a Span, and the path to begin with, as it is shown
    versions = Signal(object)  # a path
    unfolding = Signal()
    focus_released = Signal()  # by a control that has done its job
    file_activated = Signal(str)
    change_activated = Signal(object, object)  # a path, and the Span that changed it or None
    failed = Signal(object)

    def __init__(self, root: Path, bridge: Bridge, parent: QObject) -> None:
        super().__init__(parent)
        self.root = root
        self._bridge = bridge

    def send(
        self,
        request: Request[R],
        reader: QObject,
        on_result: Callable[[R], None],
        on_failure: Callable[[], None] | None = None,
    ) -> None:
        """Send a row's request. The answer is dropped if `reader` has been deleted meanwhile."""

        def failed(error: FlagpostError) -> None:
            self.failed.emit(error)
            if on_failure and isValid(reader):
                on_failure()

        self._bridge.call(
            request, lambda result: on_result(result) if isValid(reader) else None, failed
        )

    def send_quietly(
        self, request: Request[R], reader: QObject, on_answer: Callable[[R | None], None]
    ) -> None:
        """Send a request that the user did not ask for. If it fails, the answer is None.

        It is cancelled if `reader` is deleted.
        """

        def answered(result: R | None) -> None:
            if isValid(reader):
                on_answer(result)

        def failed(error: FlagpostError) -> None:
            log.debug("%s got no answer: %s", type(request).__name__, error)
            answered(None)

        cancel = self._bridge.call(request, answered, failed)
        reader.destroyed.connect(lambda: cancel.set())
