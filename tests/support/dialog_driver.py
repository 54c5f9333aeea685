"""Drives the dialogs' lists and folder choosers."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from ui_driver import named, pump, until, visible


def cells(parent, name):
    """A table's rows, each as its cells' texts."""
    (table,) = named(parent, name)
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column) for column in range(table.columnCount())] for item in items]


def lines(parent, name):
    """The headings and paths of a grouped list."""
    models = [view.model() for view in named(parent, name)]
    return [model.index(row).data() for model in models for row in range(model.rowCount())]


def select(parent, name, cell):
    rows = until(lambda: [n for n, row in enumerate(cells(parent, name)) if cell in row])
    named(parent, name)[0].choose(rows[0])


def pick_folder(parent, folder):
    (chooser,) = until(lambda: visible(parent, QFileDialog))
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(folder))
    chooser.accept()
    pump()


def conflict_rows(parent):
    """The conflicts' rows, each as its cells' texts, with a tick before the picked side."""
    model = until(lambda: named(parent, "Conflicts"))[0].model()

    def text(index):
        is_picked = index.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked
        return ("✓" if is_picked else "") + index.data()

    return [tuple(text(model.index(row, n)) for n in range(3)) for row in range(model.rowCount())]


def click_cell(parent, row, column):
    """Click a conflict's value, on its radio button."""
    (table,) = named(parent, "Conflicts")
    place = table.visualRect(table.model().index(row, column))
    spot = QPoint(place.left() + 10, place.center().y())
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)
