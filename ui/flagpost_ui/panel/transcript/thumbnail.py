"""A small picture of a scene that a turn changed."""

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractButton, QWidget

from flagpost.api import Span, Thumbnail, TurnThumbnail
from flagpost.base.paths import printable
from flagpost.base.values import GODOT_SCENES, Change
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import ENTER_KEYS
from flagpost_ui.widgets.text import tooltip

_LARGEST = QSize(160, 90)
_REST_MS = 300  # so that what only scrolls past is not asked about
_RADIUS = 4


def scenes_among(changes: list[Change]) -> list[str]:
    """Return the Godot scenes that some changes left, with the changed ones before the new."""
    return [
        change.path
        for kind in ("modified", "added")
        for change in changes
        if change.kind == kind and change.path.lower().endswith(GODOT_SCENES)
    ]


class SceneThumbnail(QAbstractButton):
    """Shows a turn's picture, and takes no room until there is one.

    It asks once, and again after the window has been left, as a review may have drawn the scene.
    """

    def __init__(self, span: Span, paths: list[str], actions: RowActions, parent: QWidget) -> None:
        super().__init__(parent)
        self.path = ""
        self._request, self._actions, self._shown_in = TurnThumbnail(span, paths), actions, parent
        self._picture = QPixmap()
        self._asked = False
        self._timer = QTimer(self, singleShot=True, interval=_REST_MS)
        self._timer.timeout.connect(self._ask)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: actions.review_file.emit(span, printable(self.path)))
        self.hide()

    def want(self) -> None:
        """Ask for the picture soon, if the turn is still on screen then."""
        if self.isEnabled() and not (self._asked or self._timer.isActive()):
            self._timer.start()

    def _ask(self) -> None:
        if not self._shown_in.visibleRegion().isEmpty():
            self._asked = True
            self._actions.send_quietly(self._request, self, self._show)

    def _show(self, thumbnail: Thumbnail | None) -> None:
        if not (thumbnail and thumbnail.path and thumbnail.file):
            return
        if (picture := QPixmap(thumbnail.file)).isNull():
            return
        self.path = thumbnail.path
        size = picture.size().scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
        smooth = Qt.TransformationMode.SmoothTransformation
        self._picture = picture.scaled(size * 2, mode=smooth)  # for screens at up to 200%
        name = self.tr("See {0} before and after").format(printable(self.path))
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setFixedSize(size)
        self.show()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and not self.path:
            self._asked = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), _RADIUS, _RADIUS)
        edge = theme.color(self.palette(), "accent" if self.hasFocus() else "faint")
        hints = QPainter.RenderHint
        with QPainter(self) as painter:
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            painter.setClipPath(outline)
            painter.drawPixmap(self.rect(), self._picture)
            painter.setClipping(False)
            painter.strokePath(outline, edge)
