"""Following a line from one version of a text to another."""

import functools
import io
from collections.abc import Callable

from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.formats.text.matching import hunks


class LineTracker:
    """Follows a line by its index. Line ends and the encoding are no part of a line."""

    def __init__(self, content: Callable[[int], bytes], task: Task) -> None:
        """`content` reads the version with this index."""
        self._task = task
        self.lines = functools.lru_cache(3)(lambda version: _lines(content(version)))

    def follow(self, place: int, start: int, end: int) -> int | None:
        """Return the index that a line of version `start` has in version `end`, if it is there."""
        if self.lines(start)[place] not in self.lines(end):
            return None
        # Always from older to newer, since the matcher breaks ties as it does for the diff.
        older, newer = self.lines(min(start, end)), self.lines(max(start, end))
        shift = 0
        for hunk in hunks(older, newer, self._task.check):
            old, new = range(hunk.start, hunk.end), range(hunk.new_start, hunk.new_end)
            here, there = (old, new) if start < end else (new, old)
            if place in here:
                return None
            if place >= here.stop:
                shift = there.stop - here.stop
        return place + shift


def _lines(data: bytes) -> list[str]:
    decoded = codec.decode_text(data)
    text = io.StringIO(decoded.text if decoded else "", newline=None)
    return [line.removesuffix("\n") for line in text]
