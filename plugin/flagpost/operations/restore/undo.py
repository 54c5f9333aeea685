"""Undoing a restore: its messages come back, and just the paths that it changed."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.restore import runner
from flagpost.restore.job import Job
from flagpost.restore.records import UndoRecord
from flagpost.restore.targets import BeforeRestore
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, ids, snapshots
from flagpost.workspace.plan import decode_steps


@operation
def undo_restore(request: api.UndoRestore, project: OpenProject, task: Task) -> api.Restored:
    """Undo a conversation's newest restore, or say what that would do."""
    job = _job_for(request, project.catalog)  # a bad request is refused before any lock is taken
    if request.dry_run:
        return runner.preview(job, project, task, quick=request.quick)
    activity = "a restore is being undone"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        # Made again, as the conversation may have changed while this waited for the locks.
        return runner.perform(_job_for(request, writer.catalog), request.consent, writer)


def _job_for(request: api.UndoRestore, catalog: Catalog) -> Job:
    restore = archive.newest_undoable(catalog, ids.conversation(catalog, request.conversation))
    if restore is None:
        raise FlagpostError(
            "This conversation has no restore to undo; Undo lasts until its next turn, "
            "and History keeps the files after that."
        )
    return Job(
        target=_target_for(restore, catalog),
        safety_label="Before undoing a restore",
        record=UndoRecord(restore),
        conversation=restore.conversation,
        messages=restore.messages,
        skip_damaged=request.skip_damaged,
        read_all=request.read_all,
    )


def _target_for(restore: archive.Undoable, catalog: Catalog) -> BeforeRestore | None:
    """Return the way back, or None if the restore changed no file."""
    if not (steps := decode_steps(restore.steps)):
        return None
    if not (safety := snapshots.get(catalog, restore.safety)):
        raise FlagpostError("The safety snapshot of that restore is lost, so it cannot be undone.")
    return BeforeRestore(safety, {step.path: step.after for step in steps})
