"""The one way to name something inside a project."""

import contextlib
import os
import shlex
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
    """Return the path of a name in a folder, which may be the root."""
    return f"{folder}/{name}" if folder else name


def split(path: ProjectPath) -> tuple[ProjectPath, str]:
    """Return a path's folder and name."""
    folder, _, name = path.rpartition("/")
    return folder, name


def ancestors(path: ProjectPath) -> Iterator[ProjectPath]:
    """Yield the folders above a path, nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def asset_of(name: str) -> str | None:
    """Return the name of the asset that a sidecar describes, or None for any other name."""
    if not name.endswith(SIDECARS):
        return None
    return name.rpartition(".")[0] or None


def asset_path(path: ProjectPath) -> ProjectPath | None:
    """Return the path of the asset that a sidecar describes, or None for any other path."""
    folder, name = split(path)
    asset = asset_of(name)
    return join(folder, asset) if asset else None


def native(text: str) -> str:
    """Return a path from a file of Flagpost's as this process spells it, whatever its locale."""
    try:
        return os.fsdecode(os.fsencode(text))
    except UnicodeEncodeError:  # the locale lacks these letters, and names are UTF-8 by custom
        return os.fsdecode(text.encode(errors="surrogateescape"))


def as_unicode(text: str) -> str:
    """Return a path or an argument with the letters that the locale could not decode."""
    return text.encode(errors="surrogateescape").decode(errors="surrogateescape")


def printable(text: str) -> str:
    """Return a path as one printable line: control characters and bad bytes become escapes."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shell_quote(text: str) -> str:
    """Quote a path as it must be typed.

    Double quotes are what cmd and PowerShell have in common.
    """
    return f'"{text}"' if os.name == "nt" else shlex.quote(text)


def name_list(names: Collection[str], most: int = 3) -> str:
    """List the first few names for a sentence, and count the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(printable(name) for name in sorted(names)[:most]) + rest


def same_folder(one: str | Path, other: str | Path) -> bool:
    """Return whether two resolved paths name one folder, as they may in another letter case."""
    if str(one) == str(other):
        return True
    with contextlib.suppress(OSError):  # one of them is not there
        return str(one).casefold() == str(other).casefold() and os.path.samefile(one, other)
    return False
