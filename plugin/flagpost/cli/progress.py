"""The progress bar, drawn on standard error and only on a terminal."""

import sys
from typing import TYPE_CHECKING, Self

from flagpost.base.paths import printable
from flagpost.base.values import Progress
from flagpost.cli import wording

if TYPE_CHECKING:
    import rich.progress

_COUNTS_BYTES = ("reading", "staging", "verifying", "copying")


class Bar:
    """A progress bar that appears with the first report, and leaves nothing behind."""

    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._stage = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()

    def show(self, progress: Progress) -> None:
        if not (sys.stderr and sys.stderr.isatty()):
            return
        if progress.stage != self._stage:
            self.hide()
            self._stage = progress.stage
        if self._display is None:
            self._display = _new_display()
            self._display.add_task(progress.stage.capitalize(), total=None, amount="")
        self._display.update(
            self._display.task_ids[0],
            completed=progress.done,
            total=progress.total or None,
            amount=f"{_amount(progress)} {printable(progress.detail)}".strip(),
        )
        self._display.start()

    def hide(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None


def _amount(progress: Progress) -> str:
    format_amount = wording.size if progress.stage in _COUNTS_BYTES else "{:,}".format
    if progress.total:
        return f"{format_amount(progress.done)} of {format_amount(progress.total)}"
    return format_amount(progress.done) if progress.done else ""


def _new_display() -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[amount]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
