"""What the dock in Godot shows. Every state and word is decided here, and the dock only draws."""

import os
import textwrap
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from flagpost import api
from flagpost.base.paths import name_list, printable
from flagpost.base.task import Task
from flagpost.base.values import Flag
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.operations.history.log import flag_states
from flagpost.operations.project.status import status
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import archive, ids, messages, snapshots, transcript
from flagpost.timeline.messages import Row
from flagpost.workspace.engines import engine_folders

ROWS = 8
_EXCERPT = 300  # characters of a message
_WAIT = "Wait for the running turn or restore to end"
_REASONS = {
    Flag.AVAILABLE: "Restore the project to just before this message. Flagpost asks first",
    Flag.UNCHANGED: "Nothing to restore: the project is as it was before this message",
    Flag.BUSY: _WAIT,
    Flag.ARCHIVED: "This message was undone by a restore",
    Flag.EXPIRED: "This checkpoint has expired. Preferences sets how long they last",
    Flag.NONE: "No checkpoint was taken for this message",
}
# By the add-on's state, a title and what to do.
_ADD_ON = {
    "outdated": ("The add-on is outdated", "Open Flagpost to update it."),
    "newer": ("Flagpost is older than this add-on", "Upgrade Flagpost."),
    "not loaded": ("The add-on was updated", "Close Godot and open it again to load the new one."),
}


class _Headline(NamedTuple):
    """The dock's first lines: whether the project is covered, and what to do if not."""

    tone: Literal["ok", "warning", "error"]
    title: str
    detail: str


@operation
def dock(request: api.Dock, project: OpenProject, task: Task) -> api.DockView:
    """Return all that the dock shows for one Godot project."""
    state = status(api.Status(), project, task)
    tone, title, detail = _headline(state, project, Path(os.path.realpath(request.folder)))
    latest = messages.select(
        project.catalog,
        "where conversation = ? and archived_by is null and kind != 'notice'"
        " order by position desc limit ?",
        ids.conversation(project.catalog, None),
        ROWS,
    )
    flags = flag_states(api.Flags([row.id for row in latest]), project, task).flags
    wait = _WAIT
    if state.busy_outside:
        wait = f"{state.busy_outside} is working. If you have stopped it, use a flag in Flagpost"
    return api.DockView(
        tone=tone,
        title=title,
        detail=detail,
        rows=[_row(row, flags.get(row.id), wait, project) for row in latest],
        remark="" if latest else "Each prompt and checkpoint gets a flag here, to go back to.",
        can_checkpoint=not state.busy,
        checkpoint_reason=wait if state.busy else "Save all documents and take a checkpoint",
    )


@operation
def find_message(request: api.FindMessage, project: OpenProject, task: Task) -> api.Found:
    """Find one of the user's messages by its ID, in any conversation."""
    if (row := ids.point(project.catalog, request.id).message) is None:
        raise FlagpostError(f"No message has the ID {request.id!r}; `flagpost log` lists them.")
    return api.Found(transcript.message(project.catalog, row))


def _headline(state: api.ProjectStatus, project: OpenProject, folder: Path) -> _Headline:
    """Name the gravest thing that keeps the project from being covered, or say that it is."""
    if not project.preferences().checkpoints.enabled:
        advice = "Prompts get no flag. Open Flagpost, and turn checkpoints on in Preferences."
        return _Headline("warning", "Checkpoints are off", advice)
    if (newest := snapshots.newest(project.catalog)) is None:
        return _Headline("warning", "Not covered yet", "Take the first checkpoint to begin.")
    covered = engine_folders(project.store.manifest(newest.manifest).rules).get("Godot", [])
    if folder not in (project.root / each for each in covered):
        advice = (
            f"This folder is not in the newest snapshot of {printable(project.root.name)}. "
            "Take a checkpoint, or open Flagpost and see Coverage."
        )
        return _Headline("error", "Not covered", advice)
    for engine in state.engines:
        if engine.name == "Godot" and engine.add_on != "current":
            return _Headline("warning", *_ADD_ON[engine.add_on])
    if not any(e.engine == "Godot" and e.root == folder for e in open_editors(project.root)):
        advice = "Flagpost cannot save or reload here. Close Godot and open it again."
        return _Headline("error", "Godot is not connected", advice)
    for editor in state.editors:
        if editor.problem:
            advice = f"{editor.problem} Unless it is just busy, close any dialog or restart it."
            return _Headline("error", f"{editor.name} does not answer", advice)
    if state.conflicts:
        paths = name_list([conflict.path for conflict in state.conflicts])
        advice = f"{paths} changed on disk and has unsaved edits. Open Flagpost to pick a side."
        return _Headline("warning", "Two versions of a file", advice)
    for editor in state.editors:
        for stale in editor.stale:
            title = f"Out of date in {editor.name}"
            return _Headline("warning", title, f"{printable(stale.path)}: {stale.reason}")
    if state.skipped:
        paths = name_list([skip.path for skip in state.skipped])
        advice = f"Could not be read: {paths}. Open Flagpost and see Coverage."
        return _Headline("warning", "Partly covered", advice)
    counts = f"{_count(state.files, 'file')} · {_count(state.checkpoints, 'checkpoint')}"
    return _Headline("ok", "Covered", counts)


def _row(row: Row, flag: Flag | None, wait: str, project: OpenProject) -> api.DockRow:
    text = " ".join(row.text[: _EXCERPT + 1].split())
    text = excerpt = printable(text[:_EXCERPT]) + ("…" if len(row.text) > _EXCERPT else "")
    if row.kind == "restore":
        text = f"Restored to before “{text}”" if text else "Restored to a checkpoint"
        marker = archive.marker(project.catalog, row)
        if marker and marker.one_turn:
            text = f"Undid {'the' if marker.messages else 'part of the'} turn “{excerpt}”"
        if marker and marker.undo == "undone":
            text = f"Undone: {text}"
    details = [_format_time(row.created, project.clock())]
    if row.outcome and row.outcome != "finished":
        details.append(row.outcome)
    if changed := row.added + row.modified + row.deleted:
        details.append(f"{_count(changed, 'file')} changed")
    return api.DockRow(
        id=row.id,
        text=text or "Checkpoint",
        detail=" · ".join(details),
        tooltip=textwrap.fill(text, 60),  # Godot wraps no tooltip
        flag=flag,
        enabled=flag == Flag.AVAILABLE,
        reason="" if flag is None else wait if flag == Flag.BUSY else _REASONS[flag],
    )


def _format_time(moment: float, now: float) -> str:
    then, today = (datetime.fromtimestamp(each, UTC).astimezone() for each in (moment, now))
    return f"{then:%H:%M}" if then.date() == today.date() else f"{then.day} {then:%b %H:%M}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
