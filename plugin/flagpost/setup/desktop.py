"""Flagpost's entry in the Start menu, or in a Linux desktop's applications."""

import contextlib
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import platformdirs

from flagpost import api
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup import files

_PURPOSE = "Checkpoints for game projects"


def set_up(remove: bool) -> api.SetupResult:
    """The entry starts in the home folder, which is no project, and so opens the start page."""
    if sys.platform == "darwin":
        raise FlagpostError("There is no entry for macOS; run `flagpost open` in a terminal.")
    if sys.platform == "win32":
        file = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Flagpost.lnk")
        title, content = "the Start menu", partial(_shortcut, file)
    else:
        file = platformdirs.user_data_path() / "applications/flagpost.desktop"
        title, content = "the applications menu", _desktop_entry
    wanted = files.differing({file: None if remove else content()})
    files.write(wanted, None)
    return api.SetupResult(
        title, list(map(str, wanted)), "" if remove else "Look for Flagpost there."
    )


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
    """Its bytes hold file times too, so one that is right already is kept."""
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
    with contextlib.suppress(COMError, OSError):
        old = CoCreateInstance(ShellLink._reg_clsid_, IShellLinkW)
        old.QueryInterface(IPersistFile).Load(str(file), 0)
        said = ("GetPath", "GetArguments", "GetWorkingDirectory", "GetIconLocation")
        if all(getattr(old, call)() == getattr(link, call)() for call in said):
            return file.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "Flagpost.lnk")
        link.QueryInterface(IPersistFile).Save(str(draft), False)
        return draft.read_bytes()
