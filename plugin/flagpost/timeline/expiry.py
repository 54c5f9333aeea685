"""What a cleanup removes: by the calendar when the user asks, and more warily in a sweep.

A sweep goes by the project's use, not by the clock, so neither an absence nor a wrong clock costs
anything. And it removes only what the sweep before it has marked, and so has been shown as expired.
"""

from itertools import pairwise
from typing import NamedTuple

from flagpost.base import codec
from flagpost.machine.preferences import Preferences
from flagpost.store.catalog import Catalog
from flagpost.timeline import conversations, retention
from flagpost.timeline.dates import DAY, Dates
from flagpost.timeline.messages import USER_KINDS_SQL
from flagpost.timeline.snapshots import Snapshot

GRACE_DAYS = 7  # the days of use for which a sweep waits after an absence
_ABSENCE = 4 * DAY  # longer than a long weekend
_WEEKLY = 8 * DAY  # someone who comes this often is not told of each absence
_MARKED, _OVERDUE = "marked as expired", "overdue"

_DAYS_OF_USE = f"""
select min(created), max(created) from messages where kind in {USER_KINDS_SQL} and created <= ?
group by date(created, 'unixepoch', 'localtime') order by 1 desc limit {GRACE_DAYS + 1}
"""


class Expired(NamedTuple):
    """Snapshots, and the IDs of conversations, that there is no reason to keep."""

    snapshots: list[Snapshot]
    conversations: list[str]

    def ids(self) -> set[str]:
        return {snapshot.id for snapshot in self.snapshots}.union(self.conversations)

    def without(self, ids: set[str]) -> "Expired":
        return Expired(
            [snapshot for snapshot in self.snapshots if snapshot.id not in ids],
            [conversation for conversation in self.conversations if conversation not in ids],
        )

    def count_of(self, kind: str) -> int:
        return sum(snapshot.kind == kind for snapshot in self.snapshots)


class Expiry:
    """A project's history as retention sees it at one moment."""

    def __init__(self, catalog: Catalog, rules: Preferences, now: float) -> None:
        self._catalog, self._rules, self._now = catalog, rules, now
        self._dates = Dates(catalog, now)

    def by_calendar(self, days_ahead: int = 0) -> Expired:
        """Return all that is past the limits."""
        return self._as_of(self._now + days_ahead * DAY)

    def _as_of(self, moment: float) -> Expired:
        catalog, rules, dates = self._catalog, self._rules, self._dates
        stale = conversations.stale(
            catalog, rules.conversations, dates.conversations, moment, self._now
        )
        return Expired(
            retention.expired(catalog, rules.retention, dates.snapshots, moment, stale), stale
        )

    def by_use(self) -> Expired:
        """Return what was past the limits at the last use, or before an absence that just ended."""
        days = self._catalog.rows(_DAYS_OF_USE, self._now)
        moment = _before_absence(days) or (days[0][1] if days else 0.0)
        return self._as_of(moment).without(self._doubted(moment))

    def beyond(self, other: "Expiry") -> Expired:
        """Return what these limits lose and the other's keep, in a cleanup or in a sweep."""
        asked = self.by_calendar().without(other.by_calendar().ids())
        swept = self.by_use().without(other.by_use().ids() | asked.ids())
        return Expired(asked.snapshots + swept.snapshots, asked.conversations + swept.conversations)

    def _doubted(self, moment: float) -> set[str]:
        """Return what is dated by the first message alone, while the second is within the limit.

        No earlier time can show that the first one was wrong.
        """
        first = self._catalog.rows(
            f"select conversation, created, moment from messages where kind in {USER_KINDS_SQL}"
            " order by position limit 2"
        )
        if len(first) < 2:
            return set()
        (conversation, began, _), (_, second, position) = first
        limit = (self._rules.retention.days or self._rules.conversations.days) * DAY
        if second - began < limit or abs(moment - second) > limit:
            return set()
        before = self._catalog.column("select id from snapshots where position < ?", position)
        return {conversation, *before}

    def save_dates(self) -> None:
        """Record what only the rows that are about to go can tell about the others' dates."""
        self._dates.save()

    def mark(self, expired: Expired) -> None:
        """Have these, and no others, shown as expired. The next sweep may remove them."""
        days = self._catalog.rows(_DAYS_OF_USE, self._now)
        waiting = _before_absence([(self._now, self._now), *days]) is not None
        held = self.by_calendar().without(expired.ids()).count_of("checkpoint") if waiting else 0
        _update(self._catalog, _MARKED, codec.dumps(sorted(expired.ids())), b"[]")
        _update(self._catalog, _OVERDUE, held, 0)


def _update(catalog: Catalog, key: str, value: object, default: object) -> None:
    """Set a value unless it is so already, as a full disk may take no write."""
    if (catalog.get(key) or default) != value:
        catalog.set(key, value)


def _before_absence(days: list[tuple[float, float]]) -> float | None:
    """Return when the earliest absence between these days of use began, if there was one."""
    gaps = [ended for (began, _), (_, ended) in pairwise(days) if began - ended > _ABSENCE]
    return min(gaps, default=None)


def marked(catalog: Catalog) -> set[str]:
    """Return the IDs of what is shown as expired, though it is there until the next sweep."""
    return codec.loads_or(catalog.get(_MARKED), set[str], set())


def overdue(catalog: Catalog) -> int:
    """Return how many checkpoints are past the limits, and kept because of an absence."""
    return int(catalog.get(_OVERDUE) or 0)


def may_end_absence(catalog: Catalog, now: float) -> bool:
    """Return whether a message sent now may be the first after an absence. It is quick."""
    last = catalog.value(
        f"select created from messages where kind in {USER_KINDS_SQL} order by position desc"
        " limit 1"
    )
    return last is not None and abs(now - last) > _ABSENCE


def return_notice(catalog: Catalog, rules: Preferences, now: float) -> list[str]:
    """Return what the message just added says about cleanup, if it has ended an absence."""
    days = catalog.rows(_DAYS_OF_USE, now)
    earlier = days[1:]
    away = now - earlier[0][1] if earlier and days[0][0] == days[0][1] else 0
    if away <= (_WEEKLY if _before_absence(earlier) else _ABSENCE):
        return []
    going = Expiry(catalog, rules, now).by_calendar(GRACE_DAYS).without(marked(catalog))
    counts = {
        "checkpoint": going.count_of("checkpoint"),
        "safety snapshot": going.count_of("safety"),
        "idle conversation": len(going.conversations),
    }
    losses = [f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items() if n]
    if not losses:
        return []
    return [
        f"After {away // DAY:,.0f} days away, cleanup waits until you have worked here on "
        f"{GRACE_DAYS} days. Then {' and '.join(losses)} will expire. "
        "Pin or restore what you need, or raise the limits in Preferences."
    ]
