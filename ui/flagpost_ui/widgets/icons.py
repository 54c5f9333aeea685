"""The SVG icons of `resources/icons`, drawn in any colour and at any scale."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from flagpost.machine.home import resource
from flagpost_ui.widgets import theme

SIZE = 16


@cache
def _source(name: str) -> bytes:
    return resource(f"icons/{name}.svg").read_bytes()


@lru_cache(maxsize=256)
def _renderer(name: str, color: str) -> QSvgRenderer:
    return QSvgRenderer(_source(name).replace(b"currentColor", color.encode()))


def paint(painter: QPainter, name: str, rect: QRect, color: QColor) -> None:
    """Draw an icon into a rectangle."""
    _renderer(name, color.name()).render(painter, QRectF(rect))


def pixmap(name: str, color: QColor, ratio: float) -> QPixmap:
    """Return an icon at the standard size, for a screen with this pixel ratio."""
    result = QPixmap()
    if not QPixmapCache.find(key := f"flagpost/{name}/{color.name()}/{ratio}", result):
        result = QPixmap(round(SIZE * ratio), round(SIZE * ratio))
        result.setDevicePixelRatio(ratio)
        result.fill(Qt.GlobalColor.transparent)
        with QPainter(result) as painter:
            paint(painter, name, QRect(0, 0, SIZE, SIZE), color)
        QPixmapCache.insert(key, result)
    return result


def for_row(name: str, tone: theme.Tone, view: QWidget) -> QIcon:
    """Return an icon for a row of a list.

    On a selected row it takes the text's colour, since a tone is lost on the highlight.
    """
    palette = view.palette()
    ratio = view.devicePixelRatioF()
    icon = QIcon(pixmap(name, theme.color(palette, tone), ratio))
    icon.addPixmap(pixmap(name, palette.highlightedText().color(), ratio), QIcon.Mode.Selected)
    return icon
