"""Where the user writes."""

import re
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QVBoxLayout, QWidget

from flagpost.api import MAX_PROMPT, Typing
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.composer.attachments import Attachments, is_attachable
from flagpost_ui.panel.composer.completion import Completion
from flagpost_ui.panel.composer.recall import Recall
from flagpost_ui.saved_drafts import Draft
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import ENTER_KEYS, Button, paint_box
from flagpost_ui.widgets.labels import GrowingText, Label
from flagpost_ui.widgets.text import tooltip

NOTE = re.compile(r"/note(?:\s+|$)", re.IGNORECASE)
_REWIND = "/rewind"
_SECOND_ESCAPE_MILLISECONDS = 1000
_TYPING_MILLISECONDS = 15_000


class _Edit(GrowingText):
    """The text box, which passes on pasted files and refuses text that is too long to send."""

    attachable_pasted = Signal(object)  # QMimeData

    def __init__(self, name: str) -> None:
        super().__init__(name, least=2, most=8)
        # A space that hangs past a line's end would shift all the text sideways, for good.
        bar = self.horizontalScrollBar()
        bar.valueChanged.connect(lambda: bar.setValue(0))

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return is_attachable(source) or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if is_attachable(source):
            self.attachable_pasted.emit(source)
        elif len(source.text()) <= MAX_PROMPT:
            super().insertFromMimeData(source)
        else:  # Qt would take minutes to lay it out
            self.refuse(self.tr("That is too long to send. Put it in a file, and attach that."))

    def refuse(self, reason: str) -> None:
        QToolTip.showText(self.mapToGlobal(self.cursorRect().center()), tooltip(reason), self)


