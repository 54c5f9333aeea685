"""A restore or an undo, from its dry run through the confirmation to its end."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from flagpost.api import Restore, Restored, SetPreferences, Stop, UndoRestore, UndoTurn
from flagpost.base.values import Message, Mode
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.confirm import ConfirmDialog, RestoreRequest


class Restoring(QObject):
    """Runs one restore at a time, and asks for confirmation where that is needed."""

    began = Signal()
    changed = Signal()  # `running` has
    ended = Signal()  # it is done, has failed, or was declined
    restored = Signal(object)  # Restored
    failed = Signal(object)
    review_requested = Signal(object)  # a Span

    def __init__(self, bridge: Bridge, activities: Activities, panel: QWidget) -> None:
        super().__init__(panel)
        self.running = False  # not while the confirmation waits for the user
        self.message = ""  # the ID that the latest restore went back to; empty for an undo
        self.retrying = False  # whether that message is to be sent again
        self._always_ask = False
        self._bridge, self._activities, self._panel = bridge, activities, panel

    def start(self, request: RestoreRequest, quote: str, ask: bool = False) -> None:
        """Begin a restore or an undo with its dry run.

        `quote` is the text of the message that the restore goes, or went, back to.

        With `ask`, the confirmation is shown whatever the preferences say.
        """
        if not self.running:
            self._always_ask = ask
            self.message = "" if isinstance(request, UndoRestore) else request.id
            self.retrying = False
            self.began.emit()
            self._run(replace(request, dry_run=True, quick=True), quote)

    def restore(self, message: Message, mode: Mode) -> None:
        self.start(Restore(message.id, mode), message.text)

    def retry(self, message: Message) -> None:
        """Restore to before a message, in order to send it again."""
        if not self.running:
            self.restore(message, "both")
            self.retrying = True

    def offer(self, message: Message) -> None:
        """Ask whether to restore to a message, in place of a confirmation that is waiting."""
        for dialog in self._panel.findChildren(ConfirmDialog):
            dialog.reject()
        self.start(Restore(message.id), message.text, ask=True)

    def restore_keeping_edits(self, message: Message) -> None:
        self.start(Restore(message.id, keep_my_edits=True), message.text)

    def undo_turn(self, message: Message) -> None:
        self.start(UndoTurn(message.id), message.text, ask=True)

    def stop_and_restore(self, message: Message) -> None:
        self._bridge.call(Stop(), lambda _: self.restore(message, "both"), self.failed.emit)

    def undo(self, marker: Message) -> None:
        self.start(UndoRestore(marker.conversation), marker.text)

    def _run(self, request: RestoreRequest, quote: str) -> None:
        title = self.tr("Looking for changes") if request.dry_run else self.tr("Restoring")
        self._activities.run(title, request, partial(self._on_plan, request, quote), self._on_error)
        self._set_running(True)

    def _on_plan(self, request: RestoreRequest, quote: str, plan: Restored) -> None:
        """Take the next step after a plan: finish, ask the user, or run it."""
        agreed = replace(request, dry_run=False, consent=plan.consent())
        if plan.done:
            self._set_running(False)
            self.ended.emit()
            self.restored.emit(plan)
        elif (
            plan.ask
            or self._always_ask
            or not request.dry_run
            or (isinstance(request, Restore) and request.keep_my_edits)
        ):
            self._set_running(False)
            again = not request.dry_run
            dialog = ConfirmDialog(self._bridge, request, plan, quote, self._panel, again=again)
            dialog.confirmed.connect(lambda final, quiet: self._on_confirmed(final, quote, quiet))
            dialog.review_requested.connect(self.review_requested)
            dialog.rejected.connect(self.ended)
            dialog.open()
        else:
            self._run(agreed, quote)

    def _on_confirmed(self, request: RestoreRequest, quote: str, stop_asking: bool) -> None:
        if stop_asking:
            change = SetPreferences({"restore.confirm": False})
            self._bridge.call(change, lambda _: None, self.failed.emit)
        self._run(request, quote)

    def _on_error(self, error: FlagpostError) -> None:
        self._set_running(False)
        self.ended.emit()
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _set_running(self, running: bool) -> None:
        self.running = running
        self.changed.emit()
