"""`flagpost status`."""

import click

from flagpost.api import Drift, Drifted, EditorStatus, EngineStatus, Status, Survey
from flagpost.base.values import GitState
from flagpost.cli import opening, wording
from flagpost.cli.calls import call
from flagpost.cli.invocation import Invocation, shared_options

_MAX_LISTED = 15


@click.command("status")
@shared_options(conversation=True)
@click.pass_obj
def command(invocation: Invocation) -> None:
    """Show coverage, open editors, engines, changes since the last turn, and disk use."""
    console = invocation.console
    root = invocation.root()
    drift = call(root, Drift(invocation.conversation))
    status = call(root, Status())
    moved_from = call(root, Survey()).moved_from
    covered = wording.files_and_size(status.files, status.size)
    checkpoints = wording.count(status.checkpoints, "checkpoint")
    history = f"{checkpoints}, {wording.size(status.store_size)} in {status.store}"
    changes = f"found by a walk: {status.walks}" if status.walks else "watched"
    console.say(
        f"Project   {status.root}{' (busy)' if status.busy else ''}",
        f"Covered   {covered} in the newest snapshot",
        f"History   {history if status.store else 'none yet'}",
        f"Changes   {changes}",
        f"Editors   {', '.join(editor.name for editor in status.editors) or 'none open'}",
        *(line for editor in status.editors for line in _editor_lines(editor)),
        *map(_engine_line, status.engines),
        *wording.section(
            "Changed on disk while unsaved in an editor",
            [f"{conflict.path} ({conflict.editor})" for conflict in status.conflicts],
        ),
        *wording.section("Skipped", wording.skipped_lines(status.skipped)),
        *wording.section("Not covered", wording.skipped_lines(status.links_out)),
        *(_drift_lines(drift) if status.store else []),
        *(f"Warning: {lapse}" for lapse in status.lapses),
        *opening.relink_offer(invocation, root, moved_from),
    )
    if status.store_warning:
        console.say(f"Warning: {status.store_warning}")
    if status.overdue:
        console.say(
            f"Cleanup is sparing {wording.count(status.overdue, 'old checkpoint')} until you have "
            "worked here for a week. To keep one for good: flagpost pin ID"
        )
    if status.oversized:
        console.say(
            "The history is larger than retention.warn_gb. To free space, lower retention.days "
            "and run: flagpost cleanup"
        )
    console.data(
        root=status.root,
        busy=status.busy,
        editors=[
            {
                "name": editor.name,
                "unsaved": editor.unsaved,
                "problem": editor.problem,
                "stale": wording.skipped_objects(editor.stale),
            }
            for editor in status.editors
        ],
        engines=[
            {
                "name": engine.name,
                "target": engine.target,
                "installed": engine.installed,
                "connected": engine.connected,
                "add_on": engine.add_on,
            }
            for engine in status.engines
        ],
        conflicts=[{"editor": item.editor, "path": item.path} for item in status.conflicts],
        files=status.files,
        size=status.size,
        skipped=wording.skipped_objects(status.skipped),
        links_out=wording.skipped_objects(status.links_out),
        checkpoints=status.checkpoints,
        store=status.store,
        store_size=status.store_size,
        oversized=status.oversized,
        store_warning=status.store_warning,
        overdue=status.overdue,
        walks=status.walks,
        lapses=status.lapses,
        moved_from=[known.root for known in moved_from],
        drift={
            "changes": None if drift.changes is None else wording.change_objects(drift.changes),
            "git": drift.git,
            "git_then": _git_object(drift.git_then),
            "git_now": _git_object(drift.git_now),
        },
    )


def _git_object(git: GitState | None) -> dict[str, str | None] | None:
    return {"branch": git.branch, "head": git.head} if git else None


def _drift_lines(drift: Drifted) -> list[str]:
    git = [drift.git] if drift.git else []
    if drift.changes is None:
        return ["Drift     unknown, as the conversation has no snapshot to compare with", *git]
    title = f"Drift     {wording.tally(drift.changes)} since the conversation's last message"
    paths = [f"{change.kind:8}  {wording.path(change)}" for change in drift.changes]
    return (wording.section(title, paths, _MAX_LISTED) or [title]) + git


def _engine_line(engine: EngineStatus) -> str:
    if advice := wording.add_on_advice(engine):
        state = f"connected, but {advice}" if engine.connected else advice
    elif engine.connected:
        state = "connected"
    elif engine.installed:
        state = "set up, but not connected"
    elif engine.target:
        state = f"not set up; run: flagpost setup {engine.target}"
    else:
        state = "no add-on; after a restore, reload there without saving"
    return f"Engine    {engine.name}: {state}"


def _editor_lines(editor: EditorStatus) -> list[str]:
    problems = [f"Warning: {editor.problem}"] if editor.problem else []
    return [
        *problems,
        *wording.section(f"Unsaved in {editor.name}", editor.unsaved),
        *wording.section(f"Out of date in {editor.name}", wording.skipped_lines(editor.stale)),
    ]
