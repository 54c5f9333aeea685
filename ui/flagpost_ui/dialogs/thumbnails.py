"""The first few images that a restore changes: each as it is now, and as it will be."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import printable, split
from flagpost.base.values import IMAGE_ENDINGS, Change
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge, Call
from flagpost_ui.client.latest import Latest
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import discard, paint_box
from flagpost_ui.widgets.text import tooltip

_MOST, _MOST_IF_NARROW = 4, 2
_SIDE = 44
_GAP = 18

Shown = tuple[str, list[QImage | None]]


def _load(snapshot: str, paths: list[str], ratio: float, call: Call) -> list[Shown]:
    """Return each path with its two thumbnails. It runs on a worker."""
    from flagpost_ui.client import pictures  # Pillow is slow to import

    span = api.Span(None, snapshot)

    def small(side: Literal["old", "new"], path: str, size: int | None) -> QImage | None:
        try:
            image = pictures.thumbnail(
                pictures.load(call, span, side, path, size or 0), round(_SIDE * ratio)
            )
        except FlagpostError:  # absent, damaged or too large: a dash stands in its place
            return None
        image.setDevicePixelRatio(ratio)
        return image

    found = [(path, call(api.Compare(span, path))) for path in paths]
    return [
        (p, [small("old", p, each.old_size), small("new", p, each.new_size)]) for p, each in found
    ]


def _height(widget: QWidget) -> int:
    """Return the height of a thumbnail with its name. An underscore may hang below the line."""
    return _SIDE + widget.fontMetrics().height() + 6


class _Thumbnail(QWidget):
    """One image now and after the restore, over its name."""

    def __init__(self, path: str, images: list[QImage | None]) -> None:
        super().__init__()
        self._name = printable(split(path)[1])
        self.images = images
        self.setFont(theme.scaled(self.font(), 0.85))
        self.setAccessibleName(self.tr("{0}, now and after the restore").format(printable(path)))
        self.setToolTip(tooltip(self.accessibleName()))
        self.setFixedSize(QSize(2 * _SIDE + _GAP, _height(self)))

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = Qt.AlignmentFlag.AlignCenter
        palette = self.palette()
        with QPainter(self) as painter:
            for number, image in enumerate(self.images):
                box = QRect(number * (_SIDE + _GAP), 0, _SIDE, _SIDE)
                paint_box(painter, box, theme.tint(palette, "text", 0.08))
                painter.setPen(theme.color(palette, "muted"))
                if image:
                    place = QRect(box.topLeft(), image.deviceIndependentSize().toSize())
                    place.moveCenter(box.center())
                    painter.drawImage(place, image)
                else:
                    painter.drawText(box, centre, "—")
            painter.drawText(QRect(_SIDE, 0, _GAP, _SIDE), centre, "→")
            name = self.fontMetrics().elidedText(
                self._name, Qt.TextElideMode.ElideMiddle, self.width()
            )
            painter.drawText(self.rect().adjusted(0, _SIDE + 2, 0, 0), centre, name)


class Thumbnails(QWidget):
    """A row of thumbnails, which is hidden if the restore changes no image."""

    def __init__(self, bridge: Bridge, snapshot: str) -> None:
        super().__init__()
        self._bridge = bridge
        self._snapshot = snapshot
        self._latest = Latest(self)
        self._paths: list[str] = []
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(12)
        self._layout.addStretch()
        self.setFixedHeight(_height(self))

    def show_changes(self, changes: list[Change], *, narrow: bool) -> None:
        most = _MOST_IF_NARROW if narrow else _MOST
        paths = [each.path for each in changes if each.path.lower().endswith(IMAGE_ENDINGS)][:most]
        if paths and paths == self._paths:
            return
        self._paths = paths
        self._latest.stop()
        self._show([])
        self.setVisible(bool(paths))
        if paths:
            work = partial(_load, self._snapshot, paths, self.devicePixelRatioF())
            self._latest.start(partial(self._bridge.work, work), self._show, lambda _: self.hide())

    def _show(self, found: list[Shown]) -> None:
        for old in self.findChildren(_Thumbnail):
            discard(old)
        for place, (path, images) in enumerate(found):
            self._layout.insertWidget(place, _Thumbnail(path, images))
