"""History: the snapshots that stand on their own, whatever becomes of their conversation."""

import contextlib
from typing import Literal

from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.store import Store
from flagpost.timeline import expiry, ids, snapshots
from flagpost.timeline.snapshots import Snapshot


@operation
def history(request: api.History, project: OpenProject, task: Task) -> api.SnapshotList:
    """List the safety snapshots, pinned checkpoints and newest snapshot, the newest first."""
    found = snapshots.select(
        project.catalog, f"where {snapshots.IN_HISTORY} order by position desc"
    )
    marked = expiry.marked(project.catalog)
    listed = [snapshot for snapshot in found if snapshot.pinned or snapshot.id not in marked]
    return api.SnapshotList([_describe(snapshot, project.store) for snapshot in listed])


def _describe(snapshot: Snapshot, store: Store) -> api.SnapshotInfo:
    manifest = None
    with contextlib.suppress(Damaged):  # it is then listed with no size
        manifest = store.manifest(snapshot.manifest)
    kind: Literal["pinned", "safety", "newest"] = "newest"
    if snapshot.pinned:
        kind = "pinned"
    elif snapshot.kind == "safety":
        kind = "safety"
    return api.SnapshotInfo(
        id=snapshot.id,
        kind=kind,
        label=snapshot.label,
        created=snapshot.created,
        files=manifest.files if manifest else None,
        size=manifest.size if manifest else None,
    )


@operation
def pin(request: api.Pin, project: OpenProject, task: Task) -> api.Done:
    """Keep a snapshot whatever retention says, or stop doing so."""
    point = ids.point(project.catalog, request.id)
    with writing(project, "a checkpoint is being pinned", task) as writer:
        snapshot = ids.point(writer.catalog, point.id).required_snapshot()
        snapshots.pin(writer.catalog, snapshot.id, request.pinned)
    return api.Done()
