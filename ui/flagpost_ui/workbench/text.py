"""Bytes to editable text and back, so that an edit leaves every other byte as it was."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from flagpost.base import codec

# Qt starts a new line at each of these, and forgets which it was.
_BREAK = re.compile("\r\n|[\n\r\u2029\ufdd0\ufdd1]")
_NEWLINES = ("\n", "\r\n", "\r")
_BOM = "\ufeff"


@dataclass(frozen=True)
class Text:
    """A file's text, with what is needed to write the same bytes back.

    `body` has "\\n" at each line's end, and `ends` says what the file has there.
    """

    body: str
    ends: list[str]
    encoding: str
    bom: bool

    @property
    def newline(self) -> str:
        """The end that a new line gets: the file's commonest."""
        return max(_NEWLINES, key=Counter(self.ends).__getitem__)

    def edited(self, body: str) -> "Text":
        """Return this file with another body.

        The line ends that survive the edit stay as they were.
        """
        newline = self.newline
        ends = [newline] * body.count("\n")
        if set(self.ends) - {newline}:
            lines = body.split("\n")[:-1]
            for old, new, count in _surviving_ends(self.body.split("\n")[:-1], lines):
                ends[new : new + count] = self.ends[old : old + count]
            for i in range(1, len(ends)):
                if (ends[i - 1], lines[i], ends[i]) == ("\r", "", "\n"):
                    ends[i] = "\r\n"  # or the two would be read back as one line end
        return replace(self, body=body, ends=ends)

    def encode(self) -> bytes:
        """Return the file's bytes.

        Raises UnicodeEncodeError for a character that the encoding cannot hold.
        """
        lines = zip(self.body.split("\n"), [*self.ends, ""], strict=True)
        bom = _BOM if self.bom else ""
        return (bom + "".join(line + end for line, end in lines)).encode(self.encoding)


def decode(data: bytes) -> Text | None:
    """Return the text of a file, or None for a binary one."""
    if (decoded := codec.decode_text(data)) is None:
        return None
    whole = _BOM + decoded.text if decoded.bom else decoded.text
    encoding = decoded.encoding
    # Qt drops or obeys a further byte order mark, so such a file must not pass as exact.
    content = whole.lstrip("\ufeff\ufffe")
    return Text(_BREAK.sub("\n", content), _BREAK.findall(content), encoding, whole[:1] == _BOM)


def _surviving_ends(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    """Return the runs of ends that both lists of lines have: the index in each, and how many."""
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    runs = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for _, a, a_end, b, b_end in middle.get_opcodes():
        # Where lines were split or joined, it is the last end that was not touched.
        count = min(a_end - a, b_end - b)
        runs.append((head + a_end - count, head + b_end - count, count))
    return runs


def _common_prefix_length(a: list[str], b: list[str]) -> int:
    """Return how many lines two texts have in common at their start."""
    differences = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
