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
from flagpost_ui.widgets.controls import ENTER_KEYS

_MENTION = re.compile(r"(?<!\S)@(\S{0,200})$")
_MOST_ROWS = 6


class FileCompletion(QListWidget):
    """The list of files to attach, above the text.

    The focus stays in the text, whose arrows, Enter, Tab and Esc it borrows while it shows.
    """

    picked = Signal(object)  # ProjectPath

    def __init__(self, bridge: Bridge, edit: QPlainTextEdit) -> None:
        super().__init__()
        self.supported = False
        self._bridge, self._edit = bridge, edit
        self._query: str | None = None
        self._paths: list[ProjectPath] = []
        self.setAccessibleName(self.tr("Files to attach"))
        self.setFont(theme.small(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._pick)
        edit.cursorPositionChanged.connect(self._update_query)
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
            case key if key in (*ENTER_KEYS, Qt.Key.Key_Tab):
                self._pick()
            case Qt.Key.Key_Escape:
                self._query = None
                self.hide()
            case _:
                return False
        return True

    def _update_query(self) -> None:
        cursor = self._edit.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, cursor.MoveMode.KeepAnchor)
        command = self._edit.document().characterAt(0) == "!"
        self._query = None
        if (
            self.supported
            and not command
            and (found := _MENTION.search(cursor.selectedText()[-202:]))
        ):
            self._query = found[1]
        if self._query is None:
            self.hide()
        else:
            show = partial(self._show, self._query)
            self._bridge.ask("files", FindFiles(self._query), show, lambda _: self.hide())

    def _show(self, query: str, found: Paths) -> None:
        if query != self._query:
            return
        self._paths = found.paths
        self.clear()
        self.addItems([printable(path) for path in found.paths])
        self.setCurrentRow(0)
        self.setFixedHeight(max(0, self.sizeHintForRow(0)) * min(self.count(), _MOST_ROWS) + 4)
        self.setVisible(bool(found.paths))

    def _pick(self) -> None:
        path = self._paths[self.currentRow()]
        cursor = self._edit.textCursor()
        typed = len(f"@{self._query}".encode("utf-16-le", "replace")) // 2  # as Qt counts
        cursor.clearSelection()
        cursor.setPosition(cursor.position() - typed, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{printable(path)} ")
        self._edit.setTextCursor(cursor)
        self.picked.emit(path)
