"""The operating-system locks of a project. A crash releases them."""

import contextlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from flagpost.base.task import Task
from flagpost.errors import Busy
from flagpost.machine import home

_POLL = 0.01


class Lock:
    """A named lock between processes, which can say who holds it."""

    def __init__(self, name: str) -> None:
        self._file = home.private_folder("locks") / name
        self._holder_file = self._file.with_name(f"{name}.holder")
        self._activity: str | None = None  # while a thread of this process holds it

    @contextmanager
    def held(self, activity: str, task: Task, seconds: float) -> Iterator[None]:
        """Hold the lock for the block. After `seconds` of waiting, raise Busy."""
        lock = FileLock(self._file)
        deadline = time.monotonic() + seconds
        while not _try_acquire(lock, 0):
            if time.monotonic() >= deadline:
                raise Busy(f"The project is busy: {self._holder()}. Try again when that has ended.")
            task.begin("waiting", detail=self._activity or "")
            time.sleep(_POLL)
        try:
            self._activity = activity
            holder = f"{activity}, in process {os.getpid()}"
            if self._holder() != holder:  # ext4 sends a rewritten file to the disk at once
                with contextlib.suppress(OSError):  # a courtesy, which a full disk must not stop
                    self._holder_file.write_bytes(holder.encode())
            yield
        finally:
            self._activity = None
            lock.release()

    def held_here(self) -> bool:
        return self._activity is not None

    def is_held(self) -> bool:
        """Return whether any process holds the lock.

        Asking takes it for an instant, so this waits out others who are only asking.
        """
        if self.held_here():
            return True
        lock = FileLock(self._file)
        if _try_acquire(lock, 5 * _POLL):
            lock.release()
            return False
        return True

    def _holder(self) -> str:
        try:
            return self._holder_file.read_bytes().decode(errors="replace")
        except OSError:
            return "another Flagpost is working"


def _try_acquire(lock: FileLock, seconds: float) -> bool:
    try:
        lock.acquire(seconds, poll_interval=_POLL)
    except Timeout:
        return False
    return True
