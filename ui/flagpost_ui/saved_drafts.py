"""Unsent prompts, the attachments of sent ones, and pasted pictures, kept between runs."""

import os
import secrets
import time
from collections.abc import Iterable
from pathlib import Path

import psutil
from msgspec import Struct
from PySide6.QtGui import QImage

from flagpost.base.logged import log_and_continue
from flagpost.base.processes import is_alive
from flagpost.machine.home import PASTED, private_folder
from flagpost_ui import saved_state

_MOST_SENT = 200
_MOST_PNG_BYTES = 3_000_000  # an assistant gets only a link to a much larger picture
_PICTURE_SECONDS = 30 * 24 * 3600


class Draft(Struct, frozen=True):
    """A prompt that is not in a conversation yet."""

    text: str = ""
    attachments: tuple[str, ...] = ()
    conversation: str = ""  # empty if there was none, or it was not known yet

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.attachments)


class DraftStore:
    """One panel's drafts, kept on disk so that they outlive a crash.

    Several panels may show one project. Each saves under a key of its own, which names its
    process. A panel that opens takes over only what closed panels and ended processes left.
    """

    def __init__(self, root: Path) -> None:
        project = saved_state.project_group(root)
        self._closed_key = f"{project}/unsent"
        self._sent_key = f"{project}/attached"
        self._group = f"{project}/drafts"
        self._key = f"{self._group}/{_process_id(os.getpid())}-{secrets.token_hex(4)}"
        self._saved: list[Draft] = []

    def recover(self) -> list[Draft]:
        """Take over the drafts that other panels left behind."""
        file = saved_state.open_settings()
        file.beginGroup(self._group)
        orphaned = [f"{self._group}/{name}" for name in file.childKeys() if not _is_running(name)]
        keys = [self._closed_key, *orphaned]
        drafts = [draft for key in keys for draft in _load_drafts(key)]
        if drafts:
            self.save(drafts)  # first, so that they are on disk at every moment
            saved_state.remove(keys)
        return drafts

    def save(self, drafts: Iterable[Draft]) -> None:
        """Replace this panel's saved drafts. Blank ones are dropped."""
        kept = [draft for draft in drafts if draft]
        if kept == self._saved:
            return
        self._saved = kept
        if kept:
            saved_state.save_list(self._key, kept)
        else:
            saved_state.remove([self._key])

    def close(self, drafts: Iterable[Draft]) -> None:
        """Leave these drafts for the next panel, after any that other panels have left."""
        if kept := [draft for draft in drafts if draft]:
            saved_state.save_list(self._closed_key, _load_drafts(self._closed_key) + kept)
        self.save([])

    def save_attached(self, message: str, paths: list[str]) -> None:
        """Remember what was attached to a message, and forget the oldest such record."""
        if paths:
            saved_state.save_list(self._sent_key, [*self._sent(), (message, paths)][-_MOST_SENT:])

    def attached(self, message: str) -> tuple[str, ...]:
        """Return what was attached to a message."""
        return tuple(dict(self._sent()).get(message, ()))

    def _sent(self) -> list[tuple[str, list[str]]]:
        return saved_state.load_list(self._sent_key, tuple[str, list[str]])


def save_picture(picture: QImage) -> Path:
    """Write a pasted picture to the data folder, where no engine imports it."""
    folder = private_folder(PASTED)
    with log_and_continue("Old pasted pictures were not removed", OSError):
        _remove_unused_pictures(folder)
    file = folder / f"picture-{secrets.token_hex(4)}.png"
    saved = picture.save(str(file))
    if saved and file.stat().st_size > _MOST_PNG_BYTES:
        file.unlink()
        file = file.with_suffix(".jpg")
        saved = picture.save(str(file), quality=85)
    if not saved:
        raise OSError(f"{file} could not be written")
    return file


def _remove_unused_pictures(folder: Path) -> None:
    """Remove the old pictures that no draft and no remembered message has."""
    settings = saved_state.open_settings()
    used = "".join(str(settings.value(key)) for key in settings.allKeys())
    for file in folder.glob("picture-*"):
        if file.name not in used and time.time() - file.stat().st_mtime > _PICTURE_SECONDS:
            file.unlink()


def _load_drafts(key: str) -> list[Draft]:
    # Earlier versions saved only the text.
    saved = saved_state.load_list(key, str | Draft)
    return [Draft(each) if isinstance(each, str) else each for each in saved]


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
