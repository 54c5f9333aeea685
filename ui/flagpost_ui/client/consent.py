"""Asking for the user's consent before Godot runs a project's code."""

from collections.abc import Callable

from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QHBoxLayout, QLineEdit, QWidget
from shiboken6 import isValid

from flagpost import api
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge, OnError
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label


def with_consent(
    bridge: Bridge, parent: QWidget, agreed: Callable[[], object], on_error: OnError
) -> None:
    """Call `agreed` once Godot may and can run the project, asking the user first if need be."""

    def answered(setup: api.GodotSetup) -> None:
        if not isValid(parent):
            return
        if setup.consent and setup.program:
            agreed()
            return
        dialog = ConsentDialog(bridge, parent, setup.program or "")
        dialog.accepted.connect(lambda: agreed())
        dialog.open()

    bridge.call(api.GetGodot(), answered, on_error)


class ConsentDialog(QDialog):
    """Says what running the project means, and takes the path of the user's Godot."""

    def __init__(self, bridge: Bridge, parent: QWidget, program: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Run with Godot"))
        self._bridge = bridge
        self._program = QLineEdit(program, placeholderText=self.tr("The path of Godot's program"))
        self._program.setAccessibleName(self.tr("Godot"))
        self._error = forms.Outcome()
        self._allow = forms.push_button(self.tr("&Allow"), self._save)
        cancel = forms.push_button(self.tr("Cancel"), self.reject)
        row = QHBoxLayout()
        row.addWidget(forms.label_for(self._program, self.tr("&Godot")))
        row.addWidget(self._program, 1)
        row.addWidget(forms.push_button(self.tr("&Browse…"), self._browse))
        uses = self.tr(
            "Flagpost can then play any checkpoint, tell you when a turn stops the game from "
            "loading, and draw changed scenes. It works in a copy, with separate saved games."
        )
        risk = self.tr(
            "This runs the project's scripts with your rights, also in the background and before "
            "you have read what an assistant wrote. You can turn it off in Preferences."
        )
        layout = forms.column(self, 480)
        layout.addWidget(forms.heading(self.tr("Let Godot run copies of this project?"), 1.15))
        layout.addWidget(Label(uses, wrap=True))
        layout.addWidget(Label(risk, wrap=True))
        layout.addLayout(row)
        layout.addWidget(self._error)
        layout.addStretch()
        layout.addWidget(forms.button_box(self._allow, cancel))
        self._allow.setDefault(True)
        self._program.textChanged.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        is_named = self._program.text().strip()
        forms.enable_unless(
            self._allow, "" if is_named else self.tr("Choose Godot's program first")
        )

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.tr("Choose Godot's program"))
        chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
        chooser.fileSelected.connect(lambda p: self._program.setText(QDir.toNativeSeparators(p)))
        chooser.finished.connect(chooser.deleteLater)
        chooser.open()

    def _save(self) -> None:
        def saved(_setup: api.GodotSetup) -> None:
            if isValid(self) and self.isVisible():
                self.accept()

        def failed(error: FlagpostError) -> None:
            if isValid(self):
                self._error.fail(error)

        self._bridge.call(api.AllowGodot(self._program.text()), saved, failed)
