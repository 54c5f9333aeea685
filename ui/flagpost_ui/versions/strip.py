"""An image's versions as a row of thumbnails."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from flagpost.api import FileVersion, Span
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client import pictures
from flagpost_ui.client.bridge import Bridge, Call
from flagpost_ui.client.latest import Latest
from flagpost_ui.versions import wording
from flagpost_ui.widgets.text import tooltip

_SIDE = 72
_PADDING = 12
_PAUSE_MILLISECONDS = 30


def _load(versions: dict[int, FileVersion], side: int, call: Call) -> dict[int, QImage | None]:
    """Return each row's thumbnail, or None where it has none. It runs on a worker."""
    images: dict[int, QImage | None] = {}
    for row, version in versions.items():
        try:
            image = pictures.load(
                call, Span(version.id, version.id), "new", version.path, version.size or 0
            )
            images[row] = pictures.thumbnail(image, side)
        except Cancelled:
            raise
        except FlagpostError:  # deleted, damaged or too large, which choosing it explains
            images[row] = None
    return images


class Strip(QListWidget):
    """Thumbnails of versions, side by side. Only those in view are loaded."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._latest = Latest(self)
        self._waiting: dict[int, FileVersion] = {}
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._load_visible)
        self.setAccessibleName(self.tr("Thumbnails"))
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setWrapping(False)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self._cell = QSize(_SIDE + _PADDING, _SIDE + _PADDING + self.fontMetrics().height())
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        bar = self.horizontalScrollBar()
        self.setFixedHeight(self._cell.height() + bar.sizeHint().height() + 2 * self.frameWidth())
        bar.valueChanged.connect(lambda: self._pause.start())

    def show_versions(self, versions: list[FileVersion]) -> None:
        """Show these versions, which are newest first, or hide if there are none."""
        self._latest.stop()
        self.clear()
        self._waiting = dict(enumerate(versions))
        blank = self._icon(None)
        for row, version in enumerate(versions):
            deleted = version.kind == "deleted"
            item = QListWidgetItem(
                blank, self.tr("Deleted") if deleted else str(len(versions) - row)
            )
            item.setSizeHint(self._cell)
            item.setToolTip(tooltip(f"{wording.author(version)}\n{wording.time(version)}"))
            self.addItem(item)
        self.setVisible(bool(versions))
        self._pause.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._pause.start()

    def _load_visible(self) -> None:
        wanted = {
            row: version
            for row, version in self._waiting.items()
            if self.visualItemRect(self.item(row)).intersects(self.viewport().rect())
        }
        if wanted:
            work = partial(_load, wanted, round(_SIDE * self.devicePixelRatioF()))
            self._latest.start(partial(self._bridge.work, work), self._show, lambda _: None)

    def _show(self, images: dict[int, QImage | None]) -> None:
        for row, image in images.items():
            del self._waiting[row]
            self.item(row).setIcon(self._icon(image))

    def _icon(self, image: QImage | None) -> QIcon:
        """Centre an image on a square. Being selected does not tint it."""
        side = round(_SIDE * self.devicePixelRatioF())
        square = QPixmap(side, side)
        square.fill(Qt.GlobalColor.transparent)
        if image:
            with QPainter(square) as painter:
                painter.drawImage((side - image.width()) // 2, (side - image.height()) // 2, image)
        square.setDevicePixelRatio(self.devicePixelRatioF())
        icon = QIcon(square)
        icon.addPixmap(square, QIcon.Mode.Selected)
        return icon
