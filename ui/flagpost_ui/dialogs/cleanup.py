"""Clean up now: says what would go, asks, and then says what went."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from flagpost.api import Cleaned, Cleanup, Losses, SetPreferences
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.text import data_size


class CleanupSection(QWidget):
    """The button for a cleanup, with its progress and outcome. Call `start` on `requested`."""

    requested = Signal()

    def __init__(self, bridge: Bridge, purpose: str = "") -> None:
        super().__init__()
        self._purpose = purpose or self.tr("Says what would go, and asks first")
        self._button = forms.push_button(self.tr("Clean up now…"), self.requested.emit)
        self._activities = Activities(bridge)
        self._outcome = forms.Outcome()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._button, 0, Qt.AlignmentFlag.AlignLeading)
        layout.addWidget(self._activities)
        layout.addWidget(self._outcome)
        self._show_working(False)
        self._request = Cleanup()

    def start(self, unsaved: SetPreferences | None = None) -> None:
        """Say what would go, and ask. `unsaved` preferences hold for this cleanup alone."""
        values, overrides = (unsaved.values, unsaved.overrides) if unsaved else ({}, {})
        self._request = Cleanup(False, values, overrides)
        self._run(Cleanup(True, values, overrides))

    def _run(self, request: Cleanup) -> None:
        self._outcome.say("")
        self._show_working(True)
        on_result = self._ask if request.dry_run else self._on_cleaned
        self._activities.run(self.tr("Cleaning up"), request, on_result, self._on_error)

    def _ask(self, plan: Cleaned) -> None:
        self._show_working(False)
        if not (plan.checkpoints or plan.safety_snapshots or plan.conversations or plan.freed):
            self._outcome.say(self.tr("There is nothing to clean up."))
        elif self.isVisible():
            question = self.tr("Remove what has expired, for good?")
            verb = self.tr("Remove")
            forms.confirm(
                self, question, self._describe_losses(plan), verb, lambda: self._run(self._request)
            )

    def count_lines(self, plan: Cleaned | Losses) -> list[str]:
        """Return a line for each kind of thing that would go."""
        counts = (
            (self.tr("Checkpoints: {0}"), plan.checkpoints),
            (self.tr("Safety snapshots: {0}"), plan.safety_snapshots),
            (self.tr("Idle conversations, with their messages: {0}"), plan.conversations),
        )
        return [text.format(self.locale().toString(count)) for text, count in counts if count]

    def _describe_losses(self, plan: Cleaned) -> str:
        lines = self.count_lines(plan)
        lines.append(self.tr("Space freed: about {0}").format(data_size(plan.freed)))
        stays = self.tr("Your project's files, your messages and all other checkpoints stay.")
        if plan.conversations:
            stays = self.tr("Your project's files and the rest of its history stay.")
        return "\n".join([*lines, "", stays])

    def _on_cleaned(self, cleaned: Cleaned) -> None:
        self._show_working(False)
        self._outcome.say(self.tr("Cleaned up, and freed {0}.").format(data_size(cleaned.freed)))

    def _on_error(self, error: FlagpostError) -> None:
        self._show_working(False)
        self._outcome.fail(error)

    def _show_working(self, working: bool) -> None:
        forms.enable_unless(
            self._button, self.tr("A cleanup is running") if working else "", self._purpose
        )
