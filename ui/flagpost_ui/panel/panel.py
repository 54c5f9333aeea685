"""The panel: it connects its widgets, its controllers and the service."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QMetaMethod, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from flagpost import api
from flagpost.api import RecordSave
from flagpost.base.paths import printable
from flagpost.base.values import Conversation, Message
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.setup import SetupDialog
from flagpost_ui.host.documents import Documents, HostAdapter
from flagpost_ui.host.editor_link import EditorLink
from flagpost_ui.panel.controllers.dialogs import DialogOpener
from flagpost_ui.panel.controllers.drafts import Drafts
from flagpost_ui.panel.controllers.opening import Opening
from flagpost_ui.panel.controllers.own_saves import OwnSaves
from flagpost_ui.panel.controllers.playing import Playing
from flagpost_ui.panel.controllers.preloading import Preloader
from flagpost_ui.panel.controllers.queueing import Queueing
from flagpost_ui.panel.controllers.refreshing import Refresher
from flagpost_ui.panel.controllers.restoring import Restoring
from flagpost_ui.panel.controllers.sending import Sending
from flagpost_ui.panel.controllers.summoning import Summoning
from flagpost_ui.panel.controllers.switching import Switching
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.panel.view import PanelView
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button
from flagpost_ui.widgets.tab_order import follow_reading_order


class Panel(QWidget):
    """A project's conversation, with a flag on each message. Call `shutdown` before closing it.

    `documents` are saved before each checkpoint and reloaded after a restore, until `shutdown`.
    `python` is the interpreter that runs the service, for hosts where none is found.
    """

    file_activated = Signal(str)  # a changed file was clicked; the path is relative, with "/"

    def __init__(
        self,
        root: Path | str,
        parent: QWidget | None = None,
        *,
        documents: Documents | None = None,
        python: str | None = None,
    ) -> None:
        super().__init__(parent)
        root = Path(root).absolute()
        self._bridge = Bridge(root, python, self)
        self._feed = Feed(self._bridge, self)
        self._row_actions = RowActions(root, self._bridge, self)
        self._view = PanelView(root, self._bridge, self._feed, self._row_actions)
        self._drafts = Drafts(root, self._view.composer, self._feed, self)
        self._sending = Sending(self._view.activities, self._view.composer, self._view.errors, self)
        self._queueing = Queueing(
            self._view.queue, self._view.composer, self._feed, self._sending, self._drafts
        )
        self._restoring = Restoring(self._bridge, self._view.activities, self)
        self._switching = Switching(
            root, self._bridge, self._feed, self._view.composer, self._drafts, self
        )
        self._summoning = Summoning(
            self._bridge, self._feed, self._switching, self._restoring, self
        )
        self._opening = Opening(self._bridge, self._view.activities, self)
        self._playing = Playing(self._bridge, self._view.activities, self._view.game, self)
        self._own_saves = OwnSaves(self._bridge)
        self._dialogs = DialogOpener(self._bridge, self._feed, self)
        Preloader(self)
        self._refresher = Refresher(
            self._bridge,
            self._feed,
            self._view.transcript,
            self._switching,
            self._view.picker,
            self,
        )
        self._link = None if documents is None else self._register_as_editor(root, documents)
        self.setAccessibleName(self.tr("Flagpost"))
        self.setMinimumWidth(280)
        self.setFocusProxy(self._view.composer)
        self._view.lay_out(self)
        self._connect()
        self._connect_failures()
        self._connect_restoring()
        self._connect_header()
        self._connect_conversations()
        self._connect_assistants()
        self._drafts.recover()
        self._switching.reopen()
        self._open()

    @property
    def busy(self) -> bool:
        """Whether a turn or a restore that began in this panel is running."""
        return self._sending.request is not None or self._restoring.running

    def suggest(self, suggestions: Sequence[tuple[str, str]]) -> None:
        """Offer a button above the composer for each (label, prompt). It sends the prompt."""
        self._view.suggestions.set_buttons([self._make_suggestion(*pair) for pair in suggestions])

    def checkpoint_now(self) -> None:
        """Add a note with a checkpoint. What is typed in the composer stays there."""
        if self._view.header.checkpoint.isEnabled():
            self._opening.when_ready(lambda: self._sending.checkpoint(self._feed.conversation))

    def record_save(self, path: str, before: bytes | None, after: bytes) -> None:
        """Say that the user has saved a file, so that a running turn is not its author."""
        self._own_saves.report(RecordSave(path, before, after))

    def new_conversation(self) -> None:
        """Show an empty conversation, which the next message starts."""
        if self._switching.allowed:
            self._switching.switch(NEW)
            self.setFocus()

    def show_preferences(self) -> None:
        self._dialogs.preferences.open()

    def show_history(self) -> None:
        """List the safety snapshots and pinned checkpoints."""
        self._dialogs.history.open()

    def show_versions(self, path: str) -> None:
        """List the versions of a file, which is named from the project's root."""
        self._dialogs.show_versions(path)

    def show_deleted_files(self) -> None:
        """List the deleted files, to bring one back."""
        self._dialogs.deleted_files.open()

    def show_coverage(self) -> None:
        """Show what a checkpoint covers, and what it leaves out."""
        self._dialogs.coverage.open()

    def show_setup(self, *, checkpoint: bool = False) -> None:
        """Offer to set up the engines and assistants. A new project also wants a `checkpoint`."""

        def show() -> None:
            if checkpoint:
                self.checkpoint_now()
            self._setup.show_assistants(self._view.picker.assistants)
            self._setup.open()
            self._refresher.ask_status()

        self._opening.when_ready(show)

    @cached_property
    def _setup(self) -> SetupDialog:
        dialog, picker = SetupDialog(self._bridge, self), self._view.picker
        self._refresher.status.connect(dialog.show_status)
        picker.listed.connect(dialog.show_assistants)
        picker.failed.connect(dialog.show_error)
        dialog.assistant_picked.connect(picker.choose)
        dialog.changed.connect(self._refresher.ask_status)
        return dialog

    def shutdown(self) -> None:
        """Withdraw the documents, stop this panel's turn and end its threads, for good."""
        self._drafts.close()
        if self._link:
            self._link.close()
        self._bridge.shutdown()
        for dialog in self.findChildren(QDialog):
            dialog.reject()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            theme.exempt_text_from_style_sheet(self)
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        focused = self.focusWidget()
        if self.isVisible() and focused and not (focused.isVisible() and focused.isEnabled()):
            # Qt would pick some other button, which the next typed space would press.
            self._view.composer.setFocus()
            return True
        follow_reading_order(self)
        return super().focusNextPrevChild(forwards)

    def _register_as_editor(self, root: Path, documents: Documents) -> EditorLink:
        """Make the host's documents an editor of the project."""
        name = documents.name or QCoreApplication.applicationName() or self.tr("This application")
        link = EditorLink(name, root, HostAdapter(root, documents), self)
        link.failed.connect(self._on_link_failed)
        # A host may delete the panel without shutting it down.
        self.destroyed.connect(lambda: link.close())
        return link

    def _on_link_failed(self, reason: str) -> None:
        text = self.tr(
            "Flagpost cannot reach this application's documents: {0}. "
            "Save them yourself before each prompt or restore."
        )
        self._view.errors.say(text.format(reason))

    def _connect(self) -> None:
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.shutdown)
        self._bridge.reconnected.connect(self._view.problem.hide)
        self._bridge.recovered.connect(self._view.recovery.say)
        self._refresher.status.connect(self._show_status)
        self._refresher.preferences.connect(self._view.header.show_preferences)
        self._refresher.preferences.connect(self._view.picker.show_preferences)
        self._view.setup_offer.changed.connect(self._refresher.ask_status)
        self._view.conflicts.ended.connect(self._refresher.ask_status)
        self._opening.ready.connect(self._refresher.ask_all)
        self._feed.changed.connect(self._show_busy)
        self._view.composer.submitted.connect(self._send)
        self._view.composer.stopped.connect(self._stop)
        self._view.composer.paged.connect(self._view.transcript.turn_page)
        self._sending.accepted.connect(self._show_newest)
        self._sending.recorded.connect(self._drafts.remember_sent)
        self._sending.changed.connect(self._on_work_changed)
        self._row_actions.review.connect(self._dialogs.show_review)
        self._row_actions.review_problem.connect(self._dialogs.show_problem)
        self._row_actions.fix_requested.connect(self._view.composer.add_prompt)
        self._refresher.problems_stale.connect(self._row_actions.problems_stale)
        self._row_actions.review_file.connect(self._dialogs.show_review_of_file)
        self._row_actions.versions.connect(self.show_versions)
        self._row_actions.play.connect(self._playing.play)
        self._row_actions.bisect.connect(self._dialogs.show_bisect)
        self._row_actions.focus_released.connect(self._view.composer.setFocus)
        self._row_actions.pin.connect(self._pin)
        self._row_actions.file_activated.connect(self._open_file)
        self._row_actions.change_activated.connect(self._open_file)

    def _connect_failures(self) -> None:
        """Send failures to two banners.

        An error answers what the user did. A problem comes from work that nobody asked for.
        """
        picker = self._view.picker
        switching = self._switching
        for part in (
            self._view.setup_offer,
            self._view.load_check,
            self._row_actions,
            self._restoring,
            self._summoning,
            self._playing,
            self._view.conflicts,
            switching,
            picker,
        ):
            part.failed.connect(self._show_error)
        for signal in (
            self._opening.failed,
            self._refresher.failed,
            switching.refresh_failed,
            picker.refresh_failed,
        ):
            signal.connect(self._show_background_error)

    def _connect_restoring(self) -> None:
        row_actions = self._row_actions
        restoring = self._restoring
        self._view.composer.rewind_requested.connect(self._rewind)
        row_actions.rewind.connect(self._rewind)
        row_actions.restore.connect(restoring.restore)
        row_actions.restore_keeping_edits.connect(restoring.restore_keeping_edits)
        row_actions.retry.connect(restoring.retry)
        row_actions.undo_turn.connect(restoring.undo_turn)
        row_actions.stop_and_restore.connect(restoring.stop_and_restore)
        row_actions.undo.connect(restoring.undo)
        self._dialogs.rewound.connect(restoring.start)
        self._dialogs.undo_requested.connect(lambda undo, text: restoring.start(undo, text, True))
        self._dialogs.snapshot_picked.connect(self._restore_snapshot)
        restoring.began.connect(self._view.errors.hide)
        restoring.review_requested.connect(self._dialogs.show_review_to_confirm)
        restoring.changed.connect(self._show_busy)
        restoring.ended.connect(self._on_work_changed)
        restoring.restored.connect(self._on_restored)

    def _connect_header(self) -> None:
        header = self._view.header
        header.checkpoint.clicked.connect(self.checkpoint_now)
        header.preferences.clicked.connect(self.show_preferences)
        header.switcher.clicked.connect(self._dialogs.show_conversations)
        header.new.clicked.connect(self.new_conversation)
        header.search.clicked.connect(self._view.search.begin)
        header.menu.addAction(self.tr("Rewind…"), self._rewind)
        header.menu.addAction(self.tr("Find what broke…"), lambda: self._dialogs.show_bisect())
        header.menu.addAction(self.tr("History…"), self.show_history)
        header.menu.addAction(self.tr("Deleted files…"), self.show_deleted_files)
        header.menu.addAction(self.tr("Coverage…"), self.show_coverage)
        header.menu.addAction(self.tr("Set up engine and assistants…"), self.show_setup)
        find = QShortcut(QKeySequence.StandardKey.Find, self)
        find.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        find.activated.connect(self._view.search.begin)
        self._view.search.found.connect(self._view.transcript.show_match)
        self._view.search.closed.connect(self._view.composer.setFocus)
        self._view.transcript.jumped.connect(self._view.composer.setFocus)

    def _connect_conversations(self) -> None:
        switching = self._switching
        forked = self.tr("This is a fork, and the original is kept. No file has changed.")
        self._dialogs.picked.connect(switching.switch)
        self._dialogs.message_picked.connect(self._go_to)
        self._dialogs.conversations_changed.connect(self._refresher.ask_all)
        self._row_actions.fork.connect(switching.fork)
        switching.switched.connect(self._on_switched)
        switching.resumed.connect(self._view.drift.check)
        switching.advanced.connect(self._view.drift.clear)
        switching.forked.connect(lambda: self._view.remark.say(forked))
        switching.running_elsewhere.connect(self._view.turn_elsewhere.point_to)
        self._view.turn_elsewhere.picked.connect(switching.switch)
        switching.titled.connect(self._view.header.show_title)

    def _connect_assistants(self) -> None:
        picker = self._view.picker
        picker.chosen.connect(self._view.composer.show_assistant)
        picker.chosen.connect(self._view.setup_offer.show_chosen)
        picker.listed.connect(self._view.setup_offer.show_assistants)
        picker.commands_listed.connect(self._view.composer.completion.set_commands)
        self._view.composer.completion.commands_wanted.connect(picker.ask_commands)
        picker.signed_in.connect(self._view.errors.hide)
        picker.command_wanted.connect(lambda: self._dialogs.preferences.open_at_assistant())
        self._switching.began_elsewhere.connect(self._offer_to_follow)

    def _open(self) -> None:
        self._refresher.start()
        self._opening.start()

    def _show_status(self, status: api.ProjectStatus) -> None:
        self._view.header.show_status(status)
        self._view.transcript.show_terminal_agent(status.busy_outside)
        self._view.size_notice.show_status(status)
        self._view.setup_offer.show_status(status)
        self._view.conflicts.show_conflicts(status.conflicts)

    def _show_background_error(self, error: FlagpostError) -> None:
        if not isinstance(error, Cancelled):
            choices = [(self.tr("Try again"), self._open), (self.tr("Dismiss"), self.setFocus)]
            self._view.problem.say(str(error), choices)

    def _show_error(self, error: FlagpostError) -> None:
        self._view.errors.say(str(error))

    def _on_work_changed(self) -> None:
        self._show_busy()
        if not self.busy:
            self._refresher.ask_all()

    def _show_busy(self) -> None:
        turn = isinstance(self._sending.request, api.Send) or bool(self._feed.running)
        busy = turn or self.busy
        can_queue = isinstance(self._sending.request, api.Send) and not self._sending.waiting
        self._view.composer.show_state(busy=busy, turn=turn, can_queue=can_queue)
        self._view.queue.setEnabled(not self._restoring.running)
        self._view.header.show_busy(busy)
        self._switching.allowed = not self._sending.waiting and not self._restoring.running
        self._view.header.allow_switching(self._switching.allowed)
        self._view.transcript.show_busy(busy)
        self._view.suggestions.setEnabled(not busy)
        wait = self.tr("Wait for the running turn or restore to end")
        self._view.suggestions.setToolTip(wait if busy else "")

    def _make_suggestion(self, label: str, prompt: str) -> Button:
        button = Button(label, variant="outlined")
        button.setAccessibleDescription(prompt)
        button.clicked.connect(lambda: self._send(prompt))
        return button

    def _send(self, prompt: str = "") -> None:
        self._opening.when_ready(lambda: self._sending.send(self._feed.conversation, prompt))

    def _show_newest(self, conversation: str | None) -> None:
        """Show the conversation's end, after a message or a restore was added there."""
        self._switching.adopt(conversation)
        self._view.drift.clear()
        self._view.remark.hide()
        self._view.transcript.show_newest()
        self._show_busy()

    def _on_switched(self) -> None:
        self._view.search.end()
        self._view.transcript.clear()
        self._view.drift.clear()
        self._view.remark.hide()
        self._view.errors.hide()
        self._view.composer.setFocus()

    def _go_to(self, message: api.MessageLink) -> None:
        if message.conversation != self._feed.conversation and not self._switching.allowed:
            wait = self.tr(
                "That message is in another conversation. Wait for this one's work to end."
            )
            self._view.remark.say(wait)
            return
        self._view.search.end()
        self._switching.switch(message.conversation)
        self._view.transcript.show_match(message.position, "")

    def _offer_to_follow(self, conversation: Conversation) -> None:
        text = self.tr("{0} has a new prompt in another conversation.")
        show = (self.tr("Show it"), lambda: self._switching.follow(conversation.id))
        stay = (self.tr("Stay here"), self.setFocus)
        self._view.remark.say(text.format(conversation.terminal), [show, stay])

    def _open_file(self, path: str, span: api.Span | None = None) -> None:
        """Have the host open a file. If no host listens, show what changed in it."""
        if self.isSignalConnected(QMetaMethod.fromSignal(self.file_activated)):
            self.file_activated.emit(path)
        elif span:
            self._dialogs.show_review_of_file(span, printable(path))
        else:
            self.show_versions(path)

    def _pin(self, message: Message) -> None:
        request = api.Pin(message.id, not message.pinned)
        self._bridge.call(request, lambda _: self._refresher.ask_all(), self._show_error)

    def _stop(self) -> None:
        if self._sending.request:
            self._sending.stop()
        else:
            self._bridge.call(api.Stop(), lambda _: None, self._show_error)

    def _rewind(self, message: Message | None = None) -> None:
        if self.busy or self._feed.running:
            self._view.remark.say(
                self.tr("Wait for the running turn or restore to end, then rewind.")
            )
        else:
            self._dialogs.show_rewind(message)

    def _restore_snapshot(self, snapshot: str, label: str) -> None:
        conversation = self._feed.conversation or NEW
        self._restoring.start(api.Restore(snapshot, "files", conversation=conversation), label)

    def _on_restored(self, restored: api.Restored) -> None:
        message = self._restoring.message
        if self._restoring.retrying:
            self._queueing.add(self._drafts.of_message(message, restored.text))
        else:
            self._drafts.return_prompt(restored, message)
        self._show_newest(None)
