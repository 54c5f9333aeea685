"""The catalog's rows for messages, and what their turns changed."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from flagpost.base import codec
from flagpost.base.values import USER_KINDS, Change, MessageKind, Outcome, Part
from flagpost.store.catalog import Catalog
from flagpost.timeline import search

USER_KINDS_SQL = str(USER_KINDS)  # as an SQL list
_TITLE_LENGTH = 80


class Row(NamedTuple):
    """A message as the catalog holds it. The schema describes its columns."""

    position: int
    id: str
    conversation: str
    kind: MessageKind
    text: str
    created: float
    checkpoint: str | None
    result: str | None
    outcome: Outcome | None
    reply: bytes
    mentions: bytes
    added: int
    modified: int
    deleted: int
    moment: int
    archived_by: str | None

    def parts(self) -> list[Part]:
        """Decode the reply."""
        return codec.loads_or(self.reply, list[Part], [Part("error", "This reply is damaged.")])

    def decode_mentions(self) -> list[str]:
        """Decode the mentions."""
        return codec.loads_or(self.mentions, list[str], [])


class Brief(NamedTuple):
    """The columns of a message that decide its flag. Its reply, which may be long, is not one."""

    position: int
    id: str
    kind: MessageKind
    checkpoint: str | None
    archived_by: str | None


def select(catalog: Catalog, clause: str, *parameters: object) -> list[Row]:
    """Return the messages that an SQL clause picks."""
    sql = f"select {', '.join(Row._fields)} from messages {clause}"
    return [Row(*row) for row in catalog.rows(sql, *parameters)]


def get(catalog: Catalog, message_id: str) -> Row | None:
    """Return the message with exactly this ID, if there is one."""
    return next(iter(select(catalog, "where id = ?", message_id)), None)


def briefs(catalog: Catalog, ids: Sequence[str]) -> list[Brief]:
    """Return those of the messages with exactly these IDs that exist, in brief and in no order."""
    columns = ", ".join(Brief._fields)
    sql = f"select {columns} from messages where id in (select value from json_each(?))"
    return [Brief._make(row) for row in catalog.rows(sql, json.dumps(ids))]


def running(catalog: Catalog) -> list[Row]:
    """Return the messages whose turns have not ended."""
    return select(catalog, "where outcome = 'running'")


def summary(text: str) -> str:
    """Shorten a text to one line, for a title."""
    return " ".join(text[: 4 * _TITLE_LENGTH].split())[:_TITLE_LENGTH]


def add(
    catalog: Catalog,
    message_id: str,
    conversation: str,
    kind: MessageKind,
    text: str,
    now: float,
    *,
    checkpoint: str | None = None,
    outcome: Outcome | None = None,
    mentions: Sequence[str] = (),
) -> None:
    """Add a message, and start its conversation if that is new.

    A notice does not make the conversation the latest.
    """
    with catalog.transaction():
        if kind == "notice":
            catalog.run("update conversations set written = ? where id = ?", now, conversation)
        else:
            catalog.run(
                "insert into conversations (id, title, created, updated, written)"
                " values (?1, ?2, ?3, ?3, ?3) on conflict (id) do update"
                " set updated = ?3, written = ?3, title = coalesce(nullif(title, ''), ?2)",
                conversation,
                summary(text),
                now,
            )
        catalog.insert(
            "messages",
            id=message_id,
            conversation=conversation,
            kind=kind,
            text=codec.storable(text),
            created=now,
            checkpoint=checkpoint,
            outcome=outcome,
            mentions=codec.dumps(mentions),
            moment=catalog.value("select coalesce(max(position), 0) from snapshots"),
        )
        search.index(catalog, message_id, "text", [text])


def set_reply(catalog: Catalog, message_id: str, reply: Sequence[Part]) -> None:
    """Replace a message's reply. It is indexed for search only when its turn ends."""
    catalog.run("update messages set reply = ? where id = ?", codec.dumps(reply), message_id)


def mention(catalog: Catalog, message_id: str, sentences: Sequence[str]) -> None:
    """Add the sentences that a message does not mention yet, unless it is archived."""
    if sentences and (row := get(catalog, message_id)) and not row.archived_by:
        set_mentions(catalog, message_id, list(dict.fromkeys([*row.decode_mentions(), *sentences])))


def set_mentions(catalog: Catalog, message_id: str, mentions: Sequence[str]) -> None:
    """Replace a message's mentions, unless it is archived."""
    sql = "update messages set mentions = ? where id = ? and archived_by is null"
    catalog.run(sql, codec.dumps(mentions), message_id)


def end_turn(
    catalog: Catalog, message_id: str, outcome: Outcome, reply: Sequence[Part], result: str | None
) -> None:
    """Record a turn's outcome, its final reply, and the snapshot that followed it."""
    with catalog.transaction():
        sql = "update messages set outcome = ?, result = ? where id = ?"
        catalog.run(sql, outcome, result, message_id)
        set_reply(catalog, message_id, reply)
        search.index(catalog, message_id, "reply", (part.text for part in reply))


def set_result(catalog: Catalog, message_id: str, result: str) -> None:
    """Record which snapshot follows a message's turn."""
    catalog.run("update messages set result = ? where id = ?", result, message_id)


def set_changes(catalog: Catalog, message_id: str, changes: Sequence[Change]) -> None:
    """Replace the list and the counts of what a message's turn or restore changed."""
    counts = Counter(change.kind for change in changes)
    with catalog.transaction():
        catalog.run(
            "update messages set added = ?, modified = ?, deleted = ? where id = ?",
            *(counts[kind] for kind in ("added", "modified", "deleted")),
            message_id,
        )
        catalog.run("delete from changes where message = ?", message_id)
        catalog.run_many(
            "insert or replace into changes values (?, ?, ?, ?)",
            ((message_id, os.fsencode(c.path), c.kind, c.folder) for c in changes),
        )
        search.index(catalog, message_id, "paths", (change.path for change in changes))


def changes(catalog: Catalog, message_id: str, limit: int = -1) -> list[Change]:
    """Return what a message's turn or restore changed, by path. A limit of -1 is none."""
    sql = "select path, kind, folder from changes where message = ? order by path limit ?"
    rows = catalog.rows(sql, message_id, limit)
    return [Change(os.fsdecode(path), kind, bool(folder)) for path, kind, folder in rows]
