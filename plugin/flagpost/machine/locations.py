"""Which folders are no safe place for a history."""

import sys
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import printable
from flagpost.errors import StoreError

_STORE_PYTHON = "windowsapps/pythonsoftwarefoundation.python."


def why_unsafe(folder: Path) -> str | None:
    """Return why a history should not be kept in a folder, with the way out, or None."""
    name = printable(str(folder))
    if kind := disk.network_kind(folder):
        return (
            f"{name} is on a network disk ({kind}), where a history can be damaged, since its "
            "catalog needs locks that only a local disk has. Choose a folder on a local disk in "
            "Preferences, or with `flagpost config set store.location FOLDER`. "
            "The project itself may be anywhere."
        )
    if is_redirected(folder):
        return (
            f"The Microsoft Store's Python keeps {name} in a private copy, which editors cannot "
            "see and which is deleted with that Python. Install Flagpost with a Python from "
            "python.org, or set the variable FLAGPOST_HOME to a folder outside AppData."
        )
    return None


def is_redirected(folder: Path) -> bool:
    """Return whether this is the Microsoft Store's Python, which redirects writes to AppData."""
    is_from_store = _STORE_PYTHON in sys.base_prefix.replace("\\", "/").casefold()
    return is_from_store and folder.is_relative_to(Path.home() / "AppData")


def refuse_unsafe(folder: Path) -> None:
    """Raise StoreError if a history should not be put in this folder."""
    if reason := why_unsafe(folder):
        raise StoreError(reason)
