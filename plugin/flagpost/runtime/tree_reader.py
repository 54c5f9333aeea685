"""Reading the project's files as a snapshot has them, or as the disk has them now."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from flagpost import api, disk
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.store.catalog import Catalog
from flagpost.store.trees import Entry, View
from flagpost.timeline import ids, snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan, plan
from flagpost.workspace.roots import locate


class TreeReader(NamedTuple):
    """One end of a comparison: its tree, and the way to its files' bytes."""

    project: OpenProject
    snapshot: Snapshot | None  # None is the disk now
    view: View

    @staticmethod
    def at(project: OpenProject, snapshot: Snapshot | None, task: Task) -> "TreeReader":
        """Return a reader of a snapshot or, for None, of the disk now."""
        view = project.store.view(snapshot.manifest) if snapshot else project.current_view(task)
        return TreeReader(project, snapshot, view)

    def pieces(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        """Yield a file's content."""
        if self.snapshot:
            yield from files.content(self.project.store.packs, entry)
            return
        with disk.open_to_read(locate(self.project.root, path)) as file:
            left = entry.size  # a file that is growing has no end
            while left > 0 and (piece := file.read(min(left, files.SMALL))):
                left -= len(piece)
                yield piece

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes:
        """Return enough of a file's content to tell its kind."""
        return next(self.pieces(path, entry), b"")

    def label(self) -> str:
        return (self.snapshot.label or "Checkpoint") if self.snapshot else "Now"


class PlannedReader(TreeReader):
    """The tree that a restore would leave. Each file is merged, stored, or only on the disk."""

    present: TreeReader
    _merged: Mapping[bytes, bytes]  # by digest

    def __new__(cls, present: TreeReader, view: View, merged: Mapping[bytes, bytes]) -> Self:
        reader = super().__new__(cls, present.project, None, view)
        reader.present, reader._merged = present, merged
        return reader

    def pieces(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        packs = self.project.store.packs
        if entry.digest in self._merged:
            return iter([self._merged[entry.digest]])
        if files.is_stored(packs, entry):
            return files.content(packs, entry)
        return self.present.pieces(path, entry)


class SpanReader(NamedTuple):
    """Reads a version of a file from whichever end of a comparison has it."""

    old: TreeReader
    new: TreeReader
    task: Task

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes:
        return next(self._pieces(path, entry), b"")

    def read(self, path: ProjectPath, entry: Entry) -> bytes:
        return b"".join(self._pieces(path, entry))

    def _pieces(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        self.task.check()
        return (self.old if self.old.view.entry(path) == entry else self.new).pieces(path, entry)


def readers_for(span: api.Span, project: OpenProject, task: Task) -> tuple[TreeReader, TreeReader]:
    """Return a reader for the old end of a span, and one for the new."""
    old, new = (TreeReader.at(project, each, task) for each in ends_of(span, project.catalog))
    if span.alone:
        old = old._replace(view=View(old.view.manifest, lambda _: {}))
    return old, new


def ends_of(span: api.Span, catalog: Catalog) -> tuple[Snapshot | None, Snapshot | None]:
    """Return the snapshots at a span's two ends, where None is now."""
    old = None if span.old is None else ids.point(catalog, span.old)
    new = None if span.new is None else ids.point(catalog, span.new)
    first = old.required_snapshot() if old else None
    last = new.required_snapshot() if new else None
    if span.turn:
        row = old.message if old else None
        last = snapshots.get(catalog, row.result) if row else None
        if not (last or (row and row.outcome == "running")):
            raise FlagpostError("There is no snapshot of what that turn left.")
    if span.restore:
        clause = "where kind = 'restored' and predecessor = ?"
        last = next(iter(snapshots.select(catalog, clause, span.old)), None)
        if not last:
            raise FlagpostError("There is no snapshot of what that restore left.")
    return first, last


def in_order(one: TreeReader, other: TreeReader) -> list[TreeReader]:
    """Return two readers with the earlier one first."""
    return sorted((one, other), key=lambda m: m.snapshot.position if m.snapshot else math.inf)


def difference(old: TreeReader, new: TreeReader) -> Plan:
    """Return the steps from one tree to the other, without regenerated sidecars."""
    whole = plan(old.view, new.view)
    first, last = in_order(old, new)
    if first.snapshot is None:
        return whole
    sidecars = first.project.sidecars(first.snapshot, last.snapshot or last.view)
    return sidecars.without_regenerated(whole)
