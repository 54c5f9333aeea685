"""Recording what a turn changed, whether it finished, was stopped, failed or was cut off."""

from collections.abc import Collection
from typing import NamedTuple

from flagpost.api import NOT_RECORDED
from flagpost.base.paths import ProjectPath, name_list
from flagpost.base.values import Change, Outcome, Part, Skipped
from flagpost.editors import reloads
from flagpost.editors.client import Editor, open_editors
from flagpost.errors import FlagpostError, cause
from flagpost.runtime import coverage_notes, editor_sync, git_watch, protection
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Scan, Writer
from flagpost.timeline import archive, leases, messages, snapshots
from flagpost.timeline.leases import Lease
from flagpost.timeline.messages import Row
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Step, plan


class TurnResult(NamedTuple):
    """What a turn changed, and what the user is told of its end."""

    changes: list[Change]
    skipped: list[Skipped]
    mentions: list[str]


def end_turn(
    writer: Writer, row: Row, outcome: Outcome, reply: list[Part], *, late: bool = False
) -> TurnResult:
    """Record what a turn wrote to disk, and then add what it may have left in editors' memory.

    The first record is committed before any editor is called, so that none can cost it.
    `late` says that the turn may have ended long ago.
    """
    catalog = writer.catalog
    checkpoint = snapshots.get(catalog, row.checkpoint)
    scan: Scan | None = None
    steps: list[Step] | None = None  # None while what the turn wrote is unknown
    changes: list[Change] = []
    mentions = []
    if checkpoint:
        try:
            scan = writer.scan()
            then = writer.store.view(checkpoint.manifest)
            whole = plan(then, scan.view)
            sidecars = writer.project.sidecars(checkpoint, scan.view, in_turn=not late)
            changes = sidecars.without_regenerated(whole).changes()
            steps = whole.steps
            mentions += coverage_notes.for_turn(writer.root, checkpoint, then, scan.view, whole)
        except FlagpostError as error:
            mentions.append(f"{NOT_RECORDED} {error}")
    editors = open_editors(writer.root)
    written = {step.path for step in steps or ()}
    with catalog.transaction():
        mentions += protection.at_turn_end(writer, scan)
        mentions += git_watch.end_turn(writer, row, scan.view if scan else None, late=late)
        result = writer.record(scan, "result", f"After: {row.text}") if scan else None
        if late:
            snapshots.mark_late(catalog, row.id)
        messages.set_changes(catalog, row.id, changes)
        leases.release(catalog, row.id)
        messages.end_turn(catalog, row.id, outcome, reply, result)
        writer.set_baseline(row.conversation, result)
        if changes or row.kind == "prompt":
            archive.make_permanent(catalog, row.conversation)
        reloads.queue(catalog, editors, written)
    # After a late end or "Send anyway", what is unsaved is mostly from outside the turn.
    may_save = steps is not None and not late and editor_sync.NOT_SAVED not in row.decode_mentions()
    if checkpoint and scan and editors and may_save:
        mentions += _save_editors(writer, row, editors, written)
        try:
            if _amend_result(writer, row, checkpoint, scan):
                changes = messages.changes(catalog, row.id)
        except (FlagpostError, OSError) as error:
            mentions.append(f"What the editors saved is not in this turn's result. {cause(error)}")
    elif steps is None or steps:
        mentions += editor_sync.reload(writer)
    mentions = list(dict.fromkeys(mentions))
    messages.mention(catalog, row.id, mentions)
    return TurnResult(changes, scan.view.manifest.skipped if scan else [], mentions)


