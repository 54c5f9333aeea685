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
    root: str
    pid: int
    port: int
    token: str
    version: str


def _tag(text: str) -> str:
    data = os.fsencode(text)
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def _stamps(folder: str) -> int:
    with os.scandir(folder) as entries:
        return sum(
            entry.stat().st_mtime_ns if entry.name.endswith(".py") else _stamps(entry.path)
            for entry in entries
            if entry.name.endswith(".py") or (entry.is_dir() and entry.name != "__pycache__")
        )


def installed_version() -> str:
    """Differs with every install or pull, so that no client speaks to another build's service."""
    package = os.path.dirname(os.path.dirname(__file__))
    return _tag(f"{package} {_stamps(package)}")


version = functools.cache(installed_version)  # the one that this process runs


def name_for(root: str | os.PathLike[str]) -> str:
    return f"{_tag(os.path.normcase(root))}-{version()}"


def file_for(root: str | os.PathLike[str]) -> str:
    return os.path.join(data_path(), "services", f"{name_for(root)}.json")


def read(file: str) -> Address | None:
    try:
        with open(file, "rb") as opened:
            return Address(**json.load(opened))
    except (OSError, ValueError, TypeError):
        return None


def announced(data_folder: str | os.PathLike[str]) -> list[Address]:
    """Every service that has announced itself. One that was killed leaves its file behind."""
    folder = os.path.join(data_folder, "services")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    files = (os.path.join(folder, name) for name in names if name.endswith(".json"))
    return [address for file in files if (address := read(file))]
