"""Widgets that show text as text. Qt's labels guess at markup, and cannot break a long path."""

import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextLayout,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QFrame,
    QLabel,
    QPlainTextEdit,
    QScrollArea,
    QSizePolicy,
    QTextEdit,
    QWidget,
)

from flagpost_ui.widgets import theme

_WRAP = QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere


def measure_wrapped(text: str, font: QFont, width: int, most: int) -> tuple[int, int]:
    """Return how many lines the text takes, up to `most`, and their height."""
    option = QTextOption()
    option.setWrapMode(_WRAP)
    # No line holds as many characters as pixels, so the rest need not be shaped.
    head = text[: most * max(width, 1) // 2]
    layout = QTextLayout(head.replace("\r\n", "\n").replace("\n", "\u2028"), font)
    layout.setTextOption(option)
    layout.beginLayout()
    lines = height = 0
    while lines < most and (line := layout.createLine()).isValid():
        line.setLeadingIncluded(True)
        line.setLineWidth(width)
        lines = lines + 1
        height = height + math.ceil(line.height())
    layout.endLayout()
    return lines, height


def tint_matches(
    document: QTextDocument, words: list[str], palette: QPalette
) -> list[QTextEdit.ExtraSelection]:
    """Return a tint for the first hundred places of each word, in any case."""
    selections = []
    for word in words:
        cursor = QTextCursor(document)
        for _ in range(100):
            if (cursor := document.find(word, cursor)).isNull():
                break
            selection = QTextEdit.ExtraSelection()
            selection.cursor = cursor
            selection.format.setBackground(theme.tint(palette, "warning", 0.35))
            selections.append(selection)
    return selections


def height_follows_width(widget: QWidget, vertical: QSizePolicy.Policy) -> None:
    """Make layouts ask the widget's `heightForWidth`."""
    policy = QSizePolicy(QSizePolicy.Policy.Preferred, vertical)
    policy.setHeightForWidth(True)
    widget.setSizePolicy(policy)


def scroll_sideways_when_wide(view: QAbstractScrollArea) -> None:
    """Give a view a scroll bar and a tab stop, while its text is wider than it."""

    def fit(_least: int, most: int) -> None:
        view.setFocusPolicy(Qt.FocusPolicy.StrongFocus if most else Qt.FocusPolicy.ClickFocus)
        view.updateGeometry()

    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    view.horizontalScrollBar().rangeChanged.connect(fit)
    # Scrolling only shifts the pixels, and would take the focus ring along.
    view.horizontalScrollBar().valueChanged.connect(lambda: view.viewport().update())


def paint_focus_ring(view: QAbstractScrollArea) -> None:
    """Outline a view that has the focus, once the keyboard has been used to move that."""
    by_keyboard = view.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    if view.hasFocus() and by_keyboard:
        with QPainter(view.viewport()) as painter:
            painter.setPen(theme.color(view.palette(), "accent"))
            painter.drawRect(QRectF(view.viewport().rect()).adjusted(0.5, 0.5, -0.5, -0.5))


def is_sideways(event: QWheelEvent) -> bool:
    return abs(event.angleDelta().x()) > abs(event.angleDelta().y())


def _in_scroll_area(widget: QWidget) -> bool:
    parent = widget.parentWidget()
    return parent is not None and (isinstance(parent, QScrollArea) or _in_scroll_area(parent))


class Label(QLabel):
    """Plain text in one of the theme's tones: a line that is elided, or else wrapped."""

    _MOST_LINES = 20

    def __init__(self, text: str = "", tone: theme.Tone = "text", *, wrap: bool = False) -> None:
        super().__init__()
        self.tone = tone
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if wrap:
            self.setAlignment(Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignTop)
        self.setText(text)

    def heightForWidth(self, width: int) -> int:
        if not self.wordWrap():
            return -1
        return measure_wrapped(self.text(), self.font(), width, self._MOST_LINES)[1]

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.text()
        option = QTextOption(self.alignment())
        option.setWrapMode(_WRAP if self.wordWrap() else QTextOption.WrapMode.NoWrap)
        if not self.wordWrap():
            text = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, self.width() + 1
            )
        with QPainter(self) as painter:
            painter.setPen(theme.color(self.palette(), self.tone))
            painter.drawText(QRectF(self.rect()), text, option)


class GrowingText(QPlainTextEdit):
    """Frameless text that is as tall as it needs to be, and scrolls past `most` lines."""

    def __init__(self, name: str, *, least: int = 1, most: int = 14) -> None:
        super().__init__()
        self._least, self._most = least, most
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWordWrapMode(_WRAP)
        self.setTabChangesFocus(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        height_follows_width(self, QSizePolicy.Policy.Preferred)
        self.textChanged.connect(self._refit)

    def heightForWidth(self, width: int) -> int:
        height = measure_wrapped(self.toPlainText(), self.font(), width, self._most)[1]
        # Without spare pixels Qt thinks that the last line is cut, and scrolls.
        return max(height, self._least * self.fontMetrics().lineSpacing()) + 2

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self._least * self.fontMetrics().lineSpacing() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_scroll_bar()

    def _refit(self) -> None:
        self._fit_scroll_bar()
        self.updateGeometry()

    def _fit_scroll_bar(self) -> None:
        # Left to itself, a bar that shows for a moment narrows the text, and so is needed for good.
        lines = measure_wrapped(self.toPlainText(), self.font(), self.width(), self._most + 1)[0]
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policies.ScrollBarAlwaysOn if lines > self._most else policies.ScrollBarAlwaysOff
        )


class TextBlock(GrowingText):
    """Read-only text that can be selected, and that may keep growing at its end."""

    def __init__(self, name: str, text: str = "", *, most: int = 14) -> None:
        super().__init__(name, most=most)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setPlainText(text)
        self._text = text

    def highlight(self, words: list[str]) -> None:
        """Tint the words, and scroll to one of them."""
        self.setExtraSelections(tint_matches(self.document(), words, self.palette()))
        self._scroll_to_match()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Leave the wheel to the page around it, until it has been clicked."""
        if self.hasFocus() or is_sideways(event) or not _in_scroll_area(self):
            super().wheelEvent(event)
        else:
            event.ignore()

    def grow_to(self, text: str) -> None:
        """Show this text, and follow its end unless the reader has scrolled away."""
        if text == self._text:
            return
        bar = self.verticalScrollBar()
        following = bar.value() == bar.maximum()
        place = bar.value()
        if text.startswith(self._text):
            cursor = QTextCursor(self.document())
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cursor.insertText(text[len(self._text) :])
        else:
            self.setPlainText(text)
        self._text = text
        bar.setValue(bar.maximum() if following else place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        bar = self.verticalScrollBar()
        following = bar.value() == bar.maximum() > 0
        super().resizeEvent(event)
        if following:
            bar.setValue(bar.maximum())
        self._scroll_to_match()  # what a search unfolds gets its size only later

    def _scroll_to_match(self) -> None:
        selections = self.extraSelections()
        if selections and self.verticalScrollBarPolicy() == Qt.ScrollBarPolicy.ScrollBarAlwaysOn:
            cursor = QTextCursor(selections[0].cursor)
            cursor.clearSelection()
            self.setTextCursor(cursor)
