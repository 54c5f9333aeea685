"""A mesh, or a picture that needs a decoder, in the image comparison and with its facts."""

from typing import NamedTuple

from PIL import Image
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QVBoxLayout

from flagpost import api
from flagpost.base.decoded import Decoded
from flagpost.base.paths import printable
from flagpost_ui.client import pictures
from flagpost_ui.client.bridge import Call
from flagpost_ui.review.previews.base import Comparison, PreviewWidget
from flagpost_ui.review.previews.facts import Facts, load_versions
from flagpost_ui.review.previews.image import ImagePair
from flagpost_ui.widgets import forms


class Views(NamedTuple):
    """Two versions of an asset, and their pictures from each side that they were drawn from."""

    versions: list[Decoded]
    pairs: list[pictures.Pair]


def _picture(version: Decoded, view: int) -> Image.Image | str:
    if not version.files:
        return printable(version.problem)
    try:
        with Image.open(version.files[view], formats=["PNG"]) as image:
            return image.convert("RGBA")
    except OSError:
        return QCoreApplication.translate("Detail", "Its preview could not be read.")


class PictureView(PreviewWidget):
    """Shows two pictures above their facts. A mesh can also be seen from behind."""

    offers_copies = True

    def __init__(self) -> None:
        super().__init__()
        self.images = ImagePair()
        self._facts = Facts()
        self._shown: tuple[api.Compared, Views] | None = None
        self._behind = forms.CheckBox(self.tr("From be&hind"))
        self._behind.clicked.connect(lambda: self._show_view())
        self.options = [self._behind]
        self.setFocusProxy(self.images)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.images, 1)
        layout.addWidget(self._facts)

    @staticmethod
    def load(comparison: Comparison, call: Call) -> Views:
        versions = load_versions(comparison, call)
        views = range(max(1, *(len(each.files) for each in versions)))
        pairs = [pictures.compare([_picture(each, view) for each in versions]) for view in views]
        return Views(versions, pairs)

    def show_comparison(self, compared: api.Compared, loaded: Views) -> None:
        self._shown = compared, loaded
        self._behind.setChecked(False)
        self._behind.setVisible(len(loaded.pairs) > 1)
        self._facts.show_versions(loaded.versions)
        self._show_view()

    def _show_view(self) -> None:
        if self._shown:
            compared, views = self._shown
            self.images.show_comparison(compared, views.pairs[self._behind.isChecked()])
