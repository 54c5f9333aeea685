"""A second, plain list of the snapshots, from which a damaged catalog gets its rows back.

It is not synced, and a failure to write it fails nothing: the catalog is the record.
"""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from flagpost import disk
from flagpost.base import codec

_NAME = "snapshots.jsonl"


class Line(Struct, frozen=True):
    id: str
    kind: str
    manifest: bytes
    created: float
    label: str


def append(store: Path, line: Line) -> None:
    # The newline comes first, so that a line torn by a crash does not take the next one with it.
    with contextlib.suppress(OSError), disk.open_to_append(store / _NAME) as file:
        disk.write(file, b"\n" + codec.dumps(line))


def read(store: Path) -> list[Line]:
    lines = []
    with contextlib.suppress(OSError):
        for text in (store / _NAME).read_bytes().splitlines():
            with contextlib.suppress(ValueError):
                lines.append(codec.loads(text, Line))
    return lines


def rewrite(store: Path, lines: Iterable[Line]) -> None:
    with contextlib.suppress(OSError):
        disk.write_atomically(store / _NAME, b"\n".join(map(codec.dumps, lines)))
