"""The project's files that match what is typed after "@"."""

import re
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QListWidget, QPlainTextEdit

from flagpost.api import FindFiles, Paths
from flagpost.base.paths import ProjectPath, printable
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import theme

_MENTION = re.compile(r"(?<!\S)@(\S{0,200})$")
_MOST_ROWS = 6


class FileCompletion(QListWidget):
    """The focus stays in the text, whose arrows, Enter, Tab and Esc it borrows while it shows."""

    picked = Signal(object)  # ProjectPath

    def __init__(self, bridge: Bridge, edit: QPlainTextEdit) -> None:
        super().__init__()
        self.wanted = False
        self._bridge, self._edit = bridge, edit
        self._sought: str | None = None
        self._paths: list[ProjectPath] = []
        self.setAccessibleName(self.tr("Files to attach"))
        self.setFont(theme.small(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._pick)
        edit.cursorPositionChanged.connect(self._look)
        edit.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not getattr(self, "_edit", None) or not isinstance(event, QKeyEvent):
            return super().eventFilter(watched, event)
        if self.isHidden() or event.type() != QEvent.Type.KeyPress:
            return False
        match event.key():
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                step = 1 if event.key() == Qt.Key.Key_Down else -1
                self.setCurrentRow((self.currentRow() + step) % self.count())
            case Qt.Key.Key_Return | Qt.Key.Key_Enter | Qt.Key.Key_Tab:
                self._pick()
            case Qt.Key.Key_Escape:
                self._sought = None
                self.hide()
            case _:
                return False
        return True

    def _look(self) -> None:
        cursor = self._edit.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, cursor.MoveMode.KeepAnchor)
        command = self._edit.document().characterAt(0) == "!"
        found = self.wanted and not command and _MENTION.search(cursor.selectedText()[-202:])
        self._sought = found[1] if found else None
        if self._sought is None:
            self.hide()
        else:
            show = partial(self._show, self._sought)
            self._bridge.ask("files", FindFiles(self._sought), show, lambda _: self.hide())

    def _show(self, sought: str, found: Paths) -> None:
        if sought != self._sought:
            return
        self._paths = found.paths
        self.clear()
        self.addItems([printable(path) for path in found.paths])
        self.setCurrentRow(0)
        self.setFixedHeight(max(0, self.sizeHintForRow(0)) * min(self.count(), _MOST_ROWS) + 4)
        self.setVisible(bool(found.paths))

    def _pick(self) -> None:
        path, cursor = self._paths[self.currentRow()], self._edit.textCursor()
        typed = len(f"@{self._sought}".encode("utf-16-le", "replace")) // 2  # as Qt counts
        cursor.clearSelection()
        cursor.setPosition(cursor.position() - typed, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{printable(path)} ")
        self._edit.setTextCursor(cursor)
        self.picked.emit(path)
