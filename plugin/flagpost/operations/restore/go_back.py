"""Going back to just before a message, or to a snapshot of History."""

from flagpost import api
from flagpost.agents import TERMINAL_AGENTS
from flagpost.base.task import Task
from flagpost.base.values import BACKGROUND_JOB, Mode
from flagpost.changes.file_merge import Choices
from flagpost.errors import FlagpostError
from flagpost.restore import runner, targets
from flagpost.restore.chosen_parts import ChosenParts
from flagpost.restore.earlier_content import EarlierContent
from flagpost.restore.job import Job
from flagpost.restore.proposal import Target
from flagpost.restore.records import RestoreRecord
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import ends_of
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, ids, leases, messages
from flagpost.timeline.messages import Row


@operation
def restore(request: api.Restore, project: OpenProject, task: Task) -> api.Restored:
    """Restore the files, the conversation or both, or say what that would do."""
    job = _job_for(request, project.catalog)  # a bad request is refused before any lock is taken
    if request.dry_run:
        return runner.preview(job, project, task, quick=request.quick)
    activity = "a restore is running"
    with marking_busy(project, activity, task), writing(project, activity, task) as writer:
        # Made again, as the conversation may have changed while this waited for the locks.
        return runner.perform(_job_for(request, writer.catalog), request.consent, writer)


def _job_for(request: api.Restore, catalog: Catalog) -> Job:
    """Choose the target and the record for a request."""
    point = ids.point(catalog, request.id)
    message = None if _is_from_history(request, point) else point.message
    _validate(request, point, message)
    mode: Mode = request.mode if message and not request.paths else "files"
    if message:
        title, conversation = message.text, message.conversation
    else:
        title = point.required_snapshot().label
        conversation = ids.conversation(catalog, request.conversation) or ids.new_id()
    first_archived = None if mode == "files" else message
    advice = _terminal_advice(catalog, first_archived) if first_archived else None
    return Job(
        target=_target_for(request, point, catalog),
        safety_label=f"Before restoring: {title or point.id[:8]}",
        record=RestoreRecord(conversation, message, title, mode, advice),
        conversation=conversation,
        messages=archive.count_from(catalog, first_archived) if first_archived else 0,
        text=_text_to_resend(first_archived),
        reminders=[advice] if advice else [],
        skip_damaged=request.skip_damaged,
        read_all=request.read_all,
    )


def _text_to_resend(message: Row | None) -> str:
    return message.text if message and not message.text.startswith(BACKGROUND_JOB) else ""


def _target_for(request: api.Restore, point: ids.Point, catalog: Catalog) -> Target | None:
    if request.mode == "conversation":
        return None
    if request.parts:
        _, end = ends_of(request.parts.span, catalog)
        choices = Choices(request.sides, request.picks)
        return ChosenParts(point.required_snapshot(), end, request.parts.files, choices)
    if request.old_path and request.paths:
        return EarlierContent(point.required_snapshot(), request.old_path, request.paths[0])
    if request.paths:
        return targets.ChosenPaths(point.required_snapshot(), request.paths)
    if request.keep_my_edits:
        return targets.KeepMyEdits(point.required_snapshot(), Choices(request.sides, request.picks))
    return targets.WholeProject(point.required_snapshot())


def _is_from_history(request: api.Restore, point: ids.Point) -> bool:
    """Return whether a pinned checkpoint is restored on its own, apart from its message."""
    if not (point.message and point.snapshot and point.snapshot.pinned and request.mode == "files"):
        return False
    return bool(point.message.archived_by or request.conversation)


def _validate(request: api.Restore, point: ids.Point, message: Row | None) -> None:
    """Refuse options that do not go together, and messages that cannot be restored."""
    if request.parts and (request.paths or request.keep_my_edits or request.mode != "files"):
        raise FlagpostError("Picked changes are reverted by themselves, in the files only.")
    if request.old_path and len(request.paths) != 1:
        raise FlagpostError("An earlier name goes with exactly one file.")
    if request.paths and request.keep_my_edits:
        raise FlagpostError("Either revert chosen files or keep your edits, one at a time.")
    if request.mode == "conversation" and (request.paths or request.keep_my_edits):
        raise FlagpostError(
            "Rewinding only the conversation changes no file, so none can be chosen."
        )
    if message and message.archived_by:
        raise FlagpostError(
            f"Message {point.id[:8]} is archived, so it cannot be restored; "
            "use Undo restore, or a safety snapshot from History."
        )
    if not message and request.mode == "conversation":
        raise FlagpostError(f"{point.id[:8]} is a snapshot, and has no conversation to rewind.")


def _terminal_advice(catalog: Catalog, first_archived: Row) -> str | None:
    """Say how to rewind the conversation's terminal agent, which Flagpost cannot make forget."""
    agent = TERMINAL_AGENTS.get(leases.terminal_of(catalog, first_archived.conversation) or "")
    if agent is None:
        return None
    prompts = messages.select(
        catalog,
        "where conversation = ? and position >= ? and kind = 'prompt' and archived_by is null"
        " and instr(text, ?) != 1 order by position limit 1",
        first_archived.conversation,
        first_archived.position,
        BACKGROUND_JOB,
    )
    first_prompt = prompts[0] if prompts else first_archived
    return (
        f"{agent.title} still remembers the undone turns. To make it forget, {agent.rewind} there, "
        f"pick “{messages.summary(first_prompt.text)}”, and rewind only the conversation."
    )
