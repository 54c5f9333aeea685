"""Requests that show what changed."""

from typing import Literal

from msgspec import Struct

from flagpost.api.conversations import Text
from flagpost.api.request import Request, Result
from flagpost.base.decoded import Bounds, Decoded
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Author, Change, GitState, Line, ObjectChange, ObjectRow, Preview


class Changes(Result, frozen=True):
    """A list of changed paths."""

    changes: list[Change]


class Diff(Request[Changes], frozen=True):
    """List the changes from one checkpoint to another, or to now."""

    old: str
    new: str | None = None


class ChangesOf(Request[Changes], frozen=True):
    """List all that a turn or a restore changed. The list outlives the checkpoint."""

    id: str


class Span(Struct, frozen=True):
    """Two points in time, as IDs, where None is now.

    With `turn`, it is from a message to its turn's end. With `alone`, the old end is empty, so
    that each file of the new end is seen whole. With `restore`, it is from a safety snapshot to
    what its restore left.
    """

    old: str | None
    new: str | None = None
    turn: bool = False
    alone: bool = False
    restore: bool = False


class DetailedChange(Change, frozen=True):
    """A changed path with who changed it and, for a scene, what changed in it."""

    origin: Author = "unknown"
    objects: list[ObjectRow] | None = None  # None for a file that is not read as objects
    note: str | None = None  # a sentence: why a scene has no rows, or that it was moved
    moved_from: ProjectPath | None = None  # that path is listed too, as deleted or modified


class DetailedChanges(Result, frozen=True):
    """A list of changed paths, with their details."""

    changes: list[DetailedChange]


class DetailedDiff(Request[DetailedChanges], frozen=True):
    """List the changes of a span, or only those to the files and folders in `paths`.

    `origins` costs a look at each snapshot in between, and `objects` a read of each scene.
    """

    span: Span
    paths: list[ProjectPath] = []
    objects: bool = False
    origins: bool = True


class Summaries(Result, frozen=True):
    """A line of plain text for each scene that has one."""

    lines: dict[ProjectPath, str]


class Summarize(Request[Summaries], frozen=True):
    """Say in one line what changed in each of some scenes. It takes no lock.

    Other files get no line, nor do sidecars, or scenes that are new, gone, unreadable or large.
    """

    span: Span
    paths: list[ProjectPath]


class PointInfo(Struct, frozen=True):
    """A checkpoint or snapshot that a Span can name."""

    id: str
    label: str
    created: float


class PointList(Result, frozen=True):
    """The points that a review can compare."""

    points: list[PointInfo]  # the newest first


class Points(Request[PointList], frozen=True):
    """List all that a Span can name: each conversation's checkpoints, and History."""


class ReviewItem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One changed file or folder, with its author and its sidecars."""

    path: ProjectPath
    kind: Literal["added", "modified", "deleted", "moved"]
    by: Author
    folder: bool = False
    moved_from: ProjectPath | None = None
    old_size: int | None = None
    new_size: int | None = None
    sidecars: "list[ReviewItem]" = []


class Reviewed(Result, frozen=True):
    """The changes of a span."""

    items: list[ReviewItem]  # by path
    old_label: str
    revert_to: str | None  # the ID for a Restore with `paths`; None where the view is read-only


class Review(Request[Reviewed], frozen=True):
    """List the changes of a span, as the review window shows them."""

    span: Span


class Compared(Result, frozen=True):
    """Two versions of one file, ready to be shown."""

    kind: Preview  # for "image" and "other", Extract gives the files; else see DecodeAsset
    what: str  # such as "WAV audio"
    notes: list[str]  # sentences: only line ends changed, too large, not readable as a scene
    old_size: int | None
    new_size: int | None
    lines: list[Line] = []
    objects: list[ObjectChange] = []
    hunks: list[str] = []  # the id of each run of changed lines


class Compare(Request[Compared], frozen=True):
    """Compare one file of a Review. With `as_text`, a scene or an SVG is compared as text."""

    span: Span
    path: ProjectPath
    moved_from: ProjectPath | None = None
    as_text: bool = False
    added: bool = False  # what had its name before is another file, which was moved


class FileParts(Struct, frozen=True):
    """Some changes of one file, by the ids that Compare gave to its hunks or to its edits."""

    path: ProjectPath
    moved_from: ProjectPath | None
    ids: list[str]
    as_text: bool  # they are hunks


class Parts(Struct, frozen=True):
    """The hunks, objects and fields that were picked in the review of a span."""

    span: Span
    files: list[FileParts]


class Extracted(Result, frozen=True):
    """Where the copy of a file's version is."""

    file: str  # a read-only copy outside the project, kept for a day
    may_open: bool  # false for whatever the system might run


class Extract(Request[Extracted], frozen=True):
    """Copy one side's version of a file out of the history."""

    span: Span
    side: Literal["old", "new"]
    path: ProjectPath


class DecodedAsset(Result, frozen=True):
    """One version of an asset. Its files are in a cache, and may be gone later."""

    decoded: Decoded


class DecodeAsset(Request[DecodedAsset], frozen=True):
    """Decode one side's version of a "picture" or a "sound". It takes no lock."""

    span: Span
    side: Literal["old", "new"]
    path: ProjectPath
    frame: Bounds | None = None  # what a mesh's camera fits, if not the mesh itself


class Patch(Request[Text], frozen=True):
    """Return the changes of a span as a unified diff, or only those within `paths`."""

    span: Span
    paths: list[ProjectPath] = []


class Drifted(Result, frozen=True):
    """What has changed behind a conversation's back."""

    changes: list[Change] | None  # None when there is no snapshot left to compare with
    git: str | None  # a sentence, if the branch or HEAD has moved
    git_then: GitState | None
    git_now: GitState | None
    span: Span | None = None  # of the changes


class Drift(Request[Drifted], frozen=True):
    """Find what has changed since a conversation's last turn, note or restore."""

    conversation: str | None = None
