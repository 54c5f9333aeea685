"""What a running request, or the service, tells its clients."""

from typing import Literal, TypeAlias

from flagpost.base.values import Event, Part


class TurnStarted(Event, frozen=True):
    """The checkpoint is taken and the message is in the conversation."""

    id: str
    conversation: str


class ReplyGrew(Event, frozen=True):
    """A reply has grown.

    Its part `index` now holds its first `offset` characters and then `part.text`.
    """

    id: str
    index: int
    offset: int
    part: Part


class Recovering(Event, frozen=True):
    """This request changes files even if it fails.

    It is about to end a restore that a crash cut off, or its rollback has left an edited file.
    """


class Recovered(Event, frozen=True):
    """What was done about a crash, by this request or in the background. It is sent only once."""

    text: str


Topic: TypeAlias = Literal["messages", "flags", "status", "preferences", "problems"]


class Invalidated(Event, frozen=True):
    """What watchers show of a topic is out of date, so they should ask again."""

    what: Topic


class Summoned(Event, frozen=True):
    """A window is to come to the front and, given a message, ask whether to restore to it."""

    id: str | None
