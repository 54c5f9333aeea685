"""The one way to name something inside a project."""

import contextlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TypeAlias

# Relative to the project's root, with "/" between names; the root itself is "". Bytes that are
# not UTF-8 are lone surrogates, as os.fsdecode gives them.
ProjectPath: TypeAlias = str

ROOT: ProjectPath = ""
OWN_FOLDER = ".flagpost"
IGNORE_FILE = ".flagpostignore"
VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj", ".plastic"})
SIDECARS = (".meta", ".import", ".uid")


def join(folder: ProjectPath, name: str) -> ProjectPath:
    return f"{folder}/{name}" if folder else name


def split(path: ProjectPath) -> tuple[ProjectPath, str]:
    """The folder and the name."""
    folder, _, name = path.rpartition("/")
    return folder, name


def ancestors(path: ProjectPath) -> Iterator[ProjectPath]:
    """The folders above a path, nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def asset_of(name: str) -> str | None:
    """The name of the asset that a sidecar file describes, or None for any other name."""
    return (name.rpartition(".")[0] or None) if name.endswith(SIDECARS) else None


def asset_path(path: ProjectPath) -> ProjectPath | None:
    """The path of the asset that a sidecar describes, or None for any other path."""
    folder, name = split(path)
    return (asset := asset_of(name)) and join(folder, asset)


def printable(text: str) -> str:
    """A path as one printable line: control characters and undecodable bytes become escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def name_list(names: Collection[str], most: int = 3) -> str:
    """List the first few names for a sentence, and count the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(printable(name) for name in sorted(names)[:most]) + rest


def same_folder(one: str | Path, other: str | Path) -> bool:
    """Whether two resolved paths name one folder, as they may in another letter case."""
    if str(one) == str(other):
        return True
    with contextlib.suppress(OSError):
        return str(one).casefold() == str(other).casefold() and os.path.samefile(one, other)
    return False
