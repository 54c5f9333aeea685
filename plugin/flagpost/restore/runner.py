"""The one sequence that every restore follows, whatever its target. It reads from top to bottom."""

import dataclasses
import itertools
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.changes.own_edits import OwnEdits
from flagpost.editors.client import open_editors
from flagpost.errors import Busy, Damaged, FlagpostError
from flagpost.restore import confirmation, damage, other_conversations
from flagpost.restore.job import Job
from flagpost.restore.proposal import Present, Target
from flagpost.restore.running_programs import AroundRunningPrograms, Churn
from flagpost.runtime import editor_sync, engines, journal, lapses, receipts
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Scan, Writer
from flagpost.store.packs import digest_of
from flagpost.timeline import edit_mentions, messages, overwrites
from flagpost.workspace.apply import ChangedSinceScan
from flagpost.workspace.plan import Plan

_ATTEMPTS = 5  # a file is left alone after it has changed under two of them
_ATTEMPTS_WITH_DAMAGE = 3


class _Attempt(NamedTuple):
    """How a try at the files ended, if it raised no error."""

    outcome: api.Restored
    marker: str | None = None
    notes: Sequence[str] = ()  # for the user, on what happened along the way


def preview(job: Job, project: OpenProject, task: Task, *, quick: bool = False) -> api.Restored:
    """Describe what a restore would do. Nothing is saved, stored or changed.

    With `quick` the walk is put off until the next scan, which at the latest is the restore's own.
    """
    project.refuse_while_working_outside()
    if project.is_busy():
        raise Busy("A turn or a restore is running in this project; stop it or let it end first.")
    if job.target is None:
        return confirmation.describe_without_files(job, project)
    unsaved = project.unsaved(task, thorough=True)  # first, as an editor may import meanwhile
    view = project.current_view(task, thorough=not quick)
    if quick:
        project.dirty_paths.mark_all_dirty()
    present = Present(project, view, task, digest_of, unsaved)
    budget = math.inf if job.read_all else damage.QUICK_BYTES
    proposal = damage.propose(AroundRunningPrograms(job.target), present, budget)
    return confirmation.describe(job, job.target.source, proposal, present, dry_run=True)


def perform(job: Job, consent: api.Consent | None, writer: Writer) -> api.Restored:
    """Have the editors save, and restore.

    If the restore has grown beyond `consent`, it is returned with `done` false, to be confirmed.
    """
    writer.project.refuse_while_working_outside()
    if job.target is None:
        outcome = replace(confirmation.describe_without_files(job, writer.project), done=True)
        with writer.catalog.transaction():
            marker = _record(job, Plan([], []), OwnEdits([], []), None, writer)
            receipts.write(writer.catalog, writer.task.ticket, outcome, marker)
        return outcome
    writer.project.check_preferences()
    writer.store.view(job.target.source.manifest)  # a lost checkpoint fails before any save
    overwritten = overwrites.earlier_versions(writer.catalog, editor_sync.save(writer))
    return restore_files(job, consent, writer, [each.mention for each in overwritten])


def restore_files(
    job: Job, consent: api.Consent | None, writer: Writer, save_notes: Sequence[str] = ()
) -> api.Restored:
    """Put the editors on hold, change the files, and have the editors reload."""
    assert job.target, "only a restore with a target changes files"
    try:
        for editor in open_editors(writer.root):
            editor.hold(writer.task)
        outcome, marker, notes = _attempt_with_retries(job, job.target, consent, writer)
        if outcome.done and outcome.changes:
            _snapshot_result(job, writer)
    finally:
        reload_notes = editor_sync.reload(writer)  # which also ends the holds
    warnings = [*outcome.warnings, *save_notes]
    if outcome.done:
        warnings += [*notes, *reload_notes]
    if marker:
        with log_and_continue("A finished restore's warnings were not recorded", FlagpostError):
            messages.mention(writer.catalog, marker, warnings)
    return replace(outcome, warnings=warnings)


