"""A text diff, side by side or unified. Only the rows on screen are laid out and coloured."""

import itertools

from pygments.lexer import Lexer
from PySide6.QtCore import (
    QAbstractTableModel,
    QCoreApplication,
    QModelIndex,
    QPointF,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QFontMetricsF,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QResizeEvent,
    QTextLayout,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QScrollBar,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from flagpost import api
from flagpost.base.paths import split
from flagpost.base.values import Line
from flagpost_ui.client.bridge import Call
from flagpost_ui.review.previews.base import Comparison, PreviewWidget
from flagpost_ui.review.previews.picking import Pickable, Picker
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.forms import CheckBox
from flagpost_ui.widgets.highlight import colour_of, colour_range, lexer_for
from flagpost_ui.widgets.lists import Index, LongList

_ROOT = QModelIndex()
_TONES: dict[str, theme.Tone] = {"added": "good", "removed": "danger", "gap": "accent"}
_SIGNS = {"added": "+", "removed": "−", "same": " ", "gap": " "}
_LONGEST_COLOURED = 600

Row = tuple[Line | None, ...]


def has_two_sides(lines: list[Line]) -> bool:
    """Return whether there is a before and an after: not for a file all new or all gone."""
    return len({line.kind for line in lines}) > 1


def _side_by_side(lines: list[Line]) -> list[Row]:
    """Pair each removed line with an added one, and each unchanged line with itself."""
    rows: list[Row] = []
    for changed, run in itertools.groupby(lines, lambda line: line.kind in ("added", "removed")):
        group = list(run)
        if changed:
            removed = [line for line in group if line.kind == "removed"]
            added = [line for line in group if line.kind == "added"]
            rows += itertools.zip_longest(removed, added)
        else:
            rows += [(line, line) for line in group]
    return rows


def _hunks_by_row(rows: list[Row], ids: list[str]) -> list[Pickable]:
    """Return what picking each row reverts. `ids` has one for each run of changed rows."""

    def is_changed(row: Row) -> bool:
        return any(line and line.kind in ("added", "removed") for line in row)

    remaining = iter(ids)
    found: list[Pickable] = []
    for changed, run in itertools.groupby(rows, is_changed):
        hunk = Pickable(frozenset(itertools.islice(remaining, 1))) if changed else Pickable()
        found += (hunk for _ in run)
    return found


class _Rows(QAbstractTableModel):
    """The diff's model, of one column or two."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows[0]) if self.rows and not parent.isValid() else 0

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        line = self.rows[index.row()][index.column()]
        if role != Qt.ItemDataRole.DisplayRole or line is None:
            return None
        gap = self.tr("⋯ unchanged lines: %Ln", "", line.old)
        return gap if line.kind == "gap" else _SIGNS[line.kind] + line.text


class _Painter(QStyledItemDelegate):
    """Draws a line with its numbers, its syntax colours and its changed words."""

    def __init__(self, rows: _Rows, scroll: QScrollBar) -> None:
        super().__init__(rows)
        self._rows, self._scroll = rows, scroll
        self.lexer: Lexer | None = None
        self.digits = 1

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._rows.rows[index.row()]
        rect = option.rect
        palette = option.palette
        painter.fillRect(rect, palette.base())  # over a style's solid selection, which hides code
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(
                QRect(rect.topLeft(), QSize(2, rect.height())), theme.color(palette, "accent")
            )
        if (line := row[index.column()]) is None:
            painter.fillRect(rect, theme.tint(palette, "text", 0.04))
            return
        painter.save()
        painter.setFont(option.font)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.tint(palette, "accent", 0.25))
        elif tone := _TONES.get(line.kind):
            painter.fillRect(rect, theme.tint(palette, tone, 0.07 if line.kind == "gap" else 0.13))
        numbers = [line.old, line.new] if len(row) == 1 else [(line.old, line.new)[index.column()]]
        gutter = " ".join(f"{n or '':>{self.digits}}" for n in numbers) + f" {_SIGNS[line.kind]} "
        painter.setPen(theme.color(palette, "muted"))
        margin = rect.adjusted(4, 0, 0, 0)
        painter.drawText(
            margin, Qt.AlignmentFlag.AlignVCenter, index.data() if line.kind == "gap" else gutter
        )
        self._paint_text(
            painter,
            option,
            line,
            margin.adjusted(option.fontMetrics.horizontalAdvance(gutter), 0, -4, 0),
        )
        painter.restore()

    def _paint_text(
        self, painter: QPainter, option: QStyleOptionViewItem, line: Line, place: QRect
    ) -> None:
        text = line.text
        palette = option.palette
        formats = []
        if self.lexer and len(text) <= _LONGEST_COLOURED:
            dark = theme.is_dark(palette)
            for start, token, value in self.lexer.get_tokens_unprocessed(f"{text}\n"):
                if colour := colour_of(token, dark):
                    formats.append(colour_range(text, start, start + len(value), colour))
        for start, end in line.marks:
            mark = colour_range(text, start, end, "")
            formats.append(mark)
            style = mark.format
            style.clearForeground()
            style.setBackground(theme.tint(palette, _TONES[line.kind], 0.3))
            mark.format = style
        layout = QTextLayout(text, option.font)
        tabs = QTextOption()
        tabs.setTabStopDistance(option.fontMetrics.horizontalAdvance("    "))
        layout.setTextOption(tabs)
        layout.setFormats(formats)
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        painter.setClipRect(place)
        painter.setPen(palette.text().color())
        top = place.top() + (place.height() - option.fontMetrics.height()) / 2
        layout.draw(painter, QPointF(place.left() - self._scroll.value(), top))


class _Table(LongList):
    """The table of lines, with a sideways scroll bar of its own.

    One bar moves both sides, which a table's own cannot.
    """

    def __init__(self, rows: _Rows) -> None:
        super().__init__(QCoreApplication.translate("LinesView", "Changed lines"))
        self._rows = rows
        self.widest = 0  # characters in a row, with its numbers
        self.sideways = QScrollBar(Qt.Orientation.Horizontal)
        self.sideways.setAccessibleName(QCoreApplication.translate("LinesView", "Scroll sideways"))
        self.sideways.valueChanged.connect(lambda: self.viewport().update())
        self.setFont(theme.monospace(self.font()))
        self.setModel(rows)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)

    def fit_bar(self) -> None:
        letter = QFontMetricsF(self.font()).horizontalAdvance("m")
        room = self.viewport().width() // max(self._rows.columnCount(), 1)
        self.sideways.setRange(0, max(0, round(self.widest * letter) - room))
        self.sideways.setPageStep(room)
        self.sideways.setSingleStep(round(4 * letter))
        self.sideways.setVisible(self.sideways.maximum() > 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_bar()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            self.sideways.event(event)
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.sideways
        column = self.currentIndex().column()
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self._selected_text())
        elif event.key() == Qt.Key.Key_Left and bar.value():
            bar.triggerAction(QScrollBar.SliderAction.SliderSingleStepSub)
        elif event.key() == Qt.Key.Key_Right and column == self._rows.columnCount() - 1:
            bar.triggerAction(QScrollBar.SliderAction.SliderSingleStepAdd)
        else:
            super().keyPressEvent(event)

    def _selected_text(self) -> str:
        """Return the selected lines. A line that is on both sides counts once."""
        cells = (self._rows.rows[i.row()][i.column()] for i in sorted(self.selectedIndexes()))
        lines = {id(line): line for line in cells if line and line.kind != "gap"}
        return "\n".join(line.text for line in lines.values())


class LinesView(PreviewWidget):
    """Shows a text's comparison as a diff."""

    offers_blame = True

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[Line] = []
        self._hunk_ids: list[str] = []
        self._hunks: list[Pickable] = []  # by row
        self._unified = CheckBox(QCoreApplication.translate("Detail", "&Unified"))
        self._unified.toggled.connect(lambda: self._fill_rows())
        self.options = [self._unified]
        self._rows = _Rows(self)
        self._table = _Table(self._rows)
        self._painter = _Painter(self._rows, self._table.sideways)
        self._table.setItemDelegate(self._painter)
        self._table.selectionModel().currentChanged.connect(self._emit_spot)
        self._rows.modelReset.connect(lambda: self.spot_changed.emit(None))
        self.picker = Picker(self._table, lambda index: self._hunks[index.row()])
        self.setFocusProxy(self._table)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._table)
        layout.addWidget(self._table.sideways)

    @staticmethod
    def load(comparison: Comparison, call: Call) -> Lexer | None:
        return lexer_for(split(comparison.item.path)[1]) if comparison.compared.lines else None

    def has_content(self, compared: api.Compared) -> bool:
        return bool(compared.lines)

    def show_comparison(self, compared: api.Compared, loaded: Lexer | None) -> None:
        self._lines = lines = compared.lines
        self._hunk_ids = compared.hunks
        self._painter.lexer = loaded
        self._unified.setVisible(has_two_sides(lines))
        self._painter.digits = len(str(max((max(x.old, x.new) for x in lines[-50:]), default=0)))
        self._table.sideways.setValue(0)
        self._fill_rows()

    def _emit_spot(self, index: Index) -> None:
        line = self._rows.rows[index.row()][index.column()] if index.isValid() else None
        if line is None or line.kind == "gap":
            self.spot_changed.emit(None)
        else:
            self.spot_changed.emit(api.Spot("new" if line.new else "old", line.new or line.old))

    def _fill_rows(self) -> None:
        lines = self._lines
        single = self._unified.isChecked() or not has_two_sides(lines)
        self._rows.beginResetModel()
        self._rows.rows = [(line,) for line in lines] if single else _side_by_side(lines)
        self._hunks = _hunks_by_row(self._rows.rows, self._hunk_ids)
        self._rows.endResetModel()
        self._table.scrollToTop()
        gutter = (self._painter.digits + 1) * (2 if single else 1) + 4
        self._table.widest = gutter + max((len(x.text.expandtabs(4)) for x in lines), default=0)
        self._table.fit_bar()
