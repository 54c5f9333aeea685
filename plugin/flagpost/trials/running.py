"""Running a program in a scratch copy."""

import contextlib
import io
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import psutil

from flagpost.assistants import presets
from flagpost.assistants.processes import Program
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError, cause
from flagpost.trials.copies import Copy

_POLL = 0.05
_LOOK_FOR_DESCENDANTS = 1.0  # seconds between looks, each of which lists every process
_LAST_OUTPUT = 1.0  # seconds to wait for a pipe that an escaped descendant keeps open
_MOST_OUTPUT = 4 * 2**20

# The variables from which engines work out where saved games and settings are.
_XDG = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")
if sys.platform == "win32":
    _USER_FOLDERS = ("APPDATA", "LOCALAPPDATA", *_XDG)  # Godot 3 prefers XDG's here too
    _LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS
else:
    _USER_FOLDERS = ("HOME", *_XDG) if sys.platform == "darwin" else _XDG
    _LOW_PRIORITY = 10


class Ran(NamedTuple):
    """How a program ended."""

    status: int | None  # None if it was ended at its time limit
    output: str  # with its errors; only the end of a very long one
    left_running: Sequence[str] = ()  # on Windows, the programs that it did not wait for


def run(
    command: Sequence[str],
    copy: Copy,
    task: Task,
    *,
    seconds: float = math.inf,
    low_priority: bool = True,
    variables: Mapping[str, str] | None = None,
    environment: Mapping[str, str] = os.environ,
) -> Ran:
    """Run a command in a copy's root, with user folders of its own, and end all that it started.

    Raises Cancelled if the task is cancelled. `variables` are added to its environment.
    """
    task.check()
    try:
        isolated = _environment(copy, environment)
        program = Program(command, copy.folder, {**isolated, **(variables or {})})
    except (OSError, ValueError) as error:
        name = printable(command[0])
        raise FlagpostError(f"{name} could not be started: {cause(error)}.") from error
    output = bytearray()
    reader = threading.Thread(target=_collect, args=(program.process, output), daemon=True)
    try:
        reader.start()
        if low_priority:
            with contextlib.suppress(psutil.Error):  # it has ended, or is lower already
                psutil.Process(program.process.pid).nice(_LOW_PRIORITY)
        with _ended_if_we_die(program):
            status = _wait(program, task, seconds)
        left_running = program.children_left_running()
    finally:
        program.close(even_if_ended=True)
        reader.join(_LAST_OUTPUT)
    return Ran(status, output.decode(errors="replace").replace("\r\n", "\n"), left_running)


@contextlib.contextmanager
def _ended_if_we_die(program: Program) -> Iterator[None]:
    """Have a program's process group killed if this process is. On Windows its job does that."""
    if sys.platform == "win32":
        yield
    else:
        # The read ends when the system closes our end of the pipe.
        script = f"read line; kill -s KILL -- -{program.process.pid}"
        with subprocess.Popen(
            ["/bin/sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as watcher:
            try:
                yield
            finally:
                watcher.kill()


def _environment(copy: Copy, inherited: Mapping[str, str]) -> dict[str, str]:
    variables = presets.with_full_path(inherited)
    for name in (*_USER_FOLDERS, "FLAGPOST_HOME"):
        folder = Path(copy.user_data, name.lower())
        folder.mkdir(exist_ok=True)
        variables[name] = str(folder)
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "CLAUDE_PROJECT_DIR", "OLDPWD"):
        variables.pop(name, None)  # each may name the real project
    return variables | {"PWD": str(copy.folder), "GIT_CEILING_DIRECTORIES": str(copy.folder.parent)}


def _wait(program: Program, task: Task, seconds: float) -> int | None:
    looked = began = time.monotonic()
    while (now := time.monotonic()) - began < seconds:
        task.check()
        if now - looked > _LOOK_FOR_DESCENDANTS:
            program.record_descendants()
            looked = now
        with contextlib.suppress(subprocess.TimeoutExpired):  # only to check the task
            return program.process.wait(_POLL)
    return None


def _collect(process: subprocess.Popen[bytes], output: bytearray) -> None:
    with cast(io.BufferedReader, process.stdout) as pipe:
        while data := pipe.read1():
            output += data
            del output[:-_MOST_OUTPUT]
