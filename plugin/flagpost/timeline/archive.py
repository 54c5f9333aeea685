"""Restores as the conversation sees them: the archive, the marker, and what Undo can still do."""

from typing import NamedTuple

from flagpost.base.values import Marker, Mode, UndoState
from flagpost.store.catalog import Catalog
from flagpost.timeline.messages import USER_KINDS_SQL, Row


class Undoable(NamedTuple):
    """A restore that Undo can still reverse. `messages` is how many of the user's it archived."""

    id: str
    conversation: str
    safety: str | None
    messages: int
    steps: bytes


def count_from(catalog: Catalog, target: Row) -> int:
    """Return how many of the user's messages going back to this one would archive."""
    sql = (
        "select count(*) from messages where conversation = ? and position >= ?"
        f" and archived_by is null and kind in {USER_KINDS_SQL}"
    )
    return int(catalog.value(sql, target.conversation, target.position))


def record_restore(
    catalog: Catalog,
    marker: str,
    conversation: str,
    target: Row | None,
    mode: Mode,
    safety: str | None,
    steps: bytes,
) -> None:
    """Record a restore as undoable, and archive the messages from `target` on.

    The marker's message is already there. The mode "files" archives nothing.
    """
    first_archived = target if mode != "files" else None
    with catalog.transaction():
        catalog.insert(
            "restores",
            id=marker,
            conversation=conversation,
            target=target.id if target else None,
            mode=mode,
            safety=safety,
            messages=count_from(catalog, first_archived) if first_archived else 0,
            state="undoable",
            steps=steps,
        )
        if first_archived:
            catalog.run(
                "update messages set archived_by = ?1"
                " where conversation = ?2 and position >= ?3 and archived_by is null and id != ?1",
                marker,
                conversation,
                first_archived.position,
            )


def newest_undoable(catalog: Catalog, conversation: str | None) -> Undoable | None:
    """Return the restore that Undo would reverse next in this conversation, if any."""
    rows = catalog.rows(
        "select r.id, r.conversation, safety, messages, steps"
        " from restores r join messages m using (id)"
        " where r.conversation = ? and state = 'undoable' order by m.position desc limit 1",
        conversation,
    )
    return Undoable(*rows[0]) if rows else None


def record_undo(catalog: Catalog, restore: Undoable, now: float) -> None:
    """Mark a restore as undone, and bring back the messages that it archived."""
    with catalog.transaction():
        catalog.run("update restores set state = 'undone', steps = null where id = ?", restore.id)
        catalog.run(
            "update messages set archived_by = null where conversation = ? and archived_by = ?",
            restore.conversation,
            restore.id,
        )
        catalog.run("update conversations set updated = ? where id = ?", now, restore.conversation)


def make_permanent(catalog: Catalog, conversation: str) -> None:
    """End Undo for all of a conversation's restores, so that what they archived stays so."""
    catalog.run(
        "update restores set state = 'over', steps = null"
        " where conversation = ? and state = 'undoable'",
        conversation,
    )


def marker(catalog: Catalog, row: Row) -> Marker | None:
    """Return what a marker's restore did and whether it can be undone, or None without a record."""
    sql = "select mode, messages, state, safety from restores where id = ?"
    rows = catalog.rows(sql, row.id)
    if not rows:
        return None
    mode, count, state, safety = rows[0]
    undo: UndoState = state
    if state == "undoable":
        newest = newest_undoable(catalog, row.conversation)
        undo = "available" if newest and newest.id == row.id else "waiting"
    if mode == "turn":
        return Marker("both" if count else "files", count, undo, safety, one_turn=True)
    return Marker(mode, count, undo, safety)
