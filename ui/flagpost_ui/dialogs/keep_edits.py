"""The confirmation's "Keep my edits", and picking a side for each conflict."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHBoxLayout,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Side, Skipped
from flagpost_ui.widgets import forms, theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table, row_height

_MOST_ROWS = 4


class KeepEdits(QWidget):
    """The check box, and the table of conflicts. `sides` holds what the user has picked."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sides: dict[ProjectPath, Side] = {}
        self._conflicts: list[Skipped] = []
        self._names: dict[Side, str] = {
            "mine": self.tr("Keep &mine"),
            "checkpoint": self.tr("Use the &checkpoint's"),
        }
        self.box = forms.CheckBox(self.tr("&Keep my edits"))
        self._working = Label(tone="muted")
        self.box.setToolTip(self.tr("Undo only the turns"))
        about = self.tr(
            "Only the turns are undone. What you did between and after them stays, "
            "but edits made during a turn count as the turn's."
        )
        self._about = Label(about, "muted", wrap=True)
        self._about.hide()
        self.box.toggled.connect(self._about.setVisible)
        self.box.toggled.connect(lambda: self.changed.emit())
        titles = [self.tr("Conflict"), self.tr("Your choice")]
        self._table = Table(self.tr("Conflicts"), titles)
        self._table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._reason = Label(tone="muted", wrap=True)
        self._table.currentItemChanged.connect(lambda: self._show_reason())
        buttons = QHBoxLayout()
        buttons.addStretch()
        for side, name in self._names.items():
            button = forms.push_button(name, partial(self._pick, side))
            buttons.addWidget(button)
            now = self.tr("The file stays as it is now, with the turn's changes too")
            button.setToolTip(now if side == "mine" else self.tr("Your edits go into History"))
        chooser = QWidget()
        choosing = QVBoxLayout(chooser)
        choosing.setContentsMargins(0, 0, 0, 0)
        choosing.addWidget(self._table)
        choosing.addWidget(self._reason)
        choosing.addLayout(buttons)
        self._chooser = chooser
        chooser.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        first = QHBoxLayout()
        layout.addLayout(first)
        first.addWidget(self.box, 1)
        first.addWidget(self._working)
        layout.addWidget(self._about)
        layout.addWidget(chooser)

    def show_working(self, working: bool) -> None:
        self._working.setText(self.tr("Working out the list…") if working else "")

    def undecided(self) -> bool:
        return any(conflict.path not in self.sides for conflict in self._conflicts)

    def show_conflicts(self, conflicts: list[Skipped]) -> None:
        if conflicts != self._conflicts:
            self._conflicts = conflicts
            self._table.clear()
            for conflict in conflicts:
                item = self._table.add([printable(conflict.path), ""], conflict.reason)
                self._show_side(item, self.sides.get(conflict.path))
            rows = min(len(conflicts), _MOST_ROWS) * row_height(self._table)
            edges = self._table.header().sizeHint().height() + 2 * self._table.frameWidth()
            self._table.setFixedHeight(rows + edges)
            self._table.choose(0)
        self._chooser.setVisible(bool(conflicts))

    def _show_side(self, item: QTreeWidgetItem, side: Side | None) -> None:
        item.setText(1, forms.accessible_name(self._names[side]) if side else self.tr("Pick one"))
        item.setForeground(1, theme.color(self.palette(), "text" if side else "warning"))
        item.setData(1, Qt.ItemDataRole.SizeHintRole, None)

    def _show_reason(self) -> None:
        if 0 <= (row := self._table.row()) < len(self._conflicts):
            self._reason.setText(self.tr("Why: {0}.").format(self._conflicts[row].reason))

    def _pick(self, side: Side) -> None:
        for item in self._table.selectedItems():
            self.sides[self._conflicts[self._table.indexOfTopLevelItem(item)].path] = side
            self._show_side(item, side)
        waiting = (n for n, each in enumerate(self._conflicts) if each.path not in self.sides)
        self._table.choose(next(waiting, self._table.row()))
        self.changed.emit()
