"""Deciding each message's flag."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from flagpost.base.paths import ProjectPath, asset_of, split
from flagpost.base.values import USER_KINDS, Flag
from flagpost.errors import Cancelled, CatalogDamaged, FlagpostError
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import expiry, snapshots
from flagpost.timeline.messages import Row
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import gaps
from flagpost.workspace.plan import covers, diff, plan


class _Witness(NamedTuple):
    """A file of the present that differed from one snapshot, and so may well from the next."""

    path: ProjectPath
    entry: Entry

    @staticmethod
    def at(now: View, path: ProjectPath) -> "_Witness | None":
        """Return the file at this path. A sidecar will not do, as it depends on its asset."""
        entry = None if asset_of(split(path)[1]) else now.entry(path)
        return _Witness(path, entry) if entry and entry.kind == Kind.FILE else None

    def differs_in(self, then: View) -> bool:
        other = then.entry(self.path)
        return other is not None and other.kind == Kind.FILE and other != self.entry


def decide(
    store: Store,
    root: Path,
    rows: Sequence[Row],
    *,
    busy: bool,
    scan: Callable[[], View],
    unsaved: Callable[[], Sequence[ProjectPath]],
) -> dict[str, Flag]:
    """Return the flag of each of the user's messages among these rows, by its ID.

    `scan` scans the disk, and `unsaved` asks the editors for their unsaved documents. Each is
    called at most once, and only if a flag depends on it.
    """
    comparer = _Comparer(store, root, scan, unsaved)
    marked = expiry.marked(store.catalog)
    kept = snapshots.get_many(store.catalog, [row.checkpoint for row in rows if row.checkpoint])

    def flag(row: Row) -> Flag:
        if row.archived_by:
            return Flag.ARCHIVED
        if row.checkpoint is None:
            return Flag.NONE
        snapshot = kept.get(row.checkpoint)
        if snapshot is None or (snapshot.id in marked and not snapshot.pinned):
            return Flag.EXPIRED
        if busy:
            return Flag.BUSY
        return Flag.AVAILABLE if comparer.differs(snapshot) else Flag.UNCHANGED

    # Messages are taken newest first, as a file that differs for one does for most before it.
    return {row.id: flag(row) for row in sorted(rows, reverse=True) if row.kind in USER_KINDS}


class _Comparer:
    """Compares snapshots with the project as it is now, which it scans on first use."""

    def __init__(
        self,
        store: Store,
        root: Path,
        scan: Callable[[], View],
        unsaved: Callable[[], Sequence[ProjectPath]],
    ) -> None:
        self._store = store
        self._root = root
        self._scan = scan
        self._unsaved = unsaved
        self._present = functools.cache(self._read_present)
        self._results: dict[bytes, bool] = {}  # by manifest
        self._witness: _Witness | None = None  # tried before a whole diff

    def differs(self, snapshot: Snapshot) -> bool:
        """Return whether restoring this snapshot would change anything.

        What cannot be compared counts as different, so that a click explains the cause.
        """
        if snapshot.manifest not in self._results:
            self._results[snapshot.manifest] = self._compare(snapshot)
        return self._results[snapshot.manifest]

    def _read_present(self) -> tuple[View, list[ProjectPath]] | None:
        """Return the disk and the unsaved documents that it covers, or None if the scan fails."""
        try:
            now = self._scan()
        except (Cancelled, CatalogDamaged):
            raise
        except FlagpostError:  # a click on the flag reports it
            return None
        return now, [path for path in self._unsaved() if covers(now, path)]

    def _compare(self, snapshot: Snapshot) -> bool:
        if (present := self._present()) is None:
            return True
        now, unsaved = present
        try:
            then = self._store.view(snapshot.manifest)
            if unsaved and any(covers(then, path) for path in unsaved):
                return True
            if self._witness and self._witness.differs_in(then):
                return True
            return self._has_changes(snapshot, now, then)
        except CatalogDamaged:
            raise
        except FlagpostError:  # a click on the flag reports it
            return True

    def _has_changes(self, snapshot: Snapshot, now: View, then: View) -> bool:
        """Return whether the two views differ by more than regenerated sidecars."""
        sidecars = Sidecars(self._store, self._root, snapshot, now)
        new_sidecars = set()
        for step in diff(now, then):
            if not sidecars.is_new_beside_unchanged_asset(step.path):
                self._witness = _Witness.at(now, step.path)
                return True
            new_sidecars.add(step.path)
        return sidecars.regenerated(new_sidecars) != new_sidecars or self._would_return(now, then)

    def _would_return(self, now: View, then: View) -> bool:
        """Return whether a restore would bring anything back to a place that is left out now."""
        if now.manifest.tree == then.manifest.tree:
            return False
        return any(
            is_free
            for gap in gaps.no_longer_covered(now, then, plan(now, then).left_alone)
            for _, is_free in gaps.compare_with_disk(self._root, now, then, gap.path)
        )
