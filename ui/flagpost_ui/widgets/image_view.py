"""An image on a checkerboard, with zoom that keeps pixel art crisp."""

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QImage,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.labels import paint_focus_ring

_STEPS = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_LARGEST_FIT = 16
_MARGIN = 16
_SQUARE = 8
_WHEEL_NOTCH = 120


class ImageView(QGraphicsView):
    """Shows an image that can be zoomed and dragged.

    `zoom` is screen pixels per image pixel, so whole steps stay even at any display scale.
    """

    zoomed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.zoom = 1.0
        self._fitting = True
        self._wheel = 0
        self.setScene(QGraphicsScene(self))
        self.item = self.scene().addPixmap(QPixmap())
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)

    def show_image(self, image: QImage) -> None:
        self.item.setPixmap(QPixmap.fromImage(image))
        self.setSceneRect(QRectF(image.rect()))
        if self._fitting:
            self.fit()

    def fit(self) -> None:
        self._fitting = True
        image = self.sceneRect()
        ratio = self.devicePixelRatioF()
        if not image.isEmpty():
            width, height = (max(side - 2 * _MARGIN, 1) for side in (self.width(), self.height()))
            zoom = ratio * min(width / image.width(), height / image.height())
            self._apply(zoom if zoom < 1 else int(min(zoom, _LARGEST_FIT * ratio)))

    def actual_size(self) -> None:
        self._set_manual_zoom(1)

    def zoom_in(self) -> None:
        self._set_manual_zoom(next((step for step in _STEPS if step > self.zoom), self.zoom))

    def zoom_out(self) -> None:
        self._set_manual_zoom(
            next((step for step in reversed(_STEPS) if step < self.zoom), self.zoom)
        )

    def follow(self, leader: "ImageView") -> None:
        """Take on another view's zoom."""
        self._fitting = leader._fitting
        self._apply(leader.zoom)

    def _set_manual_zoom(self, zoom: float) -> None:
        self._fitting = False
        self._apply(zoom)

    def _apply(self, zoom: float) -> None:
        self.zoom = zoom
        modes = Qt.TransformationMode
        self.item.setTransformationMode(
            modes.SmoothTransformation if zoom < 1 else modes.FastTransformation
        )
        scale = zoom / self.devicePixelRatioF()
        self.setTransform(QTransform.fromScale(scale, scale))
        self.zoomed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitting:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
            return
        self._wheel += event.angleDelta().y()  # a touchpad sends many small turns
        if abs(self._wheel) >= _WHEEL_NOTCH:
            if self._wheel > 0:
                self.zoom_in()
            else:
                self.zoom_out()
            self._wheel = 0

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        dark = theme.is_dark(self.palette())
        tile = QPixmap(2 * _SQUARE, 2 * _SQUARE)
        tile.fill("#4a4a4a" if dark else "#f2f2f2")
        with QPainter(tile) as squares:
            for corner in (0, _SQUARE):
                squares.fillRect(corner, corner, _SQUARE, _SQUARE, "#3a3a3a" if dark else "#d6d6d6")
        area = painter.worldTransform().mapRect(QRectF(self.item.pixmap().rect())).toRect()
        painter.save()
        painter.resetTransform()
        painter.setBrushOrigin(area.topLeft())
        painter.fillRect(area & self.viewport().rect(), tile)
        painter.restore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_focus_ring(self)
