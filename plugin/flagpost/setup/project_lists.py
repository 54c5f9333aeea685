"""The projects that Godot's project manager and Unity Hub list. Their files are only read."""

import json
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from flagpost.base.logged import log_and_continue
from flagpost.errors import FlagpostError
from flagpost.workspace.roots import find_root

_MARKERS = {"Godot": "project.godot", "Unity": "ProjectSettings/ProjectVersion.txt"}
# The list is another program's, which may be writing it or may have changed its format.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, sqlite3.Error)


class Listed(NamedTuple):
    """A project that an engine's list names."""

    root: Path
    engine: str


def listed_projects() -> list[Listed]:
    """Return the listed projects that still exist, the latest edited first.

    One that lies inside a folder with a history is given as that folder.
    """
    edited: dict[Listed, float] = {}
    for engine, file, read in _lists():
        with log_and_continue("An engine's list of projects was not read", *_UNREADABLE):
            for folder in map(Path, read(file)):
                marker = folder / _MARKERS[engine]
                if folder.is_absolute() and os.path.isfile(marker):
                    with log_and_continue("A listed folder is no project", FlagpostError, OSError):
                        when = max(marker.stat().st_mtime, folder.stat().st_mtime)
                        edited[Listed(find_root(folder), engine)] = when
    return sorted(edited, key=edited.__getitem__, reverse=True)


def _lists() -> Iterator[tuple[str, Path, Callable[[Path], list[str]]]]:
    """Yield each list that exists, with its engine and its reader."""
    for folder in _settings_folders():
        for godot in folder.glob("[Gg]odot"):
            for file in godot.glob("projects.cfg"):
                yield "Godot", file, _godot4
            for file in godot.glob("editor_settings-3.tres"):
                yield "Godot", file, _godot3
        for hub in folder.glob("[Uu]nity[Hh]ub"):
            # Newer Hubs keep the list in a database, and older ones in JSON.
            if (database := hub / "hub.db").is_file():
                yield "Unity", database, _hub_database
            for file in hub.glob("projects-v1.json"):
                yield "Unity", file, _hub_json


def _settings_folders() -> list[Path]:
    """Return the folders in which programs keep their own, on Linux also those of Flatpak."""
    home = Path.home()
    if sys.platform == "win32":
        return [Path(os.environ.get("APPDATA") or home / "AppData/Roaming")]
    if sys.platform == "darwin":
        return [home / "Library/Application Support"]
    return [
        Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share"),
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"),
        *home.glob(".var/app/org.godotengine.*/data"),
        *home.glob(".var/app/org.godotengine.*/config"),
        home / ".var/app/com.unity.UnityHub/config",
    ]


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


def _godot4(file: Path) -> list[str]:
    """Each project is a section, in whose name only "]" is escaped."""
    return [name.replace("\\]", "]") for name in re.findall(r"(?m)^\[(.+)\]\s*$", _text(file))]


def _godot3(file: Path) -> list[str]:
    """Each project is an editor setting, whose value is its folder."""
    values = re.findall(r'(?m)^"?projects/.* = "((?:[^"\\\n]|\\.)*)"$', _text(file))
    return [re.sub(r"\\(.)", r"\1", value) for value in values]


def _hub_database(file: Path) -> list[str]:
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", timeout=1, uri=True)) as database:
        return [path for (path,) in database.execute("select path from projects") if path]


def _hub_json(file: Path) -> list[str]:
    return list(json.loads(_text(file))["data"])
