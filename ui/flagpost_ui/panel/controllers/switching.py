"""Which conversation the panel shows."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from flagpost.api import ConversationList, Conversations, Fork, Forked
from flagpost.base.values import Conversation, Message
from flagpost.errors import FlagpostError
from flagpost_ui import saved_state
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.panel.controllers.drafts import Drafts
from flagpost_ui.panel.transcript.feed import NEW, Feed


class Switching(QObject):
    """Switches between conversations, and follows those that a terminal begins."""

    switched = Signal()  # the former conversation was left
    resumed = Signal(str)  # one that has messages already is shown
    advanced = Signal()  # the one shown has another message
    forked = Signal()
    titled = Signal(str, str)  # and the terminal agent that feeds it, if any
    began_elsewhere = Signal(object)  # a terminal's Conversation, which was not followed
    running_elsewhere = Signal(object)  # the Conversation whose turn is out of sight, or None
    failed = Signal(object)  # what the user asked for
    refresh_failed = Signal(object)  # work that nobody asked for

    def __init__(
        self,
        root: Path,
        bridge: Bridge,
        feed: Feed,
        composer: Composer,
        drafts: Drafts,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._bridge, self._feed, self._composer = bridge, feed, composer
        self._drafts = drafts
        self._known: dict[str, Conversation] = {}
        self._opening = True
        self._listed_once = self._picked = False
        self._root = root
        self._saved = saved_state.saved_conversation(root)
        self.allowed = True
        feed.changed.connect(self._on_loaded)
        feed.failed.connect(self._on_feed_failed)

    def reopen(self) -> None:
        """Show the conversation that was shown last. With none, the feed finds the latest."""
        if self._saved:
            self._opening = self._saved != NEW
            self._feed.show(self._saved)

    def switch(self, conversation: str) -> None:
        if conversation != (self._feed.conversation or NEW):
            self._picked = True
            self._show(conversation)
            if conversation != NEW:
                self.resumed.emit(conversation)

    def follow(self, conversation: str) -> None:
        """Show a terminal's conversation, and those that begin after it."""
        if self.allowed:
            self._picked = False
            self._show(conversation)

    def adopt(self, conversation: str | None) -> None:
        """Follow a new conversation once it has begun. None stands for the latest."""
        if self._feed.conversation in (None, NEW):
            self._opening = False
            self._feed.show(conversation)
            self.refresh()

    def fork(self, message: Message) -> None:
        self._bridge.call(Fork(message.id), partial(self._on_forked, message), self.failed.emit)

    def refresh(self) -> None:
        self._bridge.ask(
            "conversations", Conversations(), self._on_listed, self.refresh_failed.emit
        )

    def _show(self, conversation: str) -> None:
        self._opening = False
        self._drafts.switch(conversation)
        self.switched.emit()
        self.running_elsewhere.emit(None)
        self._feed.show(conversation)
        self.refresh()

    def _on_forked(self, message: Message, fork: Forked) -> None:
        self._picked = True
        self._show(fork.conversation)
        self._composer.add_draft(self._drafts.of_message(message.id, fork.text))
        self.forked.emit()

    def _on_loaded(self) -> None:
        if self._opening and self._feed.conversation:
            self._opening = False
            self.resumed.emit(self._feed.conversation)
        if self._feed.conversation and self._feed.conversation != self._saved:
            self._saved = self._feed.conversation
            saved_state.save_conversation(self._root, self._saved)
        self._show_title()

    def _on_listed(self, listing: ConversationList) -> None:
        shown = self._feed.conversation or NEW
        before = self._known.get(shown)
        prompted = [each for each in listing.conversations if self._was_prompted(each)]
        if not self._listed_once:
            self._drafts.rescue_orphans({each.id for each in listing.conversations})
        self._listed_once = True
        self._known = {each.id: each for each in listing.conversations}
        if before and (now := self._known.get(shown)) and now.messages > before.messages:
            self.advanced.emit()
        self._show_title()
        self.running_elsewhere.emit(self._find_running_elsewhere())
        # A feed with no conversation yet finds the latest by itself.
        if prompted and self._feed.conversation not in (None, prompted[0].id):
            typing = self._composer.text().strip() or self._composer.attachments.paths
            if typing or self._picked or not self.allowed:
                self.began_elsewhere.emit(prompted[0])
            else:
                self.follow(prompted[0].id)

    def _find_running_elsewhere(self) -> Conversation | None:
        """Return the conversation of a turn that is not shown. A terminal shows its own."""
        if self._feed.conversation is None or not self.allowed:  # it may be about to be shown
            return None
        others = (each for each in self._known.values() if each.id != self._feed.conversation)
        return next((each for each in others if each.running and not each.terminal), None)

    def _was_prompted(self, now: Conversation) -> bool:
        """Return whether a conversation was prompted in a terminal since the last listing."""
        before = self._known.get(now.id)
        grown = now.messages > (before.messages if before else 0)
        return self._listed_once and bool(now.terminal) and grown

    def _show_title(self) -> None:
        known = self._known.get(self._feed.conversation or NEW)
        if known and (known.title or known.messages):
            self.titled.emit(known.title or self.tr("Untitled"), known.terminal or "")
        elif known or not self._feed.rows:
            self.titled.emit(self.tr("New conversation"), "")

    def _on_feed_failed(self, error: FlagpostError) -> None:
        check = partial(self._leave_if_deleted, self._feed.conversation, error)
        self._bridge.call(Conversations(), check, self.refresh_failed.emit)

    def _leave_if_deleted(
        self, conversation: str | None, error: FlagpostError, listing: ConversationList
    ) -> None:
        if conversation != self._feed.conversation:
            return
        ids = [each.id for each in listing.conversations]
        if conversation is None or conversation in ids:
            self.refresh_failed.emit(error)
        else:
            self.switch(ids[0] if ids else NEW)
            self._picked = False
            self._drafts.rescue(conversation)
