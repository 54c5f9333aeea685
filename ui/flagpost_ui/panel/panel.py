"""The panel: it lays out its parts and joins them to the service."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from flagpost import api
from flagpost.base.values import Conversation, Event, Message
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui import saved_state
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.host.documents import Documents, Hosted
from flagpost_ui.host.editor_link import EditorLink
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.banners.conflicts import ConflictBanner
from flagpost_ui.panel.banners.drift import DriftBanner
from flagpost_ui.panel.banners.setup_offer import SetupOffer
from flagpost_ui.panel.banners.size_notice import SizeNotice
from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.panel.composer.picker import AssistantPicker
from flagpost_ui.panel.controllers.dialogs import Windows
from flagpost_ui.panel.controllers.opening import Opening
from flagpost_ui.panel.controllers.refreshing import Facts
from flagpost_ui.panel.controllers.restoring import Restoring
from flagpost_ui.panel.controllers.sending import Sending
from flagpost_ui.panel.controllers.switching import Switching
from flagpost_ui.panel.header import Header
from flagpost_ui.panel.tab_order import follow_reading_order
from flagpost_ui.panel.transcript.actions import Intents
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.panel.transcript.search import SearchBar
from flagpost_ui.panel.transcript.transcript import Transcript
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, ButtonFlow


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
        self._root = root = Path(root).absolute()
        self._shut_down = False
        self._bridge = Bridge(root, python, self)
        self._feed = Feed(self._bridge, self)
        self._intents = Intents(self._bridge, self)
        self._header = Header()
        self._search = SearchBar(self._feed, self._intents)
        self._transcript = Transcript(self._feed, self._intents)
        self._activities = Activities(self._bridge)
        self._size = SizeNotice(self._bridge)
        self._offer = SetupOffer(self._activities)
        self._drift = DriftBanner(self._intents)
        self._remark = Banner(self.tr("Remark"), "muted", "info")
        self._conflicts = ConflictBanner(self._activities)
        self._trouble = Banner(self.tr("Problem"), "danger")
        self._errors = Banner(self.tr("Error"), "danger")
        self._suggestions = ButtonFlow()
        self._composer = Composer(self._bridge, root)
        self._picker = AssistantPicker(self._bridge, self._activities)
        self._sending = Sending(self._activities, self._composer, self._errors, self)
        self._restoring = Restoring(self._bridge, self._activities, self)
        self._switching = Switching(self._bridge, self._feed, self._composer, self)
        self._opening = Opening(self._bridge, self._activities, self)
        self._windows = Windows(self._bridge, self._feed, self)
        self._facts = Facts(
            self._bridge, self._feed, self._transcript, self._switching, self._picker, self
        )
        self._returned = ""
        self._link = None if documents is None else self._announce(root, documents)
        self._lay_out()
        self._connect()
        self._connect_failures()
        self._connect_restoring()
        self._connect_header()
        self._connect_conversations()
        self._connect_assistants()
        self._composer.show_draft(saved_state.take_unsent(root))
        self._open()

    @property
    def busy(self) -> bool:
        """Whether a turn or a restore that began in this panel is running."""
        return self._sending.request is not None or self._restoring.running

    def suggest(self, suggestions: Sequence[tuple[str, str]]) -> None:
        """Offer a button above the composer for each (label, prompt). It sends the prompt."""
        self._suggestions.set_buttons([self._suggestion(*pair) for pair in suggestions])

    def checkpoint_now(self) -> None:
        """Add a note with a checkpoint. What is typed in the composer becomes its text."""
        if self._header.checkpoint.isEnabled():
            self._opening.gate(lambda: self._sending.checkpoint(self._feed.conversation))

    def show_preferences(self) -> None:
        self._windows.preferences.open()

    def show_history(self) -> None:
        """List the safety snapshots and pinned checkpoints."""
        self._windows.history.open()

    def show_coverage(self) -> None:
        """Show what a checkpoint covers, and what it leaves out."""
        self._windows.coverage.open()

    def shutdown(self) -> None:
        """Withdraw the documents, stop this panel's turn and end its threads, for good."""
        if not self._shut_down:
            self._shut_down = True
            saved_state.keep_unsent(self._root, self._switching.unsent())
        if self._link:
            self._link.close()
        self._bridge.shutdown()
        for dialog in self.findChildren(QDialog):
            dialog.reject()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            theme.keep_text_bare(self)
        return super().event(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        follow_reading_order(self)
        return super().focusNextPrevChild(forwards)

    def _announce(self, root: Path, documents: Documents) -> EditorLink:
        name = documents.name or QCoreApplication.applicationName() or self.tr("This application")
        link = EditorLink(name, root, Hosted(root, documents), self)
        link.failed.connect(self._link_failed)
        # A host may delete the panel without shutting it down.
        self.destroyed.connect(lambda: link.close())
        return link

    def _link_failed(self, reason: str) -> None:
        text = self.tr(
            "Flagpost cannot reach this application's documents: {0}. "
            "Save them yourself before each prompt or restore."
        )
        self._errors.say(text.format(reason))

    def _lay_out(self) -> None:
        self.setAccessibleName(self.tr("Flagpost"))
        self.setMinimumWidth(280)
        self.setFocusProxy(self._composer)
        below = QVBoxLayout()
        below.setContentsMargins(8, 6, 8, 4)
        below.setSpacing(6)
        for banner in (
            self._offer,
            self._size,
            self._drift,
            self._remark,
            self._trouble,
            self._conflicts,
            self._errors,
        ):
            below.addWidget(banner)
        below.addWidget(self._activities)
        below.addWidget(self._suggestions)
        below.addWidget(self._composer)
        below.addWidget(self._picker)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._header)
        layout.addWidget(self._search)
        layout.addWidget(self._transcript, 1)
        layout.addLayout(below)

    def _connect(self) -> None:
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.shutdown)
        self._bridge.reconnected.connect(self._trouble.hide)
        self._bridge.pushed.connect(self._pushed)
        self._facts.status.connect(self._show_status)
        self._facts.preferences.connect(self._header.show_preferences)
        self._facts.preferences.connect(self._picker.show_preferences)
        self._offer.changed.connect(self._facts.ask_status)
        self._conflicts.ended.connect(self._facts.ask_status)
        self._opening.ready.connect(self._facts.ask_all)
        self._feed.changed.connect(self._show_busy)
        self._composer.submitted.connect(self._send)
        self._composer.stopped.connect(self._stop)
        self._composer.paged.connect(self._transcript.turn_page)
        self._sending.accepted.connect(self._advanced)
        self._sending.changed.connect(self._work_changed)
        self._intents.review.connect(self._windows.show_review)
        self._intents.pin.connect(self._pin)
        self._intents.file_activated.connect(self.file_activated)

    def _connect_failures(self) -> None:
        """An error answers what the user did. Trouble comes from work that nobody asked for."""
        picker, switching = self._picker, self._switching
        for part in (
            self._offer,
            self._intents,
            self._restoring,
            self._conflicts,
            switching,
            picker,
        ):
            part.failed.connect(self._show_error)
        for signal in (
            self._opening.failed,
            self._facts.failed,
            switching.troubled,
            picker.troubled,
        ):
            signal.connect(self._show_trouble)

    def _connect_restoring(self) -> None:
        intents, restoring = self._intents, self._restoring
        self._composer.rewind_requested.connect(self._rewind)
        intents.rewind.connect(self._rewind)
        intents.restore.connect(restoring.restore)
        intents.restore_keeping_edits.connect(restoring.restore_keeping_edits)
        intents.stop_and_restore.connect(restoring.stop_and_restore)
        intents.undo.connect(restoring.undo)
        self._windows.rewound.connect(restoring.start)
        self._windows.snapshot_picked.connect(self._restore_snapshot)
        restoring.began.connect(self._errors.hide)
        restoring.review_requested.connect(self._windows.show_review_to_confirm)
        restoring.changed.connect(self._work_changed)
        restoring.restored.connect(self._restored)

    def _connect_header(self) -> None:
        header = self._header
        header.checkpoint.clicked.connect(self.checkpoint_now)
        header.preferences.clicked.connect(self.show_preferences)
        header.switcher.clicked.connect(self._windows.show_conversations)
        header.new.clicked.connect(lambda: self._switching.switch(NEW))
        header.search.clicked.connect(self._search.begin)
        header.menu.addAction(self.tr("Rewind…"), self._rewind)
        header.menu.addAction(self.tr("History…"), self.show_history)
        header.menu.addAction(self.tr("Coverage…"), self.show_coverage)
        header.menu.addAction(self.tr("Set up editors…"), self._offer.show_all)
        header.menu.addAction(self.tr("Set up terminal assistants…"), self._offer.show_hooks)
        find = QShortcut(QKeySequence.StandardKey.Find, self)
        find.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        find.activated.connect(self._search.begin)
        self._search.found.connect(self._transcript.show_match)
        self._search.closed.connect(self._composer.setFocus)

    def _connect_conversations(self) -> None:
        switching = self._switching
        forked = self.tr("This is a fork, and the original is kept. No file has changed.")
        self._windows.picked.connect(switching.switch)
        self._windows.conversations_changed.connect(self._facts.ask_all)
        self._intents.fork.connect(switching.fork)
        switching.switched.connect(self._switched)
        switching.resumed.connect(self._drift.look)
        switching.advanced.connect(self._drift.clear)
        switching.forked.connect(lambda: self._remark.say(forked))
        switching.titled.connect(self._header.show_title)

    def _connect_assistants(self) -> None:
        picker = self._picker
        picker.chosen.connect(self._composer.show_assistant)
        picker.chosen.connect(self._offer.show_chosen)
        picker.listed.connect(self._offer.show_assistants)
        picker.command_wanted.connect(lambda: self._windows.preferences.open_at_assistant())
        self._switching.began_elsewhere.connect(self._offer_to_follow)

    def _open(self) -> None:
        self._facts.start()
        self._opening.start()

    def _pushed(self, event: Event) -> None:
        if isinstance(event, api.Summoned):
            window = self.window()
            window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
            window.raise_()
            window.activateWindow()
            if event.id:
                self._bridge.call(api.FindMessage(event.id), self._offer_restore, self._show_error)

    def _offer_restore(self, found: api.Found) -> None:
        # A feed with no conversation yet finds the latest by itself.
        if self._feed.conversation and self._switching.allowed:
            self._switching.switch(found.message.conversation)
        self._restoring.offer(found.message)

    def _show_status(self, status: api.ProjectStatus) -> None:
        self._header.show_status(status)
        self._transcript.show_outside(status.busy_outside)
        self._size.show_status(status)
        self._offer.show_status(status)
        self._conflicts.show_conflicts(status.conflicts)

    def _show_trouble(self, error: FlagpostError) -> None:
        if not isinstance(error, Cancelled):
            choices = [(self.tr("Try again"), self._open), (self.tr("Dismiss"), self.setFocus)]
            self._trouble.say(str(error), choices)

    def _show_error(self, error: FlagpostError) -> None:
        self._errors.say(str(error))

    def _work_changed(self) -> None:
        self._show_busy()
        if not self.busy:
            self._facts.ask_all()

    def _show_busy(self) -> None:
        turn = isinstance(self._sending.request, api.Send) or bool(self._feed.running)
        busy = turn or self.busy
        self._composer.show_state(busy=busy, turn=turn)
        self._header.show_busy(busy)
        self._switching.allowed = not self._sending.waiting and not self._restoring.running
        self._header.allow_switching(self._switching.allowed)
        self._transcript.show_busy(busy)
        self._suggestions.setEnabled(not busy)
        wait = self.tr("Wait for the running turn or restore to end")
        self._suggestions.setToolTip(wait if busy else "")

    def _suggestion(self, label: str, prompt: str) -> Button:
        button = Button(label, look="outlined")
        button.setAccessibleDescription(prompt)
        button.clicked.connect(lambda: self._send(prompt))
        return button

    def _send(self, prompt: str = "") -> None:
        self._opening.gate(lambda: self._sending.send(self._feed.conversation, prompt))

    def _advanced(self, conversation: str | None) -> None:
        self._switching.adopt(conversation)
        self._drift.clear()
        self._remark.hide()
        self._transcript.show_newest()
        self._show_busy()

    def _switched(self) -> None:
        self._search.end()
        self._transcript.clear()
        self._drift.clear()
        self._remark.hide()
        self._errors.hide()
        self._composer.setFocus()

    def _offer_to_follow(self, conversation: Conversation) -> None:
        text = self.tr("{0} has a new prompt in another conversation.")
        show = (self.tr("Show it"), lambda: self._switching.follow(conversation.id))
        stay = (self.tr("Stay here"), self.setFocus)
        self._remark.say(text.format(conversation.terminal), [show, stay])

    def _pin(self, message: Message) -> None:
        request = api.Pin(message.id, not message.pinned)
        self._bridge.call(request, lambda _: self._facts.ask_all(), self._show_error)

    def _stop(self) -> None:
        if self._sending.request:
            self._sending.stop()
        else:
            self._bridge.call(api.Stop(), lambda _: None, self._show_error)

    def _rewind(self, message: Message | None = None) -> None:
        if self.busy or self._feed.running:
            self._remark.say(self.tr("Wait for the running turn or restore to end, then rewind."))
        else:
            self._windows.show_rewind(message)

    def _restore_snapshot(self, snapshot: str, label: str) -> None:
        conversation = self._feed.conversation or NEW
        self._restoring.start(api.Restore(snapshot, "files", conversation=conversation), label)

    def _restored(self, restored: api.Restored) -> None:
        # Text that an earlier restore returned, and nobody has touched, is not the user's typing.
        if self._composer.text() == self._returned and restored.messages:
            self._composer.take(self._returned)
        self._composer.give_back(restored.text)
        self._returned = restored.text or self._returned
        self._advanced(None)
