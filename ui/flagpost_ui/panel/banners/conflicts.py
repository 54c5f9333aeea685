"""Documents with unsaved edits whose files have changed, resolved one at a time."""

from typing import Literal

from PySide6.QtCore import QCoreApplication, Signal

from flagpost.api import PickSide
from flagpost.base.paths import printable
from flagpost.base.values import Conflict
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.panel.banners.banner import Banner


class ConflictBanner(Banner):
    """Asks which side to keep for the first conflict."""

    ended = Signal()
    failed = Signal(object)

    def __init__(self, activities: Activities) -> None:
        super().__init__(QCoreApplication.translate("ConflictBanner", "Conflict"), "warning")
        self._activities = activities
        self._conflicts: list[Conflict] = []

    def show_conflicts(self, conflicts: list[Conflict]) -> None:
        if conflicts == self._conflicts:
            return
        self._conflicts = conflicts
        if not conflicts:
            self.hide()
            return
        first = conflicts[0]
        text = self.tr(
            "{path} changed on disk, and has unsaved edits in {editor}. "
            "The version that you do not keep goes into a safety snapshot."
        ).format(path=printable(first.path), editor=printable(first.editor))
        if len(conflicts) > 1:
            text += "\n" + self.tr("%Ln more after this one.", "", len(conflicts) - 1)
        self.say(
            text,
            [
                (self.tr("Keep my edits"), lambda: self._pick(first, "editor")),
                (self.tr("Keep the file on disk"), lambda: self._pick(first, "disk")),
            ],
        )

    def _pick(self, conflict: Conflict, keep: Literal["editor", "disk"]) -> None:
        title = self.tr("Resolving the conflict")
        self._activities.run(title, PickSide(conflict.path, keep), self._on_ended, self._on_error)

    def _on_ended(self, _answer: object) -> None:
        self._conflicts = []
        self.ended.emit()

    def _on_error(self, error: FlagpostError) -> None:
        self.failed.emit(error)
        self._on_ended(error)
