"""The sequence that every restore and undo follows. Each says only where it goes, and why."""

import contextlib
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import msgspec

from flagpost import api
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.editors.client import open_editors
from flagpost.errors import Busy, Damaged, FlagpostError
from flagpost.restore import other_conversations
from flagpost.runtime import editor_sync, engines, journal
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store.files import Put
from flagpost.store.packs import digest_of
from flagpost.store.trees import Layer, View
from flagpost.timeline import messages, overwrites
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import git
from flagpost.workspace.apply import ChangedSinceScan
from flagpost.workspace.plan import Plan, plan

_ATTEMPTS = 3
NO_FILES = Plan([], [])


@dataclass
class Rewind:
    """By itself it changes only files. Subclasses add what it means for a conversation."""

    source: Snapshot | None  # None leaves the files as they are
    label: str  # of the safety snapshot
    only: Collection[ProjectPath] | None = None  # None is every path
    conversation: str = ""
    messages: int = 0
    text: str = ""
    conflicts: list[Skipped] = field(default_factory=list)  # of the last plan, as are the next two
    merged: list[ProjectPath] = field(default_factory=list)
    undecided: bool = False

    def plan(self, project: OpenProject, now: View, then: View, put: Put, task: Task) -> Plan:
        """`put` takes any content that the plan makes up."""
        return plan(now, then, self.only)

    def warnings(self, project: OpenProject, plan: Plan, unsaved: list[ProjectPath]) -> list[str]:
        if not (self.source and plan.steps):
            return []
        found = other_conversations.warnings(project.catalog, self.conversation, self.source, plan)
        if moved := git.movement(self.source.git_state(), git.state(project.root)):
            found.append(f"{moved} Only the files go back, and Git stays as it is.")
        if not self.source.is_of(project.root):
            found.append(
                "The project's folder was moved or replaced since then. "
                "Check that this is the same project."
            )
        return found

    def reminders(self) -> list[str]:
        """Shown with the warnings, but no reason to ask a user who chose not to be asked."""
        return []

    def commit(self, writer: Writer, plan: Plan, safety: str | None) -> str | None:
        """Update the conversation, inside the final transaction. Returns the marker, if any."""
        if self.source and self.conversation:
            other_conversations.notify(writer, self.conversation, self.source, plan)
            writer.set_baseline(self.conversation, self.source.id)
        return None


def _outcome(
    rewind: Rewind,
    project: OpenProject,
    steps: Plan,
    unsaved: list[ProjectPath],
    layers: Sequence[Layer] = (),
    *,
    asking: bool = False,
) -> api.Restored:
    """An engine with no add-on gets a reminder. It forces the question only if it is seen open."""
    warnings = rewind.warnings(project, steps, unsaved)
    unreached = engines.unconnected(project.root, layers) if steps.steps else []
    reminders = [engines.reminder(unreached)] if unreached else []
    ask = project.preferences().restore.confirm or bool(warnings)
    if asking and unreached and not ask:
        ask = engines.seen_open(project.root, layers, unreached)
    return api.Restored(
        done=False,
        changes=steps.changes(),
        left_alone=steps.left_alone,
        warnings=[*warnings, *reminders, *rewind.reminders()],
        unsaved=unsaved,
        messages=rewind.messages,
        ask=ask or rewind.undecided,
        conflicts=rewind.conflicts,
        merged=rewind.merged,
        text=rewind.text,
    )


def preview(rewind: Rewind, project: OpenProject, task: Task) -> api.Restored:
    project.refuse_while_working_outside()
    if project.is_busy():
        raise Busy("A turn or a restore is running in this project; stop it or let it end first.")
    if rewind.source is None:
        return _outcome(rewind, project, NO_FILES, [])
    unsaved = project.unsaved(task, thorough=True)  # first, as an editor may import meanwhile
    now, then = (
        project.current_view(task, thorough=True),
        project.store.view(rewind.source.manifest),
    )
    steps = rewind.plan(project, now, then, digest_of, task)
    layers = now.manifest.rules + then.manifest.rules
    return _outcome(rewind, project, steps, unsaved, layers, asking=True)


