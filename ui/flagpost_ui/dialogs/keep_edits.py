"""The confirmation's "Keep my edits", and the names of a conflict's sides."""

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.base.values import Side
from flagpost_ui.dialogs.conflict_rows import SideWords
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label


def side_words() -> dict[Side, SideWords]:
    """Return what the two sides of its conflicts are called."""
    return {
        "mine": SideWords(
            QCoreApplication.translate("KeepEdits", "Mine"),
            QCoreApplication.translate("KeepEdits", "All &mine"),
            QCoreApplication.translate("KeepEdits", "As now, turns' changes too"),
        ),
        "checkpoint": SideWords(
            QCoreApplication.translate("KeepEdits", "The checkpoint's"),
            QCoreApplication.translate("KeepEdits", "All the &checkpoint's"),
            QCoreApplication.translate("KeepEdits", "The file as it was"),
        ),
    }


def turn_side_words() -> dict[Side, SideWords]:
    """Return what the two sides are called when one turn is undone. Later turns are "mine"."""
    return {
        "mine": SideWords(
            QCoreApplication.translate("KeepEdits", "As it is now"),
            QCoreApplication.translate("KeepEdits", "All as &now"),
            QCoreApplication.translate("KeepEdits", "The file as it is now"),
        ),
        "checkpoint": SideWords(
            QCoreApplication.translate("KeepEdits", "Before the turn"),
            QCoreApplication.translate("KeepEdits", "All as &before"),
            QCoreApplication.translate("KeepEdits", "The file as it was before the turn"),
        ),
    }


def part_side_words() -> dict[Side, SideWords]:
    """Return what the two sides are called when picked hunks and objects are reverted."""
    return {
        "mine": turn_side_words()["mine"],
        "checkpoint": SideWords(
            QCoreApplication.translate("KeepEdits", "Reverted"),
            QCoreApplication.translate("KeepEdits", "All revert&ed"),
            QCoreApplication.translate("KeepEdits", "Without later work"),
        ),
    }


class KeepEdits(QWidget):
    """The check box, with what it means."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box = forms.CheckBox(self.tr("&Keep my edits"))
        self._working = Label(tone="muted")
        self.box.setToolTip(self.tr("Undo only the turns"))
        about = self.tr(
            "Only the turns are undone. What you did between and after them stays, "
            "but edits in other programs during a turn count as the turn's."
        )
        self._about = Label(about, "muted", wrap=True)
        self._about.hide()
        self.box.toggled.connect(self._about.setVisible)
        self.box.toggled.connect(lambda: self.changed.emit())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        first = QHBoxLayout()
        layout.addLayout(first)
        first.addWidget(self.box, 1)
        first.addWidget(self._working)
        layout.addWidget(self._about)

    def show_working(self, working: bool) -> None:
        self._working.setText(self.tr("Working out the list…") if working else "")
