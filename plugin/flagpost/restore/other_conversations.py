"""The work of other conversations that a restore would undo: a warning before, a notice after."""

import os

from flagpost.base.paths import ProjectPath, name_list
from flagpost.changes.moves import is_within
from flagpost.restore.proposal import Target
from flagpost.restore.targets import UndoTurn
from flagpost.store.catalog import Catalog
from flagpost.timeline import conversations, ids, messages
from flagpost.workspace.plan import Plan


def _undone_paths(
    catalog: Catalog, own: str, target: Target, plan: Plan
) -> dict[str, set[ProjectPath]]:
    """Return, by conversation, the paths of the plan that other conversations' turns changed."""
    paths = {step.path for step in plan.steps}
    found: dict[str, set[ProjectPath]] = {}
    for conversation, turn, raw in catalog.rows(
        # A cross join makes SQLite pick the messages first, and not read every change ever made.
        "select conversation, id, path from messages cross join changes on message = id"
        " where conversation != ? and moment >= ?"
        " and checkpoint = id"  # a turn of its own, and not a marker or a fork's copy
        " and (archived_by is null"
        "     or archived_by in (select id from restores where mode = 'conversation'))",
        own,
        target.source.position,
    ):
        if (path := os.fsdecode(raw)) in paths and not _is_spared(target, turn, path):
            found.setdefault(conversation, set()).add(path)
    return found


def _is_spared(target: Target, turn: str, path: ProjectPath) -> bool:
    """Return whether a turn's change stays although its file changes, as another turn is undone."""
    if not isinstance(target, UndoTurn) or turn == target.source.id:
        return False
    return not is_within(path, target.choices.given_up())


def warnings(catalog: Catalog, own: str, target: Target, plan: Plan) -> list[str]:
    """Return a warning for each other conversation whose work the plan would undo."""
    return [
        f"This undoes work from the conversation “{conversations.title(catalog, other)}”: "
        f"{name_list(paths)}."
        for other, paths in sorted(_undone_paths(catalog, own, target, plan).items())
    ]


def notify(catalog: Catalog, own: str, target: Target, plan: Plan, now: float) -> None:
    """Add a notice to each other conversation whose work was undone."""
    for other, paths in _undone_paths(catalog, own, target, plan).items():
        text = (
            f"A restore in “{conversations.title(catalog, own)}” undid this conversation's changes "
            f"to {name_list(paths, 10)}. History has them, in a safety snapshot."
        )
        messages.add(catalog, ids.new_id(), other, "notice", text, now)
