"""The bytes that a restore's merges read and make."""

import io
from collections.abc import Iterator

from flagpost.base.paths import ProjectPath
from flagpost.restore.proposal import Present
from flagpost.runtime.asset_finder import asset_finder
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store import files
from flagpost.store.trees import Entry
from flagpost.timeline.snapshots import Snapshot


class MergeContents:
    """Reads file versions for a merge, and takes the merged ones."""

    def __init__(self, present: Present, source: Snapshot) -> None:
        project = present.project
        self.task = present.task
        self._present = present
        self._on_disk = TreeReader(project, None, present.view)
        self._stored = TreeReader(project, source, project.store.view(source.manifest))
        self._find_asset = asset_finder([self._on_disk, self._stored], present.task)
        self._merged = present.made

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes:
        return next(self._pieces(path, entry), b"")

    def read(self, path: ProjectPath, entry: Entry) -> bytes:
        return b"".join(self._pieces(path, entry))

    def add(self, data: bytes, mode: int) -> Entry:
        entry = files.ingest(io.BytesIO(data), len(data), mode, self._present.put, lambda _: None)
        self._merged[entry.digest] = data
        return entry

    def find_asset(self, id: str) -> str | None:
        return self._find_asset(id)

    def _pieces(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        self.task.check()
        if entry.digest in self._merged:
            return iter([self._merged[entry.digest]])
        # A dry run has only hashed the present version.
        is_present = entry == self._present.view.entry(path)
        only_on_disk = is_present and not files.is_stored(self._present.project.store.packs, entry)
        return (self._on_disk if only_on_disk else self._stored).pieces(path, entry)
