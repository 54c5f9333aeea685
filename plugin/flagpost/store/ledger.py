"""A second, plain list of the snapshots, from which a damaged catalog gets its rows back.

It is not synced, and a failure to write it fails nothing: the catalog is the record.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from flagpost import disk
from flagpost.base import codec
from flagpost.base.logged import log_and_continue

_NAME = "snapshots.jsonl"


class Line(Struct, frozen=True):
    """What the ledger records of one snapshot."""

    id: str
    kind: str
    manifest: bytes
    created: float
    label: str


def append(store: Path, line: Line) -> None:
    """Add a line to the ledger in this store's folder."""
    # The newline comes first, so that a line torn by a crash does not take the next one with it.
    with (
        log_and_continue("A snapshot could not be added to the ledger", OSError),
        disk.open_to_append(store / _NAME) as file,
    ):
        disk.write(file, b"\n" + codec.dumps(line))


def read(store: Path) -> list[Line]:
    """Return the ledger's lines, as far as they can be read."""
    lines = []
    with (
        log_and_continue("The ledger could not be read", OSError),
        contextlib.suppress(FileNotFoundError),  # no snapshot has been taken yet
    ):
        for text in (store / _NAME).read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a blank or torn line
                lines.append(codec.loads(text, Line))
    return lines


def rewrite(store: Path, lines: Iterable[Line]) -> None:
    """Replace the whole ledger with these lines."""
    with log_and_continue("The ledger could not be rewritten", OSError):
        disk.write_atomically(store / _NAME, b"\n".join(map(codec.dumps, lines)))
