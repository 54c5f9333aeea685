"""The SQLite connection: shared by a process's threads, with errors that a user can read."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from flagpost.errors import CatalogDamaged, StoreError
from flagpost.store import reserve, schema
from flagpost.store.schema import migrations

_CHECK_DISK = "; check that its disk is connected, writable and has free space"
_SETTINGS = (
    "foreign_keys = on",
    "synchronous = full",
    "fullfsync = on",
    # A short log lets cleanup work inside the space that is reserved for a full disk.
    "wal_autocheckpoint = 256",
    "journal_size_limit = 2097152",
)


def _casefold(*texts: str | None) -> str:
    """Join texts and fold their case, for searching. SQLite's own lower() knows only ASCII."""
    return "\n".join(filter(None, texts)).casefold()


class Catalog:
    """A store's SQLite database. SQLite's errors leave it as StoreError or CatalogDamaged."""

    def __init__(self, file: Path | None, *, exclusive: bool = False) -> None:
        """With no file it is the empty catalog of a project that has no history yet.

        An `exclusive` one opens on a full disk, and keeps other processes out while that lasts.
        """
        self.file = file
        self._lock = threading.RLock()
        self._exclusive = exclusive
        self._connect()
        try:
            self._configure(exclusive=exclusive)
        except BaseException:
            self.close()
            raise

    def _connect(self) -> None:
        with self._guarded():
            self._connection = sqlite3.connect(
                self.file or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
            )
        self._durable = True

    def _configure(self, *, exclusive: bool) -> None:
        with self._guarded():
            if exclusive:  # SQLite then keeps the log's index in memory, and not in a file
                self._connection.execute("pragma locking_mode = exclusive")
            self._db = Database(self._connection, execute_plugins=False)
            for setting in _SETTINGS:
                self._db.execute(f"pragma {setting}")
            self._connection.create_function("folded", -1, _casefold, deterministic=True)
            self._check_format()

    def share_if_room(self) -> None:
        """Let other processes in again, if this is exclusive and its disk has room by now."""
        if not (self._exclusive and self.file):
            return
        with self._guarded():
            if self._connection.in_transaction or not reserve.has_room(self.file.parent):
                return
            self._connection.close()
            self._connect()
            try:
                self._configure(exclusive=False)
                self._exclusive = False
            except StoreError:  # a quota, say, which the free space does not show
                self._connection.close()
                self._connect()
                self._configure(exclusive=True)

    def _check_format(self) -> None:
        """Set `needs_migration`, and refuse a catalog of a newer or an unknown format."""
        applied = [migration.name for migration in migrations.applied(self._db)]
        self.needs_migration = applied != schema.NAMES
        if applied[: len(schema.NAMES)] == schema.NAMES and self.needs_migration:
            raise StoreError(
                f"The history in {self.file} was written by a newer Flagpost. "
                "Upgrade to open it or, if you just have, restart this program."
            )
        if applied != schema.NAMES[: len(applied)]:
            raise CatalogDamaged(self.file)

    def recheck_format(self) -> None:
        """Refuse the catalog if a newer Flagpost has migrated it since this one opened it."""
        if self.value(f"select count(*) from {migrations.migrations_table}") > len(schema.NAMES):
            with self._guarded():
                self._check_format()

    def has_tables(self) -> bool:
        return bool(self.rows("select 1 from sqlite_master where name = 'objects'"))

    def migrate(self) -> None:
        with self._guarded():
            self._db.execute("pragma auto_vacuum = incremental")
            self._db.enable_wal()
            migrations.apply(self._db)
            self.needs_migration = False

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Hold the connection's lock, and translate SQLite's errors."""
        with self._lock:
            try:
                yield
            except (sqlite3.Error, UnicodeDecodeError) as error:
                raise self._explain(error) from error

    def _explain(self, error: Exception) -> StoreError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        garbled = "decode to UTF-8" in str(error) or isinstance(error, UnicodeError)
        # Flagpost's own statements meet SQLITE_ERROR only where a table or a column is garbled.
        if garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return CatalogDamaged(self.file)
        hints = {
            sqlite3.SQLITE_FULL: "; free some space and try again",
            # A full disk gives these too, when SQLite cannot make its log or its shared memory.
            sqlite3.SQLITE_IOERR: _CHECK_DISK,
            sqlite3.SQLITE_CANTOPEN: _CHECK_DISK,
        }
        hint = hints.get(code, "")
        return StoreError(f"The catalog {self.file} cannot be used: {error}{hint}.")

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """Commit the block's writes together or not at all. An inner one joins the outer.

        One that is not `durable` on return becomes so with the next that is.
        """
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            if durable != self._durable:
                self._connection.execute(f"pragma synchronous = {'full' if durable else 'normal'}")
                self._durable = durable
            # Immediate, since a deferred one that reads and then writes can fail at once as busy.
            self._connection.execute("begin immediate")
            try:
                yield
                self._db.commit()
            finally:
                self._db.rollback()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:  # not _guarded: this runs once for each object, and a generator is slow
            try:
                return self._connection.execute(sql, parameters).fetchall()
            except (sqlite3.Error, UnicodeDecodeError) as error:
                raise self._explain(error) from error

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """Return the first column of every row."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> None:
        self.run_many(sql, [parameters])

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def insert(self, table: str, **columns: object) -> None:
        marks = ", ".join("?" * len(columns))
        self.run(f"insert into {table} ({', '.join(columns)}) values ({marks})", *columns.values())

    def get(self, key: str) -> Any:
        """Return a value of the `state` table, or None."""
        return self.value("select value from state where key = ?", key)

    def set(self, key: str, value: object) -> None:
        """Set a value of the `state` table."""
        self.run("insert or replace into state values (?, ?)", key, value)

    def revision(self) -> tuple[int, int]:
        """Return a value that differs after any write, by this process or another."""
        with self._guarded():
            return self.value("pragma data_version"), self._connection.total_changes

    def check(self) -> None:
        """Raise CatalogDamaged unless SQLite finds every page and index in order."""
        if self.column("pragma integrity_check(1)") != ["ok"]:
            raise CatalogDamaged(self.file)
        # SQLite cannot tell that the last page of a long row is ruined. The mentions are on it.
        if self.rows("select 1 from messages where not json_valid(cast(mentions as text))"):
            raise CatalogDamaged(self.file)

    def back_up(self, file: Path) -> None:
        with self._guarded(), closing(sqlite3.connect(file)) as copy:
            copy.execute("pragma fullfsync = on")
            self._connection.backup(copy)

    def shrink(self) -> None:
        """Give the free pages and the log's space back to the disk."""
        with self._guarded():
            self._connection.executescript("pragma incremental_vacuum")
            self.rows("pragma wal_checkpoint(truncate)")
