"""The system libraries that Qt's wheels need on Linux.

run.py reads this file from outside the virtual environment, so it uses the standard library only.
"""

import ctypes
import sys

# Each library with its Debian package. These packages bring in everything else that Qt links to.
_ALWAYS = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def advice(*, x11: bool) -> str | None:
    """Return a sentence naming the packages to install, or None when nothing is missing."""
    needed = _ALWAYS | _X11 if x11 else _ALWAYS
    if sys.platform != "linux":
        return None
    missing = " ".join(package for library, package in needed.items() if not _loads(library))
    if not missing:
        return None
    return f"Qt lacks system libraries; on Debian or Ubuntu run: sudo apt install {missing}"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
