"""Read-only text in colours that follow the palette: code, diffs and a command's output."""

from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat

from flagpost_ui.widgets import theme
from flagpost_ui.widgets.highlight import utf16_length
from flagpost_ui.widgets.labels import TextBlock


class Style(NamedTuple):
    """How a run of text looks. An empty colour is the palette's."""

    on_light: str = ""
    on_dark: str = ""
    bold: bool = False
    fill: theme.Tone | None = None


StyledLine: TypeAlias = list[tuple[str, Style]]
_PLAIN = Style()


class _Painter(QSyntaxHighlighter):
    """Gives each line of a `StyledText` its styles."""

    def __init__(self, view: "StyledText") -> None:
        super().__init__(view.document())
        self._view = view
        self._formats: dict[Style, QTextCharFormat] = {}

    def follow_palette(self) -> None:
        self._formats.clear()
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        number = self.currentBlock().blockNumber()
        if number >= len(self._view.lines):
            return
        start = 0
        for run, style in self._view.lines[number]:
            length = utf16_length(run)
            if style != _PLAIN:
                self.setFormat(start, length, self._format(style))
            start += length

    def _format(self, style: Style) -> QTextCharFormat:
        if style not in self._formats:
            palette = self._view.palette()
            self._formats[style] = look = QTextCharFormat()
            if colour := style.on_dark if theme.is_dark(palette) else style.on_light:
                look.setForeground(QColor(colour))
            if style.bold:
                look.setFontWeight(QFont.Weight.Bold)
            if style.fill:
                look.setBackground(theme.tint(palette, style.fill, 0.18))
        return self._formats[style]


class StyledText(TextBlock):
    """A text block whose lines are runs, each with a style."""

    def __init__(self, name: str, *, most: int = 12) -> None:
        self.lines: list[StyledLine] = []
        super().__init__(name, most=most)
        self._painter = _Painter(self)

    def show_lines(self, lines: list[StyledLine], *, follow: bool = True) -> None:
        """Show these lines. Unless it is to `follow` their end, it opens on their start."""
        if lines == self.lines:
            return
        before = self.lines
        self.lines = lines
        self.grow_to("\n".join("".join(run for run, _ in line) for line in lines))
        # Text that was only appended to may still have new colours further up.
        for number, (old, new) in enumerate(zip(before, lines, strict=False)):
            if old != new:
                self._painter.rehighlightBlock(self.document().findBlockByNumber(number))
        if not follow:
            self.verticalScrollBar().setValue(0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.lines:
            self._painter.follow_palette()
