"""Any number of changed files, in a view of bounded height. They can be selected and copied."""

from collections.abc import Iterable

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from flagpost.base.paths import printable
from flagpost.base.values import Change, ChangeKind
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import Index
from flagpost_ui.widgets.text import tooltip

TONES: dict[ChangeKind, theme.Tone] = {"added": "good", "modified": "warning", "deleted": "danger"}
_MOST_LINES = 8
_ROOT = QModelIndex()


def name_of(change: Change) -> str:
    return printable(change.path) + ("/" if change.folder else "")


def copy_paths(changes: Iterable[Change]) -> None:
    QGuiApplication.clipboard().setText("\n".join(map(name_of, changes)))


class _Model(QAbstractListModel):
    def __init__(self, changes: list[Change], view: QWidget) -> None:
        super().__init__(view)
        self._changes, self._view = changes, view

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._changes)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        change = self._changes[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return name_of(change)
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(name_of(change))
            case Qt.ItemDataRole.DecorationRole:
                color = theme.color(self._view.palette(), TONES[change.kind])
                return icons.pixmap(change.kind, color, self._view.devicePixelRatioF())
        return None


class ChangeList(QTableView):
    file_activated = Signal(str)

    def __init__(self, changes: list[Change]) -> None:
        super().__init__()
        self._changes = changes
        self.setModel(_Model(changes, self))
        self.setAccessibleName(self.tr("Changed files"))
        self.setFont(theme.small(self.font()))
        # Behind an opaque child, an archive's dimming shows pixels that nothing has painted.
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        line = max(icons.SIZE, self.fontMetrics().height()) + 4
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(line)
        self.setFixedHeight(line * min(len(changes), _MOST_LINES) + 2 * self.frameWidth())
        self.activated.connect(self._activate)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = sorted(index.row() for index in self.selectedIndexes())
            copy_paths(self._changes[row] for row in rows)
        else:
            super().keyPressEvent(event)

    def _activate(self, index: QModelIndex) -> None:
        change = self._changes[index.row()]
        if change.kind != "deleted" and not change.folder:
            self.file_activated.emit(change.path)
