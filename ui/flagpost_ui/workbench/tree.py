"""The project's files. It watches nothing: on Windows a watch stops a folder being removed."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QStyle, QTreeWidget, QTreeWidgetItem, QWidget

from flagpost.base import paths
from flagpost.base.paths import ProjectPath, printable
from flagpost.errors import cause
from flagpost_ui.widgets.controls import ENTER_KEYS
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.workbench import files
from flagpost_ui.workbench.jobs import Jobs, OffThread


class Tree(QTreeWidget):
    """The tree of the project's files.

    A folder is listed when it is expanded, and again at each `refresh`.
    """

    # An object, because a name that is not valid UTF-8 would not survive as a Qt string.
    file_chosen = Signal(object)
    versions_requested = Signal(object)
    noticed = Signal(str)

    def __init__(self, root: Path, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._root = root
        self.jobs = Jobs(self)
        self.rows: dict[ProjectPath, _Row] = {}
        self._icons = {
            True: self.style().standardIcon(QStyle.StandardPixmap.SP_DirIcon),
            False: self.style().standardIcon(QStyle.StandardPixmap.SP_FileIcon),
        }
        self.setAccessibleName(self.tr("Project files"))
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setExpandsOnDoubleClick(False)
        self.itemExpanded.connect(self._on_expanded)
        self.itemClicked.connect(self._choose)
        add_file_menu(self, self._file_at, self.versions_requested)
        self.refresh()

    def refresh(self) -> None:
        self.jobs.start(self._list(paths.ROOT, self.invisibleRootItem()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _file_at(self, position: QPoint) -> ProjectPath | None:
        row = self.itemAt(position)
        return row.path if isinstance(row, _Row) and not row.folder else None

    def _choose(self, row: QTreeWidgetItem | None) -> None:
        if isinstance(row, _Row):
            if row.folder:
                row.setExpanded(not row.isExpanded())
            else:
                self.file_chosen.emit(row.path)

    def _on_expanded(self, row: "_Row") -> None:
        if row.folder:
            self.jobs.start(self._list(row.path, row))

    async def _list(self, folder: ProjectPath, parent: QTreeWidgetItem) -> None:
        if folder and self.rows.get(folder) is not parent:
            return  # a refresh that was queued earlier has removed it
        try:
            listing = await OffThread(files.list_folder, self._root, folder)
        except OSError as error:
            listing = []
            if not folder or not isinstance(error, FileNotFoundError):
                notice = self.tr("{0} cannot be listed: {1}.")
                self.noticed.emit(notice.format(printable(folder or str(self._root)), cause(error)))
        wanted = {paths.join(folder, name): is_folder for name, is_folder in listing}
        for index, row in reversed(list(enumerate(_children(parent)))):
            if wanted.get(row.path) != row.folder:
                self._forget(row)
                parent.takeChild(index)
        # The rows that stay are in order already, and keep their selection and expansion.
        for index, (path, is_folder) in enumerate(wanted.items()):
            if path not in self.rows:
                self.rows[path] = row = _Row(path, is_folder)
                row.setIcon(0, self._icons[is_folder])
                parent.insertChild(index, row)
        for row in _children(parent):
            if row.folder and row.isExpanded():
                await self._list(row.path, row)

    def _forget(self, row: "_Row") -> None:
        del self.rows[row.path]
        for child in _children(row):
            self._forget(child)


class _Row(QTreeWidgetItem):
    """A file or a folder in the tree."""

    def __init__(self, path: ProjectPath, folder: bool) -> None:
        super().__init__([printable(paths.split(path)[1])])
        self.path = path
        self.folder = folder
        if folder:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


def _children(parent: QTreeWidgetItem) -> list[_Row]:
    return [row for i in range(parent.childCount()) if isinstance(row := parent.child(i), _Row)]
