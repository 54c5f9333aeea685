"""Applying retention to one project."""

from msgspec.structs import replace

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import StoreError
from flagpost.machine import preferences
from flagpost.runtime import notices
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store import ledger
from flagpost.store.collect import Garbage, reachable
from flagpost.timeline import conversations, expiry, snapshots
from flagpost.timeline.expiry import Expiry
from flagpost.trials import copies

_DAMAGE = "Cleanup met damage in the history; `flagpost verify` names what is affected."


@operation
def cleanup(request: api.Cleanup, project: OpenProject, task: Task) -> api.Cleaned:
    """Expire old snapshots and conversations, and free their space."""
    cleaned = clean(request, project, task, asked=True)
    if not (request.copies and project.record):
        return cleaned
    freed = copies.remove(project.record.id, dry_run=request.dry_run)
    return replace(cleaned, freed=cleaned.freed + freed, copies=freed)


def clean(request: api.Cleanup, project: OpenProject, task: Task, *, asked: bool) -> api.Cleaned:
    """Remove what has expired: by the calendar if the user has `asked`, and else as a sweep does.

    Nothing is removed unless the preferences can be read.
    """
    rules = preferences.load(project.root, request.values, request.overrides)
    if not project.store.exists:
        return api.Cleaned(0, 0, 0)
    with writing(project, "the history is being cleaned up", task) as writer:
        store, catalog = writer.store, writer.catalog
        catalog.check()
        history = Expiry(catalog, rules, project.clock())
        due = history.by_calendar() if asked else history.by_use()
        to_mark = due.without(due.ids() if asked else expiry.marked(catalog))
        expired, stale = due.without(to_mark.ids())
        gone = {snapshot.id for snapshot in expired}
        kept = [s for s in snapshots.select(catalog, "order by position") if s.id not in gone]
        task.begin("cleaning")
        garbage = Garbage(store, reachable(store, (s.manifest for s in kept), task))
        meets_new_damage = any(map(store.packs.has, list(store.packs.unreadable)))

        def delete_rows() -> None:
            history.save_dates()
            conversations.delete(catalog, stale)
            catalog.run_many("delete from snapshots where id = ?", ((each,) for each in gone))
            lines = (ledger.Line(s.id, s.kind, s.manifest, s.created, s.label) for s in kept)
            ledger.rewrite(store.folder, lines)

        if not request.dry_run and (gone or stale or garbage.size):
            garbage.collect_after(delete_rows, writer.packer, task)
        if not request.dry_run and meets_new_damage:
            with log_and_continue("Damage was not told of", StoreError):  # a full disk
                notices.add(writer, _DAMAGE)
        if not request.dry_run:
            with log_and_continue("What has expired was not marked", StoreError):  # a full disk
                history.mark(to_mark)
    kinds = [snapshot.kind for snapshot in expired]
    return api.Cleaned(kinds.count("checkpoint"), kinds.count("safety"), garbage.size, len(stale))
