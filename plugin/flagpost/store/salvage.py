"""Copying what can still be read from a damaged catalog into a new one."""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from flagpost.base.logged import log_and_continue
from flagpost.errors import StoreError
from flagpost.store import pages
from flagpost.store.catalog import Catalog

# Parents first. The index of objects and the caches are rebuilt, and not copied.
_TABLES = (
    "snapshots",
    "conversations",
    "messages",
    "changes",
    "restores",
    "journal",
    "leases",
    "sessions",
    "briefings",
    "reloads",
    "told",
    "state",
)
# The rows of these look like those of other tables or indexes, so only SQLite can tell them.
_NOT_BY_PAGE = ("reloads", "told", "state")
_WITHOUT_ROWID = "changes"
# SQLite before 3.37 gives a column's type in the case that it was declared in.
_TYPES = {"TEXT": str, "BLOB": bytes, "INTEGER": int, "REAL": float, "": object}
_READ_ERRORS = (sqlite3.Error, UnicodeError, MemoryError)


def salvage(damaged: Path, new: Catalog) -> dict[str, int]:
    """Copy every row of a damaged catalog that is readable and well formed into the new one.

    Returns how many rows of each table are known to be lost. There may be more.
    """
    columns = {
        table: {row[1]: row[2].upper() for row in new.rows(f"pragma table_info({table})")}
        for table in _TABLES
    }
    by_page = _rows_by_page(damaged, columns)  # first, as closing it in SQLite removes the log
    lost = {}
    with contextlib.closing(sqlite3.connect(damaged)) as old, new.transaction():
        old.text_factory = lambda data: data.decode(errors="replace")
        with log_and_continue("A damaged catalog's schema could not be relaxed", *_READ_ERRORS):
            old.execute("pragma writable_schema = on")  # lets a file that was cut short be read
        for table in _TABLES:
            scanned = list(_read(old, f"select * from {table} not indexed"))
            seen = set(scanned)
            rows = scanned + [row for row in by_page.pop(table, ()) if row not in seen]
            for row in rows:
                if _fits(row, columns[table]):
                    _insert(new, table, dict(zip(columns[table], row, strict=True)))
            known = max([len(scanned), *_counts_by_index(old, new, table)])
            lost[table] = max(known - new.value(f"select count(*) from {table}"), 0)
            if table == "conversations":
                whole = new.value("select count(*) from conversations")
        made_anew = new.value("select count(*) from conversations") - whole
    return lost | {"conversations": max(lost["conversations"], made_anew)}


def _read(old: sqlite3.Connection, sql: str) -> Iterator[Any]:
    """Yield a query's rows, up to the first damaged page."""
    with log_and_continue("A table could not be read to its end", *_READ_ERRORS):
        yield from old.execute(sql)


def _counts_by_index(old: sqlite3.Connection, new: Catalog, table: str) -> Iterator[int]:
    """Yield how many rows each of a table's indexes knows of."""
    for _, index, *_ in new.rows(f"pragma index_list({table})"):
        column = new.rows(f"pragma index_info({index})")[0][2]
        if not new.rows("select 1 from sqlite_master where name = ? and sql like '%where%'", index):
            sql = f"select {column} from {table} indexed by {index} order by {column}"
            yield sum(1 for _ in _read(old, sql))


def _rows_by_page(
    damaged: Path, columns: dict[str, dict[str, str]]
) -> dict[str, list[tuple[object, ...]]]:
    """Return the rows that single pages hold. Each table is known by its number of columns."""
    by_width = {
        len(names): table
        for table, names in columns.items()
        if table not in (*_NOT_BY_PAGE, _WITHOUT_ROWID)
    }
    found = defaultdict(list)
    for rowid, values in pages.read_cells(damaged, by_width, [len(columns[_WITHOUT_ROWID])]):
        table = _WITHOUT_ROWID if rowid is None else by_width[len(values)]
        row = tuple(
            rowid if name == "position" else _as_declared(value, declared)
            for value, (name, declared) in zip(values, columns[table].items(), strict=True)
        )
        if _fits(row, columns[table]):
            found[table].append(row)
    return found


def _as_declared(value: object, declared: str) -> object:
    """Return a value as SQLite would, which stores a whole REAL as an integer."""
    return float(value) if declared == "REAL" and isinstance(value, int) else value


def _fits(row: Sequence[object], columns: dict[str, str]) -> bool:
    """Return whether a row has a value of the declared type, or null, for every column."""
    return len(row) == len(columns) and all(
        isinstance(value, _TYPES[declared]) or value is None
        for value, declared in zip(row, columns.values(), strict=True)
    )


def _insert(new: Catalog, table: str, row: dict[str, Any]) -> None:
    with contextlib.suppress(StoreError):  # it is there already, or its parent is lost
        if table == "messages":
            if not new.value("select json_valid(cast(? as text))", row["mentions"]):
                return  # its last page is ruined, and with that the name of its checkpoint
            new.run(
                "insert or ignore into conversations (id, title, created, updated, written)"
                " values (?1, substr(?3, 1, 80), ?2, ?2, ?2)",
                row["conversation"],
                row["created"],
                " ".join((row["text"] or "")[:320].split()),
            )
        if table == "restores":  # its target is archived by now, which a new row's may not be
            row["target"] = None
        new.insert(table, **row)
