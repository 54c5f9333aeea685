"""Requests that search the history for the change that broke the project."""

from typing import Literal, TypeAlias

from msgspec import Struct

from flagpost.api.request import Done, Request, Result
from flagpost.api.review import Span
from flagpost.base.values import Event, Problem

Verdict: TypeAlias = Literal["good", "bad", "skip"]


class Suspect(Struct, frozen=True):
    """A turn, the user's edits just before a message, or a restore."""

    id: str | None  # None for edits since the last message; a restore's is that of its snapshot
    origin: Literal["turn", "user", "restore", "unknown"]  # the last is never a culprit
    text: str = ""  # the message's first words
    changes: Span | None = None  # None if a snapshot at either end has expired
    can_undo: bool = False  # it is a turn that UndoTurn takes

    def title(self) -> str:
        """Name it within a sentence."""
        if self.origin == "restore":
            return "a restore"
        if self.origin == "unknown":
            return "a change whose snapshot has expired"
        if self.id is None:
            return "your edits since the last message"
        name = f"“{self.text}”" if self.text else self.id[:8]
        return f"the turn of {name}" if self.origin == "turn" else f"your edits before {name}"


class Bisected(Result, frozen=True):
    """How a search ended. Only "found" has a culprit, and only "unsure" has suspects."""

    outcome: Literal["found", "unsure", "not_broken", "always_broken", "all_skipped"]
    runs: int
    culprit: Suspect | None = None
    suspects: list[Suspect] = []  # oldest first
    problems: list[Problem] = []  # what the checks found in the oldest broken state
    output: str = (
        ""  # the end of what the command printed, or the checks' remark, or why Godot was left out
    )


class Bisect(Request[Bisected], frozen=True):
    """Find what broke the project, between a conversation's first checkpoint, or `good`, and now.

    The judge is the shell command `run`, or with `ask` the user, and else the checks.
    """

    conversation: str | None = None
    good: str | None = None
    run: str | None = None
    ask: bool = False
    game: str | None = None  # with `ask`, the folder of the Godot project to play
    environment: dict[str, str] | None = None  # the command's, in place of the service's own


class Trying(Event, frozen=True):
    """A search has begun to judge a state."""

    title: str
    run: int  # from 1
    left: int  # about how many runs follow


class Tried(Event, frozen=True):
    """A search has judged a state."""

    title: str
    verdict: Verdict


class VerdictWanted(Event, frozen=True):
    """A search waits for GiveVerdict. It is sent again when the game ends by itself."""

    question: str
    folder: str  # the copy
    game: Literal["running", "ended", "none"]  # "none": it is not a Godot project
    output: str = ""  # the end of what a game printed before it failed


class GiveVerdict(Request[Done], frozen=True):
    """Answer a VerdictWanted, which ends the game. "again" starts it once more."""

    question: str
    verdict: Literal["good", "bad", "skip", "again"]
