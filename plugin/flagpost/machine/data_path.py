"""Finding the data folder, with nothing that is slow to import: each prompt hook comes here."""

import os
import sys

_adopted: list[str] = []


def adopt(data: str) -> None:
    """Use the data folder that a hook was set up with, whatever environment its agent gives it."""
    _adopted[:] = [data]


def moved() -> str | None:
    folder = os.environ.get("FLAGPOST_HOME")
    return os.path.abspath(os.path.expanduser(folder)) if folder else None


def usual() -> str:
    # There platformdirs follows XDG_DATA_HOME, which an editor opened from the Dock does not have.
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/flagpost")
    import platformdirs

    return platformdirs.user_data_dir("flagpost", appauthor=False)


def data_path() -> str:
    return _adopted[0] if _adopted else moved() or usual()
