"""The list of keys that the Help menu shows."""

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMainWindow, QScrollArea, QWidget

from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label


class KeysDialog(QDialog):
    """Lists the message box's keys, and the shortcut of each item in the window's menus."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle(self.tr("Keyboard Shortcuts"))
        page = QWidget()
        grid = QGridLayout(page)
        grid.setHorizontalSpacing(16)
        grid.setColumnStretch(1, 1)
        for title, keys in (
            (self.tr("In the message box"), self._message_box_keys()),
            (self.tr("Anywhere in the window"), _menu_keys(window)),
        ):
            grid.addWidget(forms.heading(title), grid.rowCount(), 0, 1, 2)
            for key, purpose in keys:
                row = grid.rowCount()
                grid.addWidget(Label(key, "muted"), row, 0)
                grid.addWidget(Label(purpose, wrap=True), row, 1)
        area = QScrollArea(widgetResizable=True)
        area.setAccessibleName(self.windowTitle())
        area.setWidget(page)
        layout = forms.column(self)
        layout.addWidget(area)
        layout.addWidget(forms.button_box(None, forms.push_button(self.tr("Close"), self.reject)))
        forms.resize(self, 440, 680)

    def _message_box_keys(self) -> list[tuple[str, str]]:
        return [
            (_native("Enter"), self.tr("Send")),
            (_native("Shift+Enter"), self.tr("Start a new line")),
            (_native("Up"), self.tr("Recall an earlier prompt")),
            (_native("Esc"), self.tr("Stop the running turn")),
            (_native("Esc, Esc"), self.tr("Rewind, when the box is empty")),
            (_native("PgUp, PgDown"), self.tr("Scroll the conversation")),
            (_native("Shift+Tab"), self.tr("Go up to a question, a flag or Undo")),
            (_native("Ctrl+F"), self.tr("Search the conversation")),
            ("@", self.tr("Attach a file of the project")),
            ("/", self.tr("List the assistant's commands")),
            ("!", self.tr("Run a shell command")),
        ]


def _native(keys: str | QKeySequence) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def _menu_keys(window: QMainWindow) -> list[tuple[str, str]]:
    actions: list[QAction] = []
    for menu in window.menuBar().findChildren(QWidget):
        actions += [action for action in menu.actions() if not action.shortcut().isEmpty()]
    return [(_native(each.shortcut()), forms.accessible_name(each.text())) for each in actions]
