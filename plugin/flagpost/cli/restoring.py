"""What `restore`, `undo-turn` and `undo-restore` share: the plan, the question and the report."""

from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from flagpost.api import Restore, Restored, UndoRestore, UndoTurn
from flagpost.cli import scene_rows, wording
from flagpost.cli.calls import call
from flagpost.cli.console import Console
from flagpost.errors import MergeConflict

# Paths listed under each heading, so that the question stays on screen. A dry run lists them all.
_MAX_LISTED = 15

_Request: TypeAlias = Restore | UndoTurn | UndoRestore
_QUESTIONS = {Restore: "Restore?", UndoTurn: "Undo the turn?", UndoRestore: "Undo the restore?"}
_OUTCOMES = {Restore: "Restored", UndoTurn: "Turn undone", UndoRestore: "Restore undone"}


def run_restore(console: Console, root: Path, request: _Request, *, yes: bool) -> None:
    """Run a restore of any kind, asking first unless `yes`, and print what happened."""
    merges = (
        request.keep_my_edits if isinstance(request, Restore) else isinstance(request, UndoTurn)
    )
    if merges and not request.dry_run:
        # Before any editor saves.
        _refuse_conflicts(console, call(root, replace(request, dry_run=True)))
    result = call(root, request) if yes or request.dry_run else _ask_first(console, root, request)
    if not request.dry_run:
        _refuse_conflicts(console, result)
    if result.done:
        console.say(*_report_lines(result, request))
    else:
        console.say(*_plan_lines(result, request, limit=None), "This was a dry run.")
        if result.damaged and not request.skip_damaged:
            console.say("To restore the rest without being asked, add --skip-damaged to --yes.")
    console.data(
        done=result.done,
        changes=wording.change_objects(result.changes),
        left_alone=wording.skipped_objects(result.left_alone),
        warnings=result.warnings,
        unsaved=result.unsaved,
        messages=result.messages,
        text=result.text,
        safety=result.safety,
        merged=result.merged,
        damaged=result.damaged,
        edited=result.edited,
        maybe_edited=result.maybe_edited,
        conflicts=wording.skipped_objects(result.conflicts),
        clashes=scene_rows.clash_objects(result),
    )


def _refuse_conflicts(console: Console, result: Restored) -> None:
    if result.clashes:
        console.note(*wording.section("Conflicts", scene_rows.conflict_lines(result)))
        console.attach(clashes=scene_rows.clash_objects(result))
    if result.conflicts:
        listed = "; ".join(f"{each.path} ({each.reason})" for each in result.conflicts)
        raise MergeConflict(
            f"Nothing was changed, because of these conflicts: {listed}. "
            "Pick a side for each in the window, or revert files one by one with --path."
        )


def _ask_first(console: Console, root: Path, request: _Request) -> Restored:
    """Show the plan, and run it once confirmed. Ask again if it has changed meanwhile."""
    result = call(root, replace(request, dry_run=True))
    while True:
        plan = _plan_lines(result, request, limit=_MAX_LISTED)
        console.confirm(plan, _QUESTIONS[type(request)])
        shown, result = result, call(root, replace(request, consent=result.consent()))
        if result.done or result.conflicts:
            return result
        console.note("", f"{_why_again(shown, result)} This is the new plan.")


def _why_again(shown: Restored, result: Restored) -> str:
    if set(result.damaged) - set(shown.damaged):
        return "Damage was found, so nothing was changed."
    return "The project changed while you were deciding."


def _plan_lines(result: Restored, request: _Request, limit: int | None) -> list[str]:
    undo = isinstance(request, UndoRestore)
    lines = _path_sections(result, ("Will come back", "Will change", "Will go to the trash"), limit)
    unsaved = _marked(result, result.unsaved)
    lines += wording.section("Unsaved, and saved into the safety snapshot", unsaved, limit)
    lines += wording.section("Left alone", wording.skipped_lines(result.left_alone), limit)
    merged = [path for path in result.merged if path not in result.clashes]
    kept = "later changes" if isinstance(request, UndoTurn) else "your edits"
    lines += wording.section(f"Merged with {kept}", merged, limit)
    lines += wording.section("Conflicts", scene_rows.conflict_lines(result), limit)
    if not result.changes and not result.unsaved:
        lines.append("No file will change.")
    if result.messages:
        messages = wording.count(result.messages, "message")
        lines.append(f"{messages} will {'come back' if undo else 'be archived'}.")
    if result.edited or result.maybe_edited:
        can_keep = isinstance(request, Restore) and not (request.paths or request.keep_my_edits)
        way_out = " To undo only the turns, add --keep-my-edits." if can_keep else ""
        lines.append(f"This takes {_edited_files(result)}.{way_out}")
    return lines + [f"Warning: {warning}" for warning in result.warnings]


def _report_lines(result: Restored, request: _Request) -> list[str]:
    undo = isinstance(request, UndoRestore)
    lines = _path_sections(result, ("Came back", "Changed", "Went to the trash"), _MAX_LISTED)
    lines += wording.section("Left alone", wording.skipped_lines(result.left_alone))
    lines += [f"Warning: {warning}" for warning in result.warnings]
    summary = f"{wording.count(len(result.changes), 'path')} put back"
    if result.messages:
        messages = wording.count(result.messages, "message")
        summary += f", {messages} {'brought back' if undo else 'archived'}"
    partly = isinstance(request, UndoTurn) and request.paths
    lines.append(f"{'Turn partly undone' if partly else _OUTCOMES[type(request)]}: {summary}.")
    if result.edited or result.maybe_edited:
        lines.append(f"It took {_edited_files(result)}.")
    if result.safety:
        safety = f"Safety snapshot {wording.short_id(result.safety)} holds what was there."
        lines.append(safety if undo else f"{safety} To go back: flagpost undo-restore")
    return lines


def _path_sections(result: Restored, titles: tuple[str, str, str], limit: int | None) -> list[str]:
    lines = []
    for kind, title in zip(("added", "modified", "deleted"), titles, strict=True):
        paths = [wording.path(change) for change in result.changes if change.kind == kind]
        lines += wording.section(title, _marked(result, paths), limit)
    return lines


def _marked(result: Restored, paths: list[str]) -> list[str]:
    """Mark the paths that hold the user's edits, and put them first, where no limit hides them."""
    marks = dict.fromkeys(result.maybe_edited, "  (may hold your edits)")
    marks |= dict.fromkeys(result.edited, "  (your edits)")
    return [path + marks.get(path, "") for path in sorted(paths, key=lambda p: p not in marks)]


def _edited_files(result: Restored) -> str:
    groups = ((result.edited, "with your edits"), (result.maybe_edited, "that may hold your edits"))
    return ", and ".join(
        f"{wording.count(len(paths), 'file')} {which}" for paths, which in groups if paths
    )
