"""History: the snapshots that stand on their own, whatever becomes of their conversation."""

import contextlib

from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import ids, snapshots
from flagpost.timeline.snapshots import Snapshot


@operation
def history(request: api.History, project: OpenProject, task: Task) -> api.SnapshotList:
    def kept(snapshot: Snapshot) -> api.SnapshotInfo:
        manifest = None
        with contextlib.suppress(Damaged):
            manifest = project.store.manifest(snapshot.manifest)
        safety = snapshot.kind == "safety"
        return api.SnapshotInfo(
            id=snapshot.id,
            kind="pinned" if snapshot.pinned else "safety" if safety else "newest",
            label=snapshot.label,
            created=snapshot.created,
            files=manifest.files if manifest else None,
            size=manifest.size if manifest else None,
        )

    found = snapshots.select(
        project.catalog, f"where {snapshots.IN_HISTORY} order by position desc"
    )
    return api.SnapshotList([kept(snapshot) for snapshot in found])


@operation
def pin(request: api.Pin, project: OpenProject, task: Task) -> api.Done:
    point = ids.point(project.catalog, request.id)
    with writing(project, "a checkpoint is being pinned", task) as writer:
        snapshot = ids.point(writer.catalog, point.id).required_snapshot()
        snapshots.pin(writer.catalog, snapshot.id, request.pinned)
    return api.Done()
