"""Turns that were undone alone: their record, and the snapshots that still hold their changes."""

from flagpost.base.paths import ProjectPath
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages
from flagpost.timeline.messages import Row

# The IDs of those that are archived, and that no restore to an earlier message has gone past.
IN_PLACE_SQL = """
select turn.id from restores undo join messages turn on turn.archived_by = undo.id
    and turn.id = undo.target
where undo.mode = 'turn' and not exists (
    select 1 from restores later
    join messages marker on marker.id = later.id join messages target on target.id = later.target
    where later.conversation = turn.conversation and later.mode in ('both', 'conversation')
        and later.state != 'undone'
        and turn.position between target.position and marker.position)
"""

_HELD_BY_SNAPSHOT = """
where id in (
    select undo.target from restores undo join messages marker using (id)
    where undo.mode = 'turn' and undo.state != 'undone' and marker.moment >= ?1)
and moment < ?1 order by position
"""


def record(
    catalog: Catalog, marker: str, turn: Row, safety: str | None, steps: bytes, *, archives: bool
) -> None:
    """Record the undoing of a turn as a restore that can be undone. Its marker is already there."""
    with catalog.transaction():
        catalog.insert(
            "restores",
            id=marker,
            conversation=turn.conversation,
            target=turn.id,
            mode="turn",
            safety=safety,
            messages=1 if archives else 0,
            state="undoable",
            steps=steps,
        )
        if archives:
            catalog.run("update messages set archived_by = ? where id = ?", marker, turn.id)


def brought_back(catalog: Catalog, source: str | None, paths: set[ProjectPath]) -> list[Row]:
    """Return the undone turns whose changes return when these paths go back to a snapshot.

    The snapshot holds the turns that ran before it and were undone after it.
    An archived marker still counts, as a rewind or Keep my edits leaves the turn undone.
    """
    position = catalog.value("select position from snapshots where id = ?", source)
    return [
        turn
        for turn in messages.select(catalog, _HELD_BY_SNAPSHOT, position)
        if any(path in paths for path in _undone_paths(catalog, turn))
    ]


def _undone_paths(catalog: Catalog, turn: Row) -> list[ProjectPath]:
    sql = "select id from restores where target = ? and mode = 'turn' and state != 'undone'"
    markers = catalog.column(sql, turn.id)
    return [change.path for marker in markers for change in messages.changes(catalog, marker)]
