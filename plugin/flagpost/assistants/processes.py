"""Starting a turn's program so that it can be stopped together with all that it starts."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from flagpost.base.processes import is_alive

if sys.platform == "win32":
    from flagpost.assistants.job_windows import Job

_GRACE = 2.0
_CREATE_SUSPENDED, _CREATE_NO_WINDOW = 0x4, 0x8000000


class Program:
    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        *,
        talks: bool = False,
    ) -> None:
        """One that `talks` has a pipe for input, and its errors apart from its output."""
        self._family: list[psutil.Process] = []
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if talks else subprocess.STDOUT,
            start_new_session=True,
            # Suspended, so that it starts nothing before it is in the job.
            creationflags=_CREATE_SUSPENDED | _CREATE_NO_WINDOW if sys.platform == "win32" else 0,
        )
        if sys.platform == "win32":
            try:
                self._job = Job(self.process.pid)
                psutil.Process(self.process.pid).resume()
            except BaseException:
                self.process.kill()
                self.process.communicate()
                raise

    def count_family(self) -> None:
        """Once it has crashed, nothing else leads to the children that left its group."""
        with contextlib.suppress(psutil.Error):
            if self.process.returncode is None:  # or its id may be another's by now
                found = psutil.Process(self.process.pid).children(recursive=True)
                if self.process.poll() is None:
                    self._family = found

    def close(self, *, whole: bool = False) -> None:
        """Stop it and all that it started. What an ended one left running stays, unless `whole`."""
        if self.process.poll() is None or whole:
            self._stop()
            self.process.wait()
        if sys.platform == "win32":
            self._job.release()

    def _stop(self) -> None:
        if sys.platform == "win32":
            family = []
            for pid in self._job.members():
                with contextlib.suppress(psutil.Error):
                    family.append(psutil.Process(pid))
            self._job.terminate()
            with contextlib.suppress(psutil.Error):
                psutil.wait_procs(family, _GRACE)
        else:
            # The group reaches orphans, and the tree reaches children that left the group.
            self.count_family()
            family = self._family
            for how in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(OSError):
                    os.killpg(self.process.pid, how)
                for process in family:
                    with contextlib.suppress(psutil.Error):
                        process.send_signal(how)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(_GRACE)
                family = _wait_for_exit(family)


def _wait_for_exit(processes: list[psutil.Process]) -> list[psutil.Process]:
    """Give processes a moment to end, and return those that still run."""
    deadline = time.monotonic() + _GRACE
    while True:
        processes = [process for process in processes if is_alive(process, if_denied=False)]
        if not processes or time.monotonic() >= deadline:
            return processes
        time.sleep(0.01)
