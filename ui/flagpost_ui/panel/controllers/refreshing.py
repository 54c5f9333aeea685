"""Keeping what the panel shows up to date: the service says what is stale, and this asks again."""

from PySide6.QtCore import QObject, QTimer, Signal

from flagpost import api
from flagpost.base.values import Event
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.composer.picker import AssistantPicker
from flagpost_ui.panel.controllers.switching import Switching
from flagpost_ui.panel.transcript.feed import Feed
from flagpost_ui.panel.transcript.transcript import Transcript

_RECHECK_MILLISECONDS = 2000


class Refresher(QObject):
    """Loads the status, messages, flags and preferences, at first and whenever they are stale."""

    status = Signal(object)  # ProjectStatus
    preferences = Signal(object)  # PreferenceValues
    problems_stale = Signal()
    failed = Signal(object)  # FlagpostError

    def __init__(
        self,
        bridge: Bridge,
        feed: Feed,
        transcript: Transcript,
        switching: Switching,
        picker: AssistantPicker,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._bridge, self._feed, self._transcript = bridge, feed, transcript
        self._switching, self._picker = switching, picker
        self._recheck = QTimer(self, singleShot=True, interval=_RECHECK_MILLISECONDS)
        self._recheck.timeout.connect(self.ask_status)
        bridge.pushed.connect(self._on_pushed)
        transcript.rows_changed.connect(self._ask_flags)

    def start(self) -> None:
        """Watch the service and load everything. After `failed` it may be called again."""
        self._bridge.watch(self.failed.emit)
        self.ask_all()
        self._ask_preferences()

    def ask_all(self) -> None:
        self._ask_messages()
        self._ask_flags()
        self.ask_status()

    def ask_status(self) -> None:
        self._bridge.ask("status", api.Status(), self._show_status, self.failed.emit)
        self._picker.refresh()

    def _show_status(self, status: api.ProjectStatus) -> None:
        # No event tells that an editor which was only busy answers again.
        if any(editor.problem for editor in status.editors):
            self._recheck.start()
        self.status.emit(status)

    def _on_pushed(self, event: Event) -> None:
        match event:
            case api.ReplyGrew():
                self._feed.grow(event)
            case api.TurnStarted() | api.Invalidated(what="messages"):
                self._ask_messages()
            case api.Invalidated(what="flags"):
                self._ask_flags()
            case api.Invalidated(what="problems"):
                self.problems_stale.emit()
            case api.Invalidated(what="status"):
                self.ask_status()
            case api.Invalidated(what="preferences"):
                self._ask_preferences()

    def _ask_messages(self) -> None:
        self._feed.load("refresh")
        self._switching.refresh()

    def _ask_flags(self) -> None:
        if ids := [row.message.id for row in self._transcript.flagged()]:
            self._bridge.ask("flags", api.Flags(ids), self._show_flags, self.failed.emit)

    def _show_flags(self, states: api.FlagStates) -> None:
        self._transcript.show_flags(states.flags)

    def _ask_preferences(self) -> None:
        request = api.GetPreferences()
        self._bridge.ask("preferences", request, self.preferences.emit, self.failed.emit)
