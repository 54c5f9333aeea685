"""What a restore's target is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.changes.file_merge import FileConflict
from flagpost.runtime.open_project import OpenProject
from flagpost.store.files import Put
from flagpost.store.trees import View
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan


@dataclass(frozen=True)
class Present:
    """The project as it is now, for a target to look at. It gives no way to change a file."""

    project: OpenProject
    view: View
    task: Task
    put: Put  # takes content that a merge makes; in a dry run it only hashes
    unsaved: Sequence[ProjectPath] = ()  # only in a dry run, as editors save before a real one
    made: dict[bytes, bytes] = field(default_factory=dict)  # what merges have made, by digest


@dataclass(frozen=True)
class Proposal:
    """The steps to the tree that a target wants, and what the user should know of them."""

    plan: Plan
    merged: Sequence[ProjectPath] = ()
    conflicts: Sequence[FileConflict] = ()
    undecided: bool = False  # a conflict has no side picked, so nothing may be done yet
    warnings: Sequence[str] = ()
    damaged: Sequence[ProjectPath] = ()  # left alone, as the store has lost what they need
    dangling: Sequence[tuple[ProjectPath, ProjectPath]] = ()  # a file, and a gone one that it needs
    mixes_versions: bool = False  # some files are meant to stay newer than the source has them
    kept: Sequence[ProjectPath] = ()  # the files in which Keep my edits leaves the user's edits


class Target(Protocol):
    """Where a restore takes the project's files."""

    @property
    def source(self) -> Snapshot:
        """The snapshot that files come back from."""

    def propose(self, present: Present) -> Proposal:
        """Work out the restore. It is asked again whenever the project has changed."""
