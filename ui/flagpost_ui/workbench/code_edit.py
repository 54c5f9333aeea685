"""A plain text editor with line numbers, which hands back exactly the characters it was given."""

import re

from PySide6.QtCore import QEvent, QMimeData, QRect, Qt
from PySide6.QtGui import (
    QFontDatabase,
    QFontMetricsF,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from flagpost_ui.widgets.controls import ENTER_KEYS
from flagpost_ui.widgets.highlight import Highlighter

_GUTTER_PADDING = 8


class CodeEdit(QPlainTextEdit):
    """The editor in a text tab."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.highlighter = Highlighter(self)
        self._gutter = _Gutter(self)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setFamilies(["Cascadia Mono", "Consolas", "Menlo", "DejaVu Sans Mono", font.family()])
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.blockCountChanged.connect(self._place_gutter)
        self.updateRequest.connect(self._repaint_gutter)

    def body(self) -> str:
        """Return the text exactly.

        `toPlainText` would turn no-break spaces and U+2028 into other characters.
        """
        return self.document().toRawText().replace("\u2029", "\n")

    def show_body(self, body: str) -> None:
        """Replace the text and its undo history, keeping the cursor's line and the scroll."""
        line = self.textCursor().blockNumber()
        column = self.textCursor().positionInBlock()
        bars = [
            (bar, bar.value()) for bar in (self.verticalScrollBar(), self.horizontalScrollBar())
        ]
        self.setPlainText(body)
        block = self.document().findBlockByNumber(min(line, self.blockCount() - 1))
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + min(column, block.length() - 1))
        if not block.layout().isValidCursorPosition(cursor.positionInBlock()):
            cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter)
        self.setTextCursor(cursor)
        for bar, value in bars:
            bar.setValue(value)

    def createMimeDataFromSelection(self) -> QMimeData:
        # Qt's own object, emptied: one made in Python crashes the clipboard at exit.
        data = super().createMimeDataFromSelection()
        data.text()
        data.clear()
        data.setText(self.textCursor().selectedText().replace("\u2029", "\n"))
        return data

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Left to Qt, Shift+Return would put U+2028 into the file.
        if event.key() in ENTER_KEYS and not self.isReadOnly():
            cursor = self.textCursor()
            cursor.setPosition(cursor.selectionStart())
            indent = re.split(r"[^ \t]", cursor.block().text(), maxsplit=1)[0]
            self.insertPlainText("\n" + indent[: cursor.positionInBlock()])
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()
        self.highlighter.schedule()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self.setTabStopDistance(QFontMetricsF(self.font()).horizontalAdvance(" ") * 4)
            self._place_gutter()
        if event.type() == QEvent.Type.PaletteChange:
            self.highlighter.schedule()

    def _place_gutter(self) -> None:
        digits = "9" * max(3, len(str(self.blockCount())))
        width = self.fontMetrics().horizontalAdvance(digits) + 2 * _GUTTER_PADDING
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.height())

    def _repaint_gutter(self) -> None:
        self._gutter.update()


class _Gutter(QWidget):
    """The line numbers."""

    def __init__(self, edit: CodeEdit) -> None:
        super().__init__(edit)
        self._edit = edit

    def paintEvent(self, event: QPaintEvent) -> None:
        edit = self._edit
        current = edit.textCursor().blockNumber()
        colour = edit.palette().text().color()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), edit.palette().base())
            painter.setFont(edit.font())
            painter.setClipRect(0, 0, self.width(), edit.viewport().height())
            block = edit.firstVisibleBlock()
            while block.isValid():
                box = edit.blockBoundingGeometry(block).translated(edit.contentOffset()).toRect()
                if box.top() > event.rect().bottom():
                    break
                colour.setAlpha(230 if block.blockNumber() == current else 120)
                painter.setPen(colour)
                row = QRect(0, box.top(), self.width() - _GUTTER_PADDING, box.height())
                painter.drawText(row, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
