"""One of Flagpost's remarks under a message or a marker."""

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.base.values import Message
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.widgets.controls import Button, Remark

_INDENT = 21  # so that the button's label begins under the sentence


def make_mention(sentence: str, message: Message, row_actions: RowActions) -> QWidget:
    """Return a mention's widget, with a button if it names a file's earlier version."""
    version = next((each for each in message.earlier_versions if each.mention == sentence), None)
    if version is None:
        return Remark("info", sentence)
    button = Button(QCoreApplication.translate("Mention", "Show earlier version"), tone="accent")
    button.clicked.connect(lambda: row_actions.review.emit(version))
    row = QHBoxLayout()
    row.setContentsMargins(_INDENT, 0, 0, 0)
    row.addWidget(button, 0, Qt.AlignmentFlag.AlignLeading)
    widget = QWidget()
    layout = QVBoxLayout(widget)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    layout.addWidget(Remark("warning", sentence, "warning"))
    layout.addLayout(row)
    return widget
