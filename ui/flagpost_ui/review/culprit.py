"""The review at which a search ends: the culprit's changes, and the way to undo them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.review.window import ReviewDialog
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.findings import list_problems, name_suspect


class CulpritReview(ReviewDialog):
    """A review under a heading that names the culprit."""

    undo_requested = Signal(object, str)  # an UndoTurn, and its message's text

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(bridge, parent)
        self.setWindowTitle(self.tr("What broke"))
        self._culprit = api.Suspect(None, "user")
        self._heading = forms.heading(scale=1.15)
        self._problems = forms.Outcome()
        self._undo = forms.push_button(self.tr("&Undo only this turn…"), self._request_undo)
        words = QVBoxLayout()
        words.setSpacing(4)
        words.addWidget(self._heading)
        words.addWidget(self._problems)
        row = QHBoxLayout()
        row.addLayout(words, 1)
        row.addWidget(self._undo, 0, Qt.AlignmentFlag.AlignTop)
        if isinstance(layout := self.layout(), QVBoxLayout):
            layout.insertLayout(0, row)

    def open_at(self, culprit: api.Suspect, found: api.Bisected) -> None:
        """Show the changes of a suspect that has any."""
        self._culprit = culprit
        claim = self.tr("It broke with {0}") if found.culprit else self.tr("It may be {0}")
        self._heading.setText(claim.format(name_suspect(culprit)))
        self._problems.say(list_problems(found.problems))
        self._undo.setVisible(culprit.origin == "turn")
        obstacle = "" if culprit.can_undo else self.tr("Its message is archived or deleted")
        forms.enable_unless(self._undo, obstacle, self.tr("Later turns and your own edits stay"))
        if culprit.changes:
            front = printable(found.problems[0].path) if found.problems else ""
            self.open_on(culprit.changes, front=front)

    def _request_undo(self) -> None:
        if self._culprit.id:
            self.accept()
            self.undo_requested.emit(api.UndoTurn(self._culprit.id), self._culprit.text)
