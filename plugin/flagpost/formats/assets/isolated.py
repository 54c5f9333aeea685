"""Running a decoder in a child process, with limits on its time and its memory."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import psutil

from flagpost.base.decoded import Decoded
from flagpost.base.logged import log
from flagpost.base.task import Task
from flagpost.formats.format import CannotDecode, Source

MAX_SECONDS = 30
MAX_MEMORY = 2 * 2**30
RESULT = "result.json"
_COMMAND = (sys.executable, "-P", "-m", "flagpost.formats.assets.child")


def decode(folder: Path, source: Source, task: Task) -> Decoded:
    """Decode a file of a folder, and leave the result and its files there.

    Raises CannotDecode if the decoder fails or passes a limit.
    """
    job, errors = folder / "job.json", folder / "errors.txt"
    job.write_bytes(msgspec.json.encode((source.file.name, source.companions, source.frame)))
    with job.open("rb") as stdin, errors.open("wb") as stderr:
        child = subprocess.Popen(
            _COMMAND,
            cwd=folder,  # native code then sees only plain, relative names
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    try:
        _watch(child, task)
    finally:
        child.kill()
        child.wait()
    if child.returncode:
        last = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        log.info("A decoder ended with status %s: %s", child.returncode, last)
        if last.startswith(("ImportError", "ModuleNotFoundError")):
            raise CannotDecode(f"Its decoder did not load. Install Flagpost again. {last}")
        raise CannotDecode("This file is damaged, or of a kind that Flagpost cannot read.")
    return msgspec.json.decode((folder / RESULT).read_bytes(), type=Decoded)


def _watch(child: subprocess.Popen[bytes], task: Task) -> None:
    """Wait for the child, until it passes a limit or the task is cancelled."""
    deadline = time.monotonic() + MAX_SECONDS
    while child.poll() is None:
        task.check()
        if time.monotonic() > deadline:
            raise CannotDecode(f"Reading it took over {MAX_SECONDS} seconds.")
        with contextlib.suppress(psutil.Error):  # it has just ended
            process = psutil.Process(child.pid)
            # On Windows a virtual environment's Python is a launcher, which ends its child with it.
            family = [process, *process.children()]
            if sum(each.memory_info().rss for each in family) > MAX_MEMORY:
                raise CannotDecode("Reading it took too much memory.")
        time.sleep(0.03)
