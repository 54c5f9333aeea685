"""A scene's changes as a tree of objects."""

from collections import deque

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QVBoxLayout

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.values import Field, ObjectChange
from flagpost_ui.review.previews.base import PreviewWidget
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import row_height
from flagpost_ui.widgets.text import tooltip

_UNFOLDED_ROWS = 300
_ICONS: dict[str, tuple[str, theme.Tone]] = {
    "added": ("added", "good"),
    "removed": ("deleted", "danger"),
    "moved": ("moved", "accent"),
    "changed": ("modified", "warning"),
}


class _Item(QTreeWidgetItem):
    """A row. `unfilled` is its object until the rows under it have been made."""

    unfilled: ObjectChange | None = None


class ObjectsView(QTreeWidget):
    """The tree of changed objects and their fields.

    An object's rows are made when it is first unfolded.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Changed objects"))
        self.setHeaderLabels([self.tr("Object"), self.tr("Change")])
        self.setUniformRowHeights(True)
        self.setIndentation(16)
        self.setHorizontalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setAllColumnsShowFocus(True)
        self.setAlternatingRowColors(True)
        self.itemExpanded.connect(self._on_unfolded)

    def show_objects(self, objects: list[ObjectChange]) -> None:
        self.clear()
        queue = deque(self._add(self.invisibleRootItem(), each) for each in objects)
        rows = 0
        while queue and rows < _UNFOLDED_ROWS:
            item = queue.popleft()
            if item.unfilled and item.unfilled.kind not in ("added", "removed"):
                queue += self._fill(item)
                with QSignalBlocker(self):
                    item.setExpanded(True)
                rows += item.childCount()
        names = self.sizeHintForColumn(0) + self.indentation()
        self.setColumnWidth(0, min(max(names, self.width() // 4), self.width() // 2))
        self.resizeColumnToContents(1)  # long values scroll, and are not cut

    def _on_unfolded(self, item: QTreeWidgetItem) -> None:
        self._fill(item)
        self.resizeColumnToContents(1)

    def _add(self, parent: QTreeWidgetItem, changed: ObjectChange) -> _Item:
        what = {
            "added": self.tr("added"),
            "removed": self.tr("removed"),
            "moved": self.tr("moved or renamed, from {0}").format(changed.moved_from),
        }.get(changed.kind, "")
        kind = changed.type if changed.type != changed.name else ""
        item = self._row(parent, changed.name, " · ".join(filter(None, [what, kind])))
        item.setForeground(1, theme.color(self.palette(), "muted"))
        if icon := _ICONS.get(changed.kind):
            item.setIcon(0, icons.for_row(*icon, self))
        if changed.fields or changed.children:
            item.unfilled = changed
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item

    def _fill(self, item: QTreeWidgetItem) -> list[_Item]:
        if not (isinstance(item, _Item) and (changed := item.unfilled)):
            return []
        item.unfilled = None
        for field in changed.fields:
            row = self._row(item, field.name, self._values(field, changed))
            row.setForeground(0, theme.color(self.palette(), "muted"))
        return [self._add(item, child) for child in changed.children]

    def _values(self, field: Field, changed: ObjectChange) -> str:
        if changed.kind in ("added", "removed") or (field.old is None and field.new is None):
            return field.new or field.old or ""
        unset = self.tr("(not set)")
        return " → ".join(unset if value is None else value for value in (field.old, field.new))

    def _row(self, parent: QTreeWidgetItem, name: str, change: str) -> _Item:
        item = _Item(parent, [printable(name[:300]), printable(change)])
        width = self.fontMetrics().horizontalAdvance(item.text(1)) + self.indentation()
        item.setSizeHint(1, QSize(width, row_height(self)))
        for column in (0, 1):
            item.setToolTip(column, tooltip(item.text(column)))
        return item


class SceneView(PreviewWidget):
    """Shows a scene's comparison as a tree of the objects that changed."""

    offers_text = True

    def __init__(self) -> None:
        super().__init__()
        self._objects = ObjectsView()
        self.setFocusProxy(self._objects)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._objects)

    def has_content(self, compared: api.Compared) -> bool:
        return bool(compared.objects)

    def show_comparison(self, compared: api.Compared, loaded: None) -> None:
        self._objects.resize(self.size())  # its columns are sized before the layout first runs
        self._objects.show_objects(compared.objects)
