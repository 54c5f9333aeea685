"""What the review asks of the widget for one kind of comparison."""

from typing import Any, Literal, NamedTuple, TypeAlias

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QWidget

from flagpost import api
from flagpost_ui.client.bridge import Call
from flagpost_ui.review.previews.picking import Picker

Side: TypeAlias = Literal["old", "new"]


class Comparison(NamedTuple):
    """One file of a review, and how its two versions differ."""

    span: api.Span
    item: api.ReviewItem
    compared: api.Compared


def path_on(side: Side, item: api.ReviewItem) -> str:
    """Return a file's path on one side. The two differ if it was moved."""
    if side == "old" and item.moved_from:
        return item.moved_from
    return item.path


class PreviewWidget(QWidget):
    """Shows one kind of comparison. Subclass it, and add a row to `registry.PREVIEWS`."""

    spot_changed = Signal(object)  # the current line or field as a Spot, or None

    offers_blame = False  # whether it emits that
    offers_text = False  # whether "As text" is shown
    offers_copies = False  # whether "Open before" and "Open after" are shown

    def __init__(self) -> None:
        super().__init__()
        self.options: list[QWidget] = []  # for the toolbar; hidden until the preview shows them
        self.picker: Picker | None = None  # if parts of a file can be picked to revert

    @staticmethod
    def load(comparison: Comparison, call: Call) -> Any:
        """Do the slow part, on a worker. The result is passed to `show_comparison`."""

    def show_comparison(self, compared: api.Compared, loaded: Any) -> None:
        """Show a comparison for which `has_content` is true."""

    def has_content(self, compared: api.Compared) -> bool:
        """Return whether there is anything to show. If not, a sentence stands in its place."""
        return True

    def explain_empty(self, compared: api.Compared) -> str:
        """Return that sentence, for a comparison with no notes of its own."""
        return QCoreApplication.translate("Detail", "No line differs.")
