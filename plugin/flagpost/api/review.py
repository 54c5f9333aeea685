"""Requests that show what changed."""

from typing import Literal, TypeAlias

from msgspec import Struct

from flagpost.api.conversations import Text
from flagpost.api.request import Request, Result
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Author, Change, GitState, Line, ObjectChange


class Changes(Result, frozen=True):
    changes: list[Change]


class Diff(Request[Changes], frozen=True):
    """The changes from one checkpoint to another, or to now."""

    old: str
    new: str | None = None


class ChangesOf(Request[Changes], frozen=True):
    """All that a message's turn, or a marker's restore, changed. It outlives the checkpoint."""

    id: str


class Span(Struct, frozen=True):
    """From one ID to another, where None is now. With `turn`, from a message to its turn's end."""

    old: str | None
    new: str | None = None
    turn: bool = False


class PointInfo(Struct, frozen=True):
    id: str
    label: str
    created: float


class PointList(Result, frozen=True):
    points: list[PointInfo]  # the newest first


class Points(Request[PointList], frozen=True):
    """All that a Span can name: each conversation's checkpoints, and History."""


class ReviewItem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    path: ProjectPath
    kind: Literal["added", "modified", "deleted", "moved"]
    by: Author
    folder: bool = False
    moved_from: ProjectPath | None = None
    old_size: int | None = None
    new_size: int | None = None
    sidecars: "list[ReviewItem]" = []


class Reviewed(Result, frozen=True):
    items: list[ReviewItem]  # by path
    old_label: str
    revert_to: str | None  # the ID for a Restore with `paths`; None where the view is read-only


class Review(Request[Reviewed], frozen=True):
    span: Span


Showing: TypeAlias = Literal["text", "scene", "image", "other"]


class Compared(Result, frozen=True):
    kind: Showing  # for "image" and "other", Extract gives the files
    what: str  # such as "WAV audio"
    notes: list[str]  # sentences: only line ends changed, too large, not readable as a scene
    old_size: int | None
    new_size: int | None
    lines: list[Line] = []
    objects: list[ObjectChange] = []


class Compare(Request[Compared], frozen=True):
    """One file of a Review. With `as_text`, a scene or an SVG is compared as text."""

    span: Span
    path: ProjectPath
    moved_from: ProjectPath | None = None
    as_text: bool = False


class Extracted(Result, frozen=True):
    file: str  # a read-only copy outside the project, kept for a day
    may_open: bool  # false for whatever the system might run


class Extract(Request[Extracted], frozen=True):
    span: Span
    side: Literal["old", "new"]
    path: ProjectPath


class Patch(Request[Text], frozen=True):
    """The changes as a unified diff."""

    span: Span


class Drifted(Result, frozen=True):
    changes: list[Change] | None  # None when there is no snapshot left to compare with
    git: str | None  # a sentence, if the branch or HEAD has moved
    git_then: GitState | None
    git_now: GitState | None


class Drift(Request[Drifted], frozen=True):
    """What has changed since a conversation's last turn, note or restore. It reads the project."""

    conversation: str | None = None
