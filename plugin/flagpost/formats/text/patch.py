"""Two versions of a text file as a unified diff."""

import os
import re
from collections.abc import Iterator

from flagpost.base import codec
from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.formats.text.diff import CONTEXT, MAX_LINES
from flagpost.formats.text.matching import Hunk, hunks


def unified_diff(
    path: ProjectPath,
    old: bytes | None,
    new: bytes | None,
    task: Task,
    moved_from: ProjectPath | None = None,
) -> str:
    """Return a file's unified diff, where None is a version that does not exist.

    For UTF-8 it is exact, line ends included, so `git apply` takes it.
    """
    names = [_header_name("a/", moved_from or path, old), _header_name("b/", path, new)]
    first, second = codec.decode_text(old or b""), codec.decode_text(new or b"")
    if not (first and second):
        return f"Binary files {names[0]} and {names[1]} differ\n"
    before, after = _exact_lines(first), _exact_lines(second)
    if max(len(before), len(after)) > MAX_LINES:
        return f"Files {names[0]} and {names[1]} differ; too large to show\n"
    groups: list[list[Hunk]] = []
    for hunk in hunks(before, after, task.check):
        if groups and hunk.start - groups[-1][-1].end <= 2 * CONTEXT:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    if not groups:
        return (
            f"Files {names[0]} and {names[1]} differ only in encoding, permissions or existence\n"
        )
    body = (line for group in groups for line in _hunk_lines(before, after, group))
    ended = (
        line if line[-1] == "\n" else f"{line}\n\\ No newline at end of file\n" for line in body
    )
    return f"--- {names[0]}\n+++ {names[1]}\n{''.join(ended)}"


def rename_header(old: ProjectPath, new: ProjectPath) -> str:
    """Return the lines by which Git knows that a file has moved."""
    a, b, source, target = (
        _header_name(prefix, path, b"").rstrip("\t")
        for prefix, path in [("a/", old), ("b/", new), ("", old), ("", new)]
    )
    return f"diff --git {a} {b}\nrename from {source}\nrename to {target}\n"


def _exact_lines(decoded: codec.Decoded) -> list[str]:
    """Split text into lines that keep their ends, and UTF-8's byte order mark."""
    text = decoded.text
    if decoded.bom and decoded.encoding == "utf_8":
        text = "\ufeff" + text
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _header_name(prefix: str, path: ProjectPath, data: bytes | None) -> str:
    """Write a path as Git does: quoted if it is odd, and with a tab if it has a space."""
    if data is None:
        return "/dev/null"
    name = prefix + path
    if name.isprintable() and not set('"\\') & set(name):
        return f"{name}\t" if " " in name else name
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'


def _hunk_lines(old: list[str], new: list[str], group: list[Hunk]) -> Iterator[str]:
    """Yield one @@ section, for hunks that are close enough to share their context."""
    lead, trail = min(CONTEXT, group[0].start), min(CONTEXT, len(old) - group[-1].end)

    def place(start: int, end: int) -> str:
        before, count = start - lead, end + trail - (start - lead)
        return f"{before + 1},{count}" if count else f"{before},0"

    first, last = group[0], group[-1]
    yield f"@@ -{place(first.start, last.end)} +{place(first.new_start, last.new_end)} @@\n"
    at = group[0].start - lead
    for hunk in group:
        yield from (f" {line}" for line in old[at : hunk.start])
        yield from (f"-{line}" for line in old[hunk.start : hunk.end])
        yield from (f"+{line}" for line in new[hunk.new_start : hunk.new_end])
        at = hunk.end
    yield from (f" {line}" for line in old[at : at + trail])
