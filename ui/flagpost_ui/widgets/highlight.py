"""Syntax colours for the lines in view only, so that a file's size does not matter."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QColor, QTextBlock, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QPlainTextEdit

from flagpost_ui.widgets import theme

# Characters lexed on each side of the view. A comment or string that is longer than this may
# get the wrong colour.
_CONTEXT = 6000
# Longer lines are data, such as a tile map's, and stay plain.
_LONGEST_LINE = 600
_ENGINE_FORMATS = {
    # Godot's scenes and settings have GDScript's values, and multi-line ones defeat an INI lexer.
    "gdscript": ("tscn", "tres", "godot", "escn", "import", "gdextension"),
    "glsl": ("gdshader", "gdshaderinc", "glsl"),
    "hlsl": ("shader", "cginc", "compute", "usf", "ush"),
    "yaml": ("unity", "prefab", "asset", "meta", "mat", "anim"),
    "json": ("uproject", "uplugin", "asmdef", "gltf", "yy", "yyp"),
    "cpp": ("h",),
    "xml": ("tmx", "csproj", "uxml"),
}
# On a light and on a dark background. The most specific kind decides.
_COLOURS = {
    Token.Comment.Preproc: ("#8a3fb0", "#d29bf0"),
    Token.Comment: ("#68727c", "#8f99a4"),
    Token.Keyword: ("#b02a5b", "#ff8aa8"),
    Token.Operator.Word: ("#b02a5b", "#ff8aa8"),
    Token.Literal.String: ("#2a7330", "#a6d98c"),
    Token.Literal.Number: ("#a35200", "#f2b873"),
    Token.Name.Function: ("#1c5fb8", "#7fbcff"),
    Token.Name.Tag: ("#1c5fb8", "#7fbcff"),
    Token.Name.Attribute: ("#1c5fb8", "#7fbcff"),
    Token.Name.Class: ("#0b7285", "#67d6d0"),
    Token.Name.Builtin: ("#0b7285", "#67d6d0"),
    Token.Name.Decorator: ("#8a3fb0", "#d29bf0"),
    Token.Generic.Heading: ("#1c5fb8", "#7fbcff"),
    Token.Generic.Subheading: ("#1c5fb8", "#7fbcff"),
}


def lexer_for(name: str) -> Lexer | None:
    """Return the lexer for a file's name, if there is one.

    This imports modules, so it belongs on a worker.
    """
    suffix = name.rpartition(".")[2].lower()
    for language, suffixes in _ENGINE_FORMATS.items():
        if suffix in suffixes:
            return get_lexer_by_name(language)
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:  # most kinds of file have no lexer
        return None


@lru_cache(maxsize=64)
def lexer_for_language(language: str) -> Lexer | None:
    """Return the lexer for the word after a code fence, if there is one."""
    language = language.lower()
    names = (name for name, suffixes in _ENGINE_FORMATS.items() if language in suffixes)
    try:
        return get_lexer_by_name(next(names, language))
    except ClassNotFound:  # a fence may name anything, or nothing
        return None


class Highlighter(QObject):
    """Colours the visible lines of a text editor, shortly after each edit or scroll."""

    def __init__(self, edit: QPlainTextEdit) -> None:
        super().__init__(edit)
        self.lexer: Lexer | None = None
        self._edit = edit
        self._timer = QTimer(self, singleShot=True, interval=15)
        self._timer.timeout.connect(self._colour)
        edit.textChanged.connect(self.schedule)
        edit.verticalScrollBar().valueChanged.connect(self.schedule)

    def schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _colour(self) -> None:
        if self.lexer is None:
            return
        edit = self._edit
        first = edit.firstVisibleBlock()
        rows = edit.viewport().height() // edit.fontMetrics().height() + 2
        above = list(_context(first.previous(), forward=False))[::-1]
        blocks: list[QTextBlock] = []
        while first.isValid() and len(blocks) < rows:
            blocks.append(first)
            first = first.next()
        lines = [_line(block) for block in blocks]
        source = "".join([*above, *lines, *_context(first, forward=True)])
        starts = list(accumulate(map(len, lines), initial=sum(map(len, above))))
        dark = theme.is_dark(edit.palette())
        ranges: list[list[QTextLayout.FormatRange]] = [[] for _ in blocks]
        for start, token, value in self.lexer.get_tokens_unprocessed(source):
            if start >= starts[-1]:
                break
            end = start + len(value)
            if end <= starts[0] or not (colour := colour_of(token, dark)):
                continue
            row = max(bisect_right(starts, start) - 1, 0)
            while row < len(blocks) and starts[row] < end:
                left = max(start - starts[row], 0)
                right = end - starts[row]
                ranges[row].append(colour_range(lines[row], left, right, colour))
                row += 1
        for block, formats in zip(blocks, ranges, strict=True):
            block.layout().setFormats(formats)
        edit.viewport().update()
        self._timer.stop()


def _line(block: QTextBlock) -> str:
    return (block.text() if block.length() <= _LONGEST_LINE else "") + "\n"


def _context(block: QTextBlock, *, forward: bool) -> Iterator[str]:
    """Yield the lines from this block on, up to `_CONTEXT` characters."""
    room = _CONTEXT
    while block.isValid() and room > 0:
        yield _line(block)
        room -= block.length() + 4
        block = block.next() if forward else block.previous()


def colour_of(token: _TokenType, dark: bool) -> str | None:
    """Return a token's colour on a dark or a light background, or None for plain text."""
    for kind in reversed(token.split()):
        if kind in _COLOURS:
            on_light, on_dark = _COLOURS[kind]
            return on_dark if dark else on_light
    return None


def colour_range(line: str, left: int, right: int, colour: str) -> QTextLayout.FormatRange:
    """Return a format that colours `line[left:right]`."""
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    span = QTextLayout.FormatRange()
    span.start = utf16_length(line[:left])
    span.length = utf16_length(line[left:right])
    span.format = style
    return span


def utf16_length(text: str) -> int:
    """Return a text's length in UTF-16 units, as Qt counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
