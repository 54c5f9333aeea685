"""Requests about the machine's projects and preferences."""

from msgspec import Struct

from flagpost.api.project import Covered
from flagpost.api.request import Done, Request, Result
from flagpost.base.values import Value


class KnownProject(Struct, frozen=True, kw_only=True):
    """A project that has a history on this machine."""

    id: str
    root: str
    missing: bool  # its folder is not there
    store: str
    size: int
    problem: str | None  # why the last sweep could not clean it
    copies: int = 0  # the size of its scratch copies


class ProjectList(Result, frozen=True):
    """The machine's projects."""

    projects: list[KnownProject]


class Projects(Request[ProjectList], frozen=True):
    """List the machine's projects."""

    about_machine = True


class Forget(Request[Done], frozen=True):
    """Delete a project's whole history for good. `project` is its ID or its absolute root."""

    about_machine = True
    project: str


class Sweep(Request[Done], frozen=True):
    """Apply retention to every project, unless that was done less than a day ago.

    Unlike Cleanup, it goes by each project's use, and removes only what the last one marked.
    """

    about_machine = True


class Surveyed(Result, frozen=True):
    """What to ask the user before the first snapshot."""

    moved_from: list[KnownProject]  # histories that may be this folder's, the likeliest first
    large: Covered | None  # set when the first snapshot would be above 2 GB


class Survey(Request[Surveyed], frozen=True):
    """Find what to ask before the first snapshot. It is quick and empty once there is a history."""


class Relinked(Result, frozen=True):
    """What became of a history that the folder had begun meanwhile."""

    set_aside: str | None = None  # the root under which it is now listed


class Relink(Request[Relinked], frozen=True):
    """Give this folder the history of one that was renamed or moved, named by its absolute path."""

    old_root: str


class PreferenceValues(Result, frozen=True):
    """The preferences, as they apply and where they are set."""

    values: dict[str, Value]  # by key, such as "retention.days"; as they apply to this project
    machine: dict[str, Value]  # without this project's overrides
    overrides: dict[str, Value]


class GetPreferences(Request[PreferenceValues], frozen=True):
    """Read the preferences."""

    about_machine = True


class SetPreferences(Request[PreferenceValues], frozen=True):
    """Change all of these keys, or none. None removes a key, so that the default applies.

    `overrides` are this project's, and cannot hold `conversations.*` or `store.location`.
    A new `store.location` moves every history, with progress. If that is cancelled or cut off, each
    history is whole in one place or the other, and a later sweep finishes the move.
    """

    about_machine = True
    values: dict[str, Value | None] = {}
    overrides: dict[str, Value | None] = {}


class Losses(Result, frozen=True):
    """How much more of the machine's histories would be past the limits."""

    checkpoints: int = 0
    safety_snapshots: int = 0
    conversations: int = 0
    projects: int = 0  # that would lose any of those


class PreviewPreferences(Request[Losses], frozen=True):
    """Count what the same SetPreferences would make expire. It changes nothing."""

    about_machine = True
    values: dict[str, Value | None] = {}
    overrides: dict[str, Value | None] = {}
