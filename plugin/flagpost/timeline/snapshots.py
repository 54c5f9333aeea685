"""The catalog's rows for snapshots."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from flagpost.base import codec
from flagpost.base.values import GitState
from flagpost.store.catalog import Catalog
from flagpost.store.trees import View

# "checkpoint" shares its message's id, "result" follows a turn, "first" is taken on opening,
# "restored" follows a restore, and "saved" follows the user's save during a turn.
SnapshotKind: TypeAlias = Literal["checkpoint", "result", "safety", "first", "restored", "saved"]
IN_HISTORY = "(kind = 'safety' or pinned or position = (select max(position) from snapshots))"


def decode_git(blob: bytes | None) -> GitState | None:
    """Decode a stored Git state. Returns None if there is none, or it is damaged."""
    unknown = GitState(None, None)
    state = codec.loads_or(blob, GitState, unknown)
    return None if state == unknown else state


class Snapshot(NamedTuple):
    """A snapshot as the catalog holds it."""

    position: int
    id: str
    kind: SnapshotKind
    manifest: bytes
    created: float
    label: str
    turn: str | None  # the turn that ran between its predecessor and it
    predecessor: str | None
    pinned: bool
    git: bytes | None
    folder: str | None
    late: bool  # it was taken after its turn's end, so it may also hold the user's work

    @property
    def by_turn(self) -> str | None:
        """The turn that made the changes since its predecessor, if one did."""
        return None if self.kind == "saved" else self.turn

    def is_of(self, root: Path) -> bool:
        """Return whether it was taken of this very folder, and not another of the same name."""
        return self.folder in (None, str(root.stat().st_ino))

    def git_state(self) -> GitState | None:
        return decode_git(self.git)


def select(catalog: Catalog, clause: str, *parameters: object) -> list[Snapshot]:
    """Return the snapshots that an SQL clause picks."""
    sql = f"select {', '.join(Snapshot._fields)} from snapshots {clause}"
    return [Snapshot(*row) for row in catalog.rows(sql, *parameters)]


def get(catalog: Catalog, snapshot_id: str | None) -> Snapshot | None:
    """Return the snapshot with exactly this ID, or None if it has expired or never was."""
    return next(iter(select(catalog, "where id = ?", snapshot_id)), None)


def manifests(catalog: Catalog, ids: Sequence[str]) -> dict[str, tuple[bytes, bool]]:
    """Return each of these snapshots' manifest and whether it is pinned, by ID, if it exists."""
    sql = "select id, manifest, pinned from snapshots where id in (select value from json_each(?))"
    rows = catalog.rows(sql, json.dumps(ids))
    return {snapshot_id: (manifest, pinned) for snapshot_id, manifest, pinned in rows}


def between(catalog: Catalog, first: Snapshot, last: Snapshot | View) -> list[Snapshot | View]:
    """Return these two and every snapshot between them, in order. A View is the disk now."""
    if isinstance(last, Snapshot):
        clause = "where position between ? and ? order by position"
        return [*select(catalog, clause, first.position, last.position)]
    return [*select(catalog, "where position >= ? order by position", first.position), last]


def newest(catalog: Catalog) -> Snapshot | None:
    """Return the project's last snapshot, if it has any."""
    return next(iter(select(catalog, "order by position desc limit 1")), None)


def add(
    catalog: Catalog,
    snapshot_id: str,
    kind: SnapshotKind,
    manifest: bytes,
    now: float,
    label: str,
    git: GitState | None,
    folder: str,
) -> None:
    """Record a snapshot as the newest, with the turn that is running, if any."""
    catalog.insert(
        "snapshots",
        id=snapshot_id,
        kind=kind,
        manifest=manifest,
        created=now,
        label=label,
        folder=folder,
        git=codec.dumps(git) if git else None,
        turn=catalog.value("select id from messages where outcome = 'running'"),
        predecessor=catalog.value("select id from snapshots order by position desc limit 1"),
    )


def mark_late(catalog: Catalog, turn: str) -> None:
    """Record that this turn's snapshots may also hold the user's work after its end."""
    catalog.run("update snapshots set late = 1 where turn = ?", turn)


def mark_author_unknown(catalog: Catalog, snapshot_id: str, turn: str | None) -> None:
    """Record that the changes since the snapshot before may be an assistant's or the user's."""
    catalog.run("update snapshots set turn = ?, late = 1 where id = ?", turn, snapshot_id)


def pin(catalog: Catalog, snapshot_id: str, pinned: bool) -> None:
    """Set whether a snapshot is kept whatever retention says."""
    catalog.run("update snapshots set pinned = ? where id = ?", pinned, snapshot_id)
