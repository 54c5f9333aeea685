"""Finding the data folder, with nothing that is slow to import: each prompt hook comes here."""

import os
import sys

_adopted: list[str] = []


def adopt(data: str) -> None:
    """Use the data folder that a hook was set up with, whatever environment its agent gives it."""
    _adopted[:] = [data]


def from_environment() -> str | None:
    """Return the folder that FLAGPOST_HOME names, if it is set."""
    folder = os.environ.get("FLAGPOST_HOME")
    return os.path.abspath(os.path.expanduser(folder)) if folder else None


def default_path() -> str:
    """Return the system's usual place for Flagpost's data."""
    # There platformdirs follows XDG_DATA_HOME, which an editor opened from the Dock does not have.
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/flagpost")
    import platformdirs

    return platformdirs.user_data_dir("flagpost", appauthor=False)


def private_mode() -> int:
    """Return the mode that makes a new folder of the data folder private.

    In a Windows profile a folder is so by inheritance, which 0o700 would cut off: if an
    administrator's terminal then made it, its own user would be locked out.
    """
    profile = os.path.normcase(os.path.expanduser("~")) + os.sep
    inherits = sys.platform == "win32" and os.path.normcase(data_path()).startswith(profile)
    return 0o777 if inherits else 0o700


def data_path() -> str:
    """Return the data folder: the adopted one, else FLAGPOST_HOME, else the default."""
    if _adopted:
        return _adopted[0]
    if chosen := from_environment():
        return chosen
    folder = default_path()
    if sys.platform == "win32" and not os.path.exists(folder):
        from flagpost.machine import store_python

        store_python.make_shared(folder)
    return folder
