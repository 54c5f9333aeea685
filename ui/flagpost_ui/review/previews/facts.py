"""What the previews of decoded assets share: their two versions, and a table of facts."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QHeaderView

from flagpost import api
from flagpost.base.decoded import Decoded
from flagpost.base.paths import printable
from flagpost_ui.client import assets
from flagpost_ui.client.bridge import Call
from flagpost_ui.review.previews.base import Comparison, Side, path_on
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.lists import Table, row_height

_MOST_ROWS = 7  # more are scrolled to


def load_versions(comparison: Comparison, call: Call) -> list[Decoded]:
    """Return an asset before and after, on a worker."""
    span, item, compared = comparison
    absent = Decoded(problem=QCoreApplication.translate("Detail", "no such file"))
    sizes: dict[Side, int | None] = {"old": compared.old_size, "new": compared.new_size}
    return assets.decode(
        call,
        [
            absent if size is None else api.DecodeAsset(span, side, path_on(side, item))
            for side, size in sizes.items()
        ],
    )


class Facts(Table):
    """Lists an asset's facts before and after, with those that differ in bold."""

    def __init__(self) -> None:
        super().__init__("", [])
        self.setAccessibleName(self.tr("Facts"))
        self.setHeaderLabels(["", self.tr("Before"), self.tr("After")])
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_versions(self, versions: list[Decoded]) -> None:
        before, after = (each.facts for each in versions)
        self.clear()
        for name in before | after:
            cells = [printable(cell) for cell in (name, before.get(name, ""), after.get(name, ""))]
            row = self.add(cells, "\n".join(filter(None, cells)))
            if before and after and before.get(name) != after.get(name):
                for column in range(len(cells)):
                    row.setFont(column, theme.scaled(self.font(), 1, bold=True))
        rows = min(self.topLevelItemCount(), _MOST_ROWS)
        edges = self.header().sizeHint().height() + 2 * self.frameWidth()
        self.setFixedHeight(rows * row_height(self) + edges)
        self.setVisible(rows > 0)
