"""The request that asks which prompt changed a line or a field."""

from typing import Literal

from msgspec import Struct

from flagpost.api.request import Request, Result
from flagpost.api.review import Span
from flagpost.base.paths import ProjectPath


class Spot(Struct, frozen=True):
    """A line, a scene object or one of its fields, as a `Compared` lists it."""

    side: Literal["old", "new"]  # "old" for what only that side has
    line: int = 0  # its number on that side, or 0 in a scene
    object: str = ""  # the `id` of an ObjectChange
    field: str | None = None


class MessageLink(Struct, frozen=True):
    """Enough of a message to name it and to go there."""

    id: str
    conversation: str
    position: int
    summary: str
    created: float
    archived: bool


class Blamed(Result, frozen=True):
    """Who last changed a spot, or removed it.

    The last four answers say why that is not known: it was saved as a turn ended, it is older than
    the snapshots, none of them tells, or the search reached its limit.
    """

    by: Literal["turn", "user", "restore", "turn_or_user", "older", "unknown", "too_far"]
    message: MessageLink | None = None  # the turn's, or the restore's marker, unless deleted
    brought_back: bool = False  # it was undone since, and a restore put it back
    removed: bool = False  # the change was its removal


class Blame(Request[Blamed], frozen=True):
    """Find who last changed a spot of one file's comparison, up to the span's end."""

    span: Span
    path: ProjectPath
    spot: Spot
    moved_from: ProjectPath | None = None
