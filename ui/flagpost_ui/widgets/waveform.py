"""A sound's waveform, with a line where it is playing."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from flagpost.base.decoded import Waveform
from flagpost_ui.widgets import theme

_MARGIN = 6


class WaveformView(QWidget):
    """Draws a waveform on a time scale that it can share with another."""

    clicked = Signal(float)  # seconds into the sound

    def __init__(self) -> None:
        super().__init__()
        self.waveform: Waveform | None = None
        self._scale = 0.0
        self._position: float | None = None
        self.setMinimumHeight(48)

    def show_waveform(self, waveform: Waveform | None, scale: float) -> None:
        """Show a waveform, where the whole width is `scale` seconds."""
        self.waveform, self._scale = waveform, scale
        self.update()

    def show_position(self, seconds: float | None) -> None:
        self._position = seconds
        self.update()

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        seconds = max(0, event.position().x() - _MARGIN) / self._area().width() * self._scale
        is_on_it = self.waveform and seconds < self.waveform.seconds
        if is_on_it and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(seconds)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, palette = self._area(), self.palette()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint(palette, "text", 0.05))
            painter.drawRoundedRect(self.rect(), theme.RADIUS, theme.RADIUS)
            if not self.waveform:
                return
            per_second = area.width() / self._scale
            step = self.waveform.seconds * per_second / len(self.waveform.outline)
            middle, reach = area.center().y(), area.height() / 2
            columns = [(area.left() + n * step, *c) for n, c in enumerate(self.waveform.outline)]
            # Half a pixel more each way, so that silence is a line.
            top = [QPointF(x, middle - high * reach - 0.5) for x, _, high in columns]
            bottom = [QPointF(x, middle - low * reach + 0.5) for x, low, _ in reversed(columns)]
            painter.setBrush(theme.color(palette, "accent"))
            painter.drawPolygon(QPolygonF(top + bottom))
            if self._position is not None:
                x = area.left() + self._position * per_second
                painter.setPen(theme.color(palette, "text"))
                painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
