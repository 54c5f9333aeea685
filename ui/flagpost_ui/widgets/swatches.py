"""Drawing a colour's swatch before its value, within a row's text."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.lists import Index

PIECES = Qt.ItemDataRole.UserRole  # a cell's pieces, each as a list, if any has a colour
_WIDTH, _HEIGHT, _GAP = 24, 12, 5
_SQUARE = 4  # of the chequers behind a see-through colour


class Piece(NamedTuple):
    """A part of a cell's text."""

    text: str
    color: str = ""  # "#rrggbbaa"


def swatch_room(pieces: Iterable[Piece]) -> int:
    """Return the width that these pieces' swatches add to their text."""
    return sum(_WIDTH + _GAP for piece in pieces if piece.color)


class SwatchDelegate(QStyledItemDelegate):
    """Draws the cells that have PIECES, and leaves the others to Qt."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (pieces := index.data(PIECES)):
            super().paint(painter, option, index)
            return
        style = option.widget.style()
        style.drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        is_selected = option.state & QStyle.StateFlag.State_Selected
        ink = option.palette.highlightedText() if is_selected else option.palette.text()
        margin = style.pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 1
        place = option.rect.adjusted(margin, 0, 0, 0)
        painter.save()
        painter.setPen(ink.color())
        for text, color in pieces:
            if color:
                place = paint_swatch(painter, place, color, option.palette)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)
            place.setLeft(place.left() + option.fontMetrics.horizontalAdvance(text))
        painter.restore()


def paint_swatch(painter: QPainter, room: QRect, color: str, palette: QPalette) -> QRect:
    """Draw a swatch at the start of `room`, and return the room that is left."""
    place = QRect(room.left(), room.top() + (room.height() - _HEIGHT) // 2, _WIDTH, _HEIGHT)
    painter.fillRect(place.adjusted(-1, -1, 1, 1), theme.color(palette, "faint"))
    for x in range(0, place.width(), _SQUARE):
        for y in range(0, place.height(), _SQUARE):
            shade = Qt.GlobalColor.lightGray if (x + y) // _SQUARE % 2 else Qt.GlobalColor.white
            painter.fillRect(place.left() + x, place.top() + y, _SQUARE, _SQUARE, shade)
    painter.fillRect(place, QColor(f"#{color[7:9]}{color[1:7]}"))  # Qt has the alpha first
    return room.adjusted(_WIDTH + _GAP, 0, 0, 0)
