"""Opening a project: the survey, any question that it raises, and then the first snapshot."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.first_snapshot import LargeProjectDialog, MovedProjectDialog


class Opening(QObject):
    """Takes a project to its first snapshot, and holds messages back until that is agreed to."""

    ready = Signal()
    failed = Signal(object)  # FlagpostError

    def __init__(self, bridge: Bridge, activities: Activities, parent: QWidget) -> None:
        super().__init__(parent)
        self._bridge = bridge
        self._activities = activities
        self._panel = parent
        self._state: Literal["ready", "deciding", "postponed"] = "ready"
        self._waiting: Callable[[], None] | None = None
        self._wants_new_history = False
        # Kept once made, since answers to its requests may arrive after it is closed.
        self._notice: LargeProjectDialog | None = None

    def start(self) -> None:
        if self._state != "deciding":
            self._state = "deciding"
            title = self.tr("Opening the project")
            self._activities.run(title, api.Survey(), self._on_surveyed, self._on_survey_failed)

    def when_ready(self, proceed: Callable[[], None]) -> None:
        """Call `proceed` once a snapshot may be taken, or never if the user puts that off.

        Only the latest waits, so that pressing Enter twice sends once.
        """
        if self._state == "ready":
            proceed()
        else:
            self._waiting = proceed
            self.start()

    def _on_surveyed(self, survey: api.Surveyed) -> None:
        if survey.moved_from and not self._wants_new_history:
            offer = MovedProjectDialog(survey.moved_from, self._panel)
            offer.relink_chosen.connect(self._relink)
            offer.new_history_chosen.connect(partial(self._start_anew, survey))
            self._ask(offer)
        elif survey.large:
            self._warn(survey.large)
        else:
            self._prepare()

    def _ask(self, question: QDialog) -> None:
        question.rejected.connect(self._postpone)
        question.open()

    def _warn(self, covered: api.Covered) -> None:
        if self._notice:
            self._notice.show_covered(covered)
            self._notice.open()
        else:
            self._notice = LargeProjectDialog(self._bridge, covered, self._panel)
            self._notice.accepted.connect(self._prepare)
            self._ask(self._notice)

    def _start_anew(self, survey: api.Surveyed) -> None:
        self._wants_new_history = True
        self._on_surveyed(survey)

    def _relink(self, old_root: str) -> None:
        title = self.tr("Bringing the history over")
        request = api.Relink(old_root)
        self._activities.run(title, request, lambda _: self._prepare(), self._on_relink_failed)

    def _prepare(self) -> None:
        title = self.tr("Opening the project")
        if self._wants_new_history:  # a message that came first would follow the rename
            request = api.Prepare(new_history=True)
            self._activities.run(title, request, self._on_begun_anew, self._on_survey_failed)
            return
        self._activities.run(title, api.Prepare(), lambda _: self.ready.emit(), self.failed.emit)
        self._proceed()

    def _on_begun_anew(self, _done: api.Done) -> None:
        self.ready.emit()
        self._proceed()

    def _proceed(self) -> None:
        self._state = "ready"
        proceed = self._waiting
        self._waiting = None
        if proceed:
            proceed()

    def _postpone(self) -> None:
        self._state = "postponed"
        self._waiting = None

    def _on_survey_failed(self, error: FlagpostError) -> None:
        # A message must still reach its own error, which offers Send anyway.
        if isinstance(error, Cancelled):
            self._postpone()
        else:
            self._proceed()
        self.failed.emit(error)

    def _on_relink_failed(self, error: FlagpostError) -> None:
        self._postpone()
        self.failed.emit(error)
