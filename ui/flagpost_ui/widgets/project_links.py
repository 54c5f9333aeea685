"""Which of a project's files a name in an assistant's text means."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QUrl

_LINE_NUMBER = re.compile(r"(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$")


def path_inside(root: Path, name: str) -> str | None:
    """Return a path from the project's root, with "/", or None if it leads out of the project."""
    real_root = Path(os.path.realpath(root))
    path = Path(os.path.normpath(root / name))
    # Judged by its spelling first: on Windows, even looking at a network path connects to it.
    if "\0" in name or not (path.is_relative_to(root) or path.is_relative_to(real_root)):
        return None
    path = Path(os.path.realpath(root / name))
    return path.relative_to(real_root).as_posix() if path.is_relative_to(real_root) else None


def linked_file(root: Path, name: str) -> str | None:
    """Return the project's file that a path or a URL names, with or without a line number."""
    name = _LINE_NUMBER.sub("", name)
    if name.startswith("file:"):
        name = QUrl(name).toLocalFile()
    path = path_inside(root, name.removeprefix("res://").replace("\\", "/"))
    return path if path and os.path.isfile(root / path) else None
