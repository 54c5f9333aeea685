"""`installer_steps.py STEP PROGRAM`: the steps of the Windows installer that NSIS does badly.

PROGRAM is the installed folder. NSIS cuts strings at 1,024 characters, which would damage a PATH.
"""

import sys
import time
import winreg
from pathlib import Path

from flagpost.cli import installation

_EXIT_WITHIN = 5.0  # a hook may be just about to end


def release(program: Path) -> None:
    """Stop the services, or exit with 1 if anything else runs from the folder.

    A window or a command may hold unsaved edits or a running turn, so the user must end it.
    """
    deadline = time.monotonic() + _EXIT_WITHIN
    while installation.is_in_use(program):
        if time.monotonic() > deadline:
            sys.exit(1)
        time.sleep(0.2)
    installation.stop_services()


def _set_on_path(folder: Path, wanted: bool) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            value, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            value, kind = "", winreg.REG_EXPAND_SZ
        others = [entry for entry in value.split(";") if Path(entry) != folder] if value else []
        # First, so that it comes before a `flagpost` that pip installed.
        entries = [str(folder), *others] if wanted else others
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))


if __name__ == "__main__":
    step, program = sys.argv[1], Path(sys.argv[2])
    if step == "release":
        release(program)
    else:
        _set_on_path(program / "bin", wanted=step == "add-to-path")
