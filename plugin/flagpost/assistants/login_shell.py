"""The PATH of the user's login shell, which the Dock and desktop menus do not hand on."""

import contextlib
import functools
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from flagpost.assistants.processes import Program
from flagpost.base.logged import log_and_continue

TIMEOUT = 5.0  # seconds
_NO_TERMINAL = ("", "dumb", "linux")  # a desktop that began on the console keeps its TERM
# The answer goes to a file, so start-up files may print anything. It is written by sh, since
# shells such as fish have another syntax.
_SAVE_PATH = """/bin/sh -c 'printf %s "$PATH" > "$FLAGPOST_PATH_FILE"'"""
_RUN_QUIETLY = 'exec "$0" -l -i -c "$1" >/dev/null 2>&1'


def folders(environment: Mapping[str, str]) -> list[str]:
    """Return the folders on the PATH of SHELL, or none if that fails or takes too long.

    A program that was started in a terminal has them already, so no shell is run for it.
    """
    if not environment.get("SHELL") or environment.get("TERM", "") not in _NO_TERMINAL:
        return []
    path = _read_path(frozenset(environment.items()))
    return [folder for folder in path.split(os.pathsep) if os.path.isabs(folder)]


@functools.lru_cache(maxsize=8)
def _read_path(variables: frozenset[tuple[str, str]]) -> str:
    environment = dict(variables)
    with (
        log_and_continue("The login shell did not give its PATH", OSError, ValueError),
        tempfile.TemporaryDirectory(prefix="flagpost-") as scratch,
    ):
        answer = Path(scratch, "path")
        command = ["/bin/sh", "-c", _RUN_QUIETLY, environment["SHELL"], _SAVE_PATH]
        home = Path(environment.get("HOME", "/"))
        shell = Program(command, home, {**environment, "FLAGPOST_PATH_FILE": str(answer)})
        # It may have answered before it hung, so the file is read all the same.
        with contextlib.closing(shell), contextlib.suppress(subprocess.TimeoutExpired):
            shell.process.communicate(timeout=TIMEOUT)
        shell.process.communicate()
        return os.fsdecode(answer.read_bytes())
    return ""
