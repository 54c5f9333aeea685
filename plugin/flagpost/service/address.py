"""How a project's service is found. Each version has its own, and the locks keep them apart.

Each prompt hook comes here, so this does without pathlib and hashlib, which are slow to import.
"""

import functools
import json
import os
import zlib
from typing import NamedTuple

from flagpost.machine.data_path import data_path


class Address(NamedTuple):
    """What a service announces: where it listens, and the token that a call must bring."""

    root: str
    pid: int
    port: int
    token: str
    version: str


def _short_hash(text: str) -> str:
    data = os.fsencode(text)
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def _sum_mtimes(folder: str) -> int:
    """Return the sum of the modification times of every Python file under a folder."""
    with os.scandir(folder) as entries:
        return sum(
            entry.stat().st_mtime_ns if entry.name.endswith(".py") else _sum_mtimes(entry.path)
            for entry in entries
            if entry.name.endswith(".py") or (entry.is_dir() and entry.name != "__pycache__")
        )


def installed_version() -> str:
    """Return a tag for the code on disk, which differs with every install or pull.

    So no client speaks to another build's service. It costs each hook a `stat` of every module: 1.5
    ms for 230 of them on Linux. It cannot be done once and kept, since a pull runs no installer,
    and an edit in place changes no folder's time. Leaving it to the service would only move the
    same wait there.
    """
    package = os.path.dirname(os.path.dirname(__file__))
    return _short_hash(f"{package} {_sum_mtimes(package)}")


version = functools.cache(installed_version)  # the one that this process runs


def name_for(root: str | os.PathLike[str]) -> str:
    """Return the name that a project's files have, for this version's service."""
    return f"{_short_hash(os.path.normcase(root))}-{version()}"


def file_for(root: str | os.PathLike[str]) -> str:
    """Return the file in which this version's service for a project announces itself."""
    return os.path.join(data_path(), "services", f"{name_for(root)}.json")


def read(file: str) -> Address | None:
    """Return the address in an announcement, or None if that is missing or unreadable."""
    try:
        with open(file, "rb") as opened:
            return Address(**json.load(opened))
    except (OSError, ValueError, TypeError):
        return None


def list_announced(data_folder: str | os.PathLike[str]) -> list[Address]:
    """Return every service that has announced itself.

    One that was killed leaves its file behind.
    """
    folder = os.path.join(data_folder, "services")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    files = (os.path.join(folder, name) for name in names if name.endswith(".json"))
    return [address for file in files if (address := read(file))]
