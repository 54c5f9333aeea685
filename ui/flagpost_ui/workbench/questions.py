"""Message boxes that show plain text and start no event loop of their own."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def ask(
    parent: QWidget,
    text: str,
    detail: str,
    answers: dict[Button, Callable[[], object]],
    labels: dict[Button, str] | None = None,
    default: Button = Button.Cancel,
) -> None:
    """Offer these answers and Cancel, which does nothing."""
    box = _box(parent, f"{text}\n\n{detail}")
    for button in (*answers, Button.Cancel):
        box.addButton(button)
    for button, label in (labels or {}).items():
        box.button(button).setText(label)
    box.setDefaultButton(default)
    box.setEscapeButton(Button.Cancel)
    box.finished.connect(lambda result: answers.get(Button(result), lambda: None)())
    box.open()


def warn(parent: QWidget | None, text: str) -> QMessageBox:
    """Open a warning, and return its box."""
    box = _box(parent, text)
    box.open()
    return box


def _box(parent: QWidget | None, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "Flagpost", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
