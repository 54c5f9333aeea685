"""What the checks have worked out, kept by content beside the history. It is safe to lose."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from flagpost.base.logged import log_and_continue
from flagpost.store.store import Store

T = TypeVar("T")

MAX_SIZE = 128 * 2**20  # bytes; a larger cache starts again
# Raise the number when a reader or a rule gives other results.
_NAME = "checks-2.sqlite"


class Cache:
    """Values by key. New ones wait in memory, so that the file is locked only for a moment."""

    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database
        self._added: dict[bytes, bytes] = {}
        self.is_damaged = False

    def get(self, key: bytes) -> bytes | None:
        if key in self._added or not self._database:
            return self._added.get(key)
        with self._going_on_without():
            row = self._database.execute("select value from cache where key = ?", [key]).fetchone()
            return row[0] if row else None
        return None

    def load(self, key: bytes, decode: Callable[[bytes], T]) -> T | None:
        """Return a decoded value, or None if there is none or it is damaged."""
        if (value := self.get(key)) is not None:
            try:
                return decode(value)
            except (ValueError, TypeError, msgspec.DecodeError):
                self.is_damaged = True
        return None

    def put(self, key: bytes, value: bytes) -> None:
        self._added[key] = value

    def prepare(self) -> None:
        if self._database:
            with self._going_on_without():
                self._database.executescript(
                    "pragma synchronous = off;"
                    "create table if not exists cache (key blob primary key, value blob)"
                )

    def save(self) -> None:
        if self._database and self._added:
            with self._going_on_without(), self._database as database:
                database.executemany("replace into cache values (?, ?)", self._added.items())

    @contextlib.contextmanager
    def _going_on_without(self) -> Iterator[None]:
        with log_and_continue("The checks' cache was not used", sqlite3.Error):
            try:
                yield
            except sqlite3.Error as error:
                self._database = None
                # That kind is a full disk or a lock, which passes.
                self.is_damaged = not isinstance(error, sqlite3.OperationalError)
                raise


def cache_file(store: Store) -> Path:
    return store.folder / "cache" / _NAME


@contextlib.contextmanager
def open_cache(store: Store) -> Iterator[Cache]:
    """Lend a project's cache, and save what was added, even by work that was cancelled."""
    file, database = cache_file(store), None
    if store.exists:
        with log_and_continue("The checks' cache was not opened", OSError, sqlite3.Error):
            file.parent.mkdir(exist_ok=True)
            database = sqlite3.connect(file, timeout=1)
    cache = Cache(database)
    try:
        cache.prepare()
        yield cache
    finally:
        cache.save()
        if database:
            database.close()
            with log_and_continue("The checks' cache was not emptied", OSError):
                if cache.is_damaged or os.path.getsize(file) > MAX_SIZE:
                    file.unlink()
