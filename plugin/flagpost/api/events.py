"""What a running request, or the service, tells its clients."""

from typing import Literal, TypeAlias

from flagpost.base.values import Event, Part


class TurnStarted(Event, frozen=True):
    """The checkpoint is taken and the message is in the conversation."""

    id: str
    conversation: str


class ReplyGrew(Event, frozen=True):
    """Part `index` of a reply now holds its first `offset` characters and then `part.text`."""

    id: str
    index: int
    offset: int
    part: Part


Topic: TypeAlias = Literal["messages", "flags", "status", "preferences"]


class Invalidated(Event, frozen=True):
    """To watchers: what they show of this is out of date, so ask again."""

    what: Topic


class Summoned(Event, frozen=True):
    """To one window: come to the front and, given a message, ask whether to restore to it."""

    id: str | None
