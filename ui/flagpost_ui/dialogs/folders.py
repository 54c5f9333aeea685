"""The biggest folders, each with an Exclude box."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from flagpost import api
from flagpost.base.paths import printable
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import data_size

LEAST_WIDTH = 500  # of a dialog in which the folders' names still have room


class BigFolders(QWidget):
    """A table of the biggest folders. Ticking one excludes it at once."""

    changed = Signal(object)  # the Covered that is now shown
    working = Signal(bool)

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._covered: api.Covered | None = None
        self._activities = Activities(bridge)
        self._outcome = forms.Outcome()
        titles = [self.tr("Folder"), self.tr("Git"), self.tr("Files"), self.tr("Size")]
        titles.append(self.tr("Exclude"))
        self._table = Table(self.tr("Biggest folders"), titles, numbers=(2, 3))
        self._table.setSelectionMode(Table.SelectionMode.NoSelection)
        self._table.header().setMinimumSectionSize(self.fontMetrics().height() * 4)
        self._table.headerItem().setTextAlignment(4, Qt.AlignmentFlag.AlignCenter)
        self._table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._boxes: dict[str, QCheckBox] = {}
        hint = self.tr(
            "Exclude writes a line in .flagpostignore. "
            "Checkpoints do not hold an excluded folder, and restores leave it alone."
        )
        self._hint = Label(hint, "muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._table, 1)
        layout.addWidget(self._hint)
        layout.addWidget(self._activities)
        layout.addWidget(self._outcome)

    def load(self) -> None:
        self._run(api.Coverage())

    def show_covered(self, covered: api.Covered) -> None:
        self._covered = covered
        place = self._table.verticalScrollBar().value()
        self._table.clear()
        self._boxes.clear()
        for folder in covered.biggest:
            self._add(folder)
        self._table.doItemsLayout()
        self._table.verticalScrollBar().setValue(place)
        none = self.tr("There are no folders to list. To leave files out, edit .flagpostignore.")
        self._table.placeholder.say("" if covered.biggest else none)
        self._hint.setVisible(bool(covered.biggest))
        self.changed.emit(covered)

    def _add(self, folder: api.BigFolder) -> None:
        name = printable(folder.path) + "/"
        git = self.tr("Ignored by Git") if folder.git_ignored else ""
        files = self.locale().toString(folder.files)
        item = self._table.add([name, git, files, data_size(folder.size), ""])
        font = self.font()
        font.setStrikeOut(folder.excluded)
        for column in (0, 2, 3):
            item.setFont(column, font)
        box = self._boxes[folder.path] = forms.CheckBox(
            name=self.tr("Exclude {folder}").format(folder=name)
        )
        box.setChecked(folder.excluded)
        box.clicked.connect(lambda: self._run(api.Exclude(folder.path, not folder.excluded)))
        cell = QWidget()
        layout = QHBoxLayout(cell)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(box, 0, Qt.AlignmentFlag.AlignCenter)
        self._table.setItemWidget(item, 4, cell)

    def _run(self, request: api.Coverage | api.Exclude) -> None:
        if self._table.isEnabled():
            self._outcome.say("")
            forms.enable_unless(self._table, self.tr("Wait for the new sizes"))
            self.working.emit(True)
            ended = partial(self._on_ended, request)
            self._activities.run(self.tr("Looking through the project"), request, ended, ended)

    def _on_ended(
        self, request: api.Coverage | api.Exclude, answer: api.Covered | FlagpostError
    ) -> None:
        forms.enable_unless(self._table, "")
        self.working.emit(False)
        if isinstance(answer, api.Covered):
            self.show_covered(answer)
        else:
            self._outcome.fail(answer)
            if self._covered:
                self.show_covered(self._covered)
        if isinstance(request, api.Exclude) and (box := self._boxes.get(request.path)):
            box.setFocus(Qt.FocusReason.ShortcutFocusReason)  # this one shows the focus ring
