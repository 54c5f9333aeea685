"""Requests about the project's status, coverage and set-up."""

from typing import Literal, TypeAlias

from msgspec import Struct

from flagpost.api.request import Done, Request, Result
from flagpost.base.paths import ProjectPath
from flagpost.base.values import Conflict, Flag, Skipped


class Prepare(Request[Done], frozen=True):
    """Do what opening a project does in the background: its first snapshot, then a Sweep."""

    new_history: bool = False  # the user has turned down the histories that Survey found


class BigFolder(Struct, frozen=True, kw_only=True):
    """A folder that holds much of the project, and may be worth excluding."""

    path: ProjectPath
    files: int
    size: int
    git_ignored: bool
    excluded: bool  # by its own line in .flagpostignore, which Exclude can take out again


class Covered(Result, frozen=True, kw_only=True):
    """What a checkpoint would cover, and what it would leave out."""

    files: int
    size: int
    free: int  # on the store's disk
    biggest: list[BigFolder]  # the largest first; one may be inside another
    left_out: list[Skipped]  # each with the rule as its reason
    skipped: list[Skipped]
    lapses: list[str] = []  # as in ProjectStatus


class Coverage(Request[Covered], frozen=True):
    """Measure what a checkpoint would cover now. It lists the folders, and reads no content."""


class Exclude(Request[Covered], frozen=True):
    """Add a folder's line to .flagpostignore, or take it out."""

    path: ProjectPath
    excluded: bool = True


class EditorStatus(Struct, frozen=True):
    """A connected editor and its documents."""

    name: str
    unsaved: list[ProjectPath]
    problem: str | None = None
    stale: list[Skipped] = []  # documents that it could not bring up to date, each with the way out


# Against the one that this Flagpost ships. "not loaded": a running editor still has an earlier one.
AddOnState: TypeAlias = Literal["current", "outdated", "newer", "not loaded"]


class EngineStatus(Struct, frozen=True):
    """An engine whose marker is in the newest snapshot."""

    name: str
    target: str | None  # for Setup; None when there is no add-on for it
    installed: bool
    connected: bool
    add_on: AddOnState = "current"


class ProjectStatus(Result, frozen=True, kw_only=True):
    """The project at a glance."""

    root: str
    busy: bool
    # The agent whose hook began the running turn. If the user has cancelled it there, send Stop.
    busy_outside: str | None
    editors: list[EditorStatus]
    engines: list[EngineStatus]
    conflicts: list[Conflict]
    files: int  # covered by the newest snapshot
    size: int
    skipped: list[Skipped]
    walks: str | None  # why each checkpoint walks the whole project, if it does
    checkpoints: int
    store: str
    store_size: int
    oversized: bool  # the history is above retention.warn_gb
    store_warning: str | None = None  # why the history is not safe where it is
    overdue: int = 0  # checkpoints past the limits, which cleanup spares because of an absence
    # Protection that has lapsed, such as hooks that cannot run. Each sentence has the way out.
    lapses: list[str] = []
    links_out: list[Skipped] = []  # links whose target the newest checkpoint does not cover


class Status(Request[ProjectStatus], frozen=True):
    """Report the project's status. It asks the catalog and the editors, and reads no file."""

    probe: bool = False  # nobody sees the answer, so a recovery's notice waits for the next request


class DockRow(Struct, frozen=True, kw_only=True):
    """One message in an engine's dock."""

    id: str
    text: str  # one line
    detail: str
    tooltip: str
    flag: Flag | None  # None on a restore's marker
    enabled: bool
    reason: str  # the flag's tooltip


class DockView(Result, frozen=True, kw_only=True):
    """All that an engine's dock shows, in its final words. docs/godot-dock.md specifies it."""

    tone: Literal["ok", "warning", "error"]
    title: str
    detail: str
    rows: list[DockRow] = []  # the newest first
    remark: str = ""  # below the rows
    can_checkpoint: bool = False
    checkpoint_reason: str = ""  # that button's tooltip


class Dock(Request[DockView], frozen=True):
    """Get the dock's view for the Godot project in this absolute folder, at the root or inside."""

    folder: str


class SetupResult(Result, frozen=True):
    """What a set-up changed, and what the user does next."""

    title: str
    changed: list[str]  # absolute paths; empty when all was as it should be
    next_step: str
    mentions: list[str] = []  # such as a setting that keeps the hooks from running


class Setup(Request[SetupResult], frozen=True):
    """Install, update or remove an add-on. A safety snapshot comes first."""

    target: str
    remove: bool = False
