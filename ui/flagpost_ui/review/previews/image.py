"""An image before and after, zoomed and scrolled together."""

from functools import partial

from PIL.Image import Image
from PySide6.QtCore import QCoreApplication, QRectF
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QGridLayout, QHBoxLayout

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client import pictures
from flagpost_ui.client.bridge import Call
from flagpost_ui.client.pictures import Pair
from flagpost_ui.review.previews.base import Comparison, PreviewWidget, Side, path_on
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.image_view import ImageView
from flagpost_ui.widgets.labels import Label


def _load_side(comparison: Comparison, side: Side, size: int | None, call: Call) -> Image | str:
    """Return one side's image, or the reason why there is none."""
    if size is None:
        return QCoreApplication.translate("Detail", "no such file")
    try:
        return pictures.load(call, comparison.span, side, path_on(side, comparison.item), size)
    except Cancelled:
        raise
    except FlagpostError as error:
        return str(error)


class ImagePair(PreviewWidget):
    """Shows an image's two versions side by side, and can tint the pixels that differ."""

    offers_copies = True

    def __init__(self) -> None:
        super().__init__()
        self.views = [ImageView(self), ImageView(self)]
        self._titles = [self.tr("Before"), self.tr("After")]
        self._captions = [Label(tone="muted", wrap=True) for _ in self.views]
        self._following = False
        self.overlay = self.views[1].scene().addPixmap(QPixmap())
        self.overlay.hide()
        self._marks = forms.CheckBox(self.tr("Changed &pixels"))
        self._marks.toggled.connect(lambda shown: self.overlay.setVisible(shown))
        self._zoom = Label(tone="muted")
        tools = QHBoxLayout()
        tools.addWidget(self._marks)
        tools.addStretch()
        tools.addWidget(self._zoom)
        first = self.views[0]
        for name, action in (
            (self.tr("Zoom &out"), first.zoom_out),
            (self.tr("Zoom &in"), first.zoom_in),
            (self.tr("Fit"), first.fit),
        ):
            tools.addWidget(forms.push_button(name, action))
        self.setFocusProxy(first)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(tools, 2, 0, 1, 2)
        layout.setRowStretch(1, 1)
        for column, (view, other) in enumerate(zip(self.views, self.views[::-1], strict=True)):
            view.setAccessibleName(self._titles[column])
            layout.addWidget(self._captions[column], 0, column)
            layout.addWidget(view, 1, column)
            layout.setColumnStretch(column, 1)
            view.zoomed.connect(partial(self._follow, view, other))
            view.horizontalScrollBar().valueChanged.connect(other.horizontalScrollBar().setValue)
            view.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)

    @staticmethod
    def load(comparison: Comparison, call: Call) -> Pair:
        before = _load_side(comparison, "old", comparison.compared.old_size, call)
        after = _load_side(comparison, "new", comparison.compared.new_size, call)
        return pictures.compare([before, after])

    def show_comparison(self, compared: api.Compared, loaded: Pair) -> None:
        self.show_pair(loaded)

    def show_pair(self, loaded: Pair) -> None:
        both = QRectF()
        for view, caption, title, image in zip(
            self.views, self._captions, self._titles, loaded.images, strict=True
        ):
            drawn = QImage() if isinstance(image, str) else image
            size = f"{drawn.width()} × {drawn.height()}"
            caption.setText(f"{title}: {image if isinstance(image, str) else size}")
            view.show_image(drawn)
            both |= QRectF(drawn.rect())
        for view in self.views:  # one frame for both, so that the same pixels are side by side
            view.setSceneRect(both)
        self.views[0].fit()
        self.overlay.setPixmap(QPixmap.fromImage(loaded.overlay or QImage()))
        alone = self.tr("There are not two images to compare")
        forms.enable_unless(
            self._marks, "" if loaded.overlay else alone, self.tr("Tint them in After")
        )
        if loaded.overlay:
            many = self.tr("%Ln pixels differ", "", loaded.changed)
            count = self.tr("1 pixel differs") if loaded.changed == 1 else many
            self._captions[1].setText(f"{self._captions[1].text()} · {count}")

    def _follow(self, leader: ImageView, other: ImageView) -> None:
        if not self._following:
            self._following = True
            other.follow(leader)
            self._zoom.setText(f"{leader.zoom:.0%}")
            self._following = False
