"""What a text editor may change in a whole file: its byte order mark and its line ends."""

from typing import NamedTuple

from flagpost.base.values import Field

_BOM = "\ufeff"


class Style(NamedTuple):
    """How a file was saved. With its plain text, that gives back every byte."""

    bom: bool
    crlf: bool  # most lines end so; in the plain text, a CR marks each line that ends otherwise
    ends_last_line: bool

    def encode(self, text: str) -> bytes:
        if not self.ends_last_line:
            text = text.removesuffix("\n")
        if self.crlf:
            text = _swap_line_ends(text)
        return (_BOM + text if self.bom else text).encode(errors="surrogateescape")

    def shown(self) -> dict[str, str]:
        return {
            "byte order mark": "yes" if self.bom else "no",
            "line ends": "CRLF" if self.crlf else "LF",
            "last line end": "yes" if self.ends_last_line else "no",
        }


def decode(data: bytes) -> tuple[str, Style]:
    """Return a file's plain text, which ends in a line feed, and its style."""
    text = data.decode(errors="surrogateescape")
    crlf = "\r" in text and 2 * text.count("\r\n") > text.count("\n") and "\r\r\n" not in text
    style = Style(text.startswith(_BOM), crlf, text.endswith("\n"))
    text = text.removeprefix(_BOM)
    if crlf:
        text = _swap_line_ends(text)
    return text if style.ends_last_line else text + "\n", style


def _swap_line_ends(text: str) -> str:
    """Turn each CRLF into LF, and each LF into CRLF. A file that has a NUL is never parsed."""
    return text.replace("\r\n", "\0").replace("\n", "\r\n").replace("\0", "\n")


def changed_fields(old: Style, new: Style) -> list[Field]:
    """Return a row for each way in which two files were saved differently."""
    before, after = old.shown(), new.shown()
    return [Field(name, before[name], after[name]) for name in after if before[name] != after[name]]


def merge(base: Style, ours: Style, theirs: Style) -> Style:
    """Return each choice as the side that changed it has it."""
    return Style(*(o if t == b else t for b, o, t in zip(base, ours, theirs, strict=True)))
