"""Coverage: what a checkpoint holds, what it leaves out, and why."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from flagpost.api import Covered
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.folders import LEAST_WIDTH, BigFolders
from flagpost_ui.dialogs.plan import Group, GroupList
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import data_size, file_count


class CoverageDialog(QDialog):
    """Lists the biggest folders, and the paths that a checkpoint leaves out."""

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Coverage"))
        self._total = forms.heading(self.tr("What a checkpoint covers"), 1.15)
        self._rest = Label(tone="muted", wrap=True)
        self._lapses = Label(tone="warning", wrap=True)
        self._lapses.hide()
        self._folders = BigFolders(bridge)
        self._folders.changed.connect(self._show_covered)
        self._uncovered = GroupList(self.tr("Not covered"))
        self._uncovered.hide()
        layout = forms.column(self, LEAST_WIDTH)
        layout.addWidget(self._total)
        layout.addWidget(self._lapses)
        layout.addWidget(self._folders, 3)
        layout.addWidget(self._rest)
        layout.addWidget(self._uncovered, 2)
        close = forms.push_button(self.tr("Close"), self.reject)
        layout.addWidget(forms.button_box(None, close))
        close.setDefault(True)
        close.setFocus()
        forms.resize(self, 620, 580)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._folders.load()

    def _show_covered(self, covered: Covered) -> None:
        total = self.tr("A checkpoint covers {files}, {size}")
        self._total.setText(
            total.format(files=file_count(covered.files), size=data_size(covered.size))
        )
        self._lapses.setText("\n\n".join(covered.lapses))
        self._lapses.setVisible(bool(covered.lapses))
        some = bool(covered.skipped or covered.left_out)
        self._rest.setText("" if some else self.tr("Nothing is left out, and nothing is skipped."))
        self._rest.setVisible(not some)
        self._uncovered.setVisible(some)
        self._uncovered.show_groups(
            [
                Group(self.tr("Skipped"), "warning", "warning", covered.skipped),
                Group(self.tr("Left out by a rule"), "left-alone", "muted", covered.left_out),
            ]
        )
