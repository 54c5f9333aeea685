"""A scene's changes as a tree of objects."""

from collections import deque
from collections.abc import Iterator

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QVBoxLayout

from flagpost import api
from flagpost.base.decimals import rounded
from flagpost.base.paths import printable
from flagpost.base.values import Field, ObjectChange
from flagpost_ui.review.previews.base import PreviewWidget
from flagpost_ui.review.previews.picking import Pickable, Picker
from flagpost_ui.widgets import icons, theme
from flagpost_ui.widgets.lists import row_height
from flagpost_ui.widgets.swatches import PIECES, Piece, SwatchDelegate, swatch_room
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
    spot: api.Spot | None = None
    pickable = Pickable()
    edit = ""  # an object's own


def _edits_within(changed: ObjectChange) -> Iterator[str]:
    """Yield the ids of the edits to an object and to all below it."""
    yield from filter(None, [changed.edit, *(field.edit for field in changed.fields)])
    for child in changed.children:
        yield from _edits_within(child)


def _edits_above(parent: QTreeWidgetItem) -> frozenset[str]:
    return parent.pickable.above | {parent.edit} if isinstance(parent, _Item) else frozenset()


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
        self.setItemDelegateForColumn(1, SwatchDelegate(self))
        self.itemExpanded.connect(self._on_unfolded)

    def show_objects(self, objects: list[ObjectChange]) -> None:
        self.clear()
        queue = deque(self._add_all(self.invisibleRootItem(), objects))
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

    def pickable(self, index: QModelIndex) -> Pickable:
        item = self.itemFromIndex(index)
        return item.pickable if isinstance(item, _Item) else Pickable()

    def _on_unfolded(self, item: QTreeWidgetItem) -> None:
        self._fill(item)
        self.resizeColumnToContents(1)

    def _add_all(self, parent: QTreeWidgetItem, objects: list[ObjectChange]) -> list[_Item]:
        """Add objects, with those that only came or went with another edit last."""
        return [self._add(parent, each) for each in sorted(objects, key=lambda each: each.implied)]

    def _add(self, parent: QTreeWidgetItem, changed: ObjectChange) -> _Item:
        kept_name = f"/{changed.moved_from}".endswith(f"/{changed.name}")
        moved = self.tr("moved from {0}") if kept_name else self.tr("renamed from {0}")
        what = {
            "added": self.tr("added"),
            "removed": self.tr("removed"),
            "moved": moved.format(changed.moved_from),
        }.get(changed.kind, "")
        kind = changed.type if changed.type != changed.name else ""
        item = self._row(parent, changed.name, " · ".join(filter(None, [what, kind])))
        item.setForeground(1, theme.color(self.palette(), "muted"))
        item.edit = changed.edit
        item.pickable = Pickable(frozenset(_edits_within(changed)), _edits_above(parent))
        if changed.implied:
            item.setForeground(0, theme.color(self.palette(), "muted"))
        if changed.kind in _ICONS:
            icon, tone = _ICONS[changed.kind]
            item.setIcon(0, icons.for_row(icon, "faint" if changed.implied else tone, self))
        if changed.id and changed.kind in ("added", "removed", "moved"):
            item.spot = api.Spot("old" if changed.kind == "removed" else "new", object=changed.id)
        if changed.fields or changed.children:
            item.unfilled = changed
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item

    def _fill(self, item: QTreeWidgetItem) -> list[_Item]:
        if not (isinstance(item, _Item) and (changed := item.unfilled)):
            return []
        item.unfilled = None
        for field in changed.fields:
            pieces = self._values(field, changed)
            row = self._row(item, field.name, "".join(piece.text for piece in pieces))
            if changed.id and (field.old, field.new) != (None, None):
                row.spot = api.Spot(
                    "old" if field.new is None else "new", 0, changed.id, field.name
                )
            if field.edit:
                row.pickable = Pickable(frozenset([field.edit]), _edits_above(item))
            if any(piece.color for piece in pieces):
                self._add_swatches(row, pieces)
            row.setForeground(0, theme.color(self.palette(), "muted"))
        return self._add_all(item, changed.children)

    def _add_swatches(self, row: _Item, pieces: list[Piece]) -> None:
        """Show colours with rounded numbers, so that both fit. The tooltip has them in full."""
        texts = rounded([piece.text for piece in pieces])
        row.setData(1, PIECES, [[t, piece.color] for t, piece in zip(texts, pieces, strict=True)])
        self._fit(row, "".join(texts), swatch_room(pieces))

    def _fit(self, row: _Item, change: str, extra: int = 0) -> None:
        width = self.fontMetrics().horizontalAdvance(change) + self.indentation()
        row.setSizeHint(1, QSize(width + extra, row_height(self)))

    def _values(self, field: Field, changed: ObjectChange) -> list[Piece]:
        if changed.kind in ("added", "removed") or (field.old is None and field.new is None):
            return [
                Piece(printable(field.new or field.old or ""), field.new_color or field.old_color)
            ]
        unset = self.tr("(not set)")
        old, new = (
            unset if value is None else printable(value) for value in (field.old, field.new)
        )
        return [Piece(old, field.old_color), Piece(" → "), Piece(new, field.new_color)]

    def _row(self, parent: QTreeWidgetItem, name: str, change: str) -> _Item:
        item = _Item(parent, [printable(name[:300]), printable(change)])
        self._fit(item, item.text(1))
        for column in (0, 1):
            item.setToolTip(column, tooltip(item.text(column)))
        return item


class SceneView(PreviewWidget):
    """Shows a scene's comparison as a tree of the objects that changed."""

    offers_text = offers_blame = True

    def __init__(self) -> None:
        super().__init__()
        self._objects = ObjectsView()
        self._objects.currentItemChanged.connect(
            lambda item: self.spot_changed.emit(item.spot if item else None)
        )
        self.picker = Picker(self._objects, self._objects.pickable)
        self.setFocusProxy(self._objects)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._objects)

    def has_content(self, compared: api.Compared) -> bool:
        return bool(compared.objects)

    def show_comparison(self, compared: api.Compared, loaded: None) -> None:
        self._objects.resize(self.size())  # its columns are sized before the layout first runs
        self._objects.show_objects(compared.objects)
