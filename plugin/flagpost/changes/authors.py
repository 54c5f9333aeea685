"""Who changed what between two moments, from the snapshots in between."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from flagpost.base.paths import ProjectPath, asset_path
from flagpost.base.task import Task
from flagpost.base.values import Author
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import diff

Origin: TypeAlias = Literal["turn", "user", "restore", "engine", "unknown"]


class Edit(NamedTuple):
    by: Origin
    before: Entry | None
    after: Entry | None


def without_content(entry: Entry | None) -> Entry | None:
    """A folder without its content, which has edits of its own."""
    return Entry(Kind.FOLDER, entry.mode) if entry and entry.kind == Kind.FOLDER else entry


def edits(
    store: Store, root: Path, first: Snapshot, last: Snapshot | View, task: Task
) -> dict[ProjectPath, list[Edit]]:
    """Each path's edits in order, without those that a restore took back. A View is the disk."""
    unrecorded = "select moment from messages where outcome is not null and result is null"
    blind = set(store.catalog.column(unrecorded))  # after these, a turn lacks a snapshot of its own
    found: dict[ProjectPath, list[Edit]] = {}
    leading_to: dict[tuple[ProjectPath, Entry | None], list[Edit]] = {}
    added_in: dict[ProjectPath | None, str] = {}  # the turn that wrote each new file
    for earlier, later in itertools.pairwise(snapshots.between(store.catalog, first, last)):
        task.check()
        assert isinstance(earlier, Snapshot)
        view = store.view(later.manifest) if isinstance(later, Snapshot) else later
        hand = _hand(earlier, later, blind)
        turn = later.turn if isinstance(later, Snapshot) else None
        steps = list(diff(store.view(earlier.manifest), view))
        regenerated = Sidecars(store, root, earlier, later).regenerated(s.path for s in steps)
        for step in steps:
            path, by = step.path, hand
            if turn and added_in.get(asset_path(path)) == turn:
                by = "turn"  # the engine imported the turn's new file, perhaps after the turn's end
            elif path in regenerated:
                by = "engine"
            if turn and by == "turn" and not step.before:
                added_in[path] = turn
            edit, so_far = (
                Edit(by, without_content(step.before), without_content(step.after)),
                found.get(path, []),
            )
            leading_to[path, edit.before] = so_far
            taken_back = leading_to.get((path, edit.after)) if hand == "restore" else None
            found[path] = [*so_far, edit] if taken_back is None else taken_back
    return found


def _hand(earlier: Snapshot, later: Snapshot | View, blind: set[int]) -> Origin:
    if earlier.position in blind:
        return "unknown"
    if not isinstance(later, Snapshot):
        return "user"
    if later.predecessor != earlier.id:  # retention has taken what was between
        return "unknown"
    if later.late:
        return "unknown"
    return "turn" if later.turn else "restore" if later.kind == "restored" else "user"


def author(edits: Mapping[ProjectPath, list[Edit]], path: ProjectPath) -> Author:
    """Who changed a path. A sidecar that only the engine wrote has its asset's author."""
    hands = {edit.by for edit in edits.get(path, [])}
    if hands == {"engine"} and (asset := asset_path(path)):
        return author(edits, asset)
    hands.discard("engine")
    if not hands or "unknown" in hands:
        return "unknown"
    if "turn" not in hands:
        return "user"
    return "turn" if hands == {"turn"} else "both"
