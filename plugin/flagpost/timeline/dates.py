"""When things were made, allowing for a clock that was sometimes wrong.

Rows are numbered in the order of their making, so a time that is out of order is a wrong one.
"""

from collections.abc import Iterable

from flagpost.base import codec
from flagpost.store.catalog import Catalog

DAY = 86_400
_EARLIEST = 1_577_836_800  # 2020. A clock with a dead battery starts before that.
_CORRECTED = "corrected dates"

_SNAPSHOTS = "select 'snapshot ' || id, created from snapshots order by position"
# A conversation's last message stands for it, since a fork's messages keep their originals' times.
_MESSAGES = """
select 'message ' || m.id, iif(last is null, m.created, c.updated), c.id
from messages m join conversations c on c.id = m.conversation
left join (select max(position) as last from messages where kind != 'notice' group by conversation)
    on last = m.position
where m.kind != 'notice' order by m.position
"""


def in_order(times: Iterable[float], now: float) -> list[float]:
    """Return the times, with each that is out of order replaced by the next that is not, or `now`.

    That is the latest that it can have been, so a wrong time never makes anything older.
    """
    dates: list[float] = []
    latest: float = _EARLIEST
    doubted = 0
    for time in times:
        if latest <= time <= now:
            dates += [time] * (doubted + 1)
            latest, doubted = time, 0
        else:
            doubted += 1
    return dates + [now] * doubted


class Dates:
    """When each snapshot was taken and each conversation last used, by ID."""

    def __init__(self, catalog: Catalog, now: float) -> None:
        self._catalog, self._now = catalog, now
        self._known = codec.loads_or(catalog.get(_CORRECTED), dict[str, float], {})
        self._corrected: dict[str, float] = {}
        taken = self._correct(dict(catalog.rows(_SNAPSHOTS)))
        self.snapshots = {key.removeprefix("snapshot "): date for key, date in taken.items()}
        rows = catalog.rows(_MESSAGES)
        sent = self._correct({key: time for key, time, _ in rows})
        self.conversations = {conversation: sent[key] for key, _, conversation in rows}

    def _correct(self, times: dict[str, float]) -> dict[str, float]:
        best_known = (self._known.get(key, time) for key, time in times.items())
        dates = dict(zip(times, in_order(best_known, self._now), strict=True))
        for key, date in dates.items():
            if times[key] < date < self._now:
                self._corrected[key] = date
            elif key in self._known:
                self._corrected[key] = self._known[key]
        return dates

    def save(self) -> None:
        """Record the times that were too early, before the rows that show it are removed."""
        if self._corrected != self._known:
            self._catalog.set(_CORRECTED, codec.dumps(self._corrected))
