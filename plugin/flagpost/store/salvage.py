"""Copying what can still be read from a damaged catalog into a new one."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from flagpost.base.logged import log_and_continue
from flagpost.errors import StoreError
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
    "briefings",
    "reloads",
)
# SQLite before 3.37 gives a column's type in the case that it was declared in.
_TYPES = {"TEXT": str, "BLOB": bytes, "INTEGER": int, "REAL": float}
_READ_ERRORS = (sqlite3.Error, UnicodeError)


def _read_rows(old: sqlite3.Connection, table: str, key: str) -> Iterator[Any]:
    """Yield a table's rows, from both ends if need be, as a scan stops at a damaged page."""
    for direction in ("asc", "desc"):
        with log_and_continue("A table could not be read to its end", *_READ_ERRORS, MemoryError):
            yield from old.execute(f"select * from {table} not indexed order by {key} {direction}")
            return


def salvage(damaged: Path, new: Catalog) -> None:
    """Copy every row of a damaged catalog that is readable and well formed into the new one."""
    with contextlib.closing(sqlite3.connect(damaged)) as old, new.transaction():
        old.text_factory = lambda data: data.decode(errors="replace")
        with log_and_continue("A damaged catalog's schema could not be relaxed", *_READ_ERRORS):
            old.execute("pragma writable_schema = on")  # lets a file that was cut short be read
        for table in _TABLES:
            info = new.rows(f"pragma table_info({table})")
            columns = {name: declared for _, name, declared, *_ in info}
            key = {"changes": "message", "reloads": "editor"}.get(table, "rowid")
            for row in _read_rows(old, table, key):
                if _fits(row, columns):
                    _insert(new, table, dict(zip(columns, row, strict=True)))


def _fits(row: Sequence[object], columns: dict[str, str]) -> bool:
    """Return whether a row has a value of the declared type, or null, for every column."""
    return len(row) == len(columns) and all(
        isinstance(value, _TYPES[declared.upper()]) or value is None
        for value, declared in zip(row, columns.values(), strict=True)
    )


def _insert(new: Catalog, table: str, row: dict[str, Any]) -> None:
    with contextlib.suppress(StoreError):  # seen from the other end too, or its parent is lost
        if table == "messages":
            new.run(
                "insert or ignore into conversations (id, created, updated, written)"
                " values (?1, ?2, ?2, ?2)",
                row["conversation"],
                row["created"],
            )
        if table == "restores":  # its target is archived by now, which a new row's may not be
            row["target"] = None
        new.insert(table, **row)
