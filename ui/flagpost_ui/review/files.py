"""The changed files under their folders, as one flat list that lays out only what is on screen."""

from PySide6.QtCore import QAbstractTableModel, QCoreApplication, QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QHeaderView, QWidget

from flagpost.api import ReviewItem
from flagpost.base.paths import printable, split
from flagpost.base.values import Problem
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import TRAILING, Index, LongList
from flagpost_ui.widgets.text import tooltip

_ROOT = QModelIndex()
TONES: dict[str, theme.Tone] = {
    "added": "good",
    "modified": "warning",
    "deleted": "danger",
    "moved": "accent",
}


class _Files(QAbstractTableModel):
    """The list's model. A row is a folder's heading or a changed file."""

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.rows: list[str | ReviewItem] = []
        self.authors = {
            "turn": self.tr("turn"),
            "user": self.tr("you"),
            "both": self.tr("both"),
            "unknown": self.tr("unknown"),
        }

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        heading = isinstance(self.rows[index.row()], str)
        return Qt.ItemFlag.NoItemFlags if heading else super().flags(index)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row = self.rows[index.row()]
        palette = self._view.palette()
        is_name_column = index.column() == 0
        match row, role:
            case str(), Qt.ItemDataRole.DisplayRole if is_name_column:
                return printable(row) or self.tr("Project folder")
            case str(), Qt.ItemDataRole.FontRole:
                return theme.scaled(self._view.font(), 0.92, bold=True)
            case str(), Qt.ItemDataRole.BackgroundRole:
                return theme.tint(palette, "text", 0.06)
            case _, Qt.ItemDataRole.ForegroundRole if isinstance(row, str) or not is_name_column:
                return theme.color(palette, "muted")
            case ReviewItem(), Qt.ItemDataRole.DisplayRole:
                return _name(row) if is_name_column else self.authors[row.by]
            case ReviewItem(), Qt.ItemDataRole.ToolTipRole:
                return tooltip(self._describe(row) if is_name_column else self.tr("Who changed it"))
            case ReviewItem(), Qt.ItemDataRole.AccessibleDescriptionRole:
                return self._describe(row)
            case ReviewItem(), Qt.ItemDataRole.TextAlignmentRole if not is_name_column:
                return TRAILING
            case ReviewItem(), Qt.ItemDataRole.DecorationRole if is_name_column:
                return icons.for_row(row.kind, TONES[row.kind], self._view)
        return None

    def _describe(self, item: ReviewItem) -> str:
        text = {
            "added": self.tr("Added: {path}"),
            "modified": self.tr("Changed: {path}"),
            "deleted": self.tr("Deleted: {path}"),
            "moved": self.tr("Moved: {origin} → {path}"),
        }[item.kind]
        return printable(text.format(path=item.path, origin=item.moved_from))


def _name(item: ReviewItem) -> str:
    sidecars = "".join(f" +{each.path.removeprefix(item.path)}" for each in item.sidecars)
    slash = "/" if item.folder else ""
    return printable(split(item.path)[1] + slash + sidecars)


class FileList(LongList):
    """The review's left side: the changed files, with who changed each."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.translate("FileList", "Changed files"))
        self._files = _Files(self)
        self._items: list[ReviewItem] = []
        self.setModel(self._files)
        self.setSelectionBehavior(LongList.SelectionBehavior.SelectRows)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        authors = map(self.fontMetrics().horizontalAdvance, self._files.authors.values())
        self.setColumnWidth(1, max(authors) + 12)
        self.setMinimumWidth(200)

    def show_items(self, items: list[ReviewItem], words: str) -> None:
        self._items = items
        self.filter(words)

    def filter(self, words: str) -> None:
        """Keep the files whose path, or whose author, has each word."""
        items = self._items
        authors = self._files.authors
        for word in words.casefold().split():
            items = [i for i in items if word in i.path.casefold() or word == authors[i.by]]
        folders: dict[str, list[ReviewItem]] = {}
        for item in items:
            folders.setdefault(item.path.rpartition("/")[0], []).append(item)
        self._files.beginResetModel()
        self._files.rows = []
        for name in sorted(folders):
            self._files.rows += [name, *folders[name]]
        self._files.endResetModel()
        self.setCurrentIndex(self._files.index(1, 0))

    def go_to(self, shown_path: str) -> None:
        """Make this file the current one, if it is listed."""
        for index, row in enumerate(self._files.rows):
            if shown_path and isinstance(row, ReviewItem) and printable(row.path) == shown_path:
                self.setCurrentIndex(self._files.index(index, 0))

    def go_to_cause(self, problem: Problem) -> None:
        """Go to the file that has a problem or, if that did not change, to one that it names."""

        def closeness(item: ReviewItem) -> tuple[bool, int]:
            paths = [item.path, *(each.path for each in item.sidecars)]
            paths += [item.moved_from] if item.moved_from else []
            # A text gives a path from the engine's folder, which may be below the project's.
            parts = [path.split("/") for path in paths]
            endings = ("/".join(each[start:]) for each in parts for start in range(len(each)))
            named = max((len(each) for each in endings if each in problem.text), default=0)
            return problem.path in paths, named

        if self._items:
            self.go_to(printable(max(self._items, key=closeness).path))

    def current(self) -> ReviewItem | None:
        row = self._files.rows[index.row()] if (index := self.currentIndex()).isValid() else None
        return row if isinstance(row, ReviewItem) else None

    def file_at(self, position: QPoint) -> str | None:
        row = self._files.rows[index.row()] if (index := self.indexAt(position)).isValid() else None
        return row.path if isinstance(row, ReviewItem) and not row.folder else None

    def chosen(self) -> list[ReviewItem]:
        """Return the selected files."""
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        rows = (row for each in ranges for row in self._files.rows[each.top() : each.bottom() + 1])
        return list({row.path: row for row in rows if isinstance(row, ReviewItem)}.values())
