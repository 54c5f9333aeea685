"""Applying retention to one project."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store import ledger
from flagpost.store.collect import Garbage, reachable
from flagpost.timeline import conversations, retention, snapshots


@operation
def cleanup(request: api.Cleanup, project: OpenProject, task: Task) -> api.Cleaned:
    """Expire old snapshots and conversations, and free their space.

    Nothing is removed unless the preferences, and all that is kept, can be read.
    """
    rules = project.preferences()
    if not project.store.exists:
        return api.Cleaned(0, 0, 0)
    with writing(project, "the history is being cleaned up", task) as writer:
        store, catalog = writer.store, writer.catalog
        catalog.check()
        stale = conversations.stale(catalog, rules.conversations, project.clock())
        expired = retention.expired(catalog, rules.retention, project.clock(), stale)
        gone = {snapshot.id for snapshot in expired}
        kept = [s for s in snapshots.select(catalog, "order by position") if s.id not in gone]
        task.begin("cleaning")
        garbage = Garbage(store, reachable(store, (s.manifest for s in kept), task))
        if not request.dry_run and (gone or stale or garbage.size):
            store.release_reserved_space()
            conversations.delete(catalog, stale)
            catalog.run_many("delete from snapshots where id = ?", ((each,) for each in gone))
            lines = (ledger.Line(s.id, s.kind, s.manifest, s.created, s.label) for s in kept)
            ledger.rewrite(store.folder, lines)
            garbage.collect(writer.packer, task)
            store.reserve_space()
    kinds = [snapshot.kind for snapshot in expired]
    return api.Cleaned(kinds.count("checkpoint"), kinds.count("safety"), garbage.size, len(stale))