def _attempt_with_retries(
    job: Job, target: Target, consent: api.Consent | None, writer: Writer
) -> _Attempt:
    """Try again after a rollback that a new scan can cure: a late edit, or a damaged copy."""
    churn = Churn()
    for attempt in itertools.count(1):
        try:
            scan = writer.scan()
            result = _attempt(job, target, consent, writer, scan, churn.observe(scan.view))
            break
        except (ChangedSinceScan, Damaged) as error:
            if isinstance(error, ChangedSinceScan):
                writer.project.scanner.mark_dirty(error.path)
                churn.failed_at = error.path
            else:
                job = dataclasses.replace(job, read_all=True)
            writer.packer.record_damage()
            if attempt >= (_ATTEMPTS_WITH_DAMAGE if isinstance(error, Damaged) else _ATTEMPTS):
                raise
    return result


def _attempt(
    job: Job,
    target: Target,
    consent: api.Consent | None,
    writer: Writer,
    scan: Scan,
    changing: Collection[ProjectPath],
) -> _Attempt:
    """Change the files and record the restore, all or nothing. `scan` has just stored them."""
    present = Present(writer.project, scan.view, writer.task, writer.packer.put)
    expects_damage = job.read_all or job.skip_damaged or damage.was_shown(consent)
    budget = math.inf if expects_damage else 0
    proposal = damage.propose(AroundRunningPrograms(target, changing), present, budget)
    plan = proposal.plan

    # Stop if the user has not agreed to all of it.
    outcome = confirmation.describe(job, target.source, proposal, present, dry_run=False)
    if proposal.undecided or (consent and not confirmation.is_covered_by(consent, outcome)):
        return _Attempt(replace(outcome, ask=True))
    if proposal.damaged and not (consent or job.skip_damaged):
        raise damage.refusal(proposal.damaged)

    # Make the scan the safety snapshot.
    if proposal.merged:
        writer.packer.flush()
    writer.read_back(scan, (step.path for step in plan.steps))
    safety = writer.record(scan, "safety", job.safety_label)

    # Move the files under the journal. The record commits with them, or they roll back.
    entry = journal.Entry(job.conversation, safety, target.source.id, plan.steps)
    installed = (
        engines.installed_targets(writer.root, scan.view.manifest.rules) if plan.steps else []
    )
    with journal.applying(writer, entry) as notes:
        marker = _record(job, plan, OwnEdits(outcome.edited, outcome.maybe_edited), safety, writer)
        if marker:
            edit_mentions.note_kept(writer.catalog, marker, proposal.kept)
        done = replace(outcome, done=True, safety=safety)
        receipts.write(writer.catalog, writer.task.ticket, done, marker)

    # Turn Flagpost's add-ons and hooks back on, if the restore went back to before them.
    notes += engines.reinstall(writer, installed)
    with log_and_continue("Lapses were not looked for after a restore", FlagpostError, OSError):
        notes += lapses.take_new(writer, scan.view.manifest.rules)
    return _Attempt(replace(outcome, done=True, safety=safety), marker, notes)


def _record(
    job: Job, plan: Plan, edits: OwnEdits, safety: str | None, writer: Writer
) -> str | None:
    """Write the restore into its own conversation and those it affects. Return the marker's ID."""
    if job.record is None:
        return None
    now = writer.project.clock()
    marker = job.record.write(writer.catalog, plan, edits, safety, now)
    if job.target:
        other_conversations.notify(writer.catalog, job.conversation, job.target, plan, now)
        writer.set_baseline(job.conversation, job.target.source.id if plan.steps else safety)
    return marker


def _snapshot_result(job: Job, writer: Writer) -> None:
    """Snapshot the restored project.

    The newest snapshot is always kept, so it should not be the state that the user rejected.
    """
    writer.task = writer.task.uncancellable()
    with log_and_continue("No snapshot was taken after a restore", FlagpostError, OSError):
        scan = writer.scan()
        with writer.catalog.transaction():
            result = writer.record(scan, "restored", "After a restore")
            writer.set_baseline(job.conversation, result)
