"""Lists and tables, with a sentence in the middle while they are empty."""

from typing import TypeAlias

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QHeaderView,
    QTableView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from flagpost_ui.widgets import icons
from flagpost_ui.widgets.forms import MARGIN, Outcome
from flagpost_ui.widgets.text import tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex
TRAILING = Qt.AlignmentFlag.AlignTrailing | Qt.AlignmentFlag.AlignVCenter


class Placeholder(Outcome):
    """A sentence in the middle of a list that has no rows."""

    def __init__(self, view: QAbstractScrollArea) -> None:
        super().__init__()
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = QVBoxLayout(view.viewport())
        layout.setContentsMargins(MARGIN, 0, MARGIN, 0)
        layout.addWidget(self)


class LongList(QTableView):
    """A list of any length, with no headers.

    Its rows are of one height, so only what is on screen is laid out.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.placeholder = Placeholder(self)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(row_height(self))


def row_height(view: QWidget) -> int:
    """Return the height of a list's row in this widget's font."""
    return max(icons.SIZE, view.fontMetrics().height()) + 6


class Table(QTreeWidget):
    """A short flat list, whose first column takes the spare width."""

    def __init__(self, name: str, titles: list[str], numbers: tuple[int, ...] = ()) -> None:
        super().__init__()
        self._numbers = numbers
        self.placeholder = Placeholder(self)
        self.setAccessibleName(name)
        self.setHeaderLabels(titles)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number in numbers:
            self.headerItem().setTextAlignment(number, TRAILING)

    def add(self, cells: list[str], details: str = "") -> QTreeWidgetItem:
        """Append a row. Its tooltip is `details`, or else its first cell."""
        item = QTreeWidgetItem(self, cells)
        metrics = self.fontMetrics()
        for number, cell in enumerate(cells):
            size = QSize(metrics.horizontalAdvance(cell) + 24, row_height(self))
            item.setSizeHint(number, size)
            item.setToolTip(number, tooltip(details or cells[0]))
        for number in self._numbers:
            item.setTextAlignment(number, TRAILING)
        return item

    def row(self) -> int:
        """Return the current row, or -1."""
        return self.currentIndex().row()

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self.model().index(row, 0))
