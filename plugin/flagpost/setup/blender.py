"""The Blender add-on. It is the user's own, and serves every project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from flagpost.base.logged import log
from flagpost.errors import FlagpostError
from flagpost.setup.add_on import Copy
from flagpost.setup.target import Files, removal_of

_OLDEST = (3, 4)
# Blender loads what is in `startup` by itself, so the user's preferences stay as they are.
_ADD_ON = "startup/flagpost_blender"


def _settings_folder() -> Path:
    """Return the folder in which Blender keeps a folder of settings for each version."""
    if sys.platform == "win32":
        roaming = os.environ.get("APPDATA") or Path.home() / "AppData/Roaming"
        return Path(roaming, "Blender Foundation", "Blender")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/Blender"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "blender")


def _is_supported(version: str) -> bool:
    match = re.fullmatch(r"(\d+)\.(\d+)", version)
    return match is not None and (int(match[1]), int(match[2])) >= _OLDEST


def _version_on_path() -> list[str]:
    """Return the version of the Blender on PATH, as a list of one or none.

    A Blender has no settings before its first use. Windows is left out, as it would also search the
    current folder.
    """
    program = None if sys.platform == "win32" else shutil.which("blender")
    if not program:
        return []
    try:
        output = subprocess.run([program, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        log.warning("Blender did not give its version", exc_info=error)
        return []
    return re.findall(r"^Blender (\d+\.\d+)", output.decode(errors="replace"), re.MULTILINE)


def _add_on_folders(*more_versions: str) -> list[Path]:
    """Return the add-on's folder for each Blender."""
    if scripts := os.environ.get("BLENDER_USER_SCRIPTS"):
        return [Path(scripts, _ADD_ON).absolute()]
    if resources := os.environ.get("BLENDER_USER_RESOURCES"):
        return [Path(resources, "scripts", _ADD_ON).absolute()]
    versions = {
        *more_versions,
        *(path.name for path in _settings_folder().glob("*") if path.is_dir()),
    }
    return [
        _settings_folder() / v / "scripts" / _ADD_ON for v in sorted(versions) if _is_supported(v)
    ]


def _copy_at(add_on: Path) -> Copy:
    return Copy("blender/flagpost_blender", add_on, "__init__.py")


class Blender:
    """The setup target for the add-on, in each of the user's versions of Blender."""

    title = "Blender"
    next_step = "Restart Blender. It connects whenever a blend file of the project is open."
    needs_project = True

    def is_installed(self, folder: Path) -> bool:
        add_ons = _add_on_folders()
        return bool(add_ons) and all((add_on / "__init__.py").is_file() for add_on in add_ons)

    def copies(self, folder: Path) -> list[Copy]:
        return [_copy_at(add_on) for add_on in _add_on_folders()]

    def install(self, folder: Path) -> Files:
        if not (add_ons := _add_on_folders(*_version_on_path())):
            raise FlagpostError(
                f"No Blender 3.4 or later has settings in {_settings_folder()}. Start Blender and "
                "save its preferences, or set BLENDER_USER_SCRIPTS to its scripts folder, "
                "and try again."
            )
        files: Files = {}
        for add_on in add_ons:
            files |= _copy_at(add_on).changes_needed()
        return files

    def remove(self, folder: Path) -> Files:
        return {file: None for add_on in _add_on_folders() for file in removal_of(add_on)}
