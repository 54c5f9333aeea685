"""A file that Flagpost cannot show, such as a font or a video."""

from PySide6.QtCore import QCoreApplication

from flagpost import api
from flagpost_ui.review.previews.base import PreviewWidget


class NoPreview(PreviewWidget):
    """Shows nothing, and points to the buttons that open a copy."""

    offers_copies = True

    def has_content(self, compared: api.Compared) -> bool:
        return False

    def explain_empty(self, compared: api.Compared) -> str:
        if compared.old_size is None and compared.new_size is None:
            return ""  # a folder
        return QCoreApplication.translate(
            "Detail", "Flagpost cannot show this file. Open a copy, above, to look at it."
        )
