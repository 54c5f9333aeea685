"""Two versions of a text file, line by line."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.base.values import Line
from flagpost.formats.text.matching import Hunk, hunks

MAX_TEXT = 4 * 2**20
MAX_LINES, MAX_SHOWN, MAX_WIDTH = 100_000, 20_000, 2000
CONTEXT = 3
_MARKED_LINES = 2000
_ENDS = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}

Marks: TypeAlias = list[tuple[int, int]]


class Diff(NamedTuple):
    """The rows of a text diff, and sentences on what the rows do not show."""

    lines: list[Line]
    notes: list[str]
    hunks: Sequence[str] = ()  # their ids


def _line_ends(text: str) -> str:
    """Name the line ends in a text, such as "CRLF and LF"."""
    return " and ".join(sorted({_ENDS[end] for end in set(re.findall(r"\r\n|\n|\r", text))}))


def hunk_id(hunk: Hunk, new: list[str]) -> str:
    """Name a hunk by its old place and its new lines, which edits elsewhere leave as they are."""
    checksum = zlib.crc32(ascii(new[hunk.new_start : hunk.new_end]).encode())
    return f"{hunk.start}-{hunk.end}-{checksum:x}"


def split_lines(text: str) -> list[str]:
    """Return a text's lines without their ends."""
    lines = re.split(r"\r\n|\n|\r", text)
    return lines if lines[-1] else lines[:-1]


def compare(old: bytes, new: bytes, task: Task) -> Diff | None:
    """Compare two versions line by line. Return None unless both are text."""
    if not ((first := codec.decode_text(old)) and (second := codec.decode_text(new))):
        return None
    before, after = split_lines(first.text), split_lines(second.text)
    if max(len(before), len(after)) > MAX_LINES:
        return Diff([], [f"It has more than {MAX_LINES:,} lines, too many to compare here."])
    notes = _style_notes(first, second, before == after, old == new) if old and new else []
    lines: list[Line] = []
    found = hunks(before, after, task.check)
    for line in _rows(before, after, found, task):
        if len(lines) == MAX_SHOWN:
            notes.append(f"Only the first {MAX_SHOWN:,} lines of the difference are shown.")
            break
        lines.append(line)
    return Diff(lines, notes, [hunk_id(hunk, after) for hunk in found])


def _style_notes(
    old: codec.Decoded, new: codec.Decoded, same_lines: bool, same_bytes: bool
) -> list[str]:
    """Name the changes that no line shows: those of encoding and line ends."""
    notes = []
    its = "Only its" if same_lines else "Its"
    if old.label != new.label:
        notes.append(f"{its} encoding changed, from {old.label} to {new.label}.")
    old_ends, new_ends = _line_ends(old.text), _line_ends(new.text)
    if old_ends and new_ends and old_ends != new_ends:
        notes.append(f"{its} line ends changed, from {old_ends} to {new_ends}.")
    had_newline, has_newline = (each.text.endswith(("\n", "\r")) for each in (old, new))
    if had_newline != has_newline:
        notes.append(f"It {'now' if has_newline else 'no longer'} ends with a newline.")
    if same_lines and not same_bytes and not notes:
        notes.append("Only its line ends or its encoding changed.")
    return notes


def _truncate(text: str) -> str:
    return text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]} …"


def _rows(old: list[str], new: list[str], found: list[Hunk], task: Task) -> Iterator[Line]:
    """Yield each hunk's removed and added lines, with the context between them."""
    if not found:
        return
    old_at = new_at = marked = 0
    for hunk in found:
        lead = 0 if hunk is found[0] else CONTEXT
        yield from _context(old[old_at : hunk.start], old_at, new_at, lead, CONTEXT)
        removed = [_truncate(line) for line in old[hunk.start : hunk.end]]
        added = [_truncate(line) for line in new[hunk.new_start : hunk.new_end]]
        pairs = list(zip(removed, added, strict=False))[: max(0, _MARKED_LINES - marked)]
        marks = [_changed_words(one, other, task) for one, other in pairs]
        marked += len(marks)
        for n, text in enumerate(removed):
            words = marks[n][0] if n < len(marks) else []
            yield Line("removed", text, hunk.start + n + 1, 0, words)
        for n, text in enumerate(added):
            words = marks[n][1] if n < len(marks) else []
            yield Line("added", text, 0, hunk.new_start + n + 1, words)
        old_at, new_at = hunk.end, hunk.new_end
    yield from _context(old[old_at:], old_at, new_at, CONTEXT, 0)


def _context(same: list[str], old_at: int, new_at: int, lead: int, trail: int) -> Iterator[Line]:
    """Yield the first `lead` and last `trail` unchanged lines, and a gap for those between."""
    for n, text in enumerate(same):
        if n < lead or n >= len(same) - trail:
            yield Line("same", _truncate(text), old_at + n + 1, new_at + n + 1)
        elif n == lead:
            yield Line("gap", "", len(same) - lead - trail, 0)


def _changed_words(old: str, new: str, task: Task) -> tuple[Marks, Marks]:
    """Return the ranges of characters that differ, in the old line and in the new."""
    old_words, new_words = (re.findall(r"\w+|\s+|.", text)[:200] for text in (old, new))
    found = hunks(old_words, new_words, task.check)

    def marks(words: list[str], ranges: Marks) -> Marks:
        return [(len("".join(words[:a])), len("".join(words[:b]))) for a, b in ranges if a < b]

    return (
        marks(old_words, [(hunk.start, hunk.end) for hunk in found]),
        marks(new_words, [(hunk.new_start, hunk.new_end) for hunk in found]),
    )
