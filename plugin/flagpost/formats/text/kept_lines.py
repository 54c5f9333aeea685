"""The lines that an edit certainly kept: those that every shortest diff matches in the same way.

Among repeated lines, several diffs are equally short. A merge that trusted one of them could put
an edit on the wrong side of a blank line or a brace.
"""

from collections.abc import Sequence

# About a second of searching, which finds 1,400 removed or inserted lines that both versions have.
MAX_STEPS = 1_000_000

# For each number of edits, how far into the old lines each diagonal (old minus new) gets.
_Frontiers = list[dict[int, int]]


def kept_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Return the new index of each kept line by its old one. Past MAX_STEPS none counts as kept."""
    shared = set(old) & set(new)
    old_at, new_at = ([n for n, line in enumerate(each) if line in shared] for each in (old, new))
    old, new = [old[n] for n in old_at], [new[n] for n in new_at]
    if (frontiers := _search(old, new)) is None:
        return {}
    # All shortest diffs lie between these two, so what both match is matched by all.
    one, other = (_matches(old, new, frontiers, removing_first=each) for each in (True, False))
    return {old_at[x]: new_at[y] for x, y in sorted(one & other)}


def _search(old: Sequence[str], new: Sequence[str]) -> _Frontiers | None:
    """Run Myers's search for the shortest diff."""
    frontiers: _Frontiers = []
    last, steps = {1: 0}, 0
    while steps < MAX_STEPS:
        edits, reached = len(frontiers), {}
        for diagonal in range(-edits, edits + 1, 2):
            x = start = max(last.get(diagonal + 1, -1), last.get(diagonal - 1, -1) + 1)
            while x < len(old) and x - diagonal < len(new) and old[x] == new[x - diagonal]:
                x += 1
            reached[diagonal] = x
            steps += 1 + x - start
        frontiers.append(last := reached)
        if reached.get(len(old) - len(new), -1) >= len(old):
            return frontiers
    return None


def _matches(
    old: Sequence[str], new: Sequence[str], frontiers: _Frontiers, *, removing_first: bool
) -> set[tuple[int, int]]:
    """Walk a shortest diff from its end, taking one kind of edit early and the other late."""
    found = set()
    x, y, edits = len(old), len(new), len(frontiers) - 1
    while x and y:
        early, late = ((x - 1, y), (x, y - 1)) if removing_first else ((x, y - 1), (x - 1, y))
        if edits and frontiers[edits - 1].get(early[0] - early[1], -1) >= early[0]:
            (x, y), edits = early, edits - 1
        elif old[x - 1] == new[y - 1]:
            x, y = x - 1, y - 1
            found.add((x, y))
        else:
            (x, y), edits = late, edits - 1
    return found
