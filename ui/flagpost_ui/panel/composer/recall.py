"""Earlier prompts, brought back by Up and Down."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from flagpost.api import Log, Page
from flagpost.base.values import BACKGROUND_JOB, USER_KINDS
from flagpost_ui.client.bridge import Bridge

_MOST_MESSAGES = 100


class Recall(QObject):
    """Steps through a conversation's prompts, from an empty box. It never replaces typing."""

    recalled = Signal(str)

    def __init__(self, bridge: Bridge, edit: QPlainTextEdit) -> None:
        super().__init__(edit)
        self.conversation: str | None = None  # None is the latest
        self._bridge, self._edit = bridge, edit
        self._texts = [""]  # the empty box, then the newest first
        self._place = 0
        edit.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        step = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key()))
        # macOS counts the arrows as keys of the keypad.
        if not step or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        text = self._edit.toPlainText()
        if not text and step == 1:
            request = Log(self.conversation, limit=_MOST_MESSAGES)
            # The panel already reports a conversation that cannot be read.
            self._bridge.ask("recall", request, self._begin, lambda _: None)
            return True
        if text and text == self._texts[self._place] and self._edit.textCursor().atEnd():
            self._show(self._place + step)
            return True
        return False

    def _begin(self, page: Page) -> None:
        if not self._edit.toPlainText():
            texts = [each.text for each in reversed(page.messages) if each.kind in USER_KINDS]
            typed = [text for text in texts if not text.startswith(BACKGROUND_JOB)]
            self._texts = list(dict.fromkeys(["", *typed]))
            self._show(1)

    def _show(self, place: int) -> None:
        self._place = min(place, len(self._texts) - 1)
        self.recalled.emit(self._texts[self._place])
        self._texts[self._place] = self._edit.toPlainText()  # Qt changes some line ends and spaces
