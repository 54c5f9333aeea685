"""Paths in groups, such as a restore's plan, as one flat list with headings."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from flagpost.api import Restored
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Change, ChangeKind, Skipped
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import Index, LongList
from flagpost_ui.widgets.text import tooltip

_ROOT = QModelIndex()


class Marked(NamedTuple):
    """A file that holds the user's edits, and the words that say so."""

    path: ProjectPath
    mark: str


Entry: TypeAlias = Change | Skipped | Marked | ProjectPath


class Group(NamedTuple):
    """A heading and its paths."""

    title: str
    icon: str
    tone: theme.Tone
    entries: Sequence[Entry]
    folded: bool = False


class _GroupModel(QAbstractListModel):
    """The groups as one flat list, in which each heading is a row."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.set_groups([])

    def set_groups(self, groups: list[Group]) -> None:
        self.beginResetModel()
        groups = [group for group in groups if group.entries]
        # A long group starts folded, so that it does not hide the headings below it.
        self._groups = [g._replace(folded=len(groups) > 1 and len(g.entries) > 50) for g in groups]
        self._index_rows()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._starts[-1]

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        number = bisect_right(self._starts, index.row()) - 1
        group = self._groups[number]
        offset = index.row() - self._starts[number]
        match role:
            case Qt.ItemDataRole.DisplayRole if offset:
                return _line(group.entries[offset - 1])
            case Qt.ItemDataRole.DisplayRole:
                return f"{group.title} ({self._view.locale().toString(len(group.entries))})"
            case Qt.ItemDataRole.ToolTipRole if offset:
                return tooltip(_line(group.entries[offset - 1]))
            case Qt.ItemDataRole.ForegroundRole if offset and isinstance(
                group.entries[offset - 1], Marked
            ):
                return theme.color(self._view.palette(), "accent")
            case Qt.ItemDataRole.FontRole if not offset:
                return theme.scaled(self._view.font(), 1, bold=True)
            case Qt.ItemDataRole.BackgroundRole if not offset:
                return theme.tint(self._view.palette(), "text", 0.06)
            case Qt.ItemDataRole.DecorationRole:
                arrow = "folded" if group.folded else "unfolded"
                name = group.icon if offset else arrow
                color = theme.color(self._view.palette(), group.tone if offset else "muted")
                return icons.pixmap(name, color, self._view.devicePixelRatioF())
        return None

    def toggle(self, index: Index) -> None:
        """Fold or unfold the group whose heading this is."""
        if index.row() in self._starts:
            number = self._starts.index(index.row())
            group = self._groups[number]
            rows = (_ROOT, index.row() + 1, index.row() + len(group.entries))
            if group.folded:
                self.beginInsertRows(*rows)
                self._set_folded(number, False)
                self.endInsertRows()
            else:
                self.beginRemoveRows(*rows)
                self._set_folded(number, True)
                self.endRemoveRows()
            self.dataChanged.emit(index, index)

    def _set_folded(self, number: int, folded: bool) -> None:
        self._groups[number] = self._groups[number]._replace(folded=folded)
        self._index_rows()

    def _index_rows(self) -> None:
        sizes = (1 if group.folded else 1 + len(group.entries) for group in self._groups)
        self._starts = [0, *accumulate(sizes)]


def _line(entry: Entry) -> str:
    if isinstance(entry, Change):
        return printable(entry.path) + ("/" if entry.folder else "")
    if isinstance(entry, Skipped):
        return printable(f"{entry.path} — {entry.reason}")
    if isinstance(entry, Marked):
        return printable(f"{entry.path} — {entry.mark}")
    return printable(entry)


def _with_marks(
    entries: Sequence[Change | ProjectPath], marks: Mapping[ProjectPath, str]
) -> Sequence[Entry]:
    """Return the entries with the marked ones first, where a long list does not hide them."""
    if not marks:
        return entries
    by_path = {each.path if isinstance(each, Change) else each: each for each in entries}
    marked = [Marked(path, marks[path]) for path in by_path if path in marks]
    return [*marked, *(each for path, each in by_path.items() if path not in marks)]


def of_kind(changes: list[Change], kind: ChangeKind) -> list[Change]:
    """Return the changes of one kind."""
    return [change for change in changes if change.kind == kind]


class GroupList(LongList):
    """A list of groups. A click or Space folds the group under a heading."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._groups = _GroupModel(self)
        self.setModel(self._groups)
        self.setSelectionMode(LongList.SelectionMode.NoSelection)
        self.clicked.connect(self._groups.toggle)

    def show_groups(self, groups: list[Group]) -> None:
        self._groups.set_groups(groups)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._groups.toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)


class PlanView(GroupList):
    """A restore's plan, grouped by what happens to each path."""

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # so that a scroll area around it scrolls only if it must

    def show_plan(self, plan: Restored, *, keeps_later: bool = False) -> None:
        marks = dict.fromkeys(plan.maybe_edited, self.tr("may hold your edits"))
        marks |= dict.fromkeys(plan.edited, self.tr("your edits"))

        def changes(kind: ChangeKind) -> Sequence[Entry]:
            return _with_marks(of_kind(plan.changes, kind), marks)

        merged = [path for path in plan.merged if path not in plan.clashes]
        unsaved = self.tr("Unsaved, kept in the safety snapshot")
        with_later = self.tr("Merged with later changes")
        merged_title = with_later if keeps_later else self.tr("Merged with your edits")
        self.show_groups(
            [
                Group(self.tr("Go to the trash"), "trash", "danger", changes("deleted")),
                Group(self.tr("Change"), "modified", "warning", changes("modified")),
                Group(self.tr("Come back"), "added", "good", changes("added")),
                Group(merged_title, "done", "good", merged),
                Group(unsaved, "unsaved", "accent", _with_marks(plan.unsaved, marks)),
                Group(self.tr("Left alone"), "left-alone", "muted", plan.left_alone),
            ]
        )
