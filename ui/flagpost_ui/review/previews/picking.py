"""Picking hunks or objects to revert, with a control that shows only where it is of use."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QHoverEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QWidget

from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.controls import paint_box

_PAD, _ICON, _BAR = 6, 12, 3


class Pickable(NamedTuple):
    """What picking a row reverts."""

    ids: frozenset[str] = frozenset()
    above: frozenset[str] = frozenset()  # these include the row, so they are dropped with it


class _Row(NamedTuple):
    cell: QModelIndex
    rect: QRect
    pickable: Pickable


class Picker(QWidget):
    """Lies over a list, and marks the rows that are picked.

    The row under the pointer and the current one offer a button. Space picks the selected rows.
    """

    changed = Signal()

    def __init__(self, view: QAbstractItemView, pickable: Callable[[QModelIndex], Pickable]):
        super().__init__(view)
        self.picked: set[str] = set()
        self._view, self._pickable = view, pickable
        self._pointer: QPoint | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        view.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        view.viewport().installEventFilter(self)
        view.installEventFilter(self)
        view.selectionModel().currentChanged.connect(self._refresh)
        view.verticalScrollBar().valueChanged.connect(self._refresh)

    def begin(self, picked: set[str], *, offered: bool) -> None:
        """Show a file's picks. Unless picking is `offered`, the list is left as it is."""
        self.picked = set(picked)
        self.setVisible(offered)
        hint = self.tr("Space picks a change to revert") if offered else ""
        self._view.setAccessibleDescription(hint)
        self._refresh()

    def clear(self) -> None:
        self.picked = set()
        self.update()

    def _refresh(self) -> None:
        self.setGeometry(self._view.viewport().geometry())
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Resize, QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._refresh()
        elif isinstance(event, QHoverEvent) and watched is not self._view:
            self._pointer = None if kind == QEvent.Type.HoverLeave else event.position().toPoint()
            self.update()
        elif isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Space and not self.isHidden():
                selected = self._view.selectionModel().selectedIndexes()
                self._toggle(selected or [self._view.currentIndex()])
                return True
        elif isinstance(event, QMouseEvent) and watched is not self._view and not self.isHidden():
            return self._on_mouse(event)
        return False

    def _on_mouse(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton:
            return False
        self._pointer = point = event.position().toPoint()
        for row in self._rows_with_button():
            if self._button(row.rect).contains(point):
                if event.type() != QEvent.Type.MouseButtonRelease:
                    self._toggle([row.cell])
                return True
        return False

    def _toggle(self, indexes: list[QModelIndex]) -> None:
        rows = [self._pickable(index) for index in indexes if index.isValid()]
        ids = {each for row in rows for each in row.ids}
        if ids <= self.picked:
            self.picked -= ids.union(*(row.above for row in rows))
        else:
            self.picked |= ids
        self.update()
        self.changed.emit()

    def _visible_rows(self) -> Iterator[_Row]:
        top = 0
        while top < self.height() and (index := self._view.indexAt(QPoint(1, top))).isValid():
            cell = self._view.visualRect(index)
            yield _Row(
                index, QRect(0, cell.top(), self.width(), cell.height()), self._pickable(index)
            )
            top = max(cell.bottom(), top) + 1

    def _is_picked(self, row: _Row) -> bool:
        return bool(row.pickable.ids) and row.pickable.ids <= self.picked

    def _rows_with_button(self) -> Iterator[_Row]:
        """Yield the first row of each change that is picked, current or under the pointer."""
        rows = [row for row in self._visible_rows() if row.pickable.ids]
        current = self._view.currentIndex()
        active = {
            row.pickable for row in rows if self._pointer and row.rect.contains(self._pointer)
        }
        if self._view.hasFocus() and current.isValid():
            active.add(self._pickable(current))
        seen = set()
        for row in rows:
            if row.pickable not in seen and (row.pickable in active or self._is_picked(row)):
                seen.add(row.pickable)
                yield row

    def _titles(self) -> tuple[str, str]:
        return self.tr("Revert"), self.tr("To revert")

    def _button(self, row: QRect) -> QRect:
        width = max(map(self.fontMetrics().horizontalAdvance, self._titles())) + _ICON + 3 * _PAD
        return QRect(row.right() - width - _PAD, row.top(), width, row.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        accent = theme.color(palette, "accent")
        with QPainter(self) as painter:
            for row in filter(self._is_picked, self._visible_rows()):
                painter.fillRect(row.rect, theme.tint(palette, "accent", 0.1))
                painter.fillRect(0, row.rect.top(), _BAR, row.rect.height(), accent)
            for row in self._rows_with_button():
                is_picked, place = self._is_picked(row), self._button(row.rect)
                ink = palette.base().color() if is_picked else accent
                paint_box(painter, place, accent if is_picked else palette.base().color(), accent)
                icon = QRect(place.left() + _PAD, place.center().y() - _ICON // 2 + 1, _ICON, _ICON)
                icons.paint(painter, "done" if is_picked else "undo", icon, ink)
                painter.setPen(ink)
                text = place.adjusted(2 * _PAD + _ICON, 0, 0, 0)
                painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, self._titles()[is_picked])
