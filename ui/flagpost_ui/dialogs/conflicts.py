"""Picking a side for each conflict of a merge: for a field, an object or a whole file."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from flagpost.base.paths import ProjectPath
from flagpost.base.values import Clash, Side, Skipped
from flagpost_ui.dialogs.conflict_rows import SIDES, ConflictRows, SideWords
from flagpost_ui.widgets import forms, icons, theme
from flagpost_ui.widgets.controls import Button, Card, paint_box
from flagpost_ui.widgets.labels import Label, TextBlock
from flagpost_ui.widgets.lists import Index, LongList, row_height
from flagpost_ui.widgets.swatches import paint_swatch

_LEAST_ROWS = 4
_DETAIL_LINES = 4
_PAD, _INDENT, _ICON = 6, 10, 14
_RADIO = 6  # its radius


class _Table(LongList):
    """The conflicts. A click on a value picks it, and so do Left, Right and Space."""

    picked = Signal(int, str)  # the row's number, and the Side

    def __init__(self, model: ConflictRows) -> None:
        super().__init__(self.tr("Conflicts"))
        self.conflicts = model
        self.setModel(model)
        self.setItemDelegate(_Cell(self))
        self.setSelectionMode(LongList.SelectionMode.NoSelection)
        self.setAccessibleDescription(self.tr("Left and Right pick a side"))
        header = self.horizontalHeader()
        header.show()
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeading | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().setDefaultSectionSize(row_height(self) + 2)
        self.setMinimumHeight((_LEAST_ROWS + 1) * row_height(self))
        self.clicked.connect(self._pick)

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.model().index(row, max(self.currentIndex().column(), 0)))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()  # the whole row is marked, and Qt would paint only the cell

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns: dict[int, int] = {Qt.Key.Key_Left: 1, Qt.Key.Key_Right: 2}
        if column := columns.get(event.key()):
            self.setCurrentIndex(self.currentIndex().siblingAtColumn(column))
        if column or event.key() == Qt.Key.Key_Space:
            self._pick(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _pick(self, index: QModelIndex) -> None:
        if index.column() > 0:
            self.picked.emit(index.row(), SIDES[index.column() - 1])


class _Cell(QStyledItemDelegate):
    """Draws a conflict's name behind its state, and each value behind a radio button."""

    def __init__(self, table: _Table) -> None:
        super().__init__(table)
        self._table = table

    def editorEvent(self, *_: object) -> bool:
        return False  # or Qt would take a click on the radio button for one on a check box

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, palette = self._table, self._table.palette()
        row = table.conflicts.rows[index.row()]
        place = table.visualRect(index)
        painter.save()
        if row.clash is None:
            painter.fillRect(place, theme.tint(palette, "text", 0.06))
        if index.row() == table.currentIndex().row():
            line = theme.tint(palette, "accent" if table.hasFocus() else "faint", 0.8)
            for y in (place.top(), place.bottom()):
                painter.fillRect(place.left(), y, place.width(), 1, line)
        if index.column():
            self._paint_value(painter, place, index)
        else:
            self._paint_name(painter, place, index)
        painter.restore()

    def _paint_name(self, painter: QPainter, place: QRect, index: Index) -> None:
        model, palette = self._table.conflicts, self._table.palette()
        row = model.rows[index.row()]
        place = place.adjusted(_PAD + (_INDENT if row.clash else 0), 0, -_PAD, 0)
        square = QRect(place.left(), place.center().y() - _ICON // 2 + 1, _ICON, _ICON)
        if model.is_settled(row):
            icons.paint(painter, "done", square, theme.color(palette, "good"))
        else:
            icons.paint(painter, "warning", square, theme.color(palette, "warning"))
        place.setLeft(square.right() + _PAD)
        painter.setFont(theme.scaled(self._table.font(), 1, bold=row.clash is None))
        self._write(painter, place, index.data(), "text", Qt.TextElideMode.ElideMiddle)

    def _paint_value(self, painter: QPainter, place: QRect, index: Index) -> None:
        model, palette = self._table.conflicts, self._table.palette()
        row = model.rows[index.row()]
        is_picked = model.side_of(row) == SIDES[index.column() - 1]
        is_choice = bool(row.clash or row.whole)
        if is_picked and is_choice:
            paint_box(painter, place.adjusted(1, 1, -1, -1), theme.tint(palette, "accent", 0.2))
        centre = QPointF(place.left() + _PAD + _RADIO, place.top() + place.height() / 2)
        ink = theme.color(palette, "accent" if is_picked else "muted")
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(ink)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, _RADIO, _RADIO)
        if is_picked:
            painter.setBrush(ink)
            painter.drawEllipse(centre, _RADIO / 2, _RADIO / 2)
        is_live = is_choice and (is_picked or model.is_open(row))
        place = place.adjusted(2 * (_PAD + _RADIO), 0, -_PAD, 0)
        if row.clash and (color := row.clash.colors[index.column() - 1]):
            place = paint_swatch(painter, place, color, palette)
        tone: theme.Tone = "text" if is_live else "muted"
        self._write(painter, place, index.data(), tone, Qt.TextElideMode.ElideRight)

    def _write(
        self, painter: QPainter, place: QRect, text: str, tone: theme.Tone, elide: Qt.TextElideMode
    ) -> None:
        painter.setPen(theme.color(self._table.palette(), tone))
        text = painter.fontMetrics().elidedText(text, elide, place.width())
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)


