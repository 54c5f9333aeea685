"""Starting the window, which is a separate program so that the plugin never imports Qt."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

from flagpost.cli import qt_libraries
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.service import address, control

_OPEN_WITHIN = 60.0
_ANY_PROCESS = -1  # Windows' ASFW_ANY


def why_unavailable() -> str | None:
    """Return a sentence on why no window can open, or None if one can.

    Left to find this out, Qt aborts the process.
    """
    if sys.platform != "linux":
        return None
    if os.environ.get("WAYLAND_DISPLAY"):
        return qt_libraries.advice(x11=False)
    if not (display := os.environ.get("DISPLAY")):
        return (
            "There is no display for the window, but the commands in `flagpost --help` need none."
        )
    if advice := qt_libraries.advice(x11=True):
        return advice
    return None if _x11_answers() else f"The display {display} does not answer."


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


def _command(root: Path | None) -> list[str]:
    # -P keeps a project's own Python files from shadowing the window's imports.
    return [sys.executable, "-P", "-m", "flagpost_ui", *([str(root)] if root else [])]


def summon(root: Path, message: str | None) -> None:
    """Bring the project's window forward, opening one if there is none, and return.

    Given a message's ID, the window asks whether to restore to it.
    """
    from filelock import FileLock

    if sys.platform == "win32":  # which lets only the active program's child pass the focus on
        ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
    # A second click waits here, and then finds the window that the first has opened.
    with FileLock(home.private_folder("locks") / f"{address.name_for(root)}-window"):
        if control.summon(root, message):
            return
        if problem := why_unavailable():
            raise FlagpostError(problem)
        process = subprocess.Popen(
            _command(root),
            cwd=Path.home(),  # any other folder would be pinned on Windows
            env=home.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        deadline = time.monotonic() + _OPEN_WITHIN
        while not control.summon(root, message):
            if process.poll() is not None or time.monotonic() > deadline:
                raise FlagpostError("The window did not open; `flagpost open` shows why.")
            time.sleep(0.1)


def show(root: Path | None, *options: str) -> int:
    """Replace this process with the window. On Windows, wait for it and return its status."""
    command = [*_command(root), *options]
    if os.name != "nt":
        os.execv(sys.executable, command)
    return subprocess.call(command)
