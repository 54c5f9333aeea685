"""Requests about stored snapshots."""

from typing import Literal

from msgspec import Struct

from flagpost.api.request import Done, Request, Result
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Skipped, Value


class SnapshotInfo(Struct, frozen=True, kw_only=True):
    """A snapshot as History lists it."""

    id: str  # for Diff, Export, and Restore in "files" mode
    kind: Literal["safety", "pinned", "newest"]
    label: str
    created: float
    files: int | None  # None when it is damaged
    size: int | None


class SnapshotList(Result, frozen=True):
    """The snapshots of History."""

    snapshots: list[SnapshotInfo]  # the newest first


class History(Request[SnapshotList], frozen=True):
    """List the safety snapshots, pinned checkpoints, and the project's newest snapshot."""


class Pin(Request[Done], frozen=True):
    """Keep a checkpoint or a snapshot of History whatever retention says, or stop doing so."""

    id: str
    pinned: bool = True


class Exported(Result, frozen=True):
    """What an export wrote."""

    files: int
    size: int
    skipped: list[Skipped]  # what the snapshot itself had to skip
    damaged: list[ProjectPath] = []  # not written; a folder stands for all that it held


class Export(Request[Exported], frozen=True):
    """Write a snapshot into an absolute folder, which must be new or empty."""

    id: str
    folder: str


class Damage(Struct, frozen=True):
    """The paths that one snapshot has lost."""

    id: str  # of the checkpoint or safety snapshot
    label: str
    paths: list[ProjectPath]


class Verified(Result, frozen=True):
    """What Verify read, and what it found."""

    snapshots: int
    size: int
    damage: list[Damage]
    problems: list[str]  # empty when all is well


class Verify(Request[Verified], frozen=True):
    """Read back every stored byte."""


class Cleaned(Result, frozen=True):
    """How much a cleanup removed, or would remove."""

    checkpoints: int
    safety_snapshots: int
    freed: int  # bytes; a dry run estimates
    conversations: int = 0
    copies: int = 0  # the bytes of `freed` that were scratch copies


class Cleanup(Request[Cleaned], frozen=True):
    """Apply retention to this project, and free the space.

    `values` and `overrides` are as in SetPreferences, but hold for this cleanup alone.
    With `copies`, its scratch copies go too, unless they are in use.
    """

    dry_run: bool = False
    values: dict[str, Value | None] = {}
    overrides: dict[str, Value | None] = {}
    copies: bool = False
