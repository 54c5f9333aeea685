"""Where Flagpost keeps its own files. FLAGPOST_HOME moves all of them."""

import os
import sys
from pathlib import Path

import platformdirs

from flagpost.machine.data_path import data_path, moved, usual


def data_folder() -> Path:
    return Path(data_path())


def preferences_file() -> Path:
    apart = sys.platform not in ("win32", "darwin")
    folder = platformdirs.user_config_dir("flagpost") if apart else usual()
    return Path(moved() or folder, "preferences.toml")


def private_folder(name: str) -> Path:
    """A folder of the data folder that only this user can enter, made on first use."""
    folder = data_folder() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def resource(name: str) -> Path:
    """A file or folder of `resources/`: the checkout's own, or the copy that a wheel installs."""
    package = Path(__file__).parents[1]
    if package.parent.name == "plugin":
        return package.parent.parent / "resources" / name
    return package.parent / "flagpost_resources" / name


def environment() -> dict[str, str]:
    """For a child that runs in another folder and must find the same data."""
    elsewhere = moved() or data_path() != usual()
    return {**os.environ, **({"FLAGPOST_HOME": data_path()} if elsewhere else {})}
