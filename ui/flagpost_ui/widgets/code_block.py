"""A reply's code: in its language's colours, never wrapped, and with a Copy button."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QVBoxLayout

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, Card
from flagpost_ui.widgets.highlight import colour_of, lexer_for_language
from flagpost_ui.widgets.labels import Label, paint_focus_ring, scroll_sideways_when_wide
from flagpost_ui.widgets.styled_text import Style, StyledLine, StyledText

_MOST_COLOURED = 12_000  # characters; lexing more at each step of a stream stalls the window
_CONFIRM_MILLISECONDS = 1200


class CopyButton(Button):
    """Copies a text, and shows a tick for a moment."""

    def __init__(self, name: str, text: Callable[[], str]) -> None:
        super().__init__(name, "copy", labelled=False)
        self._source = text
        self.setFixedSize(24, 20)
        self._confirming = QTimer(self, singleShot=True, interval=_CONFIRM_MILLISECONDS)
        self._confirming.timeout.connect(self._show_icon)
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._source())
        self._confirming.start()
        self._show_icon()

    def _show_icon(self) -> None:
        self.icon_name = "done" if self._confirming.isActive() else "copy"
        self.update()


class _Code(StyledText):
    """Text that is as tall as its lines, and scrolls sideways."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        scroll_sideways_when_wide(self)

    def heightForWidth(self, width: int) -> int:
        layout = self.document().documentLayout()
        block = self.document().firstBlock()
        height = 2.0
        while block.isValid():
            height += layout.blockBoundingRect(block).height()
            block = block.next()
        bar = self.horizontalScrollBar()
        return math.ceil(height) + (bar.sizeHint().height() if bar.maximum() else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_focus_ring(self)

    def _fit_scroll_bar(self) -> None:
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


class CodeBlock(Card):
    """A block of code under its language's name."""

    def __init__(self) -> None:
        super().__init__(fill=0.06)
        self._shown = ("", "")
        self._language = Label(tone="muted")
        self._language.setFont(theme.scaled(self.font(), 0.85))
        self._code = _Code(self.tr("Code"))
        self._code.setFont(theme.monospace(self.font()))
        self._code.setTabStopDistance(4 * self._code.fontMetrics().horizontalAdvance(" "))
        header = QHBoxLayout()
        header.addWidget(self._language, 1)
        header.addWidget(CopyButton(self.tr("Copy code"), lambda: self._shown[0]))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 3, 3, 5)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(self._code)

    def show_code(self, code: str, language: str) -> None:
        if (code, language) != self._shown:
            self._shown = code, language
            self._language.setText(language)
            self._code.show_lines(_colour(code, language))


def _colour(code: str, language: str) -> list[StyledLine]:
    lexer = lexer_for_language(language) if len(code) <= _MOST_COLOURED else None
    if lexer is None:
        return [[(line, Style())] for line in code.split("\n")]
    lines: list[StyledLine] = [[]]
    for _, token, value in lexer.get_tokens_unprocessed(f"{code}\n"):
        style = Style(colour_of(token, False) or "", colour_of(token, True) or "")
        for piece in re.split("(\n)", value):
            if piece == "\n":
                lines.append([])
            elif piece:
                lines[-1].append((piece, style))
    return lines if lines[-1] else lines[:-1]
