"""Which folders are no safe place for a history."""

from pathlib import Path

from flagpost import disk
from flagpost.base.paths import printable
from flagpost.errors import StoreError
from flagpost.machine import data_path, store_python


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
            "see and which is deleted with that Python. Use Flagpost's installer or a Python from "
            "python.org, or set the variable FLAGPOST_HOME to a folder outside AppData."
        )
    return None


def is_redirected(folder: Path) -> bool:
    """Return whether this is the Store's Python, and may keep a private copy of the folder."""
    if not store_python.is_running():
        return False
    data = Path(data_path.default_path())
    if folder.is_relative_to(data) and data.exists():
        return bool(store_python.private_copies(data))
    return folder.is_relative_to(Path.home() / "AppData")


def left_behind() -> list[str]:
    """Return advice on each private copy of the data folder that this Python does not see."""
    data = Path(data_path.data_path())
    if store_python.is_running() or data != Path(data_path.default_path()):
        return []
    return [
        f"The Microsoft Store's Python kept histories in {printable(str(copy))}, which is deleted "
        "with that Python. To keep them, close Flagpost, move the folders in its `stores` to "
        f"{printable(str(data / 'stores'))}, and run `flagpost projects`."
        for copy in store_python.private_copies(data)
        if any(copy.glob("stores/*"))
    ]


def refuse_unsafe(folder: Path) -> None:
    """Raise StoreError if a history should not be put in this folder."""
    if reason := why_unsafe(folder):
        raise StoreError(reason)
