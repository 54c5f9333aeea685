"""Deciding each message's flag."""

import functools
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from flagpost.base.paths import ProjectPath, asset_of, split
from flagpost.base.values import USER_KINDS, Flag
from flagpost.errors import Cancelled, CatalogDamaged, FlagpostError
from flagpost.store.store import Store
from flagpost.store.trees import Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.messages import Row
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import covers, diff


def _file_differs(now: View, then: View, path: ProjectPath) -> bool:
    if asset_of(split(path)[1]):  # whether a sidecar may be touched depends on its asset
        return False
    one, other = now.entry(path), then.entry(path)
    return bool(one and other and one != other and one.kind == other.kind == Kind.FILE)


def decide(
    store: Store,
    root: Path,
    rows: Iterable[Row],
    *,
    busy: bool,
    look: Callable[[], View],
    unsaved: Callable[[], Sequence[ProjectPath]],
) -> dict[str, Flag]:
    """The disk and the editors are asked at most once, and only if a flag depends on them."""

    # Messages are taken newest first, as a file that differs for one does for most before it.
    witness: list[ProjectPath] = []
    decided: dict[bytes, bool] = {}  # by manifest

    @functools.cache
    def present() -> tuple[View, list[ProjectPath]] | None:
        try:
            now = look()
        except (Cancelled, CatalogDamaged):
            raise
        except FlagpostError:
            return None
        return now, [path for path in unsaved() if covers(now, path)]

    def differs(snapshot: Snapshot) -> bool:
        """What cannot be compared counts as different, so that a click explains the cause."""
        if (state := present()) is None:
            return True
        now, documents = state
        try:
            then = store.view(snapshot.manifest)
            if any(covers(then, path) for path in documents) or any(
                _file_differs(now, then, path) for path in witness
            ):
                return True
            sidecars, new = Sidecars(store, root, snapshot, now), set()
            for step in diff(now, then):
                if not sidecars.is_new_beside_unchanged_asset(step.path):
                    witness[:] = [step.path]
                    return True
                new.add(step.path)
            return sidecars.regenerated(new) != new
        except CatalogDamaged:
            raise
        except FlagpostError:
            return True

    def flag(row: Row) -> Flag:
        if row.archived_by:
            return Flag.ARCHIVED
        if row.checkpoint is None:
            return Flag.NONE
        if (snapshot := snapshots.get(store.catalog, row.checkpoint)) is None:
            return Flag.EXPIRED
        if busy:
            return Flag.BUSY
        if snapshot.manifest not in decided:
            decided[snapshot.manifest] = differs(snapshot)
        return Flag.AVAILABLE if decided[snapshot.manifest] else Flag.UNCHANGED

    return {row.id: flag(row) for row in sorted(rows, reverse=True) if row.kind in USER_KINDS}
