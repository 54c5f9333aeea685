"""A merge's conflicts as the rows of a table, and the sides that are picked for them."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from flagpost.base.decimals import rounded
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Clash, Side, Skipped
from flagpost_ui.widgets.lists import Index
from flagpost_ui.widgets.text import tooltip

SIDES: tuple[Side, Side] = ("mine", "checkpoint")  # in the columns after the first
_ROOT = QModelIndex()
_SHORT_VALUE = 24  # characters, about what a cell shows
_CONTEXT = 8  # characters kept before the first difference


class SideWords(NamedTuple):
    """What one side is called."""

    title: str  # over its column
    take_all: str  # on its button, with a mnemonic
    whole_file: str  # its version of a file that cannot be merged


class Row(NamedTuple):
    """A clash, or else a file: one to be taken `whole`, or the heading over its clashes."""

    file: Skipped
    clash: Clash | None = None
    whole: bool = False

    @property
    def key(self) -> tuple[ProjectPath, str | None]:
        return self.file.path, self.clash.id if self.clash else None


class ConflictRows(QAbstractTableModel):
    """Each row names a conflict, and has a cell for either side, which is checked once picked."""

    def __init__(self, words: Mapping[Side, SideWords], parent: QObject) -> None:
        super().__init__(parent)
        self.sides: dict[ProjectPath, Side] = {}
        self.picks: dict[ProjectPath, dict[str, Side]] = {}
        self.rows: list[Row] = []
        self._words = words
        self._clashes: dict[ProjectPath, Sequence[Clash]] = {}

    def set_conflicts(
        self, conflicts: Sequence[Skipped], clashes: Mapping[ProjectPath, Sequence[Clash]]
    ) -> None:
        """List the conflicts.

        Where the picks would break a file, its clashes stay listed, to be picked another way.
        """
        picked = {path: each for path, each in self._clashes.items() if path in self.picks}
        self._clashes = picked | dict(clashes)
        rows = []
        for file in conflicts:
            rows.append(Row(file, whole=not clashes.get(file.path) or file.path in self.sides))
            rows += [Row(file, clash) for clash in self._clashes.get(file.path, ())]
        if rows != self.rows:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def side_of(self, row: Row) -> Side | None:
        """Return a row's side. A heading has one if all its clashes have the same."""
        path = row.file.path
        if row.whole or path in self.sides:
            return None if row.clash else self.sides.get(path)
        picks = self.picks.get(path, {})
        if row.clash:
            return picks.get(row.clash.id)
        found = {picks.get(clash.id) for clash in self._clashes[path]}
        return found.pop() if len(found) == 1 else None

    def is_open(self, row: Row) -> bool:
        """Return whether a row still needs a side."""
        is_choice = row.whole or row.clash is not None
        return is_choice and row.file.path not in self.sides and self.side_of(row) is None

    def is_settled(self, row: Row) -> bool:
        """Return whether a row needs no side, nor, if it is a heading, any row under it."""
        if row.clash or row.whole:
            return not self.is_open(row)
        picks = self.picks.get(row.file.path, {})
        return all(clash.id in picks for clash in self._clashes[row.file.path])

    def pick(self, rows: Iterable[Row], side: Side) -> bool:
        """Give these rows a side, and return whether that changed anything.

        A file is not taken whole along with new picks in it, since those may let it merge.
        """
        changed: set[ProjectPath] = set()
        for row in sorted(rows, key=lambda row: row.whole):
            path = row.file.path
            if self.side_of(row) == side or (row.whole and path in changed):
                continue
            changed.add(path)
            if row.whole:
                self.sides[path] = side
            else:
                self.sides.pop(path, None)
                for clash in [row.clash] if row.clash else self._clashes[path]:
                    self.picks.setdefault(path, {})[clash.id] = side
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(SIDES)))
        return bool(changed)

    def in_full(self, row: Row) -> list[str]:
        """Return a row's cells with nothing left out. A file has its reason, and no values."""
        if clash := row.clash:
            return [_name(clash.object, clash.field), *self._values(clash)]
        why = self.tr("Why: {0}.").format(row.file.reason)
        return [f"{printable(row.file.path)}\n{why}", "", ""]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 1 + len(SIDES)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        return self._words[SIDES[section - 1]].title if section else self.tr("Conflict")

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        row, column = self.rows[index.row()], index.column()
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return self._cells(row)[column]
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(self.in_full(row)[column])
            case Qt.ItemDataRole.CheckStateRole if column:
                is_picked = self.side_of(row) == SIDES[column - 1]
                return Qt.CheckState.Checked if is_picked else Qt.CheckState.Unchecked
        return None

    def _cells(self, row: Row) -> list[str]:
        if clash := row.clash:
            name = _name(clash.name or clash.object, clash.field)
            return [name, *_from_difference(rounded(self._values(clash)))]
        if row.whole:
            return [printable(row.file.path), *(self._words[side].whole_file for side in SIDES)]
        return [printable(row.file.path), *(self.tr("All in this file") for _ in SIDES)]

    def _values(self, clash: Clash) -> list[str]:
        absent = self.tr("(not set)") if clash.field else self.tr("(removed)")
        values = clash.mine, clash.checkpoint
        return [absent if value is None else printable(value) for value in values]


def _name(subject: str, field: str) -> str:
    return printable(f"{subject}: {field}" if field else subject)


def _from_difference(values: list[str]) -> list[str]:
    """Drop the beginning that long values share, so that narrow cells show how they differ."""
    pairs = zip(*values, strict=False)
    same = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
    if same <= 2 * _CONTEXT or max(map(len, values)) <= _SHORT_VALUE:
        return values
    # From the start of a word, as half a number reads as another number.
    start = values[0].rfind(" ", same - 2 * _CONTEXT, same) + 1 or same - _CONTEXT
    return ["…" + value[start:] for value in values]
