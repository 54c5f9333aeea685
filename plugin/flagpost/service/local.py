"""Running requests in this process."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import flagpost.operations  # noqa: F401 (importing it registers each operation)
from flagpost.api import R, Request
from flagpost.base.task import Task
from flagpost.base.values import Event
from flagpost.runtime.dispatch import perform
from flagpost.runtime.open_project import OpenProject


class Local:
    """Runs requests on a project that is open in this process."""

    def __init__(self, root: Path, clock: Callable[[], float] = time.time) -> None:
        self.project = OpenProject(root, clock)

    def call(
        self,
        request: Request[R],
        on_event: Callable[[Event], None] | None = None,
        cancel: threading.Event | None = None,
        ticket: str = "",
    ) -> R:
        return perform(request, self.project, Task(on_event, cancel, ticket))

    def close(self) -> None:
        self.project.close()
