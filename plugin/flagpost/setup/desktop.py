"""Flagpost's entry in the Start menu, in a Linux desktop's applications, or in those of macOS."""

import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

import platformdirs

from flagpost.errors import FlagpostError
from flagpost.machine import home, store_python
from flagpost.setup import files, mac_application
from flagpost.setup.target import Files, removal_of

_PURPOSE = "Checkpoints for game projects"
_PLACES = {"win32": "the Start menu", "darwin": "the Applications folder in your home folder"}


class Desktop:
    """The setup target for the menu entry.

    The entry starts in the home folder, which is no project, and so opens the start page.
    """

    title = _PLACES.get(sys.platform, "the applications menu")
    next_step = "Look for Flagpost there."
    needs_project = False

    def is_installed(self, folder: Path) -> bool:
        return _entry_file().exists()

    def install(self, folder: Path) -> Files:
        file = _entry_file()
        if sys.platform == "darwin":
            return mac_application.contents(file)
        if store_python.is_running():
            raise FlagpostError(
                "The Microsoft Store's Python cannot add to the Start menu. "
                "Flagpost's installer does."
            )
        return {file: _shortcut(file) if sys.platform == "win32" else _desktop_entry()}

    def remove(self, folder: Path) -> Files:
        entry = _entry_file()
        return removal_of(entry) if entry.is_dir() else {entry: None}


def _entry_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Applications/Flagpost.app"
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Flagpost.lnk")
    return platformdirs.user_data_path() / "applications/flagpost.desktop"


def _desktop_entry() -> bytes:
    quoted = (re.sub(r'["`$\\]', r"\\\g<0>", word) for word in files.launch_command())
    values = {
        "Type": "Application",
        "Name": "Flagpost",
        "Comment": _PURPOSE,
        "Exec": " ".join(f'"{word}"' for word in quoted).replace("%", "%%"),
        "Path": str(Path.home()),
        "Icon": str(home.resource("icons/application.svg")),
        "Categories": "Development;RevisionControl;",
        "StartupWMClass": "Flagpost",
    }
    lines = "".join(f"{key}={value}\n" for key, value in values.items())
    return os.fsencode("[Desktop Entry]\n" + lines.replace("\\", "\\\\"))


def _shortcut(file: Path) -> bytes:
    """Return the bytes of the Windows shortcut.

    They hold file times too, so a shortcut that is right already is kept.
    """
    from comtypes import CoCreateInstance, COMError
    from comtypes.persist import IPersistFile
    from comtypes.shelllink import IShellLinkW, ShellLink

    program, *arguments = files.launch_command()
    link = CoCreateInstance(ShellLink._reg_clsid_, IShellLinkW)
    link.SetPath(program)
    link.SetArguments(" ".join(arguments))
    link.SetWorkingDirectory(str(Path.home()))
    link.SetDescription(_PURPOSE)
    link.SetIconLocation(str(home.resource("icons/application.ico")), 0)
    with contextlib.suppress(COMError, OSError):  # there is none yet, or it cannot be read
        old = CoCreateInstance(ShellLink._reg_clsid_, IShellLinkW)
        old.QueryInterface(IPersistFile).Load(str(file), 0)
        getters = ("GetPath", "GetArguments", "GetWorkingDirectory", "GetIconLocation")
        if all(getattr(old, getter)() == getattr(link, getter)() for getter in getters):
            return file.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "Flagpost.lnk")
        link.QueryInterface(IPersistFile).Save(str(draft), False)
        return draft.read_bytes()
