"""The line under a diff that says which prompt made the selected change."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.latest import Latest
from flagpost_ui.widgets import forms, theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import age, tooltip

_PAUSE_MILLISECONDS = 120  # so that a held arrow key asks nothing
_PROMPT_LENGTH = 50  # leaves room for what follows it


class BlameBar(QWidget):
    """Names who last changed a line or a field, and offers the way to that message."""

    message_requested = Signal(object)  # a MessageLink

    def __init__(self, activities: Activities) -> None:
        super().__init__()
        self.may_leave = False  # whether the window can give way to the conversation
        self._activities = activities
        self._latest = Latest(self)
        self._request: api.Blame | None = None
        self._message: api.MessageLink | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._ask)
        self._answer = Label(tone="muted")
        self._go = forms.push_button(
            self.tr("Show &message"), lambda: self.message_requested.emit(self._message)
        )
        self._go.setToolTip(self.tr("Close the review, and go to that message"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addStrut(self._go.sizeHint().height())  # so that the diff does not jump
        layout.addWidget(self._answer, 1)
        layout.addWidget(self._go)
        self.look_up(None)

    def look_up(self, request: api.Blame | None) -> None:
        """Show the answer to a request after a pause, or with None how to get one."""
        self._latest.stop()
        self._request = request
        self._go.hide()
        if request:
            self._say(self.tr("Looking it up…"))
            self._pause.start()
        else:
            self._say(self.tr("Select a line or a field to see which prompt changed it."))

    def _ask(self) -> None:
        if self._request:
            begin = partial(
                self._activities.run, self.tr("Looking through versions"), self._request
            )
            self._latest.start(begin, self._show, self._fail)

    def _show(self, blamed: api.Blamed) -> None:
        self._message = message = blamed.message
        parts = [self._sentence(blamed)]
        if message:
            parts += [age(message.created), self.tr("archived") if message.archived else ""]
        if blamed.brought_back:
            parts.append(self.tr("brought back by a restore"))
        self._say(" · ".join(filter(None, parts)), "text")
        self._go.setVisible(self.may_leave and message is not None)

    def _sentence(self, blamed: api.Blamed) -> str:
        prompt = self.tr("a prompt of a deleted conversation")
        if blamed.message:
            summary = printable(blamed.message.summary)
            if len(summary) > _PROMPT_LENGTH:
                summary = summary[:_PROMPT_LENGTH].rstrip() + "…"
            prompt = self.tr("“{0}”").format(summary)
        authors = {
            "turn": prompt,
            "user": self.tr("you"),
            "restore": self.tr("a restore"),
            "turn_or_user": self.tr("you or the assistant, around the end of {0}").format(prompt),
        }
        if blamed.by in authors:
            changed, removed = self.tr("Last changed by {0}"), self.tr("Removed by {0}")
            return (removed if blamed.removed else changed).format(authors[blamed.by])
        return {
            "older": self.tr("It is as old as the oldest snapshot"),
            "unknown": self.tr("The snapshots do not tell who changed it"),
            "too_far": self.tr("Too many versions to look through for who changed it"),
        }[blamed.by]

    def _fail(self, error: FlagpostError) -> None:
        self._say(str(error), "danger")

    def _say(self, text: str, tone: theme.Tone = "muted") -> None:
        self._answer.tone = tone
        self._answer.setText(text)
        self._answer.setToolTip(tooltip(text))
