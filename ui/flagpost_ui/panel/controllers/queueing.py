"""The prompts that wait for the running turn to end."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject

from flagpost_ui.panel.composer.composer import Composer
from flagpost_ui.panel.composer.queue import Queued, QueueView
from flagpost_ui.panel.controllers.drafts import Drafts
from flagpost_ui.panel.controllers.sending import Sending
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.saved_drafts import Draft


class Queueing(QObject):
    """Sends queued prompts in order, each as a turn with its own checkpoint.

    After a turn that did not finish, those that waited for it are held until the user sends them.
    """

    def __init__(
        self, view: QueueView, composer: Composer, feed: Feed, sending: Sending, drafts: Drafts
    ) -> None:
        super().__init__(sending)
        self._view, self._composer, self._feed = view, composer, feed
        self._sending, self._drafts = sending, drafts
        self._queue: list[Queued] = []
        self._starting: Queued | None = None
        self._shown_under = NEW
        feed.changed.connect(self._follow_conversation)
        composer.queued.connect(self._add_typed)
        composer.stopped.connect(self._hold)  # the turn may finish before Stop reaches it
        sending.ended.connect(self._on_ended)
        view.send_requested.connect(self._release)
        view.edit_requested.connect(self._edit)
        view.remove_requested.connect(self._remove)

    def add(self, draft: Draft) -> None:
        """Send a prompt as soon as no turn of this panel runs."""
        self._queue.append(Queued(draft))
        self._send_next()

    def _add_typed(self) -> None:
        draft = self._composer.sendable()
        self._composer.remove_sent(draft)
        self.add(replace(draft, conversation=self._feed.conversation or NEW))

    def _release(self, prompt: Queued) -> None:
        prompt.held = False
        self._composer.setFocus()
        self._send_next()

    def _edit(self, prompt: Queued) -> None:
        self._composer.add_draft(prompt.draft)
        self._remove(prompt)

    def _remove(self, prompt: Queued) -> None:
        self._queue = [each for each in self._queue if each is not prompt]
        self._composer.setFocus()
        self._show()

    def _hold(self) -> None:
        for prompt in self._queue:
            prompt.held = True
        self._show()

    def _on_ended(self, finished: bool) -> None:
        self._starting = None
        if finished:
            self._send_next()
        else:
            self._hold()

    def _send_next(self) -> None:
        ready = [each for each in self._queue if not each.held]
        if ready and not self._sending.request:
            self._starting = ready[0]
            self._sending.send_queued(ready[0].draft, partial(self._on_accepted, ready[0]))
        self._show()

    def _on_accepted(self, prompt: Queued, conversation: str) -> None:
        self._queue = [each for each in self._queue if each is not prompt]
        for each in self._queue:  # those for a new conversation all go to the same one
            if each.draft.conversation == prompt.draft.conversation:
                each.draft = replace(each.draft, conversation=conversation)
        self._show()

    def _follow_conversation(self) -> None:
        if self._queue and self._shown_under != (self._feed.conversation or NEW):
            self._show()

    def _show(self) -> None:
        self._shown_under = self._feed.conversation or NEW
        self._view.show_queue(self._queue, self._starting, self._shown_under)
        self._drafts.keep_queued([each.draft for each in self._queue])
