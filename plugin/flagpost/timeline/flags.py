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
from flagpost.timeline.messages import Brief, Row
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import gaps
from flagpost.workspace.plan import covers, diff, plan


class Witness(NamedTuple):
    """A file as one view has it. A view that has another file at its path differs from that one."""

    path: ProjectPath
    entry: Entry

    @staticmethod
    def at(view: View, path: ProjectPath) -> "Witness | None":
        """Return the file at this path. A sidecar will not do, as it depends on its asset."""
        entry = None if asset_of(split(path)[1]) else view.entry(path)
        return Witness(path, entry) if entry and entry.kind == Kind.FILE else None


def decide(
    store: Store,
    root: Path,
    rows: Sequence[Row | Brief],
    *,
    busy: bool,
    scan: Callable[[], View],
    unsaved: Callable[[], Sequence[ProjectPath]],
    witnesses: dict[bytes, Witness] | None = None,
) -> dict[str, Flag]:
    """Return the flag of each of the user's messages among these rows, by its ID.

    `scan` scans the disk, and `unsaved` asks the editors for their unsaved documents. Each is
    called at most once, and only if a flag depends on it. `witnesses` keeps, from one call to the
    next, a file by which each manifest differed, so that its trees need not be read again.
    """
    comparer = _Comparer(store, root, scan, unsaved, {} if witnesses is None else witnesses)
    marked = expiry.marked(store.catalog)
    kept = snapshots.manifests(store.catalog, [row.checkpoint for row in rows if row.checkpoint])

    def flag(row: Row | Brief) -> Flag:
        if row.archived_by:
            return Flag.ARCHIVED
        if row.checkpoint is None:
            return Flag.NONE
        manifest, pinned = kept.get(row.checkpoint, (None, False))
        if manifest is None or (row.checkpoint in marked and not pinned):
            return Flag.EXPIRED
        if busy:
            return Flag.BUSY
        return Flag.AVAILABLE if comparer.differs(row.checkpoint, manifest) else Flag.UNCHANGED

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
        witnesses: dict[bytes, Witness],
    ) -> None:
        self._store = store
        self._root = root
        self._scan = scan
        self._unsaved = unsaved
        self._present = functools.cache(self._read_present)
        self._results: dict[bytes, bool] = {}  # by manifest
        self._witnesses = witnesses
        self._files_now: dict[ProjectPath, Witness | None] = {}
        self._suspect: ProjectPath | None = None  # it differed in the last whole diff

    def differs(self, snapshot_id: str, manifest: bytes) -> bool:
        """Return whether restoring this snapshot would change anything.

        What cannot be compared counts as different, so that a click explains the cause.
        """
        if manifest not in self._results:
            self._results[manifest] = self._compare(snapshot_id, manifest)
        return self._results[manifest]

    def _read_present(self) -> tuple[View, list[ProjectPath]] | None:
        """Return the disk and the unsaved documents that it covers, or None if the scan fails."""
        try:
            now = self._scan()
        except (Cancelled, CatalogDamaged):
            raise
        except FlagpostError:  # a click on the flag reports it
            return None
        return now, [path for path in self._unsaved() if covers(now, path)]

    def _compare(self, snapshot_id: str, manifest: bytes) -> bool:
        if (present := self._present()) is None:
            return True
        now, unsaved = present
        if self._differs_now(now, self._witnesses.get(manifest)):
            return True
        try:
            then = self._store.view(manifest)
            if unsaved and any(covers(then, path) for path in unsaved):
                return True
            if self._suspect_differs(manifest, now, then):
                return True
            snapshot = snapshots.get(self._store.catalog, snapshot_id)  # it may just have expired
            return snapshot is None or self._has_changes(snapshot, now, then)
        except CatalogDamaged:
            raise
        except FlagpostError:  # a click on the flag reports it
            return True

    def _differs_now(self, now: View, witness: Witness | None) -> bool:
        if witness is None:
            return False
        if witness.path not in self._files_now:
            self._files_now[witness.path] = Witness.at(now, witness.path)
        return self._files_now[witness.path] not in (None, witness)

    def _suspect_differs(self, manifest: bytes, now: View, then: View) -> bool:
        """Return whether the suspect differs in this snapshot. If so, it becomes its witness."""
        witness = Witness.at(then, self._suspect) if self._suspect else None
        if witness and self._differs_now(now, witness):
            self._witnesses[manifest] = witness
            return True
        return False

    def _has_changes(self, snapshot: Snapshot, now: View, then: View) -> bool:
        """Return whether the two views differ by more than regenerated sidecars."""
        sidecars = Sidecars(self._store, self._root, snapshot, now)
        new_sidecars = set()
        for step in diff(now, then):
            if not sidecars.is_new_beside_unchanged_asset(step.path):
                self._suspect = step.path
                self._suspect_differs(snapshot.manifest, now, then)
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
