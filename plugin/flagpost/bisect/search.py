"""A binary search over states, oldest first, of which some cannot be judged."""

from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

# "gone" is a state whose snapshot has expired.
Mark: TypeAlias = Literal["good", "bad", "skip", "gone", "untried"]


def bounds(marks: Sequence[Mark]) -> tuple[int | None, int | None]:
    """Return the newest good state, and the oldest bad one after it."""
    good = max((index for index, mark in enumerate(marks) if mark == "good"), default=None)
    later = range(good or 0, len(marks))
    return good, next((index for index in later if marks[index] == "bad"), None)


def next_to_try(marks: Sequence[Mark], restored: Collection[int] = ()) -> int | None:
    """Return the state to judge next, or None when no verdict could tell more.

    Both ends come first. Then come the `restored` states, the newest first: a restore may have
    mended an earlier fault, which halving could take for the present one.
    """
    usable = [index for index, mark in enumerate(marks) if mark not in ("skip", "gone")]
    if not usable or marks[usable[-1]] == "good":
        return None
    if marks[usable[-1]] == "untried":
        return usable[-1]
    if marks[0] == "untried":
        return 0
    stretches = _untried_stretches(marks)
    if after_restore := [index for each in stretches for index in each if index in restored]:
        return after_restore[-1]
    longest = max(stretches, key=len)
    return longest[len(longest) // 2] if longest else None


def runs_left(marks: Sequence[Mark]) -> int:
    """Estimate how many more verdicts the search needs."""
    ends = {0, len(marks) - 1}
    inner = [index for each in _untried_stretches(marks) for index in each if index not in ends]
    return len(inner).bit_length() + sum(marks[end] == "untried" for end in ends)


def _untried_stretches(marks: Sequence[Mark]) -> list[list[int]]:
    """Return the untried states within the bounds, split at skips, whose neighbours often skip."""
    good, bad = bounds(marks)
    stretches: list[list[int]] = [[]]
    for index in range(good or 0, len(marks) if bad is None else bad):
        if marks[index] == "skip":
            stretches.append([])
        elif marks[index] == "untried":
            stretches[-1].append(index)
    return stretches
