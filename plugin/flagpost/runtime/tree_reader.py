"""The two moments that a review compares, and reading a file as either had it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from flagpost import api, disk
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.store.trees import Entry, View
from flagpost.timeline import ids, snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan, plan
from flagpost.workspace.roots import locate


class TreeReader(NamedTuple):
    project: OpenProject
    snapshot: Snapshot | None  # None is the disk now
    view: View

    def pieces(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        if self.snapshot:
            yield from files.content(self.project.store.packs, entry)
            return
        with disk.open_to_read(locate(self.project.root, path)) as file:
            left = entry.size  # a file that is growing has no end
            while left > 0 and (piece := file.read(min(left, files.SMALL))):
                left -= len(piece)
                yield piece

    def label(self) -> str:
        return (self.snapshot.label or "Checkpoint") if self.snapshot else "Now"


def moments(span: api.Span, project: OpenProject, task: Task) -> tuple[TreeReader, TreeReader]:
    def at(snapshot: Snapshot | None) -> TreeReader:
        view = project.store.view(snapshot.manifest) if snapshot else project.current_view(task)
        return TreeReader(project, snapshot, view)

    old, new = (
        ids.point(project.catalog, t) if t is not None else None for t in (span.old, span.new)
    )
    first, last = old and old.required_snapshot(), new and new.required_snapshot()
    if span.turn:
        row = old and old.message
        last = snapshots.get(project.catalog, row and row.result)
        if not (last or (row and row.outcome == "running")):
            raise FlagpostError("There is no snapshot of what that turn left.")
    return at(first), at(last)


def in_order(one: TreeReader, other: TreeReader) -> list[TreeReader]:
    return sorted((one, other), key=lambda m: m.snapshot.position if m.snapshot else math.inf)


def difference(old: TreeReader, new: TreeReader) -> Plan:
    """The steps from one moment to the other, without the sidecars that an engine regenerated."""
    whole, (first, last) = plan(old.view, new.view), in_order(old, new)
    if first.snapshot is None:
        return whole
    sidecars = first.project.sidecars(first.snapshot, last.snapshot or last.view)
    return sidecars.without_regenerated(whole)
