"""When retention last ran over the machine's projects, and which of them it could not clean."""

from pathlib import Path

from msgspec import Struct

from flagpost import disk
from flagpost.base import codec
from flagpost.machine import home

EVERY = 86_400


class Sweep(Struct, frozen=True):
    """When retention ran over every project, and why it failed for some."""

    time: float = 0.0
    problems: dict[str, str] = {}  # by project ID


def _file() -> Path:
    return home.data_folder() / "sweep.json"


def last() -> Sweep:
    """Return the last sweep, or one at time 0 if none is recorded."""
    try:
        return codec.loads(_file().read_bytes(), Sweep)
    except (OSError, ValueError):  # none has run yet, or its record is lost: one is due
        return Sweep()


def is_due(now: float) -> bool:
    """Return whether there are projects and the last sweep is a day or more away.

    It may lie in the future, after a wrong clock was put right.
    """
    return abs(now - last().time) >= EVERY and (home.data_folder() / "projects").is_dir()


def record(sweep: Sweep) -> None:
    """Save a sweep as the last."""
    disk.write_atomically(_file(), codec.dumps(sweep))
