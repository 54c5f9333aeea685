"""What the service does while nobody waits, so that the next checkpoint has little left to do."""

import contextlib
from collections import Counter

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.errors import Cancelled
from flagpost.runtime.access import writing
from flagpost.runtime.open_project import OpenProject
from flagpost.store import files
from flagpost.timeline import snapshots
from flagpost.workspace import audit, reading
from flagpost.workspace.roots import locate

# Between two snapshots, at most this many versions of a file and this many bytes are stored.
# So a log that is rewritten all day costs two copies, which the next cleanup frees.
MOST_VERSIONS, MOST_BYTES = 2, 2 * 2**30


class Background:
    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self._since: str | None = None
        self._versions: Counter[ProjectPath] = Counter()
        self._bytes = 0

    def _newest(self) -> str | None:
        """None also while the user has not agreed to a first snapshot, or has checkpoints off."""
        project = self._project
        project.attach()
        newest = snapshots.newest(project.catalog)
        return newest.id if newest and project.preferences().checkpoints.enabled else None

    def audit(self, task: Task) -> None:
        project = self._project
        if (
            self._newest()
            and (known := project.scanner.cache)
            and not project.dirty_paths.why_untrusted()
        ):
            for path in audit.differences(project.root, known, task):
                project.scanner.mark_dirty(path)

    def store_ahead(self, task: Task) -> None:
        """Raises Cancelled as soon as a request comes, and keeps what it has stored by then."""
        project = self._project
        if (newest := self._newest()) is None or (
            project.dirty_paths.why_untrusted() and project.scanner.cache
        ):
            return
        if newest != self._since:
            self._since, self._versions, self._bytes = newest, Counter(), 0
        project.current_view(task)
        with writing(project, "changed files are being stored", task, seconds=0) as writer:
            try:
                for path, entry in list(project.scanner.unstored()):
                    task.check()
                    affordable = self._bytes + entry.size <= MOST_BYTES
                    if not affordable or self._versions[path] >= MOST_VERSIONS:
                        continue
                    if not files.is_stored(writer.store.packs, entry):
                        self._versions[path] += 1
                        self._bytes += entry.size
                        with contextlib.suppress(OSError):
                            location = locate(project.root, path)
                            reading.read_file(location, 0, writer.packer.put, task.advance)
            except Cancelled:
                writer.packer.flush(durable=False)
                raise
            writer.packer.flush(durable=False)
            project.scanner.save()
