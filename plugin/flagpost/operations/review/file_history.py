"""A file's versions up to one end of a span, with their content and who made each."""

from bisect import bisect_right
from typing import NamedTuple

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.changes.authors import Origin, origins_along
from flagpost.changes.moves import find_moves
from flagpost.changes.versions import versions
from flagpost.operations.review.scene_pair import FileVersion
from flagpost.runtime.tree_reader import SpanReader, TreeReader
from flagpost.store import files
from flagpost.store.trees import Entry, Kind
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import diff

MAX_READS = 1000
MAX_READ = 32 * 2**20  # bytes; parsing that much of a scene takes seconds
_LEAST_READS = 3  # however large: enough to tell whether the last two changes made it


class TooFar(Exception):
    """More of the history was asked for than one question may read."""


class Step(NamedTuple):
    """One change to the file."""

    origin: Origin
    entry: Entry | None
    snapshot: Snapshot | None  # None is the disk now
    previous: Snapshot | None  # None if the oldest snapshot has the file already


class FileHistory:
    """The changes that led to a version of a file, oldest first. Content is read on demand."""

    def __init__(self, end: FileVersion, task: Task) -> None:
        self._end, self._task = end, task
        self._project = end.reader.project
        self._reads = self._bytes_read = 0
        if end.reader.snapshot:
            self.steps = self._stored_steps(end.path, end.reader.snapshot)
        else:
            self.steps = self._steps_to_now()
        self.origins = [step.origin for step in self.steps]

    def content(self, index: int) -> bytes:
        """Return a version's bytes, or none where there was no file. Raises TooFar."""
        self._task.check()
        step = self.steps[index]
        if step.entry is None or step.entry.kind != Kind.FILE:
            return b""
        self._reads += 1
        self._bytes_read += step.entry.size
        if self._reads > MAX_READS or (self._bytes_read > MAX_READ and self._reads > _LEAST_READS):
            raise TooFar
        if step.snapshot is None:
            return self._end.read()
        return b"".join(files.content(self._project.store.packs, step.entry))

    def index_of(self, version: FileVersion) -> int | None:
        """Return the index of a version, or None if it is not one of this file's."""
        snapshot = version.reader.snapshot
        index = self._index_at(snapshot.position) if snapshot else len(self.steps) - 1
        entry = self.steps[index].entry if index >= 0 else None
        is_it = entry and version.entry and entry.digest == version.entry.digest
        return index if is_it else None

    def sources(self) -> dict[int, int]:
        """Return the version that each restore went back to, where its checkpoint is still kept."""
        rows = self._project.catalog.rows(
            "select safety, s.position from restores r join messages m on m.id = r.target"
            " join snapshots s on s.id = m.checkpoint"
        )
        by_safety = {safety: self._index_at(position) for safety, position in rows}
        return {
            index: source
            for index, step in enumerate(self.steps)
            if step.previous and 0 <= (source := by_safety.get(step.previous.id, -1)) < index
        }

    def _index_at(self, position: int) -> int:
        stored = [step.snapshot.position for step in self.steps if step.snapshot]
        return bisect_right(stored, position) - 1

    def _stored_steps(self, path: ProjectPath, until: Snapshot) -> list[Step]:
        found = versions(self._project.store, path, self._task, until=until)
        return [Step(each.origin, each.entry, each.snapshot, each.previous) for each in found]

    def _steps_to_now(self) -> list[Step]:
        """Return the stored changes, and the one since the newest snapshot if there is one."""
        project, (now, path, entry) = self._project, self._end
        if (newest := snapshots.newest(project.catalog)) is None:
            return [Step("unknown", entry, None, None)]
        then = TreeReader(project, newest, project.store.view(newest.manifest))
        moves = find_moves(list(diff(then.view, now.view)), SpanReader(then, now, self._task))
        old_path = moves.get(path, path)
        steps = self._stored_steps(old_path, newest)
        before = then.view.entry(old_path)
        if before == entry:
            return steps
        (origin,) = origins_along(project.catalog, [newest, now.view])
        if before and not before.recorded:
            origin = "unknown"
        elif not before and steps and steps[-1].entry:  # those are of a file that moved away
            steps = []
        return [*steps, Step(origin, entry, None, newest)]
