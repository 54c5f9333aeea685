"""From what a user typed to the thing that it names."""

import uuid
from typing import NamedTuple

from flagpost.errors import FlagpostError
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages, snapshots
from flagpost.timeline.messages import Row
from flagpost.timeline.snapshots import Snapshot

_HAS_PREFIX = "id >= ?1 and id < ?1 || '~'"
_SHORTEST_BACKWARDS = 8  # as IDs are printed; a shorter one could also begin a message's


def new_id() -> str:
    """Return a random ID for a conversation, message or snapshot."""
    return str(uuid.uuid4())


def _find_by_prefix(catalog: Catalog, sql: str, typed: str, noun: str, list_command: str) -> str:
    """Return the one ID that begins as typed. Raises FlagpostError for none or several."""
    prefix = typed.strip().lower()
    found = catalog.column(f"{sql} limit 2", prefix) if prefix and prefix.isascii() else []
    if not found:
        raise FlagpostError(
            f"No {noun} has the ID {typed!r}; `flagpost {list_command}` lists them."
        )
    if len(found) > 1:
        raise FlagpostError(f"The ID {typed!r} is ambiguous; type more of it.")
    return str(found[0])


def conversation(catalog: Catalog, typed: str | None) -> str | None:
    """Return the ID of the conversation that was typed, or of the latest if none was.

    Returns None for one that does not exist yet: "new", or the project's first.
    """
    if typed == "new":
        return None
    if typed is None:
        sql = "select id from conversations order by updated desc, rowid desc limit 1"
        return next(iter(catalog.column(sql)), None)
    sql = f"select id from conversations where {_HAS_PREFIX}"
    return _find_by_prefix(catalog, sql, typed, "conversation", "conversations")


def check_conversation(catalog: Catalog, typed: str | None) -> None:
    """Raise if the ID names no conversation, so that work fails before it has begun."""
    conversation(catalog, typed)


class Point(NamedTuple):
    """A message, a snapshot that stands on its own, or a message with its checkpoint."""

    id: str
    message: Row | None
    snapshot: Snapshot | None

    def required_snapshot(self) -> Snapshot:
        """Return the snapshot, or raise FlagpostError with the reason why there is none."""
        if self.snapshot:
            return self.snapshot
        if self.message and self.message.checkpoint:
            raise FlagpostError(
                f"The checkpoint of {self.id[:8]} has expired; Preferences sets how long they last."
            )
        raise FlagpostError(f"No checkpoint was taken for {self.id[:8]}.")


def of_snapshot(snapshot: Snapshot) -> str:
    """Return the ID that names a snapshot on its own.

    A checkpoint shares its message's ID, and the message may be archived. So it is spelled
    backwards here, which names the files and leaves the message out of it.
    """
    return snapshot.id[::-1] if snapshot.kind == "checkpoint" else snapshot.id


def point(catalog: Catalog, typed: str) -> Point:
    """Return the user's message, or the snapshot, whose ID begins as typed."""
    ending = typed.strip().lower()[::-1]
    if len(ending) >= _SHORTEST_BACKWARDS and ending.isascii():
        clause = "where kind = 'checkpoint' and substr(id, -length(?1)) = ?1"
        if len(alone := snapshots.select(catalog, clause, ending)) == 1:
            return Point(of_snapshot(alone[0]), None, alone[0])
    sql = (
        f"select id from messages where {_HAS_PREFIX} and kind in {messages.USER_KINDS_SQL}"
        f" union select id from snapshots where {_HAS_PREFIX}"
    )
    found = _find_by_prefix(catalog, sql, typed, "message or snapshot", "log")
    message = messages.get(catalog, found)
    return Point(found, message, snapshots.get(catalog, message.checkpoint if message else found))
