"""What stands under a message: the reply's parts, how it ended, mentions and changed files."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from flagpost.api import Span
from flagpost.base.values import Message, Part
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.changes import ChangedFiles
from flagpost_ui.panel.transcript.mention import make_mention
from flagpost_ui.panel.transcript.problems import NewProblems
from flagpost_ui.panel.transcript.reply_parts import PartView, collapse_permission, make_part
from flagpost_ui.panel.transcript.turn_time import WORTH_SHOWING, RunningRemark, duration
from flagpost_ui.widgets.controls import Button, Remark, discard

_PAGE = 40  # parts; a long reply, or a burst of them, opens on its last ones


def _awaits_answer(part: Part) -> bool:
    return part.kind == "permission" and part.status == "pending"


class ReplyView(QWidget):
    """Shows a message's reply, and reuses its widgets as the reply grows."""

    def __init__(self, row_actions: RowActions) -> None:
        super().__init__()
        self._row_actions = row_actions
        self._message: Message | None = None
        self._parts: dict[int, tuple[str, PartView]] = {}  # by index, each with its kind
        self._first = 0
        self._running = False
        self._earlier = Button("", "up", tone="muted")
        self._earlier.clicked.connect(self._show_earlier)
        self._footer: list[QWidget] = []
        self._problems: NewProblems | None = None
        self._summary: object = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(3)
        self._layout.addWidget(self._earlier, 0, Qt.AlignmentFlag.AlignLeading)

    def show_message(self, message: Message) -> None:
        self._message = message
        fresh = len(message.reply) - self._first - len(self._parts)
        if not self._parts or self._first >= len(message.reply) or fresh > _PAGE:
            asking = [index for index, part in enumerate(message.reply) if _awaits_answer(part)]
            self._first = min([max(0, len(message.reply) - _PAGE), *asking])
        self._show_parts(message)
        waiting = any(map(_awaits_answer, message.reply))
        state = (message.outcome, bool(message.reply), waiting)
        summary = (state, message.mentions, message.counts, message.changes)
        if summary != self._summary:
            running = message.outcome == "running"
            if (running and waiting) or (self._running and not running):
                QApplication.alert(self.window())  # the user is often over in the engine
            self._running = running
            self._summary = summary
            for old in self._footer:
                discard(old)
            self._footer = self._summarise(message)
            for widget in self._footer:
                self._layout.addWidget(widget)
                widget.show()
            self._show_problems(message)
        self.setVisible(bool(self._parts or self._footer))

    def reveal(self, words: list[str]) -> None:
        """Show and unfold the first part with the most of these words.

        With no words, what is unfolded stays so, to be read after the search.
        """
        if not words or not self._message:
            return
        texts = [f"{part.title}\n{part.text}".casefold() for part in self._message.reply]
        counts = [sum(word.casefold() in text for word in words) for text in texts]
        best = counts.index(max(counts)) if any(counts) else None
        if best is not None and best < self._first:
            self._first = best
            self._show_parts(self._message)
        for index, (_, view) in self._parts.items():
            view.reveal(index == best)

    def prose(self) -> str:
        """Return the assistant's text, without its steps."""
        parts = self._message.reply if self._message else []
        return "\n\n".join(part.text.strip() for part in parts if part.kind == "text")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._problems:
            self._problems.want()

    def _show_problems(self, message: Message) -> None:
        """Keep the turn's problems last, once it has ended with changes."""
        if not self._problems and message.counts.total and message.outcome != "running":
            self._problems = NewProblems(message.id, self._row_actions, self)
        if self._problems:
            self._layout.removeWidget(self._problems)
            self._layout.addWidget(self._problems)
            self._problems.refresh()

    def _show_parts(self, message: Message) -> None:
        live = message.outcome == "running" and not message.archived
        reply = message.reply if live else [collapse_permission(part) for part in message.reply]
        for index, (kind, view) in list(self._parts.items()):
            if not self._first <= index < len(reply) or reply[index].kind != kind:
                self._layout.removeWidget(view)
                discard(view)
                del self._parts[index]
        for index, part in enumerate(reply[self._first :], self._first):
            if index not in self._parts:
                self._parts[index] = part.kind, make_part(part, self._row_actions)
                self._layout.insertWidget(1 + index - self._first, self._parts[index][1])
            self._parts[index][1].show_part(part, live=live)
        self._earlier.rename(self.tr("Show earlier steps (%Ln)", "", self._first))
        self._earlier.setVisible(self._first > 0)

    def _show_earlier(self) -> None:
        if self._message:
            self._row_actions.unfolding.emit()
            self._first = max(0, self._first - _PAGE)
            self._show_parts(self._message)

    def _summarise(self, message: Message) -> list[QWidget]:
        """Make the widgets under the reply: its mentions, its outcome and its changed files."""
        widgets = [make_mention(each, message, self._row_actions) for each in message.mentions]
        match message.outcome:
            case "running" if any(map(_awaits_answer, message.reply)):
                widgets.append(Remark("more", self.tr("Waiting for your answer"), "warning"))
            case "running" if message.kind == "prompt" and not message.reply:
                widgets.append(
                    RunningRemark(self.tr("Waiting for the assistant…"), message.created)
                )
            case "running":
                widgets.append(RunningRemark(self.tr("Running…"), message.created))
            case "stopped":
                widgets.append(Remark("stop", self.tr("Stopped")))
            case "failed" if not any(part.kind == "error" for part in message.reply):
                widgets.append(Remark("warning", self.tr("Failed"), "danger"))
            case "finished" if message.seconds and message.seconds >= WORTH_SHOWING:
                took = self.tr("Finished in {0}").format(duration(message.seconds))
                widgets.append(Remark("done", took))
            case "finished" if not message.counts.total and not widgets:
                widgets.append(Remark("done", self.tr("Finished")))
        if message.counts.total:
            span = Span(message.id, turn=True)
            widgets.append(
                ChangedFiles(
                    message.counts, message.changes, self._row_actions, message.id, span=span
                )
            )
        return widgets
