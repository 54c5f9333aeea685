"""Which snapshots the retention preferences let go."""

from collections import Counter
from collections.abc import Container

from flagpost.machine.preferences import Retention
from flagpost.store.catalog import Catalog
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot

DAY = 86_400

_ALWAYS_KEPT = """
select id from snapshots where pinned or position = (select max(position) from snapshots)
union select safety from journal union select source from journal
union select safety from restores where state = 'undoable'
union select checkpoint from messages where outcome = 'running'
    or archived_by in (select id from restores where state = 'undoable')
"""


def expired(
    catalog: Catalog, retention: Retention, now: float, leaving: Container[str] = ()
) -> list[Snapshot]:
    """Age applies to every snapshot, and the count to each conversation's checkpoints.

    Conversations that are `leaving` keep nothing alive.
    """
    everything = snapshots.select(catalog, "order by position")
    oldest = now - retention.days * DAY if retention.days else float("-inf")
    young = {snapshot.id for snapshot in everything if snapshot.created >= oldest}
    kept = set(catalog.column(_ALWAYS_KEPT))
    kept.update(s.id for s in everything if s.kind in ("safety", "restored") and s.id in young)

    counts: Counter[str] = Counter()
    # Archived messages come last, so that they never crowd out one that can still be restored.
    turns = catalog.rows(
        "select conversation, checkpoint, result from messages where checkpoint is not null"
        " order by archived_by is not null, position desc"
    )
    for conversation, checkpoint, _ in turns:
        if checkpoint in young and conversation not in leaving:
            counts[conversation] += 1
            if not 0 < retention.max_checkpoints < counts[conversation]:
                kept.add(checkpoint)
    kept.update([result for _, checkpoint, result in turns if checkpoint in kept])
    # A turn's earlier result is what tells its own changes from those that editors saved.
    kept.update([s.id for s in everything if s.kind == "result" and s.turn in kept])
    return [snapshot for snapshot in everything if snapshot.id not in kept]
