"""Finding the version of a file in which one of its parts last changed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

from flagpost.changes.authors import Origin

Place = TypeVar("Place")


class Tracker(Protocol[Place]):
    """Finds a part of one version in another. Versions go by their index, the oldest being 0."""

    def follow(self, place: Place, start: int, end: int) -> Place | None:
        """Return where version `end` has this part of version `start` unchanged, if it does."""


class Culprit(NamedTuple):
    """The version that made a change. `brought_back` is set if a restore has repeated it since."""

    version: int
    brought_back: bool = False


def last_change(
    tracker: Tracker[Place], place: Place, origins: Sequence[Origin], sources: Mapping[int, int]
) -> Culprit:
    """Return the version that gave the last one this part.

    A restore writes nothing new, so the search goes on in the version that it took the part from.
    `sources` has that version for each restore where it is known. Else it is the nearest that fits.
    """
    version, brought_back = len(origins) - 1, False
    while version > 0:
        candidates = [version - 1]
        if origins[version] == "restore":
            candidates += [sources[version]] if version in sources else []
            candidates += reversed(range(version - 1))
        for earlier in candidates:
            if (found := tracker.follow(place, version, earlier)) is not None:
                brought_back |= earlier != version - 1
                version, place = earlier, found
                break
        else:
            break
    return Culprit(version, brought_back)


def removal(
    tracker: Tracker[Place], place: Place, start: int, origins: Sequence[Origin]
) -> Culprit | None:
    """Return the version that last removed a part of version `start`, or None if none did."""
    last_seen = start
    for version in range(start + 1, len(origins)):
        could_have_it = version == last_seen + 1 or origins[version] == "restore"
        if could_have_it and (found := tracker.follow(place, last_seen, version)) is not None:
            last_seen, place = version, found
    return Culprit(last_seen + 1) if last_seen + 1 < len(origins) else None
