"""A program's output, played on a terminal in steps that keep the window responsive."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from flagpost_ui.widgets.styled_text import Style, StyledLine, StyledText

if TYPE_CHECKING:
    from flagpost_ui.widgets.terminal import Terminal

_TERMINAL_CODES = re.compile(r"[\x1b\x08]|\r(?!\n)")
_STEP = 1000  # characters, which take the emulator some milliseconds


def plain_lines(text: str) -> list[StyledLine]:
    return [[(line, Style())] for line in re.split(r"\r\n|\r|\n", text)]


class OutputText(StyledText):
    """A program's output, as a terminal shows it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._playing = self._newest = ""
        self._words: list[str] = []
        self._next_step = QTimer(self, singleShot=True, interval=1)
        self._next_step.timeout.connect(self._step)

    @cached_property
    def _terminal(self) -> "Terminal":
        # Most output has no codes, so the emulator is loaded only when some has.
        from flagpost_ui.widgets.terminal import Terminal

        return Terminal()

    def show_output(self, text: str) -> None:
        """Show all of the output so far. Much of it with terminal codes appears a moment later."""
        self._newest = text
        if not _TERMINAL_CODES.search(text):
            self._next_step.stop()
            self.show_lines(plain_lines(text))
        elif not self._next_step.isActive():  # else a fast stream would never let one play end
            self._playing = text
            if len(text) > _STEP:  # not on top of making the row that holds it
                self._next_step.start()
            else:
                self._step()

    def highlight(self, words: list[str]) -> None:
        self._words = words
        super().highlight(words)

    def _step(self) -> None:
        if self._terminal.advance(self._playing, _STEP):
            self.show_lines(self._terminal.lines())
            if self._words:
                self.highlight(self._words)
            if self._playing == self._newest:
                return
            self._playing = self._newest
        elif not self.lines:  # the start gives the box its height
            self.show_lines(self._terminal.lines())
        self._next_step.start()
