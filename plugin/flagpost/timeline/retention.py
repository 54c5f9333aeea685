"""Which snapshots the retention preferences keep and why, and so which have expired."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from flagpost.machine.preferences import Retention
from flagpost.store.catalog import Catalog
from flagpost.timeline import snapshots
from flagpost.timeline.dates import DAY
from flagpost.timeline.snapshots import Snapshot

Reason: TypeAlias = Literal[
    "pinned",
    "newest",
    "unfinished restore",
    "undoable restore",
    "running turn",
    "recent restore",
    "recent checkpoint",
    "result of a kept checkpoint",
]

_ALWAYS_KEPT = """
select id, 'pinned' from snapshots where pinned
union all select id, 'newest' from snapshots where position = (select max(position) from snapshots)
union all select safety, 'unfinished restore' from journal
union all select source, 'unfinished restore' from journal
union all select safety, 'undoable restore' from restores where state = 'undoable'
union all select checkpoint, 'running turn' from messages where outcome = 'running'
union all select checkpoint, 'undoable restore' from messages
    where archived_by in (select id from restores where state = 'undoable')
"""

# Archived messages come last, so that they never crowd out one that can still be restored.
_TURNS = """
select conversation, checkpoint, result from messages where checkpoint is not null
order by archived_by is not null, position desc
"""


class Turn(NamedTuple):
    """The IDs of a message's conversation, its checkpoint, and the snapshot after its turn."""

    conversation: str
    checkpoint: str
    result: str | None


def expired(
    catalog: Catalog,
    retention: Retention,
    dates: Mapping[str, float],
    now: float,
    leaving: Container[str] = (),
) -> list[Snapshot]:
    """Return the snapshots that there is no reason to keep, oldest first. Ages go by `dates`."""
    everything = snapshots.select(catalog, "order by position")
    dated = [each._replace(created=dates.get(each.id, now)) for each in everything]
    always_kept = catalog.rows(_ALWAYS_KEPT)
    turns = [Turn(*row) for row in catalog.rows(_TURNS)]
    kept = reasons_to_keep(dated, always_kept, turns, retention, now, leaving)
    return [snapshot for snapshot in everything if snapshot.id not in kept]


def reasons_to_keep(
    everything: Sequence[Snapshot],
    always_kept: Iterable[tuple[str | None, Reason]],
    turns: Sequence[Turn],
    retention: Retention,
    now: float,
    leaving: Container[str] = (),
) -> dict[str, Reason]:
    """Return the first reason that applies to each kept snapshot, by its ID. It is pure.

    Age applies to every snapshot, and the count to each conversation's checkpoints, of which those
    that come first in `turns` are kept. Conversations that are `leaving` keep nothing alive.
    IDs are taken as the rows have them, so a key may name no snapshot.
    """
    kept: dict[str, Reason] = {}

    def keep(ids: Sequence[str | None], reason: Reason) -> None:
        for snapshot_id in filter(None, ids):
            kept.setdefault(snapshot_id, reason)

    for snapshot_id, reason in always_kept:
        keep([snapshot_id], reason)

    oldest = now - retention.days * DAY if retention.days else float("-inf")
    recent = [snapshot for snapshot in everything if snapshot.created >= oldest]
    keep([s.id for s in recent if s.kind in ("safety", "restored")], "recent restore")

    recent_ids = {snapshot.id for snapshot in recent}
    candidates = [t for t in turns if t.checkpoint in recent_ids and t.conversation not in leaving]
    keep(_first_checkpoints(candidates, retention.max_checkpoints), "recent checkpoint")

    keep([turn.result for turn in turns if turn.checkpoint in kept], "result of a kept checkpoint")
    # A turn's earlier snapshots tell its own changes from what editors or the user saved.
    earlier_results = [s.id for s in everything if s.kind in ("result", "saved") and s.turn in kept]
    keep(earlier_results, "result of a kept checkpoint")
    return kept


def _first_checkpoints(turns: Iterable[Turn], limit: int) -> list[str]:
    """Return the checkpoints of each conversation's first `limit` turns. 0 is no limit."""
    counts: Counter[str] = Counter()
    checkpoints = []
    for turn in turns:
        counts[turn.conversation] += 1
        if not limit or counts[turn.conversation] <= limit:
            checkpoints.append(turn.checkpoint)
    return checkpoints