def _save_editors(
    writer: Writer, row: Row, editors: list[Editor], written: Collection[ProjectPath]
) -> list[str]:
    """Have each editor reload and then save. What fails is told in sentences."""
    mentions, up_to_date = [], []
    for editor in editors:
        conflicts: list[ProjectPath] | None = []
        if reloads.pending(writer.catalog, editor):
            conflicts, sentences = editor_sync.reload_in(writer, editor)
            mentions += sentences
        if conflicts is None:
            continue
        try:
            mentions += _save_editor(writer, row, editor, written, conflicts)
            mentions += reloads.take_new_notes(writer.catalog, editor)
        except (FlagpostError, OSError) as error:
            mentions.append(f"{cause(error)} Its unsaved edits are not in this turn's result.")
        if not conflicts:
            up_to_date.append(editor)
    for editor in up_to_date:  # a later editor may have saved what an earlier one has open
        if reloads.pending(writer.catalog, editor):
            mentions += editor_sync.reload_in(writer, editor)[1]
    return mentions


def _save_editor(
    writer: Writer,
    row: Row,
    editor: Editor,
    written: Collection[ProjectPath],
    conflicts: list[ProjectPath],
) -> list[str]:
    """Save what is unsaved, unless it is stale, the user's own, or over the turn's work."""
    # An edit that the reload knew of, and that was no conflict, rests on the turn's version.
    known_to_reload = editor.unsaved(writer.task).unsaved if written else []
    state = editor.unsaved(writer.task, thorough=True)
    stale = {path: why for path, why in state.stale.items() if written or path in state.unsaved}
    mentions = editor_sync.stale_sentences(editor, stale)
    if state.user_only:
        return mentions
    already_named = {*conflicts, *state.stale}
    missed = set(state.unsaved).difference(known_to_reload, already_named)
    written_by_turn = [path for path in missed if path in written]
    if written_by_turn:
        mentions.append(
            f"Not saved in {editor.name}, since this turn changed the file: "
            f"{name_list(written_by_turn)}."
        )
    skip = already_named.union(written_by_turn)
    if paths := [path for path in state.unsaved if path not in skip]:
        mentions += editor_sync.save_in(writer, editor, paths, sorted(skip), ending_turn=row.id)
    return mentions


def _amend_result(writer: Writer, row: Row, checkpoint: Snapshot, first: Scan) -> bool:
    """Add what the editors wrote to the turn's result. Return whether they wrote anything."""
    scan, catalog = writer.scan(), writer.catalog
    if scan.manifest == first.manifest:
        return False
    changes = writer.project.sidecars(checkpoint, scan.view).difference().changes()
    with catalog.transaction():
        result = writer.record(scan, "result", f"After: {row.text}")
        snapshots.mark_author_unknown(catalog, result, row.id)
        messages.set_result(catalog, row.id, result)
        messages.set_changes(catalog, row.id, changes)
        writer.set_baseline(row.conversation, result)
        if changes:
            archive.make_permanent(catalog, row.conversation)
    return True


def end_leased(writer: Writer, lease: Lease, outcome: Outcome, reply: list[Part]) -> list[str]:
    """End a turn that a hook or a script began, and return its new mentions."""
    if row := messages.get(writer.catalog, lease.message):
        # A cancelled turn is heard of only at the next prompt, or when its agent quits.
        # A script, which gives its pid, reports a failure as it happens.
        reported_at_once = outcome == "finished" or (outcome == "failed" and lease.pid is not None)
        return end_turn(writer, row, outcome, reply, late=not reported_at_once).mentions
    return []


def abandoned(project: OpenProject) -> list[Row]:
    """Return the running turns with no live lease.

    Unless the activity lock is held, nobody is running them.
    """
    leased = {lease.message for lease in project.live_leases()}
    return [row for row in messages.running(project.catalog) if row.id not in leased]


def end_interrupted(writer: Writer) -> None:
    """End the turns that a crash cut off. The caller holds the activity lock."""
    outside = {lease.message for lease in leases.held(writer.catalog)}
    for row in abandoned(writer.project):
        if row.id in outside:
            note = Part("notice", "This turn never reported its end.")
            end_turn(writer, row, "stopped", [note], late=True)
        else:
            note = Part("error", "Flagpost was closed before this turn ended.")
            end_turn(writer, row, "failed", [*row.parts(), note], late=True)
