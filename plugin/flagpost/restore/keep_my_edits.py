"""Where a restore goes that undoes the turns and keeps the user's edits."""

import io
from collections.abc import Mapping

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Side
from flagpost.changes import authors
from flagpost.changes.edit_replay import EditReplay
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store import files
from flagpost.store.trees import Entry, View
from flagpost.timeline.snapshots import Snapshot


def keeping_edits(
    project: OpenProject,
    source: Snapshot,
    now: View,
    sides: Mapping[ProjectPath, Side],
    put: files.Put,
    task: Task,
) -> tuple[View, EditReplay]:
    """`put` takes the content of merged files."""
    store, then, made = project.store, project.store.view(source.manifest), dict[bytes, bytes]()

    def read(path: ProjectPath, entry: Entry) -> bytes:
        task.check()
        if entry.digest in made:
            return made[entry.digest]
        # A dry run has only hashed the present version.
        on_disk = entry == now.entry(path) and not files.is_stored(store.packs, entry)
        return b"".join(TreeReader(project, None if on_disk else source, now).pieces(path, entry))

    def keep(data: bytes, mode: int) -> Entry:
        entry = files.ingest(io.BytesIO(data), len(data), mode, put, lambda _: None)
        made[entry.digest] = data
        return entry

    keeping = EditReplay(now, then, sides, read, keep)
    return keeping.target(authors.edits(store, project.root, source, now, task)), keeping
