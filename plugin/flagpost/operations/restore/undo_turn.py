"""Undoing one turn, while later turns and the user's edits stay."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.changes.file_merge import Choices
from flagpost.errors import Busy, FlagpostError
from flagpost.restore import runner, targets
from flagpost.restore.job import Job
from flagpost.restore.records import TurnRecord
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.catalog import Catalog
from flagpost.timeline import ids, snapshots
from flagpost.timeline.messages import Row
from flagpost.timeline.snapshots import Snapshot


@operation
def undo_turn(request: api.UndoTurn, project: OpenProject, task: Task) -> api.Restored:
    """Take one turn's changes out of the project, or say what that would do."""
    job = _job_for(request, project.catalog)  # a bad request is refused before any lock is taken
    if request.dry_run:
        return runner.preview(job, project, task, quick=request.quick)
    activity = "a turn is being undone"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        # Made again, as the conversation may have changed while this waited for the locks.
        return runner.perform(_job_for(request, writer.catalog), request.consent, writer)


def _job_for(request: api.UndoTurn, catalog: Catalog) -> Job:
    point = ids.point(catalog, request.id)
    message = _live_turn(point)
    checkpoint, result = point.required_snapshot(), _result_of(message, catalog)
    choices = Choices(request.sides, request.picks)
    archives = not request.paths
    return Job(
        target=targets.UndoTurn(checkpoint, result, request.paths, choices),
        safety_label=f"Before undoing the turn: {message.text}",
        record=TurnRecord(message, archives),
        conversation=message.conversation,
        messages=1 if archives else 0,
        text=message.text if archives else "",
        skip_damaged=request.skip_damaged,
        read_all=request.read_all,
    )


def _live_turn(point: ids.Point) -> Row:
    """Return the message, unless it has no turn that has ended, or is archived."""
    message, name = point.message, point.id[:8]
    if message is None:
        raise FlagpostError(f"{name} is a snapshot and not a message, so it has no turn to undo.")
    if message.archived_by:
        raise FlagpostError(
            f"Message {name} is archived, so its turn cannot be undone; "
            "use Undo restore, or a safety snapshot from History."
        )
    if message.outcome is None:
        raise FlagpostError(f"Message {name} is a note, so it has no turn to undo.")
    if message.outcome == "running":
        raise Busy(f"The turn of {name} is still running; stop it or let it end first.")
    return message


def _result_of(message: Row, catalog: Catalog) -> Snapshot:
    """Return the snapshot that followed a turn, unless there is none or nothing changed."""
    name = message.id[:8]
    if message.result is None:
        raise FlagpostError(
            f"What the turn of {name} changed was not recorded, so it cannot be undone alone; "
            "its flag still restores the whole project."
        )
    if not (message.added or message.modified or message.deleted):
        raise FlagpostError(f"The turn of {name} changed no file, so there is nothing to undo.")
    if (result := snapshots.get(catalog, message.result)) is None:
        raise FlagpostError(
            f"The snapshot after the turn of {name} has expired; "
            "Preferences sets how long they last."
        )
    return result
