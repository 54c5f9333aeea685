"""Any number of changed files, in a view of bounded height. They can be selected and copied."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from PySide6.QtCore import QAbstractListModel, QCoreApplication, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from flagpost.api import ReviewItem
from flagpost.base.paths import printable, split
from flagpost.base.values import Change
from flagpost_ui.panel.transcript.summaries import SceneSummaries, may_have_summary
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import Index, LongList
from flagpost_ui.widgets.text import tooltip

Listed: TypeAlias = Change | ReviewItem  # only a review knows of moves

TONES: dict[str, theme.Tone] = {
    "added": "good",
    "modified": "warning",
    "moved": "accent",
    "deleted": "danger",
}
_MOST_LINES = 8
_ROOT = QModelIndex()
_SUMMARY = Qt.ItemDataRole.AccessibleDescriptionRole
_GAP = 20  # the margins around a row's icon and name, and a space after them
_LEAST_SUMMARY = 80  # pixels


def name_of(change: Listed) -> str:
    """Return a change's path as it is shown, with "/" after a folder."""
    return printable(change.path) + ("/" if change.folder else "")


def label_of(change: Listed) -> str:
    """Return a change's row: its path or, for a move, both paths with a shared folder once."""
    if not (isinstance(change, ReviewItem) and change.moved_from):
        return name_of(change)
    folder, name = split(change.path)
    renamed = split(change.moved_from)[0] == folder
    return printable(f"{change.moved_from} → {name if renamed else change.path}")


def copy_paths(changes: Iterable[Listed]) -> None:
    """Put these changes' paths on the clipboard, one on each line."""
    QGuiApplication.clipboard().setText("\n".join(map(name_of, changes)))


class _Model(QAbstractListModel):
    """The changes as rows, each with its kind's icon."""

    def __init__(
        self, changes: Sequence[Listed], summaries: SceneSummaries | None, view: QWidget
    ) -> None:
        super().__init__(view)
        self._changes, self._summaries, self._view = changes, summaries, view

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._changes)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        change = self._changes[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return label_of(change)
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{label_of(change)}\n{self._summary(change)}".rstrip("\n"))
            case Qt.ItemDataRole.AccessibleDescriptionRole:
                return self._summary(change)
            case Qt.ItemDataRole.DecorationRole:
                color = theme.color(self._view.palette(), TONES[change.kind])
                return icons.pixmap(change.kind, color, self._view.devicePixelRatioF())
        return None

    def _summary(self, change: Listed) -> str:
        if not (self._summaries and may_have_summary(change)):
            return ""
        self._summaries.want(change.path, self._view)
        return self._summaries.line(change.path) or ""


class _WithSummary(QStyledItemDelegate):
    """Draws a scene's summary in the room that is left after its name."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        metrics = option.fontMetrics
        used = icons.SIZE + metrics.horizontalAdvance(index.data()) + _GAP
        place = option.rect.adjusted(used, 0, -2, 0)
        if (summary := index.data(_SUMMARY)) and place.width() >= _LEAST_SUMMARY:
            painter.save()
            painter.setFont(option.font)
            if option.state & QStyle.StateFlag.State_Selected:
                painter.setPen(option.palette.highlightedText().color())
            else:
                painter.setPen(theme.color(option.palette, "muted"))
            text = metrics.elidedText(summary, Qt.TextElideMode.ElideRight, place.width())
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)
            painter.restore()


class ChangeList(LongList):
    """A scrolling list of changed files, in smaller rows than a dialog's."""

    picked = Signal(object)  # a Listed

    def __init__(self, changes: Sequence[Listed], summaries: SceneSummaries | None) -> None:
        super().__init__(QCoreApplication.translate("ChangeList", "Changed files"))
        self._changes = changes
        self.setModel(_Model(changes, summaries, self))
        if summaries:
            self.setItemDelegate(_WithSummary(self))
            summaries.changed.connect(self.viewport().update)
        self.setFont(theme.small(self.font()))
        # Behind an opaque child, an archive's dimming shows pixels that nothing has painted.
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        line = max(icons.SIZE, self.fontMetrics().height()) + 4
        self.verticalHeader().setDefaultSectionSize(line)
        self.setFixedHeight(line * min(len(changes), _MOST_LINES) + 2 * self.frameWidth())
        self.activated.connect(self._activate)

    def file_at(self, position: QPoint) -> str | None:
        row = self.indexAt(position).row()
        return None if row < 0 or self._changes[row].folder else self._changes[row].path

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = sorted(index.row() for index in self.selectedIndexes())
            copy_paths(self._changes[row] for row in rows)
        else:
            super().keyPressEvent(event)

    def _activate(self, index: QModelIndex) -> None:
        if not (change := self._changes[index.row()]).folder:
            self.picked.emit(change)
