"""A scene's changes as a tree of objects."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, QTimer
from PySide6.QtGui import QColor, QIcon, QPaintEvent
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

_UNFOLDED_ROWS = 150
_PAGE = 30  # rows that are made at a time under one parent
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
    changes: Sequence[Field | ObjectChange] = ()  # what it stands for
    above: frozenset[str] = frozenset()  # the edits of the objects that it is under

    @cached_property
    def pickable(self) -> Pickable:
        ids = frozenset(filter(None, _edits_within(self.changes)))
        return Pickable(ids, self.above) if ids else Pickable()


def _edits_within(changes: Sequence[Field | ObjectChange]) -> Iterator[str]:
    """Yield the ids of these edits and of all below them."""
    left = list(changes)
    for each in left:
        yield each.edit
        if isinstance(each, ObjectChange):
            left += each.fields
            left += each.children


def _implied_last(objects: list[ObjectChange]) -> list[ObjectChange]:
    """Put last the objects that only came or went with another edit."""
    return sorted(objects, key=lambda each: each.implied)


class ObjectsView(QTreeWidget):
    """The tree of changed objects and their fields.

    An object's rows are made when it is first unfolded, a page at a time. A last row stands for
    the rest, and gives way to the next page when it comes into view.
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
        self._rests: list[tuple[_Item, ObjectChange | None]] = []  # each with its parent's object
        self._muted = QColor()
        self._icons: dict[tuple[str, theme.Tone], QIcon] = {}
        self._painted = QTimer(self, singleShot=True, interval=0)
        self._painted.timeout.connect(self._add_page_in_view)
        self._to_unfold: deque[_Item] = deque()
        self._unfolded_rows = 0
        self._next_step = QTimer(self, singleShot=True, interval=10)
        self._next_step.timeout.connect(self._unfold_some)

    def show_objects(self, objects: list[ObjectChange]) -> None:
        self._rests = []
        self._muted = theme.color(self.palette(), "muted")
        self._icons.clear()
        self.clear()
        top = self._add_page(self.invisibleRootItem(), None, _implied_last(objects))
        self._to_unfold, self._unfolded_rows = deque(top), 0
        self._unfold_some()

    def _unfold_some(self) -> None:
        """Unfold about a page more of the first rows. All at once would stall the window."""
        limit = min(self._unfolded_rows + _PAGE, _UNFOLDED_ROWS)
        while self._to_unfold and self._unfolded_rows < limit:
            item = self._to_unfold.popleft()
            if item.unfilled and item.unfilled.kind not in ("added", "removed"):
                self._to_unfold += self._fill(item)
                with QSignalBlocker(self):
                    item.setExpanded(True)
                self._unfolded_rows += item.childCount()
        if self._to_unfold and self._unfolded_rows < _UNFOLDED_ROWS:
            self._next_step.start()
        names = self.sizeHintForColumn(0) + self.indentation()
        self.setColumnWidth(0, min(max(names, self.width() // 4), self.width() // 2))
        self.resizeColumnToContents(1)  # long values scroll, and are not cut

    def pickable(self, index: QModelIndex) -> Pickable:
        item = self.itemFromIndex(index)
        return item.pickable if isinstance(item, _Item) else Pickable()

    def _on_unfolded(self, item: QTreeWidgetItem) -> None:
        self._fill(item)
        self.resizeColumnToContents(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._rests:
            self._painted.start()

    def _add_page_in_view(self) -> None:
        for index, (rest, owner) in enumerate(self._rests):
            if self.visualItemRect(rest).intersects(self.viewport().rect()):
                del self._rests[index]
                parent = rest.parent() or self.invisibleRootItem()
                first, *_ = self._add_page(parent, owner, rest.changes)
                if rest is self.currentItem():
                    self.setCurrentItem(first)
                parent.removeChild(rest)
                self.resizeColumnToContents(1)
                return

    def _add_page(
        self,
        parent: QTreeWidgetItem,
        owner: ObjectChange | None,
        changes: Sequence[Field | ObjectChange],
    ) -> list[_Item]:
        """Add rows for the first of an object's fields and children, and one for the rest."""
        rows = []
        for each in changes[:_PAGE]:
            if isinstance(each, ObjectChange):
                rows.append(self._object_row(each))
            else:
                assert owner, "only an object has fields"
                rows.append(self._field_row(each, owner))
            rows[-1].changes = [each]
        if left := changes[_PAGE:]:
            rows.append(rest := self._row(self.tr("%Ln more…", "", len(left)), ""))
            rest.changes = left
            self._rests.append((rest, owner))
        if owner and isinstance(parent, _Item):
            for row in rows:
                row.above = parent.above | {owner.edit}
        parent.addChildren(rows)  # last, as the view hears of each change to a row that it holds
        return rows

    def _object_row(self, changed: ObjectChange) -> _Item:
        kept_name = f"/{changed.moved_from}".endswith(f"/{changed.name}")
        moved = self.tr("moved from {0}") if kept_name else self.tr("renamed from {0}")
        what = {
            "added": self.tr("added"),
            "removed": self.tr("removed"),
            "moved": moved.format(changed.moved_from),
        }.get(changed.kind, "")
        kind = changed.type if changed.type != changed.name else ""
        item = self._row(changed.name, " · ".join(filter(None, [what, kind])))
        item.setForeground(1, self._muted)
        if changed.implied:
            item.setForeground(0, self._muted)
        if changed.kind in _ICONS:
            icon, tone = _ICONS[changed.kind]
            item.setIcon(0, self._icon(icon, "faint" if changed.implied else tone))
        if changed.id and changed.kind in ("added", "removed", "moved"):
            item.spot = api.Spot("old" if changed.kind == "removed" else "new", object=changed.id)
        if changed.fields or changed.children:
            item.unfilled = changed
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        return item

    def _icon(self, name: str, tone: theme.Tone) -> QIcon:
        if (name, tone) not in self._icons:
            self._icons[name, tone] = icons.for_row(name, tone, self)
        return self._icons[name, tone]

    def _fill(self, item: QTreeWidgetItem) -> list[_Item]:
        if not (isinstance(item, _Item) and (changed := item.unfilled)):
            return []
        item.unfilled = None
        return self._add_page(item, changed, [*changed.fields, *_implied_last(changed.children)])

    def _field_row(self, field: Field, owner: ObjectChange) -> _Item:
        pieces = self._values(field, owner)
        row = self._row(field.name, "".join(piece.text for piece in pieces))
        if owner.id and (field.old, field.new) != (None, None):
            row.spot = api.Spot("old" if field.new is None else "new", 0, owner.id, field.name)
        if any(piece.color for piece in pieces):
            self._add_swatches(row, pieces)
        row.setForeground(0, self._muted)
        return row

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

    def _row(self, name: str, change: str) -> _Item:
        item = _Item([printable(name[:300]), printable(change)])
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
