"""What changed while the user was away from a conversation."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QCoreApplication

from flagpost.api import Drift, Drifted
from flagpost.base.values import Counts
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.changes import ChangedFiles
from flagpost_ui.widgets.controls import discard


class DriftBanner(Banner):
    """Lists the files that changed since a resumed conversation's last turn."""

    def __init__(self, row_actions: RowActions) -> None:
        super().__init__(QCoreApplication.translate("DriftBanner", "Drift"), "muted", "info")
        self._row_actions = row_actions
        self._pending: Drift | None = None
        self._files: ChangedFiles | None = None

    def check(self, conversation: str) -> None:
        self.clear()
        self._pending = Drift(conversation)
        self._row_actions.send(self._pending, self, partial(self._show, self._pending))

    def clear(self) -> None:
        if self._files:
            discard(self._files)
        self._pending = self._files = None
        self.hide()

    def _show(self, request: Drift, drift: Drifted) -> None:
        if request is not self._pending:
            return
        sentences = [drift.git] if drift.git else []
        if drift.changes:
            sentences.insert(0, self.tr("Files changed since this conversation's last turn."))
            counts = Counts(**Counter[str](change.kind for change in drift.changes))
            self._files = ChangedFiles(
                counts, drift.changes, self._row_actions, folded=True, moves_in=drift.span
            )
            self.attach(self._files)
        if sentences:
            self.say(" ".join(sentences))
