"""Two versions of a text file, line by line."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from flagpost.base import codec
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Line
from flagpost.formats.matching import Hunk, hunks

MAX_TEXT = 4 * 2**20
MAX_LINES, MAX_SHOWN, MAX_WIDTH = 100_000, 20_000, 2000
_CONTEXT = 3
_MARKED_LINES = 2000
_ENDS = {"\r\n": "CRLF", "\n": "LF", "\r": "CR"}


class Diff(NamedTuple):
    lines: list[Line]
    notes: list[str]


def _line_ends(text: str) -> str:
    return " and ".join(sorted({_ENDS[end] for end in set(re.findall(r"\r\n|\n|\r", text))}))


def _split(text: str) -> list[str]:
    lines = re.split(r"\r\n|\n|\r", text)
    return lines if lines[-1] else lines[:-1]


def compare(old: bytes, new: bytes, task: Task) -> Diff | None:
    """None unless both are text."""
    if not ((first := codec.any_text(old)) and (second := codec.any_text(new))):
        return None
    before, after = _split(first.text), _split(second.text)
    if max(len(before), len(after)) > MAX_LINES:
        return Diff([], [f"It has more than {MAX_LINES:,} lines, too many to compare here."])
    notes, only = [], "Only its" if before == after else "Its"
    if old and new:
        if first.label != second.label:
            notes.append(f"{only} encoding changed, from {first.label} to {second.label}.")
        ends = _line_ends(first.text), _line_ends(second.text)
        if all(ends) and ends[0] != ends[1]:
            notes.append(f"{only} line ends changed, from {ends[0]} to {ends[1]}.")
        if first.text.endswith(("\n", "\r")) != second.text.endswith(("\n", "\r")):
            notes.append("The line end after its last line was added or removed.")
        if before == after and old != new and not notes:
            notes.append("Only its line ends or its encoding changed.")
    lines: list[Line] = []
    for line in _lines(before, after, hunks(before, after, task.check), task):
        if len(lines) == MAX_SHOWN:
            notes.append(f"Only the first {MAX_SHOWN:,} lines of the difference are shown.")
            break
        lines.append(line)
    return Diff(lines, notes)


def _cut(text: str) -> str:
    return text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]} …"


def _lines(old: list[str], new: list[str], found: list[Hunk], task: Task) -> Iterator[Line]:
    at = new_at = marked = 0
    for hunk in [*found, Hunk(len(old), len(old), len(new), len(new))] if found else ():
        is_last, same = hunk.start == hunk.end and hunk.new_start == hunk.new_end, hunk.start - at
        lead, trail = _CONTEXT * (hunk is not found[0]), _CONTEXT * (not is_last)
        for n in range(same):
            if n < lead or n >= same - trail:
                yield Line("same", _cut(old[at + n]), at + n + 1, new_at + n + 1)
            elif n == lead:
                yield Line("gap", "", same - lead - trail, 0)
        gone = [_cut(line) for line in old[hunk.start : hunk.end]]
        come = [_cut(line) for line in new[hunk.new_start : hunk.new_end]]
        pairs = list(zip(gone, come, strict=False))[: max(0, _MARKED_LINES - marked)]
        marks = [_changed_words(one, other, task) for one, other in pairs]
        marked += len(marks)
        for n, text in enumerate(gone):
            yield Line(
                "removed", text, hunk.start + n + 1, 0, marks[n][0] if n < len(marks) else []
            )
        for n, text in enumerate(come):
            yield Line(
                "added", text, 0, hunk.new_start + n + 1, marks[n][1] if n < len(marks) else []
            )
        at, new_at = hunk.end, hunk.new_end


def _changed_words(old: str, new: str, task: Task) -> list[list[tuple[int, int]]]:
    words = [re.findall(r"\w+|\s+|.", text)[:200] for text in (old, new)]
    found = hunks(words[0], words[1], task.check)
    return [
        [(len("".join(side[:a])), len("".join(side[:b]))) for a, b in ranges if a < b]
        for side, ranges in ((words[0], [h[:2] for h in found]), (words[1], [h[2:] for h in found]))
    ]


def patch(path: ProjectPath, old: bytes | None, new: bytes | None, task: Task) -> str:
    """A unified diff. For UTF-8 it is exact, line ends included, so `git apply` takes it."""
    names = [_name(side, path, data) for side, data in (("a", old), ("b", new))]
    first, second = codec.any_text(old or b""), codec.any_text(new or b"")
    if not (first and second):
        return f"Binary files {names[0]} and {names[1]} differ\n"
    texts = (
        "\ufeff" * (each.bom and each.encoding == "utf_8") + each.text for each in (first, second)
    )
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in texts)
    if max(len(before), len(after)) > MAX_LINES:
        return f"Files {names[0]} and {names[1]} differ; too large to show\n"
    groups: list[list[Hunk]] = []
    for hunk in hunks(before, after, task.check):
        if groups and hunk.start - groups[-1][-1].end <= 2 * _CONTEXT:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    if not groups:
        return (
            f"Files {names[0]} and {names[1]} differ only in encoding, permissions or existence\n"
        )
    body = (line for group in groups for line in _unified(before, after, group))
    ended = (
        line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in body
    )
    return f"--- {names[0]}\n+++ {names[1]}\n{''.join(ended)}"


def _name(side: str, path: ProjectPath, data: bytes | None) -> str:
    if data is None:
        return "/dev/null"
    name = f"{side}/{path}"
    if name.isprintable() and not set('"\\') & set(name):
        return name + "\t" * (" " in name)
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'


def _unified(old: list[str], new: list[str], group: list[Hunk]) -> Iterator[str]:
    lead, trail = min(_CONTEXT, group[0].start), min(_CONTEXT, len(old) - group[-1].end)

    def place(start: int, end: int) -> str:
        return f"{start - lead + bool(end + trail - start + lead)},{end + trail - start + lead}"

    first, last = group[0], group[-1]
    yield f"@@ -{place(first.start, last.end)} +{place(first.new_start, last.new_end)} @@\n"
    at = group[0].start - lead
    for hunk in group:
        yield from (f" {line}" for line in old[at : hunk.start])
        yield from (f"-{line}" for line in old[hunk.start : hunk.end])
        yield from (f"+{line}" for line in new[hunk.new_start : hunk.new_end])
        at = hunk.end
    yield from (f" {line}" for line in old[at : at + trail])
