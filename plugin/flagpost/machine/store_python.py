"""The Microsoft Store's Python, which keeps a private copy of each folder that it makes in AppData.

No other program sees that copy, and it is deleted with that Python. A folder that another program
has made is shared as usual.
"""

import contextlib
import subprocess
import sys
from pathlib import Path

_PACKAGE = "PythonSoftwareFoundation.Python."
_CREATE_NO_WINDOW = 0x8000000


def is_running() -> bool:
    """Return whether this process is the Store's Python."""
    return f"windowsapps/{_PACKAGE.casefold()}" in sys.base_prefix.replace("\\", "/").casefold()


def private_copies(folder: Path) -> list[Path]:
    """Return the private copies of a folder of AppData/Local, one for each version of Python."""
    return sorted(folder.parent.glob(f"Packages/{_PACKAGE}*/LocalCache/Local/{folder.name}"))


def make_shared(path: str) -> None:
    """Prepare a folder of AppData/Local that is not there yet.

    The Store's Python has cmd make it. Any other takes over a private copy, if there is just one.
    """
    folder = Path(path)
    if is_running():
        subprocess.run(
            f"mkdir {folder.name}",
            shell=True,
            cwd=folder.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=_CREATE_NO_WINDOW,
        )
    elif len(copies := private_copies(folder)) == 1:
        with contextlib.suppress(OSError):  # it is in use, and `flagpost doctor` names it
            copies[0].rename(folder)
