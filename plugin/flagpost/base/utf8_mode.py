"""Starting Flagpost's programs in Python's UTF-8 mode, where the locale knows only ASCII."""

import os
import sys


def restart_if_ascii() -> None:
    """Replace this process with the same command in UTF-8 mode, if its file names are ASCII.

    Editors, ignore files and Flagpost's other processes all spell names in Unicode. Python picks
    this mode for the C locale itself, unless PYTHONUTF8=0 forbids it. Children do not inherit it.
    """
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
