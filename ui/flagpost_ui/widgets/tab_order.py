"""Tab goes through controls as they are read. Qt's own order is the one they were made in."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def follow_reading_order(parent: QWidget) -> None:
    """Set the tab order of all visible controls to their order on screen."""
    for earlier, later in pairwise(_stops(parent)):
        QWidget.setTabOrder(earlier, later)


def _stops(widget: QWidget) -> Iterator[QWidget]:
    """Yield the controls in a widget at which Tab stops, in reading order."""
    by_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    if (by_tab or widget.hasFocus()) and not widget.focusProxy():
        yield widget
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in _by_lines([each for each in children if each.isVisible() and not each.isWindow()]):
        yield from _stops(child)


def _by_lines(widgets: list[QWidget]) -> Iterator[QWidget]:
    """Yield widgets line by line.

    A line is the topmost widget, and those that begin above its middle.
    """
    widgets.sort(key=QWidget.y)
    while widgets:
        middle = widgets[0].y() + widgets[0].height() // 2
        line = [each for each in widgets if each.y() <= middle]
        yield from sorted(line, key=QWidget.x, reverse=line[0].isRightToLeft())
        del widgets[: len(line)]
