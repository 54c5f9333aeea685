"""A command's output as a terminal leaves it: in colour, and with redrawn lines shown once."""

from collections.abc import Mapping
from itertools import groupby

import pyte
from PySide6.QtGui import QColor
from pyte.screens import Char

from flagpost.base.logged import log
from flagpost_ui.widgets.styled_text import Style, StyledLine

# A program can redraw this many lines. Longer lines than this are broken.
_ROWS = 50
_COLUMNS = 1000
# On a light and on a dark background. Black and white take the palette's colour, to stay legible.
_COLOURS = {
    "red": ("#bf3530", "#f28b82"),
    "green": ("#1c7a3c", "#6cc887"),
    "brown": ("#946000", "#e3b04b"),
    "blue": ("#1c5fb8", "#7fbcff"),
    "magenta": ("#8a3fb0", "#d29bf0"),
    "cyan": ("#0b7285", "#67d6d0"),
    "brightblack": ("#68727c", "#8f99a4"),
}


class _Screen(pyte.Screen):
    """A screen that keeps the lines that scroll off its top."""

    def __init__(self) -> None:
        super().__init__(_COLUMNS, _ROWS)
        self.scrollback: list[StyledLine] = []
        self.set_mode(pyte.modes.LNM)  # output to a pipe ends its lines with a line feed alone

    def index(self) -> None:
        if self.cursor.y == _ROWS - 1:
            self.scrollback.append(_runs(self.buffer[0]))
        super().index()

    def draw(self, data: str) -> None:
        # At a character with no width, such as an emoji's joiner, pyte drops the rest of the text.
        for piece in [data] if data.isascii() and data.isprintable() else data:
            super().draw(piece)


class Terminal:
    """Plays a growing output, each part of it once."""

    def __init__(self) -> None:
        self._restart()

    def _restart(self) -> None:
        self._played = ""
        self._screen = _Screen()
        self._stream = pyte.Stream(self._screen)

    def lines(self) -> list[StyledLine]:
        """Return the lines that what has been played leaves."""
        lines = self._screen.scrollback + [_runs(self._screen.buffer[y]) for y in range(_ROWS)]
        while lines and not lines[-1]:
            lines.pop()
        return lines

    def advance(self, output: str, most: int) -> bool:
        """Play at most this many more characters of the output, and return whether it has ended."""
        if not output.startswith(self._played):
            self._restart()
        start = len(self._played)
        end = start + most
        if end < len(output):  # whole lines if there are any, as a bad escape costs its line
            end = output.rfind("\n", start, end) + 1 or end
        for line in output[start:end].splitlines(keepends=True):
            try:
                self._stream.feed(line)
            except (TypeError, ValueError, UnboundLocalError) as error:  # a malformed escape
                log.debug("A line of output has a bad escape: %s", error)
                self._screen.draw(line.replace("\x1b", "␛"))
                self._screen.linefeed()
        self._played = output[:end]
        return end >= len(output)


def _runs(row: Mapping[int, Char]) -> StyledLine:
    width = max((x + 1 for x, cell in row.items() if cell.data != " "), default=0)
    cells = (row[x] for x in range(width))
    return [
        ("".join(cell.data for cell in run), _style(*look))
        for look, run in groupby(cells, lambda cell: (cell.fg, cell.bold))
    ]


def _style(name: str, bold: bool) -> Style:
    if pair := _COLOURS.get(name) or _COLOURS.get(name.removeprefix("bright")):
        return Style(*pair, bold)
    if not (colour := QColor(f"#{name}")).isValid():
        return Style(bold=bold)
    hue, saturation, lightness = colour.hslHue(), colour.hslSaturation(), colour.lightness()
    on_light = QColor.fromHsl(hue, saturation, min(lightness, 85))
    on_dark = QColor.fromHsl(hue, saturation, max(lightness, 165))
    return Style(on_light.name(), on_dark.name(), bold)
