"""Who changed what between two moments, from the snapshots in between."""

import itertools
from typing import Literal, NamedTuple, TypeAlias

from flagpost.paths import ProjectPath
from flagpost.review.moves import asset_path
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.task import Task
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.values import Author
from flagpost.workspace.plan import plan

Hand: TypeAlias = Literal["turn", "user", "restore", "unknown"]


class Edit(NamedTuple):
    by: Hand
    before: Entry | None
    after: Entry | None


def plain(entry: Entry | None) -> Entry | None:
    """A folder without its content, which has edits of its own."""
    return Entry(Kind.FOLDER, entry.mode) if entry and entry.kind == Kind.FOLDER else entry


def edits(
    store: Store, first: Snapshot, last: Snapshot | View, task: Task
) -> dict[ProjectPath, list[Edit]]:
    """Each path's edits in order, without those that a restore took back. A View is the disk."""
    until = last.position if isinstance(last, Snapshot) else 2**62
    clause = "where position between ? and ? order by position"
    chain: list[Snapshot | View] = [*snapshots.select(store.catalog, clause, first.position, until)]
    chain += [] if isinstance(last, Snapshot) else [last]
    unrecorded = "select moment from messages where outcome is not null and result is null"
    blind = set(store.catalog.column(unrecorded))  # after these, a turn lacks a snapshot of its own
    found: dict[ProjectPath, list[Edit]] = {}
    leading_to: dict[tuple[ProjectPath, Entry | None], list[Edit]] = {}
    added_in: dict[ProjectPath | None, str] = {}  # the turn that wrote each new file
    for earlier, later in itertools.pairwise(chain):
        task.check()
        assert isinstance(earlier, Snapshot)
        view = store.view(later.manifest) if isinstance(later, Snapshot) else later
        hand = _hand(earlier, later, blind)
        turn = later.turn if isinstance(later, Snapshot) else None
        for step in plan(store.view(earlier.manifest), view).steps:
            path, edit = step.path, Edit(hand, plain(step.before), plain(step.after))
            if turn and hand == "turn" and not step.before:
                added_in[path] = turn
            elif turn and added_in.get(asset_path(path)) == turn:
                edit = edit._replace(by="turn")  # the engine imported the turn's new file
            so_far = found.get(path, [])
            leading_to[path, edit.before] = so_far
            taken_back = leading_to.get((path, edit.after)) if hand == "restore" else None
            found[path] = [*so_far, edit] if taken_back is None else taken_back
    return found


def _hand(earlier: Snapshot, later: Snapshot | View, blind: set[int]) -> Hand:
    if earlier.position in blind:
        return "unknown"
    if not isinstance(later, Snapshot):
        return "user"
    if later.predecessor != earlier.id:  # retention has taken what was between
        return "unknown"
    if later.late:
        return "unknown"
    return "turn" if later.turn else "restore" if later.kind == "restored" else "user"


def author(history: list[Edit]) -> Author:
    hands = {edit.by for edit in history}
    if not hands or "unknown" in hands:
        return "unknown"
    if "turn" not in hands:
        return "user"
    return "turn" if hands == {"turn"} else "both"
