"""Where Flagpost keeps its own files. FLAGPOST_HOME moves all of them."""

import os
import sys
from pathlib import Path

import platformdirs

from flagpost.machine.data_path import data_path, default_path, from_environment, private_mode

PASTED = "pasted"  # the folder of pictures that were pasted into a prompt


def data_folder() -> Path:
    """Return the folder of Flagpost's records, logs and, by default, stores."""
    return Path(data_path())


def preferences_file() -> Path:
    """Return where the preferences are, whether or not the file exists."""
    has_config_folder = sys.platform not in ("win32", "darwin")
    folder = platformdirs.user_config_dir("flagpost") if has_config_folder else default_path()
    return Path(from_environment() or folder, "preferences.toml")


def private_folder(name: str) -> Path:
    """Return a folder of the data folder that only this user can enter, made on first use."""
    folder = data_folder() / name
    folder.mkdir(mode=private_mode(), parents=True, exist_ok=True)
    return folder


def resource(name: str) -> Path:
    """Return a file or folder of `resources/`: the checkout's own, or a wheel's copy."""
    package = Path(__file__).parents[1]
    if package.parent.name == "plugin":
        return package.parent.parent / "resources" / name
    return package.parent / "flagpost_resources" / name


def environment() -> dict[str, str]:
    """Return the environment for a child that runs in another folder and needs the same data."""
    variables = dict(os.environ)
    if from_environment() or data_path() != default_path():
        variables["FLAGPOST_HOME"] = data_path()
    return variables
