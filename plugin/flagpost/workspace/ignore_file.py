"""The user's .flagpostignore: reading its patterns, and adding or removing a folder's line."""

import codecs
import functools
import os
import re
from pathlib import Path

from flagpost import disk
from flagpost.base import codec
from flagpost.base.paths import IGNORE_FILE, ProjectPath
from flagpost.errors import FlagpostError, cause
from flagpost.workspace.patterns import is_valid

MAX_SIZE = 2**20


def read_bytes(file: str | Path) -> bytes:
    """Read an ignore file. Raises OSError if it is not a regular file, or is too large."""
    with disk.open_to_read(file) as opened:
        if os.fstat(opened.fileno()).st_size > MAX_SIZE:
            raise OSError(0, "it is larger than 1 MB")
        return opened.readall()


def _read_text(file: Path) -> str:
    try:
        return codec.decode_settings(read_bytes(file), str(file))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise FlagpostError(f"{file} cannot be read: {cause(error)}.") from error


def patterns(root: Path) -> tuple[str, ...]:
    """Return the project's patterns. Raises FlagpostError, naming the line, for a bad one."""
    return _parse(_read_text(root / IGNORE_FILE), root / IGNORE_FILE)


@functools.lru_cache(maxsize=8)
def _parse(text: str, file: Path) -> tuple[str, ...]:
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        if not is_pattern(line):
            continue
        # Git would take such a backslash as an escape, and silently match nothing.
        if re.search(r"\\(\w|$)", line.replace("\\\\", "")):
            problem = "has a backslash; write / between folders"
        elif not is_valid(line):
            problem = "is not a valid pattern; fix or delete that line"
        else:
            found.append(line)
            continue
        raise FlagpostError(f"{file}, line {number}: {line!r} {problem}.")
    return tuple(found)


def is_pattern(line: str) -> bool:
    """Return whether a line is neither blank nor a comment."""
    return bool(line.strip()) and not line.startswith("#")


def literal(folder: ProjectPath) -> str:
    """Return the pattern for exactly this folder.

    A character that a line cannot hold becomes "?".
    """
    escaped = re.sub(r"([\\*?\[\]])", r"\\\1", folder)
    return "/" + "".join(c if c.isprintable() else "?" for c in escaped) + "/"


def set_excluded(root: Path, folder: ProjectPath, excluded: bool) -> None:
    """Add or remove the line that excludes a folder.

    Every other line stays as it is, with its line end. The file is written as UTF-8.
    """
    file = root / IGNORE_FILE
    pattern = literal(folder)
    text = _read_text(file)
    end = "\r\n" if "\r\n" in text else "\n"
    text = "".join(line for line in text.splitlines(True) if line.rstrip() != pattern)
    if excluded:
        if text and not text.endswith(("\n", "\r")):
            text += end
        text += pattern + end
    # PowerShell 5 and older Notepads take UTF-8 without a mark for the local code page.
    mark = b"" if text.isascii() else codecs.BOM_UTF8
    disk.write_atomically(file, mark + text.encode(), private=False)
