"""What is kept between runs: the layout, recent projects, and each one's tabs and drafts."""

import hashlib
import json
import os
import secrets
from pathlib import Path

import msgspec
import psutil
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMainWindow

from flagpost.base.paths import ProjectPath
from flagpost.base.processes import is_alive
from flagpost.machine.home import data_folder

_MOST_RECENT = 10


def _open_settings() -> QSettings:
    """Open the settings file. Each use opens it anew, to see other windows' changes."""
    return QSettings(str(data_folder() / "workbench.ini"), QSettings.Format.IniFormat)


def _load_strings(key: str) -> list[str]:
    # As JSON, because Qt's own lists lose the surrogates of odd file names.
    try:
        return msgspec.convert(json.loads(str(_open_settings().value(key, "[]"))), list[str])
    except ValueError:  # edited by hand; it is only a convenience, so begin afresh
        return []


def _save(key: str, value: list[str] | QByteArray) -> None:
    file = _open_settings()
    file.setValue(key, json.dumps(value) if isinstance(value, list) else value)
    file.sync()


def _remove(keys: list[str]) -> None:
    file = _open_settings()
    for key in keys:
        file.remove(key)
    file.sync()


def recent_projects() -> list[Path]:
    """Return the projects that were opened last, the newest first."""
    return [Path(name) for name in _load_strings("projects/recent")]


def save_recent(roots: list[Path]) -> None:
    """Save the list of recent projects, without repeats."""
    _save("projects/recent", [str(root) for root in dict.fromkeys(roots)][:_MOST_RECENT])


def _project_group(root: Path) -> str:
    """Return the settings group of a project."""
    return "project-" + hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


def saved_tabs(root: Path) -> tuple[list[ProjectPath], ProjectPath | None]:
    """Return a project's saved tabs in their order, and the one in front."""
    front = _load_strings(f"{_project_group(root)}/front")
    return _load_strings(f"{_project_group(root)}/tabs"), front[0] if front else None


def save_tabs(root: Path, tabs: list[ProjectPath], front: ProjectPath | None) -> None:
    """Save a project's tabs, and which is in front."""
    _save(f"{_project_group(root)}/tabs", tabs)
    _save(f"{_project_group(root)}/front", [front] if front else [])


class DraftStore:
    """One panel's unsent texts, kept on disk so that they outlive a crash.

    Several panels may show one project. Each saves under a key of its own, which names its
    process. A panel that opens takes over only what closed panels and ended processes left.
    """

    def __init__(self, root: Path) -> None:
        self._closed_key = f"{_project_group(root)}/unsent"
        self._group = f"{_project_group(root)}/drafts"
        self._key = f"{self._group}/{_process_id(os.getpid())}-{secrets.token_hex(4)}"
        self._saved: list[str] = []

    def recover(self) -> str:
        """Take over the texts that other panels left behind, and return them as one."""
        file = _open_settings()
        file.beginGroup(self._group)
        orphaned = [f"{self._group}/{name}" for name in file.childKeys() if not _is_running(name)]
        keys = [self._closed_key, *orphaned]
        text = "\n\n".join(text for key in keys for text in _load_strings(key))
        if text:
            self.save([text])  # first, so that it is on disk at every moment
            _remove(keys)
        return text

    def save(self, texts: list[str]) -> None:
        """Replace this panel's saved texts. Blank ones are dropped."""
        texts = [text for text in texts if text.strip()]
        if texts == self._saved:
            return
        self._saved = texts
        if texts:
            _save(self._key, texts)
        else:
            _remove([self._key])

    def close(self, texts: list[str]) -> None:
        """Leave these texts for the next panel, after any that other panels have left."""
        if texts := [text for text in texts if text.strip()]:
            _save(self._closed_key, _load_strings(self._closed_key) + texts)
        self.save([])


def _process_id(pid: int) -> str:
    """Return a name for a running process that a later one with the same PID will not have."""
    return f"{pid}-{int(psutil.Process(pid).create_time())}"


def _is_running(draft_name: str) -> bool:
    """Return whether the process that saved a draft under this name still runs."""
    owner = draft_name.rpartition("-")[0]
    try:
        pid = int(owner.partition("-")[0])
        return _process_id(pid) == owner and is_alive(pid, if_denied=True)
    except (psutil.Error, ValueError):  # it has ended, or the name was edited by hand
        return False


def restore_layout(window: QMainWindow) -> None:
    """Give a window the saved size, place and docks, if there are any."""
    file = _open_settings()
    if isinstance(geometry := file.value("window/geometry"), QByteArray):
        window.restoreGeometry(geometry)
    if isinstance(docks := file.value("window/docks"), QByteArray):
        window.restoreState(docks)


def save_layout(window: QMainWindow) -> None:
    """Save a window's size, place and docks."""
    _save("window/geometry", window.saveGeometry())
    _save("window/docks", window.saveState())
