"""What is kept between runs: the layout, recent projects, and each one's tabs."""

import hashlib
import json
import os
import threading
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow

from flagpost.base.paths import ProjectPath
from flagpost.machine.home import data_folder

_MOST_RECENT = 10
_saving: list[threading.Thread] = []


def open_settings(folder: Path | None = None) -> QSettings:
    """Open the settings file. Each use opens it anew, to see other windows' changes."""
    return QSettings(str((folder or data_folder()) / "workbench.ini"), QSettings.Format.IniFormat)


def load_list(key: str, kind: Any) -> list[Any]:
    """Return a saved list of values of this type."""
    # As JSON, because Qt's own lists lose the surrogates of odd file names.
    try:
        saved = msgspec.convert(json.loads(str(open_settings().value(key, "[]"))), list[Any])
        return [msgspec.convert(each, kind) for each in saved]
    except ValueError:  # edited by hand; it is only a convenience, so begin afresh
        return []


def save_list(key: str, values: list[Any]) -> None:
    """Save a list of plain values or structs."""
    _save(key, msgspec.to_builtins(values))


def _load_strings(key: str) -> list[str]:
    return load_list(key, str)


def _save(key: str, value: list[str] | QByteArray, folder: Path | None = None) -> None:
    file = open_settings(folder)
    file.setValue(key, json.dumps(value) if isinstance(value, list) else value)
    file.sync()


def remove(keys: list[str]) -> None:
    """Remove these settings."""
    file = open_settings()
    for key in keys:
        file.remove(key)
    file.sync()


def recent_projects() -> list[Path]:
    """Return the projects that were opened last, the newest first."""
    return [Path(name) for name in _load_strings("projects/recent")]


def save_recent(roots: list[Path]) -> None:
    """Save the list of recent projects, without repeats."""
    _save("projects/recent", [str(root) for root in dict.fromkeys(roots)][:_MOST_RECENT])


def project_group(root: Path) -> str:
    """Return the settings group of a project."""
    return "project-" + hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def saved_tabs(root: Path) -> tuple[list[ProjectPath], ProjectPath | None]:
    """Return a project's saved tabs in their order, and the one in front."""
    front = _load_strings(f"{project_group(root)}/front")
    return _load_strings(f"{project_group(root)}/tabs"), front[0] if front else None


def saved_conversation(root: Path) -> str:
    """Return the conversation that a project's panel showed last, or ""."""
    _finish_saving()
    return "".join(_load_strings(f"{project_group(root)}/conversation"))


def save_conversation(root: Path, conversation: str) -> None:
    """Save which conversation a project's panel shows, without waiting.

    The file is synced, which is slow just when this is called: after a first checkpoint.
    """
    _finish_saving()
    arguments = f"{project_group(root)}/conversation", [conversation], data_folder()
    _saving.append(threading.Thread(target=_save, args=arguments))
    _saving[-1].start()


def _finish_saving() -> None:
    while _saving:
        _saving.pop().join()


def save_tabs(root: Path, tabs: list[ProjectPath], front: ProjectPath | None) -> None:
    """Save a project's tabs, and which is in front."""
    _save(f"{project_group(root)}/tabs", tabs)
    _save(f"{project_group(root)}/front", [front] if front else [])


def view_choice(name: str) -> str:
    """Return what was chosen in the View menu under this name, or "" for the default."""
    return "".join(_load_strings(f"view/{name}"))


def save_view_choice(name: str, choice: str) -> None:
    """Save a choice of the View menu, for every project."""
    _save(f"view/{name}", [choice])


def restore_layout(window: QMainWindow) -> None:
    """Give a window the saved size, place and docks, if there are any."""
    file = open_settings()
    if isinstance(geometry := file.value("window/geometry"), QByteArray):
        window.restoreGeometry(geometry)
    if isinstance(docks := file.value("window/docks"), QByteArray):
        window.restoreState(docks)


def save_layout(window: QMainWindow) -> None:
    """Save a window's size, place and docks."""
    _save("window/geometry", window.saveGeometry())
    _save("window/docks", window.saveState())
