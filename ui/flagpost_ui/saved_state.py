"""What the window remembers: its layout, recent projects, and each one's tabs and unsent text."""

import hashlib
import json
import os
from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow

from flagpost.base.paths import ProjectPath
from flagpost.machine.home import data_folder

_MOST_RECENT = 10


def _file() -> QSettings:
    """Opened for each use, so that several windows see each other's changes."""
    return QSettings(str(data_folder() / "workbench.ini"), QSettings.Format.IniFormat)


def _names(key: str) -> list[str]:
    # As JSON, because Qt's own lists lose the surrogates of odd file names.
    try:
        return msgspec.convert(json.loads(str(_file().value(key, "[]"))), list[str])
    except ValueError:
        return []


def _keep(key: str, value: list[str] | QByteArray) -> None:
    file = _file()
    file.setValue(key, json.dumps(value) if isinstance(value, list) else value)
    file.sync()


def recent_projects() -> list[Path]:
    return [Path(name) for name in _names("projects/recent")]


def keep_recent(roots: list[Path]) -> None:
    _keep("projects/recent", [str(root) for root in dict.fromkeys(roots)][:_MOST_RECENT])


def _project(root: Path) -> str:
    return "project-" + hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def open_tabs(root: Path) -> tuple[list[ProjectPath], ProjectPath | None]:
    """The tabs in their order, and the one in front."""
    return _names(f"{_project(root)}/tabs"), next(iter(_names(f"{_project(root)}/front")), None)


def keep_tabs(root: Path, tabs: list[ProjectPath], front: ProjectPath | None) -> None:
    _keep(f"{_project(root)}/tabs", tabs)
    _keep(f"{_project(root)}/front", [front] if front else [])


def keep_unsent(root: Path, texts: list[str]) -> None:
    """Added to what another window on the project may have left."""
    if texts := [text for text in texts if text.strip()]:
        key = f"{_project(root)}/unsent"
        _keep(key, _names(key) + texts)


def take_unsent(root: Path) -> str:
    if texts := _names(key := f"{_project(root)}/unsent"):
        _keep(key, [])
    return "\n\n".join(texts)


def restore_layout(window: QMainWindow) -> None:
    file = _file()
    if isinstance(geometry := file.value("window/geometry"), QByteArray):
        window.restoreGeometry(geometry)
    if isinstance(docks := file.value("window/docks"), QByteArray):
        window.restoreState(docks)


def keep_layout(window: QMainWindow) -> None:
    _keep("window/geometry", window.saveGeometry())
    _keep("window/docks", window.saveState())
