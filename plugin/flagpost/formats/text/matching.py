"""Finding the hunks between two sequences with difflib, within a time limit."""

import difflib
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

# After this many seconds, whatever is not yet matched counts as replaced. That is still correct.
SECONDS = 3.0


class Hunk(NamedTuple):
    """One change: old items `start` to `end` became new items `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


class _Matcher(difflib.SequenceMatcher[str]):
    """A matcher that can be cancelled, and finds no more matches after its deadline."""

    deadline: float
    check: Callable[[], None]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> difflib.Match:
        self.check()
        if time.monotonic() > self.deadline:
            return difflib.Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)


def hunks(
    old: Sequence[str], new: Sequence[str], check: Callable[[], None] = lambda: None
) -> list[Hunk]:
    """Return the changes from `old` to `new`. `check` may raise, to cancel."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    matcher = _Matcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    matcher.deadline, matcher.check = time.monotonic() + SECONDS, check
    found = (places for tag, *places in matcher.get_opcodes() if tag != "equal")
    return [Hunk(*(head + place for place in places)) for places in found]
