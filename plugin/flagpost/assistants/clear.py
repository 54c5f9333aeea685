"""A `/clear` turn, which Flagpost answers itself."""

import threading

from flagpost.assistants.reply import Reply
from flagpost.base.values import Part

_CLEARED = (
    "Cleared: the assistant starts afresh with your next prompt. "
    "Restore this flag to bring its memory back."
)


class Clear:
    """Answers `/clear` without the agent, whose session so stays whole for a restore.

    An agent that clears a session may keep its ID, and later fork or resume what was cleared.
    """

    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        reply.write(Part("notice", _CLEARED))
