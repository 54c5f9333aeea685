"""Who changed what between two snapshots, worked out from those in between."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from flagpost.base.paths import ProjectPath, asset_path
from flagpost.base.task import Task
from flagpost.base.values import Author
from flagpost.store.catalog import Catalog
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import diff

Origin: TypeAlias = Literal["turn", "user", "restore", "engine", "unknown"]


class Edit(NamedTuple):
    """One change to one path, between two snapshots that follow each other."""

    by: Origin
    before: Entry | None
    after: Entry | None
    interval: int = 0  # orders the edits of different paths; it is the earlier snapshot's position


def without_content(entry: Entry | None) -> Entry | None:
    """Return an entry, but for a folder without its content, which has edits of its own."""
    return Entry(Kind.FOLDER, entry.mode) if entry and entry.kind == Kind.FOLDER else entry


def edits_between(
    store: Store, root: Path, first: Snapshot, last: Snapshot | View, task: Task
) -> dict[ProjectPath, list[Edit]]:
    """Return each path's edits in order, without those that a restore took back.

    `last` is a later snapshot, or a View of the disk.
    """
    chain = snapshots.between(store.catalog, first, last)
    origins = origins_along(store.catalog, chain)
    found: dict[ProjectPath, list[Edit]] = {}
    history_by_version: dict[tuple[ProjectPath, Entry | None], list[Edit]] = {}
    added_in: dict[ProjectPath | None, str] = {}  # the turn that wrote each new file
    for (earlier, later), origin in zip(itertools.pairwise(chain), origins, strict=True):
        task.check()
        assert isinstance(earlier, Snapshot)
        view = store.view(later.manifest) if isinstance(later, Snapshot) else later
        turn = later.by_turn if isinstance(later, Snapshot) else None
        steps = list(diff(store.view(earlier.manifest), view))
        regenerated = Sidecars(store, root, earlier, later).regenerated(s.path for s in steps)
        for step in steps:
            path, by = step.path, origin
            if turn and added_in.get(asset_path(path)) == turn:
                by = "turn"  # the engine imported the turn's new file, perhaps after the turn's end
            elif path in regenerated:
                by = "engine"
            if turn and by == "turn" and not step.before:
                added_in[path] = turn
            before, after = without_content(step.before), without_content(step.after)
            edit = Edit(by, before, after, earlier.position)
            so_far = found.get(path, [])
            history_by_version[path, edit.before] = so_far
            if origin == "restore" and (path, edit.after) in history_by_version:
                # The later edits were taken back.
                found[path] = history_by_version[path, edit.after]
            else:
                found[path] = [*so_far, edit]
    return found


def origins_along(catalog: Catalog, chain: Sequence[Snapshot | View]) -> list[Origin]:
    """Return who made the changes from each snapshot of a chain to the next."""
    # The positions of the snapshots after which a turn ran, and left no snapshot of its own.
    sql = "select moment from messages where outcome is not null and result is null"
    without_result = set(catalog.column(sql))
    return [
        _origin_between(earlier, later, without_result)
        for earlier, later in itertools.pairwise(chain)
        if isinstance(earlier, Snapshot)
    ]


def _origin_between(earlier: Snapshot, later: Snapshot | View, without_result: set[int]) -> Origin:
    """Return who made the changes from one snapshot to the next."""
    if earlier.position in without_result:
        return "unknown"
    if not isinstance(later, Snapshot):
        return "user"
    if later.predecessor != earlier.id:  # retention has taken what was between
        return "unknown"
    if later.kind == "saved":
        return "user"
    if later.late:
        return "unknown"
    if later.turn:
        return "turn"
    return "restore" if later.kind == "restored" else "user"


def author(edits: Mapping[ProjectPath, list[Edit]], path: ProjectPath) -> Author:
    """Return who changed a path. A sidecar that only the engine wrote has its asset's author."""
    origins = {edit.by for edit in edits.get(path, [])}
    if origins == {"engine"} and (asset := asset_path(path)):
        return author(edits, asset)
    origins.discard("engine")
    if not origins or "unknown" in origins:
        return "unknown"
    if "turn" not in origins:
        return "user"
    return "turn" if origins == {"turn"} else "both"
