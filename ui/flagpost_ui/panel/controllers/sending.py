"""Sending a prompt or a note, from the composer to the end of its turn."""

import threading

from PySide6.QtCore import QObject, Signal

from flagpost.api import Checkpoint, Send, Sent, TurnStarted
from flagpost.base.values import Event
from flagpost.errors import Cancelled, FlagpostError, NotSent
from flagpost_ui.client.activity import Activities
from flagpost_ui.panel.banners.banner import Banner
from flagpost_ui.panel.composer.composer import Composer


class Sending(QObject):
    """Sends one message at a time.

    Text and attachments leave the composer only once their message is in the conversation.
    """

    changed = Signal()  # `request` has
    accepted = Signal(str)  # into this conversation

    def __init__(
        self, activities: Activities, composer: Composer, errors: Banner, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.request: Send | Checkpoint | None = None
        self._activities, self._composer, self._errors = activities, composer, errors
        self._cancel = threading.Event()
        self._typed = ""
        self.waiting = False  # the message is not yet in the conversation

    def send(self, conversation: str | None, prompt: str = "", *, anyway: bool = False) -> None:
        """Send `prompt`, or else what is typed."""
        typed = "" if prompt else self._composer.text()
        if text := prompt or typed.strip():
            attachments = self._composer.attachments
            goes_along = attachments.supported and not prompt and not text.startswith("!")
            files = list(attachments.paths) if goes_along else []
            self._start(Send(text, conversation, anyway, attachments=files, attended=True), typed)

    def checkpoint(self, conversation: str | None) -> None:
        typed = self._composer.text()
        self._start(Checkpoint(typed.strip(), conversation), typed)

    def stop(self) -> None:
        self._cancel.set()

    def _start(self, request: Send | Checkpoint, typed: str) -> None:
        if self.request:
            return
        self.request = request
        self._typed = typed
        self.waiting = True
        self._errors.hide()
        self._cancel = self._activities.run(
            self.tr("Taking a checkpoint"), request, self._on_sent, self._on_error, self._on_event
        )
        self.changed.emit()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, TurnStarted):
            self._accept(event.conversation)

    def _accept(self, conversation: str) -> None:
        self._composer.remove_sent(self._typed)
        if isinstance(self.request, Send):
            self._composer.attachments.remove(self.request.attachments)
        self._typed = ""
        self.waiting = False
        self.accepted.emit(conversation)

    def _on_sent(self, sent: Sent) -> None:
        if self.waiting:
            self._accept(sent.conversation)
        self.request = None
        self.changed.emit()

    def _on_error(self, error: FlagpostError) -> None:
        request = self.request
        self.request = None
        self.waiting = False
        if isinstance(error, NotSent) and isinstance(request, Send):
            conversation = request.conversation
            prompt = "" if self._typed else request.text
            self._errors.say(
                str(error),
                [
                    (self.tr("Retry"), lambda: self.send(conversation, prompt)),
                    (self.tr("Send anyway"), lambda: self.send(conversation, prompt, anyway=True)),
                    (self.tr("Cancel"), self._composer.setFocus),
                ],
            )
        elif not isinstance(error, Cancelled):
            self._errors.say(str(error))
        self.changed.emit()