class Composer(QWidget):
    """The message box, with its attachments, a hint, and Send or Stop."""

    edited = Signal()  # the text or the attachments have changed
    submitted = Signal()
    queued = Signal()  # submitted during a turn
    stopped = Signal()
    rewind_requested = Signal()
    paged = Signal(int)  # -1 for Page Up, 1 for Page Down

    def __init__(self, bridge: Bridge, root: Path) -> None:
        super().__init__()
        self._busy = self._turn = self._can_queue = self._stopping = False
        self._second_escape = QDeadlineTimer(0)
        self._bridge = bridge
        self._next_typing_hint = QDeadlineTimer(0)
        self._edit = _Edit(self.tr("Message to send"))
        self._edit.textChanged.connect(self._report_typing)
        self._edit.installEventFilter(self)
        self._edit.textChanged.connect(self._refresh)
        self._edit.textChanged.connect(self.edited)
        self.attachments = Attachments()
        self.attachments.take_drops_on(self)
        self.attachments.take_drops_on(self._edit.viewport())
        self.attachments.changed.connect(self.edited)
        self.attachments.refused.connect(self._edit.refuse)
        self._edit.attachable_pasted.connect(self.attachments.take)
        self.recall = Recall(bridge, self._edit)
        self.recall.recalled.connect(self._show_text)
        self.completion = Completion(bridge, self._edit)  # last, so that it sees keys first
        self.completion.picked.connect(lambda path: self.attachments.add([str(root / path)]))
        self.setFocusProxy(self._edit)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._hint = Label(tone="muted")
        self._hint.setFont(theme.scaled(self.font(), 0.85))
        self._send = Button(self.tr("Send"), "send", variant="filled")
        self._send.clicked.connect(self._submit)
        self._stop = Button(self.tr("Stop"), "stop", variant="outlined", icon_tone="danger")
        self._stop.explain(self.tr("Stop this turn (Esc). What it has changed can be restored"))
        self._stop.clicked.connect(self._ask_to_stop)
        self._queue = Button(self.tr("Queue"), "send", variant="outlined")
        self._queue.explain(self.tr("Send this when the running turn has finished (Enter)"))
        self._queue.clicked.connect(self._submit)
        footer = QHBoxLayout()
        footer.setSpacing(4)
        footer.addWidget(self._hint, 1)
        footer.addWidget(self._send)
        footer.addWidget(self._queue)
        footer.addWidget(self._stop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 6, 6)
        layout.setSpacing(2)
        layout.addWidget(self.completion)
        layout.addWidget(self.attachments)
        layout.addWidget(self._edit)
        layout.addLayout(footer)
        self.show_state(busy=False, turn=False)
        self.show_assistant("")

    def text(self) -> str:
        return self._edit.toPlainText()

    def draft(self) -> Draft:
        return Draft(self.text(), tuple(self.attachments.paths))

    def sendable(self) -> Draft:
        """Return the draft, without its attachments unless an assistant would get it."""
        text = self.text().lstrip()
        is_prompt = self.attachments.supported and not (text.startswith("!") or NOTE.match(text))
        return self.draft() if is_prompt else Draft(self.text())

    def show_assistant(self, title: str) -> None:
        """Name the assistant that gets the prompts. The title is empty for none."""
        self.attachments.supported = self.completion.supported = bool(title)
        prompt = self.tr("Ask {0}. @ attaches a file, ! runs a command").format(title)
        note = self.tr("Write a note. ! runs a command")
        self._edit.setPlaceholderText(prompt if title else note)
        self._edit.viewport().update()  # Qt does not repaint for a new placeholder
        self._refresh()

    def show_draft(self, draft: Draft) -> None:
        """Show another conversation's draft. Ctrl+Z does not bring the former text back."""
        self._show_text(draft.text)
        self.attachments.remove(self.attachments.paths)
        self.attachments.add(draft.attachments)

    def add_draft(self, draft: Draft) -> None:
        """Add text and attachments to those that are there."""
        self.append_text(draft.text)
        self.attachments.add(draft.attachments)

    def remove_sent(self, draft: Draft) -> None:
        """Remove what was sent, and keep whatever has been typed or attached after it."""
        typed = self.text()
        if draft.text and typed.startswith(draft.text):
            self._replace(typed[len(draft.text) :].lstrip())
        self.attachments.remove(draft.attachments)

    def append_text(self, text: str) -> None:
        """Add text after what is typed."""
        typed = self.text()
        if text and text != typed:
            self._replace(f"{typed}\n\n{text}" if typed.strip() else text)
            self._edit.setFocus()

    def add_prompt(self, text: str) -> None:
        """Add words for the assistant to what is typed, unless they are there already.

        They go before a command, since after it the shell would run them.
        """
        typed = self.text()
        if text not in typed and typed.lstrip().startswith("!"):
            self._replace(f"{text}\n\n{typed}")
        elif text not in typed:
            self.append_text(text)
        self._edit.setFocus()

    def show_state(self, *, busy: bool, turn: bool, can_queue: bool = False) -> None:
        if (turn, can_queue) != (self._turn, self._can_queue):
            self._stopping = False
        self._busy, self._turn, self._can_queue = busy, turn, can_queue
        self._send.setVisible(not turn)
        self._stop.setVisible(turn)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.update()
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() == Qt.Key.Key_Escape and not event.isAutoRepeat():
            if self._turn:
                self._ask_to_stop()
                return True
            if not self.text():
                self._on_escape()
                return True
        self._second_escape.setRemainingTime(0)
        paging = event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if paging and not self._edit.verticalScrollBar().isVisible():
            self.paged.emit(-1 if event.key() == Qt.Key.Key_PageUp else 1)
            return True
        if event.key() not in ENTER_KEYS:
            return False
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._edit.insertPlainText("\n")
        elif self._can_queue:
            self._queue.click()
        else:
            self._send.click()
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        focused = self._edit.hasFocus()
        edge = theme.color(palette, "accent") if focused else theme.tint(palette, "text", 0.22)
        with QPainter(self) as painter:
            paint_box(painter, self.rect(), palette.base().color(), edge)

    def _report_typing(self) -> None:
        if self._next_typing_hint.hasExpired() and self._edit.hasFocus():
            self._next_typing_hint.setRemainingTime(_TYPING_MILLISECONDS)
            # Only a hint to the service, so a failure changes nothing for the user.
            self._bridge.call(Typing(), lambda _: None, lambda _: None)

    def _ask_to_stop(self) -> None:
        self._stopping = True  # an assistant may take some seconds over it
        self._refresh()
        self.stopped.emit()

    def _on_escape(self) -> None:
        first = self._second_escape.hasExpired()
        self._second_escape.setRemainingTime(_SECOND_ESCAPE_MILLISECONDS if first else 0)
        if not first:
            self.rewind_requested.emit()

    def _submit(self) -> None:
        if self.text().strip().casefold() == _REWIND:
            self._replace("")
            self.rewind_requested.emit()
        elif self._can_queue:
            self._edit.setFocus()
            self.queued.emit()
        else:
            self.submitted.emit()

    def _show_text(self, text: str) -> None:
        self._edit.setPlainText(text)
        self._edit.moveCursor(QTextCursor.MoveOperation.End)
        self.completion.dismiss()

    def _replace(self, text: str) -> None:
        # Through a cursor, so that Ctrl+Z brings the former text back.
        cursor = self._edit.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self._edit.setTextCursor(cursor)

    def _refresh(self) -> None:
        text = self.text().strip()
        self._send.setEnabled(bool(text) and not self._busy)
        self._queue.setEnabled(bool(text))
        self._queue.setVisible(bool(text) and self._can_queue)
        if self._busy:
            self._send.explain(self.tr("Wait for the running turn or restore to end"))
        else:
            self._send.explain(
                self.tr("Send (Enter)") if text else self.tr("Write a message first")
            )
        if self._stopping:
            self._hint.setText(self.tr("Stopping…"))
        elif text and self._can_queue:
            self._hint.setText(self.tr("Enter queues this"))
        elif self._turn:
            wait = self.tr("You can send this after the turn")
            self._hint.setText(wait if text else self.tr("Esc to stop"))
        elif text.startswith("!"):
            self._hint.setText(self.tr("Runs in the project's folder"))
        elif len(text) > 1 and _REWIND.startswith(text.casefold()):
            self._hint.setText(self.tr("/rewind opens the rewind menu"))
        elif text and self.attachments.paths and not self.attachments.supported:
            self._hint.setText(self.tr("A note has no attachments"))
        elif text and not self.attachments.supported:
            self._hint.setText(self.tr("With no assistant, this is a note"))
        elif text:
            self._hint.setText(self.tr("Shift+Enter for a new line"))
        else:
            self._hint.setText("" if self._busy else self.tr("Esc Esc to rewind"))