class ConflictChooser(QWidget):
    """The table of conflicts, the current one in full, and a button for all of either side.

    `words` names the two sides. After `changed`, pass it the conflicts of a new dry run, since a
    pick can bring up another clash.
    """

    changed = Signal()

    def __init__(self, words: Mapping[Side, SideWords]) -> None:
        super().__init__()
        self._model = ConflictRows(words, self)
        self._table = table = _Table(self._model)
        table.picked.connect(self._pick_row)
        table.selectionModel().currentRowChanged.connect(self._show_detail)
        self.setFocusProxy(table)
        self._open = Button("", "warning", tone="warning", icon_tone="warning")
        self._open.explain(self.tr("Go to the next conflict that needs a side"))
        self._open.clicked.connect(self._go_to_next_open)
        self._settled = Label(self.tr("All picked"), "good")
        title = forms.heading(self.tr("Pick a side for each conflict"))
        title.setMinimumHeight(self._open.sizeHint().height())
        names = [self.tr("The conflict in full"), *(words[side].title for side in SIDES)]
        self._details = [TextBlock(name, most=_DETAIL_LINES) for name in names]
        top, buttons = QHBoxLayout(), QHBoxLayout()
        top.addWidget(title, 1)
        top.addWidget(self._open)
        top.addWidget(self._settled)
        buttons.addWidget(Label(self.tr("Click a value, or press ← or →"), "muted"), 1)
        for side in SIDES:
            pick_all = partial(self._pick_all, side)
            buttons.addWidget(forms.push_button(words[side].take_all, pick_all))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        layout.addLayout(top)
        layout.addWidget(table, 1)
        layout.addWidget(self._make_details())
        layout.addLayout(buttons)

    def _make_details(self) -> Card:
        """Lay out the current row in full, each cell under its column."""
        card = Card(fill=0.05)
        layout = QHBoxLayout(card)
        layout.setContentsMargins(_PAD, _PAD, _PAD, _PAD)
        layout.setSpacing(3 * _PAD)
        for block in self._details:
            block.setFont(theme.small(self.font()))
            block.setFixedHeight(_DETAIL_LINES * block.fontMetrics().lineSpacing() + 2)
            layout.addWidget(block, 1)
        return card

    def sides(self) -> dict[ProjectPath, Side]:
        """Return the sides that are picked for whole files."""
        return dict(self._model.sides)

    def picks(self) -> dict[ProjectPath, dict[str, Side]]:
        """Return the sides that are picked for clashes, by file and id."""
        return {path: dict(ids) for path, ids in self._model.picks.items()}

    def set_choices(
        self, sides: Mapping[ProjectPath, Side], picks: Mapping[ProjectPath, Mapping[str, Side]]
    ) -> None:
        """Begin with what was picked earlier."""
        self._model.sides = dict(sides)
        self._model.picks = {path: dict(ids) for path, ids in picks.items()}

    def undecided(self) -> bool:
        return any(map(self._model.is_open, self._model.rows))

    def show_conflicts(
        self, conflicts: Sequence[Skipped], clashes: Mapping[ProjectPath, Sequence[Clash]]
    ) -> None:
        """List a dry run's conflicts. The user's place is kept, unless a new one needs a side."""
        model, table = self._model, self._table
        before, current = model.rows, table.currentIndex().row()
        scrolled = table.verticalScrollBar().value()
        model.set_conflicts(conflicts, clashes)
        if model.rows is not before:
            known = {(row.key, row.whole) for row in before}
            rows = list(enumerate(model.rows))
            new = [n for n, row in rows if model.is_open(row) and (row.key, row.whole) not in known]
            same = [n for n, row in rows if current >= 0 and row.key == before[current].key]
            table.verticalScrollBar().setValue(scrolled)
            table.go_to([*new, *same, 0][0])
        self._show_count()

    def _show_count(self) -> None:
        count = sum(map(self._model.is_open, self._model.rows))
        self._open.rename(self.tr("%Ln still open", "", count))
        self._open.setVisible(count > 0)
        self._settled.setVisible(count == 0)

    def _show_detail(self, current: QModelIndex) -> None:
        if current.isValid():
            texts = self._model.in_full(self._model.rows[current.row()])
            for block, text in zip(self._details, texts, strict=True):
                block.setPlainText(text)
                block.setVisible(any(texts[1:]) or bool(text))

    def _go_to_next_open(self) -> None:
        waiting = [n for n, row in enumerate(self._model.rows) if self._model.is_open(row)]
        later = [n for n in waiting if n > self._table.currentIndex().row()]
        self._table.go_to((later or waiting)[0])
        self._table.setFocus()

    def _pick_row(self, number: int, side: Side) -> None:
        if self._model.pick([self._model.rows[number]], side):
            self._show_count()
            self.changed.emit()

    def _pick_all(self, side: Side) -> None:
        choices = [row for row in self._model.rows if row.clash or row.whole]
        if self._model.pick(choices, side):
            self._show_count()
            self.changed.emit()
