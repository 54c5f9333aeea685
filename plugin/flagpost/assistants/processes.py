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
_CONSOLE = "conhost.exe"  # which Windows starts as a child of each console program
_CREATE_SUSPENDED = 0x4
_CREATE_NO_WINDOW = 0x8000000


class Program:
    """A running process, in a process group or a Windows job of its own."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        *,
        interactive: bool = False,
    ) -> None:
        """Start it. An `interactive` one has a pipe for input, and errors apart from output."""
        self._descendants: list[psutil.Process] = []
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if interactive else subprocess.STDOUT,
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

    def record_descendants(self) -> None:
        """Record its descendants, so that they can be stopped even if it crashes.

        After a crash nothing else leads to the children that left its group.
        """
        with contextlib.suppress(psutil.Error):  # it has just ended
            if self.process.returncode is None:  # or its id may be another's by now
                found = psutil.Process(self.process.pid).children(recursive=True)
                if self.process.poll() is None:
                    self._descendants = found

    def children_left_running(self) -> list[str]:
        """Return the names of its own children that still run. Only a Windows job knows them."""
        names: list[str] = []
        if sys.platform == "win32":
            for pid in self._job.members():
                with contextlib.suppress(psutil.Error, OSError):  # it has just ended
                    member = psutil.Process(pid)
                    if member.ppid() == self.process.pid:
                        names += map(os.path.basename, member.cmdline()[:1])  # Wine has no name()
        return [name for name in names if name.lower() != _CONSOLE]

    def close(self, *, even_if_ended: bool = False) -> None:
        """Stop it and all that it started.

        What an ended one left running stays, unless `even_if_ended`.
        """
        if self.process.poll() is None or even_if_ended:
            self._stop()
            self.process.wait()
        if sys.platform == "win32":
            self._job.release()

    def _stop(self) -> None:
        """End it and its descendants. Any may end by itself meanwhile, which is no error."""
        if sys.platform == "win32":
            members = []
            for pid in self._job.members():
                with contextlib.suppress(psutil.Error):
                    members.append(psutil.Process(pid))
            self._job.terminate()
            with contextlib.suppress(psutil.Error):
                psutil.wait_procs(members, _GRACE)
        else:
            # The group reaches orphans, and the tree reaches children that left the group.
            self.record_descendants()
            descendants = self._descendants
            for signal_number in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(OSError):
                    os.killpg(self.process.pid, signal_number)
                for process in descendants:
                    with contextlib.suppress(psutil.Error):
                        process.send_signal(signal_number)
                with contextlib.suppress(subprocess.TimeoutExpired):  # a harder signal follows
                    self.process.wait(_GRACE)
                descendants = _wait_for_exit(descendants)


def _wait_for_exit(processes: list[psutil.Process]) -> list[psutil.Process]:
    """Give processes a moment to end, and return those that still run."""
    deadline = time.monotonic() + _GRACE
    while True:
        processes = [process for process in processes if is_alive(process, if_denied=False)]
        if not processes or time.monotonic() >= deadline:
            return processes
        time.sleep(0.01)
