"""Requests that may take a while, each with a progress bar and Cancel."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QProgressBar, QVBoxLayout, QWidget

from flagpost.api import PlayStarted, Request, Result, TurnStarted
from flagpost.base.paths import printable
from flagpost.base.values import Event, Progress
from flagpost_ui.client.bridge import Bridge, Call, OnError
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, discard
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import data_size, tooltip

R = TypeVar("R", bound=Result)
T = TypeVar("T")

_DELAY_MILLISECONDS = 400
_STEPS = 1000  # a bar counts in 32 bits, and bytes do not fit


class _Activity(QWidget):
    """One request's progress bar, with its stage and Cancel."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._label = Label(title)
        self._amount = Label(tone="muted")
        self.setFont(theme.small(self.font()))
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName(title)
        self._bar.setFixedHeight(6)
        self.cancel = Button(self.tr("Cancel"), variant="outlined")
        self.cancel.clicked.connect(self._show_cancelling)
        layout = QGridLayout(self)
        layout.setContentsMargins(2, 2, 0, 2)
        layout.setHorizontalSpacing(8)
        layout.setVerticalSpacing(3)
        layout.setColumnStretch(0, 1)
        layout.addWidget(self._label, 0, 0)
        layout.addWidget(self._amount, 0, 1)
        layout.addWidget(self._bar, 1, 0, 1, 2)
        layout.addWidget(self.cancel, 0, 2, 2, 1)
        self.hide()

    def show_progress(self, progress: Progress) -> None:
        stages = {
            "waiting": self.tr("Waiting for other work"),
            "saving": self.tr("Saving documents"),
            "scanning": self.tr("Looking through the project"),
            "reading": self.tr("Storing files"),
            "staging": self.tr("Preparing files"),
            "restoring": self.tr("Putting files back"),
            "verifying": self.tr("Checking files"),
            "cleaning": self.tr("Cleaning up"),
            "copying": self.tr("Copying files"),
            "importing": self.tr("Godot is importing assets"),
            "loading": self.tr("Godot is loading the project"),
            "drawing": self.tr("Godot is drawing the scene"),
        }
        in_bytes = progress.stage in ("reading", "staging", "verifying", "copying")
        amount = data_size if in_bytes else self.locale().toString
        if progress.total:
            both = self.tr("{done} of {total}")
            self._amount.setText(
                both.format(done=amount(progress.done), total=amount(progress.total))
            )
        else:
            self._amount.setText(amount(progress.done) if progress.done else "")
        self._label.setText(stages[progress.stage])
        self.setToolTip(tooltip(f"{self._title}\n{printable(progress.detail)}".strip()))
        self._bar.setMaximum(_STEPS if progress.total else 0)
        self._bar.setValue(_STEPS * progress.done // (progress.total or progress.done + 1))

    def _show_cancelling(self) -> None:
        self.cancel.setEnabled(False)
        self.cancel.explain(self.tr("Cancelling. Work that cannot stop halfway is finished first"))


class Activities(QWidget):
    """Runs requests and shows their progress.

    Takes no room until some work has lasted longer than a moment.
    """

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._shown: set[_Activity] = set()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.hide()

    @property
    def bridge(self) -> Bridge:
        return self._bridge

    def run(
        self,
        title: str,
        request: Request[R],
        on_result: Callable[[R], None],
        on_error: OnError,
        on_event: Callable[[Event], None] | None = None,
    ) -> threading.Event:
        """Send a request as `Bridge.call` does, with a progress bar.

        The bar also goes when a turn or a game starts, since that has Stop.
        """
        return self._track(
            title, partial(self._bridge.call, request), on_result, on_error, on_event
        )

    def work(
        self,
        title: str,
        function: Callable[[Call], T],
        on_result: Callable[[T], None],
        on_error: OnError,
    ) -> threading.Event:
        """Run a function as `Bridge.work` does, with a progress bar."""

        def begin(done: Callable[[T], None], failed: OnError, _on_event: object) -> threading.Event:
            return self._bridge.work(function, done, failed)

        return self._track(title, begin, on_result, on_error, None)

    def _track(
        self,
        title: str,
        begin: Callable[..., threading.Event],
        on_result: Callable[[Any], None],
        on_error: OnError,
        on_event: Callable[[Event], None] | None,
    ) -> threading.Event:
        """Call `begin`, and show a bar from a moment later until the work ends."""
        activity = _Activity(title)
        self._layout.addWidget(activity)
        delay = QTimer(activity, singleShot=True, interval=_DELAY_MILLISECONDS)
        delay.timeout.connect(lambda: self._set_shown(activity, True))
        delay.start()

        def on_progress(event: Event) -> None:
            if isinstance(event, Progress):
                activity.show_progress(event)
            elif isinstance(event, TurnStarted | PlayStarted):
                delay.stop()
                self._set_shown(activity, False)
            if on_event:
                on_event(event)

        def finish(callback: Callable[[Any], None], answer: object) -> None:
            delay.stop()
            self._set_shown(activity, False)
            discard(activity)
            callback(answer)

        cancel = begin(lambda r: finish(on_result, r), lambda e: finish(on_error, e), on_progress)
        activity.cancel.clicked.connect(lambda: cancel.set())
        return cancel

    def _set_shown(self, activity: _Activity, visible: bool) -> None:
        if visible:
            self._shown.add(activity)
        else:
            self._shown.discard(activity)
        activity.setVisible(visible)
        self.setVisible(bool(self._shown))
