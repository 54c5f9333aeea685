"""What the service does while nobody waits, so that the next checkpoint has little left to do."""

import contextlib
from collections import Counter

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import Cancelled
from flagpost.runtime.access import writing
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store import files
from flagpost.store.trees import Entry
from flagpost.timeline import snapshots
from flagpost.workspace import audit, reading
from flagpost.workspace.roots import locate

# Between two snapshots, at most this many versions of a file and this many bytes are stored.
# So a log that is rewritten all day costs two copies, which the next cleanup frees.
MOST_VERSIONS, MOST_BYTES = 2, 2 * 2**30


class Background:
    """One project's idle work, and how much of its budget that has used."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self._since: str | None = None
        self._versions: Counter[ProjectPath] = Counter()
        self._bytes = 0

    def _newest_snapshot(self) -> str | None:
        """Return its ID, or None if there is none yet or checkpoints are off."""
        project = self._project
        project.attach()
        newest = snapshots.newest(project.catalog)
        return newest.id if newest and project.preferences().checkpoints.enabled else None

    def audit(self, task: Task) -> None:
        """Walk the project, and mark as dirty whatever changed without the watcher's hearing."""
        project = self._project
        if not self._newest_snapshot() or project.dirty_paths.why_untrusted():
            return
        if cache := project.scanner.cache:
            for path in audit.differences(project.root, cache, task):
                project.scanner.mark_dirty(path)

    def store_ahead(self, task: Task) -> None:
        """Store the changed files now, ahead of the next checkpoint.

        It raises Cancelled as soon as a request comes, and keeps what it has stored by then.
        """
        project = self._project
        newest = self._newest_snapshot()
        if newest is None or (project.dirty_paths.why_untrusted() and project.scanner.cache):
            return
        if newest != self._since:
            self._since = newest
            self._versions.clear()
            self._bytes = 0
        project.current_view(task)
        with writing(project, "changed files are being stored", task, seconds=0) as writer:
            try:
                for path, entry in list(project.scanner.unstored()):
                    task.check()
                    self._store_file(writer, path, entry)
            except Cancelled:
                writer.packer.flush(durable=False)
                raise
            writer.packer.flush(durable=False)
            project.scanner.save()

    def _store_file(self, writer: Writer, path: ProjectPath, entry: Entry) -> None:
        over_budget = self._bytes + entry.size > MOST_BYTES or self._versions[path] >= MOST_VERSIONS
        if over_budget or files.is_stored(writer.store.packs, entry):
            return
        self._versions[path] += 1
        self._bytes += entry.size
        with contextlib.suppress(OSError):  # gone or locked; the next checkpoint names it
            reading.read_file(locate(writer.root, path), 0, writer.packer.put, writer.task.advance)
