"""Requests that read and manage conversations and their messages."""

from flagpost.api.request import Done, Request, Result
from flagpost.base.values import Conversation, Flag, Message


class Page(Result, frozen=True):
    """A run of a conversation's rows."""

    conversation: str | None  # None while the project has none
    messages: list[Message]  # oldest first
    earlier: bool  # there are more before these
    later: bool


class Log(Request[Page], frozen=True):
    """Read the last `limit` rows before position `before`, or else the first after `after`.

    With neither it gives the newest. Without `flags` it is quick, and never reads the project.
    `search` keeps the rows whose text, reply or changed paths hold each of its words, in any case.
    """

    conversation: str | None = None
    before: int | None = None
    after: int | None = None
    limit: int | None = None
    flags: bool = False
    search: str = ""


class Found(Result, frozen=True):
    """The message that FindMessage found."""

    message: Message


class FindMessage(Request[Found], frozen=True):
    """Find one of the user's messages, in whichever conversation, without its flag."""

    id: str


class FlagStates(Result, frozen=True):
    """Flags by message ID."""

    flags: dict[str, Flag]


class Flags(Request[FlagStates], frozen=True):
    """Decide the flags of these messages (whole IDs), as the disk and the editors are now."""

    ids: list[str]


class ConversationList(Result, frozen=True):
    """The project's conversations."""

    conversations: list[Conversation]  # the latest first


class Conversations(Request[ConversationList], frozen=True):
    """List the project's conversations."""


class RenameConversation(Request[Done], frozen=True):
    """Give a conversation a new title."""

    conversation: str
    title: str


class DeleteConversation(Request[Done], frozen=True):
    """Delete a conversation.

    Its checkpoints go at the next cleanup, except pinned ones. Safety snapshots stay.
    """

    conversation: str


class Forked(Result, frozen=True):
    """The conversation that a fork made."""

    conversation: str
    text: str  # of the message that it was forked at, for the composer


class Fork(Request[Forked], frozen=True):
    """Start a conversation with the messages before this one, and their checkpoints.

    No file changes. Archived messages are not inherited, and cannot be forked at.
    """

    id: str


class Text(Result, frozen=True):
    """A result that is one text."""

    text: str


class Markdown(Request[Text], frozen=True):
    """Return a conversation as Markdown or, given an absolute `file`, write it there."""

    conversation: str | None = None
    file: str | None = None
