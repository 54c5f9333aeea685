"""What the user is shown before a restore, and whether their consent still covers it."""

from collections.abc import Sequence

from flagpost import api
from flagpost.base.values import Change, Skipped
from flagpost.restore import (
    broken_references,
    edits_taken,
    git_warnings,
    other_conversations,
    preflight,
    targets,
    uncovered,
)
from flagpost.restore.job import Job
from flagpost.restore.proposal import Present, Proposal
from flagpost.runtime import engines, settings_changes
from flagpost.runtime.open_project import OpenProject
from flagpost.store.trees import Layer
from flagpost.timeline import messages, undone_turns
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan


def describe_without_files(job: Job, project: OpenProject) -> api.Restored:
    """Describe a restore that changes only the conversation."""
    return api.Restored(
        done=False,
        changes=[],
        left_alone=[],
        warnings=list(job.reminders),
        unsaved=[],
        messages=job.messages,
        ask=project.preferences().restore.confirm,
        text=job.text,
    )


def describe(
    job: Job, source: Snapshot, proposal: Proposal, present: Present, *, dry_run: bool
) -> api.Restored:
    """Describe a proposal, with its warnings, and decide whether the user must be asked.

    A warning forces the question. An engine with no add-on gets only a reminder, unless a dry run
    sees that it has the project open.
    """
    project, plan = present.project, proposal.plan
    layers: Sequence[Layer] = ()
    warnings: list[str] = []
    if plan.steps and job.target:
        layers = present.view.manifest.rules + project.store.manifest(source.manifest).rules
        warnings += other_conversations.warnings(
            project.catalog, job.conversation, job.target, plan
        )
        warnings += _project_warnings(project, source)
        if isinstance(job.target, targets.WholeProject | targets.ChosenPaths):
            warnings += _returning_turns(project, source, plan)
        warnings += uncovered.lost_groups(plan, project.root)
        warnings += preflight.refusals(project, plan.steps) if dry_run else []
    warnings += settings_changes.of_restore(project, plan, proposal.merged)
    undoes_turns = isinstance(job.target, targets.WholeProject | targets.KeepMyEdits)
    warnings += git_warnings.warnings(present, source, plan.steps, undoes_turns=undoes_turns)
    warnings += proposal.warnings
    if not isinstance(job.target, targets.WholeProject | targets.BeforeRestore | targets.OneFile):
        warnings += broken_references.warnings(proposal, present)
    ask = project.preferences().restore.confirm or bool(warnings) or proposal.undecided
    if plan.steps and (unconnected := engines.unconnected(project.root, layers)):
        warnings.append(engines.reminder(unconnected))
        if dry_run and not ask:
            ask = engines.seen_open(project.root, layers, unconnected)
    edits = edits_taken.find(job.target, proposal, present)
    return api.Restored(
        done=False,
        changes=plan.changes(),
        left_alone=plan.left_alone,
        warnings=[*warnings, *job.reminders],
        unsaved=list(present.unsaved),
        messages=job.messages,
        ask=ask,
        conflicts=[Skipped(each.path, each.why()) for each in proposal.conflicts],
        clashes={each.path: list(each.clashes) for each in proposal.conflicts if each.clashes},
        merged=list(proposal.merged),
        damaged=list(proposal.damaged),
        edited=edits.certain,
        maybe_edited=edits.possible,
        text=job.text,
    )


def _project_warnings(project: OpenProject, source: Snapshot) -> list[str]:
    """Warn if the folder is another one than the snapshot's."""
    warnings = []
    if not source.is_of(project.root):
        warnings.append(
            "The project's folder was moved or replaced since then. "
            "Check that this is the same project."
        )
    return warnings


def _returning_turns(project: OpenProject, source: Snapshot, plan: Plan) -> list[str]:
    """Warn of each turn that was undone alone, and whose changes the snapshot still holds."""
    paths = {step.path for step in plan.steps}
    return [
        f"This restores changes of the turn “{messages.summary(turn.text)}”, which you undid later."
        for turn in undone_turns.brought_back(project.catalog, source.id, paths)
    ]


def is_covered_by(consent: api.Consent, outcome: api.Restored) -> bool:
    """Return whether the user has agreed to every change and warning of a restore."""
    agreed, unsaved = set(consent.changes), set(consent.unsaved)
    agreed_paths = {change.path for change in agreed}

    def is_agreed(change: Change) -> bool:
        if change in agreed or change.path in unsaved:
            return True
        # A file that was to be overwritten may come back instead, but not the other way round.
        return change.kind == "added" and change.path in agreed_paths

    return set(outcome.warnings) <= set(consent.warnings) and all(map(is_agreed, outcome.changes))
