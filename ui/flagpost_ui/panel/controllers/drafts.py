"""The prompts that the user has written and not yet sent."""

from collections.abc import Container
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer

from flagpost import api
from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.saved_drafts import Draft, DraftStore

_SAVE_MILLISECONDS = 500


class Drafts(QObject):
    """Keeps a draft for each conversation, and saves them all soon after each edit."""

    def __init__(self, root: Path, composer: Composer, feed: Feed, parent: QObject) -> None:
        super().__init__(parent)
        self._composer, self._feed = composer, feed
        self._store = DraftStore(root)
        self._shown = ""  # the conversation of what is in the composer, once there is one
        self._hidden: list[Draft] = []
        self._queued: list[Draft] = []
        self._returned = Draft()
        self._closed = False
        self._delay = QTimer(self, singleShot=True, interval=_SAVE_MILLISECONDS)
        self._delay.timeout.connect(self._save)
        composer.edited.connect(self._save_soon)
        feed.changed.connect(self._follow_feed)

    def recover(self) -> None:
        """Take over what earlier panels on this project left unsent."""
        self._hidden = self._store.recover()
        self._bring_out(self._shown)

    def switch(self, conversation: str) -> None:
        """Put the shown conversation's draft away, and show this one's."""
        if self._shown:
            self._hidden.append(self._typed())
            self._composer.show_draft(Draft())
        self._enter(conversation)

    def rescue(self, deleted: str) -> None:
        """Add a deleted conversation's draft to what is typed."""
        self._bring_out(deleted)

    def rescue_orphans(self, conversations: Container[str]) -> None:
        """Add to what is typed each draft whose conversation is not among these."""
        for draft in self._hidden:
            if draft.conversation != NEW and draft.conversation not in conversations:
                self._bring_out(draft.conversation)

    def keep_queued(self, queued: list[Draft]) -> None:
        """Save the queued prompts too. The next panel gets them as drafts."""
        self._queued = queued
        self._save()

    def remember_sent(self, message: str, attachments: list[str]) -> None:
        self._store.save_attached(message, attachments)
        self._save()

    def of_message(self, message: str, text: str) -> Draft:
        """Return a sent message's text with its attachments, for the shown conversation."""
        return Draft(text, self._store.attached(message) if text else (), self._shown)

    def return_prompt(self, restored: api.Restored, message: str) -> None:
        """Put the prompt that a restore undid back into the composer."""
        # What an earlier restore returned, and nobody has touched, is not the user's typing.
        if self._composer.text() == self._returned.text and restored.messages:
            self._composer.remove_sent(self._returned)
            self._returned = Draft()
        if draft := self.of_message(message, restored.text):
            own = self._composer.attachments.paths
            added = tuple(path for path in draft.attachments if path not in own)
            self._returned = Draft(draft.text, added)
            self._composer.add_draft(draft)

    def close(self) -> None:
        """Leave the drafts for the next panel, and save no more."""
        if not self._closed:
            self._closed = True
            self._store.close(self._all())

    def _follow_feed(self) -> None:
        """Give what is typed to the conversation that has just been found, or begun."""
        if (conversation := self._feed.conversation) and conversation != self._shown:
            self._enter(conversation)

    def _enter(self, conversation: str) -> None:
        self._shown = conversation
        self._composer.recall.conversation = None if conversation == NEW else conversation
        self._bring_out(conversation)

    def _bring_out(self, conversation: str) -> None:
        found = [each for each in self._hidden if each and each.conversation == conversation]
        self._hidden = [each for each in self._hidden if each and each not in found]
        for draft in found:
            if self._composer.draft():
                self._composer.add_draft(draft)
            else:
                self._composer.show_draft(draft)
        self._save_soon()

    def _typed(self) -> Draft:
        return replace(self._composer.draft(), conversation=self._shown)

    def _all(self) -> list[Draft]:
        return [*self._queued, self._typed(), *self._hidden]

    def _save_soon(self) -> None:
        if not self._delay.isActive():  # or typing without a pause would never be saved
            self._delay.start()

    def _save(self) -> None:
        if not self._closed:
            self._store.save(self._all())