def perform(rewind: Rewind, consent: api.Consent | None, writer: Writer) -> api.Restored:
    writer.project.refuse_while_working_outside()
    if rewind.source is None:
        outcome = _outcome(rewind, writer.project, NO_FILES, [])
        with writer.catalog.transaction():
            rewind.commit(writer, NO_FILES, None)
        return msgspec.structs.replace(outcome, done=True)
    writer.project.preferences()
    writer.store.view(rewind.source.manifest)  # a lost checkpoint fails before anything is saved
    overwritten = overwrites.earlier_versions(writer.catalog, editor_sync.save(writer))
    told = [each.mention for each in overwritten]
    return restore_files(rewind, rewind.source, consent, writer, told)


def restore_files(
    rewind: Rewind,
    source: Snapshot,
    consent: api.Consent | None,
    writer: Writer,
    told: Sequence[str] = (),
) -> api.Restored:
    """Hold the editors, restore, and reload them. `told` is what saving beforehand has to say."""
    try:
        for editor in open_editors(writer.root):
            editor.hold(writer.task)
        for attempt in itertools.count(1):
            try:
                outcome, marker, notes = _attempt(rewind, source, consent, writer)
                if outcome.done and outcome.changes:
                    _record_result(rewind, writer)
                break
            except (ChangedSinceScan, Damaged) as error:
                # A new snapshot takes in a late edit, or stores a damaged copy afresh.
                if isinstance(error, ChangedSinceScan):
                    writer.project.scanner.mark_dirty(error.path)
                writer.packer.record_damage()
                if attempt == _ATTEMPTS:
                    raise
    finally:
        unreloaded = editor_sync.reload(writer)
    warnings = [*outcome.warnings, *told]
    if outcome.done:
        warnings += notes + unreloaded
    if marker:
        with contextlib.suppress(FlagpostError):  # the restore has happened, whatever comes of this
            messages.mention(writer.catalog, marker, warnings)
    return msgspec.structs.replace(outcome, warnings=warnings)


def _attempt(
    rewind: Rewind, source: Snapshot, consent: api.Consent | None, writer: Writer
) -> tuple[api.Restored, str | None, list[str]]:
    scan, then = writer.scan(), writer.store.view(source.manifest)
    steps = rewind.plan(writer.project, scan.view, then, writer.packer.put, writer.task)
    layers = scan.view.manifest.rules
    outcome = _outcome(rewind, writer.project, steps, [], layers + then.manifest.rules)
    if rewind.undecided or (consent and not _within(outcome, consent)):
        return msgspec.structs.replace(outcome, ask=True), None, []
    if rewind.merged:
        writer.packer.flush()
    writer.read_back(scan, (step.path for step in steps.steps))
    safety, markers = writer.record(scan, "safety", rewind.label), []

    def commit() -> None:
        markers.append(rewind.commit(writer, steps, safety))

    notes: list[str] = []
    if steps.steps:
        entry = journal.Entry(rewind.conversation, safety, source.id, steps.steps)
        with engines.keeping_set_up(writer, layers, notes):
            notes += journal.carry_out(writer, entry, commit)
    else:
        with writer.catalog.transaction():
            commit()
    return msgspec.structs.replace(outcome, done=True, safety=safety), markers[0], notes


def _within(outcome: api.Restored, consent: api.Consent) -> bool:
    """A file that was to come back and is now to be overwritten counts as growth too."""
    agreed, unsaved = set(consent.changes), set(consent.unsaved)
    listed = {change.path for change in agreed}
    return set(outcome.warnings) <= set(consent.warnings) and all(
        change in agreed
        or change.path in (listed if change.kind == "added" else ())
        or change.path in unsaved
        for change in outcome.changes
    )


def _record_result(rewind: Rewind, writer: Writer) -> None:
    """So that the newest snapshot, which is always kept, is not what the user rejected."""
    writer.task = writer.task.uncancellable()
    with contextlib.suppress(FlagpostError, OSError):
        scan = writer.scan()
        with writer.catalog.transaction():
            result = writer.record(scan, "restored", "After a restore")
            writer.set_baseline(rewind.conversation, result)
