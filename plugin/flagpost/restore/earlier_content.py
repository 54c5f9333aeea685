"""The target that restores a version of a file which has been moved since."""

from dataclasses import dataclass

from flagpost.base.paths import ProjectPath, printable
from flagpost.changes.overlay import overlay
from flagpost.errors import FlagpostError
from flagpost.restore.proposal import Present, Proposal
from flagpost.store.trees import Kind
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import plan


@dataclass(frozen=True)
class EarlierContent:
    """A file gets the content that it had under another name.

    It keeps its name and its sidecars, so whatever refers to it still finds it.
    """

    source: Snapshot
    old_path: ProjectPath
    path: ProjectPath

    def propose(self, present: Present) -> Proposal:
        now = present.view
        then = present.project.store.view(self.source.manifest).entry(self.old_path)
        current = now.entry(self.path)
        if then is None or then.kind not in (Kind.FILE, Kind.LINK):
            raise FlagpostError(f"That snapshot has no readable file {printable(self.old_path)}.")
        if current is None or current.kind not in (Kind.FILE, Kind.LINK):
            raise FlagpostError(
                f"{printable(self.path)} is gone, or is not covered. "
                "Take a checkpoint, and open its versions again."
            )
        if current == then:
            raise FlagpostError(f"{printable(self.path)} is no different there.")
        return Proposal(plan(now, overlay(now, {self.path: then}), [self.path]))
