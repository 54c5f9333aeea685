"""Sending a prompt or a note, from the composer to the end of its turn."""

import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from flagpost.api import Checkpoint, Send, Sent, TurnStarted
from flagpost.base.values import Event
from flagpost.errors import Cancelled, FlagpostError, NotSent
from flagpost_ui.client.activity import Activities
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.composer.composer import NOTE, Composer
from flagpost_ui.panel.transcript.feed import NEW
from flagpost_ui.saved_drafts import Draft


class Sending(QObject):
    """Sends one message at a time.

    Text and attachments leave the composer only once their message is in the conversation.
    """

    changed = Signal()  # `request` has
    accepted = Signal(str)  # into this conversation, which should show it
    recorded = Signal(str, object)  # a message's ID, and the paths that were attached to it
    ended = Signal(bool)  # whether it finished, and was neither stopped nor failed

    def __init__(
        self, activities: Activities, composer: Composer, errors: Banner, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.request: Send | Checkpoint | None = None
        self._activities, self._composer, self._errors = activities, composer, errors
        self._cancel = threading.Event()
        self._on_accepted: Callable[[str], None] = self.accepted.emit
        self._again: Callable[..., None] = self.send
        self.waiting = False  # the message is not yet in the conversation

    def send(self, conversation: str | None, prompt: str = "", *, anyway: bool = False) -> None:
        """Send `prompt`, or else what is typed."""
        typed = Draft() if prompt else self._composer.sendable()
        if text := prompt or typed.text.strip():
            request = _make_request(text, typed, conversation, anyway)

            def on_accepted(into: str) -> None:
                self._composer.remove_sent(typed)
                self.accepted.emit(into)

            self._start(request, on_accepted, partial(self.send, conversation, prompt))

    def send_queued(
        self, draft: Draft, on_accepted: Callable[[str], None], *, anyway: bool = False
    ) -> None:
        """Send a prompt that is not in the composer. The conversation is not scrolled to it."""

        def accept(into: str) -> None:
            on_accepted(into)
            if draft.conversation == NEW:
                self.accepted.emit(into)

        request = _make_request(draft.text.strip(), draft, draft.conversation or None, anyway)
        self._start(request, accept, partial(self.send_queued, draft, on_accepted))

    def checkpoint(self, conversation: str | None) -> None:
        again = partial(self.checkpoint, conversation)
        self._start(Checkpoint("", conversation), self.accepted.emit, again)

    def stop(self) -> None:
        self._cancel.set()

    def _start(
        self,
        request: Send | Checkpoint,
        on_accepted: Callable[[str], None],
        again: Callable[..., None],
    ) -> None:
        if self.request:
            return
        self.request = request
        self._on_accepted, self._again = on_accepted, again
        self.waiting = True
        self._errors.hide()
        self._cancel = self._activities.run(
            self.tr("Taking a checkpoint"), request, self._on_sent, self._on_error, self._on_event
        )
        self.changed.emit()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, TurnStarted):
            self._accept(event.id, event.conversation)

    def _accept(self, message: str, conversation: str) -> None:
        self.waiting = False
        self._on_accepted(conversation)
        if isinstance(self.request, Send):
            self.recorded.emit(message, self.request.attachments)
        self.changed.emit()

    def _on_sent(self, sent: Sent) -> None:
        if self.waiting:
            self._accept(sent.id, sent.conversation)
        self.request = None
        self.ended.emit(sent.outcome in (None, "finished"))
        self.changed.emit()

    def _on_error(self, error: FlagpostError) -> None:
        request = self.request
        self.request = None
        self.waiting = False
        if isinstance(error, NotSent) and isinstance(request, Send):
            again = self._again
            self._errors.say(
                str(error),
                [
                    (self.tr("Retry"), again),
                    (self.tr("Send anyway"), partial(again, anyway=True)),
                    (self.tr("Cancel"), self._composer.setFocus),
                ],
            )
        elif not isinstance(error, Cancelled):
            self._errors.say(str(error))
        self.ended.emit(False)
        self.changed.emit()


def _make_request(
    text: str, draft: Draft, conversation: str | None, anyway: bool
) -> Send | Checkpoint:
    if note := NOTE.match(text):
        return Checkpoint(text[note.end() :], conversation)
    return Send(text, conversation, anyway, attachments=list(draft.attachments), attended=True)
