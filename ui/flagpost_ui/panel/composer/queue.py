"""The queued prompts, above the composer."""

from dataclasses import dataclass

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.base.paths import printable
from flagpost_ui.saved_drafts import Draft
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, Card, discard
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import tooltip

_MOST_ROWS = 4


@dataclass(eq=False)
class Queued:
    """A prompt in the queue. One that is `held` waits for the user."""

    draft: Draft
    held: bool = False


class QueueView(QWidget):
    """A line for each of the next few prompts. It is hidden while there are none."""

    send_requested = Signal(object)  # each with its Queued
    edit_requested = Signal(object)
    remove_requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[QWidget] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(3)
        self.setAccessibleName(self.tr("Queued prompts"))
        self.hide()

    def show_queue(self, queue: list[Queued], starting: Queued | None, conversation: str) -> None:
        """Show the queue under a conversation. A `starting` prompt can no longer be changed."""
        for row in self._rows:
            discard(row)
        self._rows = []
        here = True
        for each in queue[:_MOST_ROWS]:
            if here != (each.draft.conversation == conversation):
                here = not here
                self._rows.append(self._make_caption(here))
            self._rows.append(self._make_row(each, each is starting))
        if rest := queue[_MOST_ROWS:]:
            self._rows.append(Label(self.tr("%Ln more", "", len(rest)), "muted"))
        for row in self._rows:
            self._layout.addWidget(row)
        self.setVisible(bool(queue))

    def _make_caption(self, here: bool) -> QWidget:
        text = self.tr("For this conversation") if here else self.tr("For another conversation")
        caption = Label(text, "muted")
        caption.setFont(theme.scaled(self.font(), 0.85))
        return caption

    def _make_row(self, prompt: Queued, starting: bool) -> QWidget:
        draft = prompt.draft
        if starting:
            state = Label(self.tr("Sending"), "muted")
        elif prompt.held:
            state = Label(self.tr("Not sent"), "warning")
            state.setToolTip(self.tr("Something failed or was stopped, so this waits for you"))
        else:
            state = Label(self.tr("Queued"), "muted")
            state.setToolTip(self.tr("It is sent, with its own checkpoint, when the turn finishes"))
        state.setFont(theme.scaled(self.font(), 0.92, bold=True))
        text = Label(" ".join(draft.text[:200].split()))
        text.setFont(theme.scaled(self.font(), 0.92))
        text.setToolTip(tooltip("\n".join([draft.text[:1000], *map(printable, draft.attachments)])))
        row = Card(edge=0.2)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(9, 2, 2, 2)
        layout.setSpacing(6)
        layout.addWidget(state)
        layout.addWidget(text, 1)

        def offer(button: Button, signal: SignalInstance) -> None:
            button.clicked.connect(lambda: signal.emit(prompt))
            layout.addWidget(button)

        if not starting:
            if prompt.held:
                offer(Button(self.tr("Send it"), tone="accent"), self.send_requested)
            offer(Button(self.tr("Edit")), self.edit_requested)
            remove = Button(self.tr("Remove from the queue"), "close", labelled=False)
            offer(remove, self.remove_requested)
        return row
