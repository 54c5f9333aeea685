"""The catalog's rows for conversations."""

from collections.abc import Mapping
from typing import NamedTuple

from flagpost.agents import TERMINAL_AGENTS
from flagpost.base import codec
from flagpost.base.values import Conversation, GitState
from flagpost.machine.preferences import Conversations
from flagpost.store.catalog import Catalog
from flagpost.timeline import ids, messages, search, snapshots
from flagpost.timeline.dates import DAY
from flagpost.timeline.messages import USER_KINDS_SQL, Row

_HOUR = 3600


class Baseline(NamedTuple):
    """The project as a conversation last knew it."""

    snapshot: str | None
    git: GitState | None


def list_all(catalog: Catalog) -> list[Conversation]:
    """Return every conversation, the most recently updated first."""
    rows = catalog.rows(
        "select id, title, created, updated,"
        f" (select count(*) from messages where conversation = c.id and kind in {USER_KINDS_SQL}),"
        " forked_from, terminal from conversations c order by updated desc, rowid desc"
    )
    running = {row.conversation for row in messages.running(catalog)}
    return [
        Conversation(
            id=each,
            title=name,
            created=created,
            updated=updated,
            messages=count,
            forked_from=parent,
            running=each in running,
            terminal=TERMINAL_AGENTS[terminal].title if terminal in TERMINAL_AGENTS else None,
        )
        for each, name, created, updated, count, parent, terminal in rows
    ]


def title(catalog: Catalog, conversation: str | None) -> str:
    """Return a conversation's title, or "Untitled"."""
    found = catalog.value("select title from conversations where id = ?", conversation)
    return str(found or "Untitled")


def rename(catalog: Catalog, conversation: str, new_title: str, now: float) -> None:
    """Set a conversation's title, shortened to one line."""
    sql = "update conversations set title = ?, written = ? where id = ?"
    catalog.run(sql, messages.summary(codec.storable(new_title)), now, conversation)


def delete(catalog: Catalog, conversations: list[str]) -> None:
    """Delete these conversations with their messages. Their snapshots are left to retention."""
    catalog.run_many("delete from conversations where id = ?", ((each,) for each in conversations))


def baseline(catalog: Catalog, conversation: str | None) -> Baseline:
    """Return the snapshot and Git state that a conversation last knew."""
    rows = catalog.rows("select baseline, git from conversations where id = ?", conversation)
    snapshot, git = rows[0] if rows else (None, None)
    return Baseline(snapshot, snapshots.decode_git(git))


def set_baseline(catalog: Catalog, conversation: str, known: Baseline, now: float) -> None:
    """Record the snapshot and Git state that a conversation now knows."""
    sql = "update conversations set baseline = ?, git = ?, written = ? where id = ?"
    catalog.run(sql, known.snapshot, codec.dumps(known.git), now, conversation)


def fork(catalog: Catalog, at: Row, now: float) -> str:
    """Start a conversation with the user's live messages before `at`, and return its ID.

    The copies get new IDs, and share their originals' snapshots.
    """
    conversation = ids.new_id()
    columns = ", ".join(Row._fields[3:])  # all but position, id and conversation
    inherited = messages.select(
        catalog,
        "where conversation = ? and position < ? and archived_by is null"
        f" and kind in {USER_KINDS_SQL} order by position",
        at.conversation,
        at.position,
    )
    with catalog.transaction():
        catalog.insert(
            "conversations",
            id=conversation,
            title=messages.summary(f"Fork of {title(catalog, at.conversation)}"),
            created=now,
            updated=now,
            written=now,
            forked_from=at.conversation,
            baseline=at.checkpoint,
            git=catalog.value("select git from snapshots where id = ?", at.checkpoint),
        )
        for row in inherited:
            copy = ids.new_id()
            catalog.run(
                f"insert into messages (id, conversation, {columns})"
                f" select ?, ?, {columns} from messages where id = ?",
                copy,
                conversation,
                row.id,
            )
            sql = "insert into changes select ?, path, kind, folder from changes where message = ?"
            catalog.run(sql, copy, row.id)
            search.copy(catalog, row.position, copy)
    return conversation


def stale(
    catalog: Catalog, rules: Conversations, used: Mapping[str, float], as_of: float, now: float
) -> list[str]:
    """Return the conversations that cleanup deletes. `used` dates those that have messages.

    They had been idle for long at `as_of`, and are not busy, just written or recently forked.
    """
    if not (rules.cleanup and rules.days):
        return []
    rows = catalog.rows("select id, updated, written, forked_from from conversations")
    kept: set[str | None] = {row.conversation for row in messages.running(catalog)}
    for conversation, updated, written, parent in rows:
        if used.get(conversation, updated) >= as_of - rules.days * DAY:
            kept |= {conversation, parent}
        elif abs(now - written) <= _HOUR:
            kept.add(conversation)
    return [conversation for conversation, *_ in rows if conversation not in kept]
