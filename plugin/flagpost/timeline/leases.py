"""Turns that run outside Flagpost: a terminal agent's, or a script's.

No lock can be held for them, and a cancelled one never reports its end. So each has a lease.
"""

from typing import NamedTuple

from flagpost.store.catalog import Catalog

LEASE_SECONDS = 2 * 3600


class Lease(NamedTuple):
    """The record that a message's turn is running outside Flagpost."""

    message: str
    conversation: str
    assistant: str
    began: float
    pid: int | None  # a script's process, with which its turn ends


def conversation_of(catalog: Catalog, assistant: str, session: str) -> str | None:
    """Return the conversation that a terminal agent's session feeds, if any."""
    sql = "select id from conversations where terminal = ? and session = ?"
    return next(iter(catalog.column(sql, assistant, session)), None)


def has_conversation(catalog: Catalog, assistant: str) -> bool:
    """Return whether a terminal agent's hooks have fed any conversation."""
    return bool(catalog.column("select 1 from conversations where terminal = ? limit 1", assistant))


def terminal_of(catalog: Catalog, conversation: str) -> str | None:
    """Return the terminal agent whose hooks feed a conversation, if any."""
    sql = "select terminal from conversations where id = ?"
    return next(iter(catalog.column(sql, conversation)), None)


def bind(catalog: Catalog, conversation: str, assistant: str, session: str) -> None:
    """Record that this session of a terminal agent feeds the conversation."""
    sql = "update conversations set terminal = ?, session = ? where id = ?"
    catalog.run(sql, assistant, session, conversation)


def grant(catalog: Catalog, message: str, assistant: str, pid: int | None) -> None:
    """Give a message's turn a lease."""
    catalog.insert("leases", message=message, assistant=assistant, pid=pid)


def held(catalog: Catalog) -> list[Lease]:
    """Return every lease, whether or not it has run out."""
    sql = (
        "select message, conversation, assistant, created, pid"
        " from leases cross join messages on id = message"
    )
    return [Lease(*row) for row in catalog.rows(sql)]


def release(catalog: Catalog, message: str) -> None:
    """End a message's lease, if it has one."""
    catalog.run("delete from leases where message = ?", message)
