"""Points to a turn that runs, or waits for an answer, in a conversation that is not shown."""

from functools import partial

from PySide6.QtCore import QCoreApplication, Signal
from PySide6.QtWidgets import QApplication

from flagpost import api
from flagpost.base.logged import log
from flagpost.base.values import Conversation, Event
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.banners.banner import Banner


class TurnElsewhere(Banner):
    """Says why the project is busy, and leads to that conversation."""

    picked = Signal(str)  # the conversation

    def __init__(self, bridge: Bridge) -> None:
        name = QCoreApplication.translate("TurnElsewhere", "Turn in another conversation")
        super().__init__(name, "accent", "info")
        self._bridge = bridge
        self._conversation: Conversation | None = None
        self._said = ""
        bridge.pushed.connect(self._on_pushed)

    def point_to(self, conversation: Conversation | None) -> None:
        """Follow the turn of this conversation. None hides the banner."""
        self._conversation = conversation
        if conversation:
            self._bridge.ask(
                "turn elsewhere",
                api.Log(conversation=conversation.id, limit=1),
                partial(self._show, conversation),
                lambda error: log.debug("The running turn was not read: %s", error),
            )
        else:
            self._said = ""
            self.hide()

    def _on_pushed(self, event: Event) -> None:
        if isinstance(event, api.ReplyGrew) and event.part.kind == "permission":
            self.point_to(self._conversation)

    def _show(self, conversation: Conversation, page: api.Page) -> None:
        if conversation != self._conversation:
            return
        parts = (part for message in page.messages for part in message.reply)
        asks = any(part.kind == "permission" and part.status == "pending" for part in parts)
        if asks:
            text = self.tr("The assistant is waiting for your answer in “{0}”.")
            choice = self.tr("Show the question")
        else:
            text = self.tr("A turn is still running in “{0}”.")
            choice = self.tr("Show it")
        text = text.format(conversation.title or self.tr("Untitled"))
        if text != self._said or self.isHidden():  # a new button would lose the focus
            self._said = text
            self.say(text, [(choice, partial(self.picked.emit, conversation.id))])
            if asks:
                QApplication.alert(self.window())
