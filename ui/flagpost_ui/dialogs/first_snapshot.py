"""The two questions that may come before a project's first snapshot. Rejecting puts one off."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from flagpost.api import Covered, KnownProject
from flagpost.base.paths import printable
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.folders import LEAST_WIDTH, BigFolders
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import data_size


class LargeProjectDialog(QDialog):
    """Shows a large first snapshot's size, and lets the user exclude folders before it."""

    def __init__(self, bridge: Bridge, covered: Covered, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("First snapshot"))
        self._total = forms.heading(scale=1.15)
        self._space = Label(wrap=True)
        self._folders = BigFolders(bridge)
        self._folders.changed.connect(self._show_covered)
        self._take = forms.push_button(self.tr("&Take snapshot"), self.accept)
        self._folders.working.connect(self._show_working)
        self._later = forms.push_button(self.tr("&Not now"), self.reject)
        layout = forms.column(self, LEAST_WIDTH)
        layout.addWidget(self._total)
        layout.addWidget(self._space)
        layout.addWidget(self._folders, 1)
        layout.addWidget(forms.button_box(self._take, self._later))
        forms.resize(self, 580, 420)
        self.show_covered(covered)

    def show_covered(self, covered: Covered) -> None:
        self._folders.show_covered(covered)
        safest = self._later if covered.size > covered.free else self._take
        safest.setDefault(True)
        safest.setFocus()

    def _show_covered(self, covered: Covered) -> None:
        total = self.tr("The first snapshot covers {size}")
        self._total.setText(total.format(size=data_size(covered.size)))
        tight = covered.size > covered.free
        space = (
            self.tr(
                "Only {free} is free where the history is kept, so it may not fit. "
                "Exclude folders, or move the history in Preferences."
            )
            if tight
            else self.tr(
                "{free} is free where the history is kept. Later checkpoints store only changes."
            )
        )
        self._space.tone = "danger" if tight else "muted"
        self._space.setText(space.format(free=data_size(covered.free)))

    def _show_working(self, working: bool) -> None:
        forms.enable_unless(self._take, self.tr("Wait for the new size") if working else "")


class MovedProjectDialog(QDialog):
    """Offers the history of a folder that is gone to the project that may have replaced it."""

    relink_chosen = Signal(str)  # the folder that the project was in
    new_history_chosen = Signal()

    def __init__(self, candidates: list[KnownProject], parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Moved project"))
        self._candidates = candidates
        titles = [self.tr("It was at"), self.tr("History")]
        self._table = Table(self.tr("Earlier folders"), titles, numbers=(1,))
        for project in candidates:
            self._table.add([printable(project.root), data_size(project.size)])
        self._table.choose(0)
        keep = forms.push_button(self.tr("&Use this history"), self._relink)
        anew = forms.push_button(self.tr("&Start a new history"), self._anew)
        buttons = forms.button_box(keep, forms.push_button(self.tr("&Not now"), self.reject), anew)
        about = self.tr(
            "Flagpost has the history of a folder that is no longer there. If this is the same "
            "project, its conversations and checkpoints can carry on here. No file changes."
        )
        layout = forms.column(self)
        layout.addWidget(forms.heading(self.tr("Was this project moved or renamed?"), 1.15))
        layout.addWidget(Label(about, "muted", wrap=True))
        layout.addWidget(self._table, 1)
        layout.addWidget(buttons)
        keep.setDefault(True)
        forms.resize(self, 540, 260)

    def _relink(self) -> None:
        root = self._candidates[max(self._table.row(), 0)].root
        self.accept()
        self.relink_chosen.emit(root)

    def _anew(self) -> None:
        self.accept()
        self.new_history_chosen.emit()
