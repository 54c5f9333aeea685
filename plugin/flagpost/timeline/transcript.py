"""A conversation as its readers see it, a page at a time."""

from typing import NamedTuple

from flagpost.base.values import Counts, Flag, Message
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, messages, overwrites, search, snapshots, terminals
from flagpost.timeline.messages import Row

# A row shows this many of its changed files. The counts cover the rest.
SHOWN_CHANGES = 50
_MAX_POSITION = 2**63 - 1


class Window(NamedTuple):
    """A page of messages in order, and whether there are more before and after it."""

    rows: list[Row]
    earlier: bool
    later: bool


def window(
    catalog: Catalog,
    conversation: str | None,
    before: int | None,
    after: int | None,
    limit: int | None,
    query: str = "",
) -> Window:
    """Return up to `limit` matching messages between two positions.

    They are the last of that range, or the first if only `after` is given.
    """
    order = "asc" if after is not None and before is None else "desc"
    matches, words = search.condition(query)
    rows = messages.select(
        catalog,
        f"where conversation = ? and position > ? and position < ? and {matches}"
        f" order by position {order} limit ?",
        conversation,
        after or 0,
        _MAX_POSITION if before is None else before,
        *words,
        -1 if limit is None else limit,
    )
    rows.sort()
    if rows:
        low, high = rows[0].position, rows[-1].position
    else:  # an empty range at the place that was asked for
        low = before or (after or 0) + 1
        high = low - 1

    def any_row(side: str, position: int) -> bool:
        sql = f"select 1 from messages where conversation = ? and position {side} ? and {matches}"
        return bool(catalog.rows(f"{sql} limit 1", conversation, position, *words))

    return Window(rows, any_row("<", low), any_row(">", high))


def message(catalog: Catalog, row: Row, flag: Flag | None = None) -> Message:
    """Return a row as clients get it, with its changes, marker and pin."""
    counts = Counts(row.added, row.modified, row.deleted)
    mentions = row.decode_mentions()
    return Message(
        id=row.id,
        position=row.position,
        conversation=row.conversation,
        kind=row.kind,
        text=row.text,
        created=row.created,
        archived=row.archived_by is not None,
        flag=flag,
        outcome=row.outcome,
        reply=terminals.open_offers(catalog, row) if row.kind == "notice" else row.parts(),
        mentions=mentions,
        counts=counts,
        changes=messages.changes(catalog, row.id, SHOWN_CHANGES) if counts.total else [],
        marker=archive.marker(catalog, row) if row.kind == "restore" else None,
        pinned=bool(catalog.value("select pinned from snapshots where id = ?", row.checkpoint)),
        earlier_versions=overwrites.earlier_versions(catalog, mentions),
        seconds=_seconds(catalog, row),
    )


def _seconds(catalog: Catalog, row: Row) -> float | None:
    """Return how long a turn took, unless its end went unseen or its result has expired."""
    result = snapshots.get(catalog, row.result) if row.result else None
    if result and result.late:  # what editors saved at the end may follow a result that was on time
        clause = "where turn = ? and kind = 'result' and not late order by position desc limit 1"
        result = next(iter(snapshots.select(catalog, clause, row.id)), None)
    return max(0.0, result.created - row.created) if result else None
