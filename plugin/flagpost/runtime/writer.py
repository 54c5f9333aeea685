"""The Writer, which stands for holding the project's lock."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, ancestors
from flagpost.base.task import Task
from flagpost.base.values import GitState
from flagpost.runtime.open_project import OpenProject
from flagpost.store import ledger
from flagpost.store.packer import Packer
from flagpost.store.trees import Kind, View
from flagpost.timeline import conversations, ids, messages, snapshots
from flagpost.timeline.snapshots import SnapshotKind
from flagpost.workspace import git


class Scan(NamedTuple):
    """The project's bytes, durably stored. Until it is recorded, cleanup may take them."""

    manifest: bytes
    view: View


class Writer:
    """The right to snapshot or change the project. Only `access.writing` makes one."""

    def __init__(self, project: OpenProject, task: Task) -> None:
        self.project = project
        self.root = project.root
        self.store = project.store
        self.catalog = project.catalog
        self.packer = Packer(project.store.packs)
        self.task = task

    @functools.cached_property
    def _git(self) -> GitState | None:
        return git.read_state(self.root)

    def scan(self) -> Scan:
        """Store the project's bytes as they are now."""
        try:
            return Scan(*self.project.scanner.snapshot(self.packer, self.task))
        finally:
            self.packer.close()

    def read_back(self, scan: Scan, paths: Iterable[ProjectPath]) -> None:
        """Check that the stored trees which lead to these paths can be read. Raises Damaged."""
        self.store.packs.get(scan.manifest)
        for folder in {ROOT} | {each for path in paths for each in (path, *ancestors(path))}:
            if (entry := scan.view.entry(folder)) and entry.kind == Kind.FOLDER:
                self.store.packs.get(entry.digest)

    def record(
        self, scan: Scan, kind: SnapshotKind, label: str, snapshot_id: str | None = None
    ) -> str:
        """Make a scan a snapshot, in the catalog and the ledger, and return its ID."""
        snapshot_id = snapshot_id or ids.new_id()
        label = messages.summary(codec.storable(label))
        now = self.project.clock()
        folder = str(self.root.stat().st_ino)
        snapshots.add(self.catalog, snapshot_id, kind, scan.manifest, now, label, self._git, folder)
        ledger.append(self.store.folder, ledger.Line(snapshot_id, kind, scan.manifest, now, label))
        return snapshot_id

    def set_baseline(self, conversation: str, snapshot_id: str | None) -> None:
        """Note what a conversation now knows of the project. Drift is measured from here."""
        baseline = conversations.Baseline(snapshot_id, self._git)
        conversations.set_baseline(self.catalog, conversation, baseline, self.project.clock())
