"""The states that led to the project as it is now, each with the change that made it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from flagpost.api import Span, Suspect
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.access import writing
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader
from flagpost.store.catalog import Catalog
from flagpost.timeline import ids, messages, snapshots
from flagpost.timeline.messages import USER_KINDS_SQL, Row
from flagpost.timeline.snapshots import Snapshot


class State(NamedTuple):
    """The project after one change."""

    cause: Suspect
    reader: TreeReader | None  # None if its snapshot has expired, or was never taken

    @property
    def tree(self) -> bytes | None:
        return self.reader.view.manifest.tree if self.reader else None


def states(
    project: OpenProject, conversation: str | None, good: str | None, task: Task
) -> list[State]:
    """Return the states from a conversation's first checkpoint, or from `good`, until now.

    Other conversations' turns in that time are among them, or they would pass for the user's edits.
    """
    conversation = ids.conversation(project.catalog, conversation)
    first = _first_snapshot(project.catalog, conversation, good)
    found = list(_recorded(project, conversation, first, task))
    if not project.is_busy():  # else the disk holds half of a turn
        found.append(State(Suspect(None, "user"), _stored_disk(project, task)))
    return _one_for_each_change(_without_detours(_with_changes(found)))


def _first_snapshot(catalog: Catalog, conversation: str | None, good: str | None) -> Snapshot:
    if good is not None:
        return ids.point(catalog, good).required_snapshot()
    clause = "where id in (select checkpoint from messages where conversation = ?)"
    if found := snapshots.select(catalog, f"{clause} order by position limit 1", conversation):
        return found[0]
    raise FlagpostError("This conversation has no checkpoint, so there is nothing to search.")


def _stored_disk(project: OpenProject, task: Task) -> TreeReader:
    """Return the disk now. A copy is made from the store, so any new bytes are put there."""
    now = TreeReader.at(project, None, task)
    newest = TreeReader.at(project, snapshots.newest(project.catalog), task)
    if newest.view.manifest.tree == now.view.manifest.tree:
        return newest
    with writing(project, "the project is being stored", task) as writer:
        return now._replace(view=writer.scan().view)


def _recorded(
    project: OpenProject, conversation: str | None, first: Snapshot, task: Task
) -> Iterator[State]:
    """Yield a state for each snapshot from `first` on, and for each that a message lacks."""
    kept = snapshots.select(project.catalog, "where position >= ?", first.position)
    kept_ids = {snapshot.id for snapshot in kept}
    clause = f"where kind in {USER_KINDS_SQL} and moment >= ? order by conversation = ?, position"
    # By the ID that snapshots know them by. A fork's copy shares it, and wins in its conversation.
    rows = {
        row.checkpoint or row.id: row
        for row in messages.select(project.catalog, clause, first.position, conversation)
    }
    timeline: list[tuple[tuple[int, int], Snapshot | Row]] = [
        *(((snapshot.position, 0), snapshot) for snapshot in kept),
        *(((row.moment, row.position), row) for row in rows.values()),
    ]
    accounted = kept_ids | {each for row in rows.values() for each in (row.checkpoint, row.result)}
    coming = sorted(rows.values(), key=lambda row: (row.moment, row.position), reverse=True)
    for _, item in sorted(timeline, key=lambda each: each[0]):
        if isinstance(item, Row):
            coming.pop()
            if item.checkpoint not in kept_ids:
                yield State(_edits_before(item), None)
            if _has_lost_its_result(item, kept_ids):
                yield State(_turn(item), None)
            continue
        if not (item.turn or item.id == first.id or item.predecessor in accounted):
            yield State(Suspect(None, "unknown"), None)  # a restore, or a deleted conversation
        if item.kind == "saved":
            cause = Suspect(None, "user")
        elif item.turn:
            cause = _turn(rows[item.turn]) if item.turn in rows else Suspect(item.turn, "turn")
        elif item.kind == "restored":
            cause = Suspect(item.id, "restore")
        else:
            cause = _edits_before(coming[-1]) if coming else Suspect(None, "user")
        yield State(cause, TreeReader.at(project, item, task))


def _edits_before(row: Row) -> Suspect:
    return Suspect(row.id, "user", messages.summary(row.text))


def _has_lost_its_result(row: Row, kept_ids: set[str]) -> bool:
    """Return whether a turn may have changed files, and no snapshot shows what it left."""
    if row.outcome in (None, "running") or row.result in kept_ids:
        return False
    return row.result is None or bool(row.added or row.modified or row.deleted)


def _turn(row: Row) -> Suspect:
    can_undo = not row.archived_by and row.outcome != "running"
    return Suspect(row.id, "turn", messages.summary(row.text), can_undo=can_undo)


def _with_changes(found: list[State]) -> list[State]:
    """Give each cause the span of its changes. That of a run of states begins before its first."""
    result = found[:1]
    before = None
    for previous, (cause, reader) in pairwise(found):
        if previous.cause != cause or len(result) == 1:
            before = previous.reader and previous.reader.snapshot
        if not (before and reader):
            cause = replace(cause, can_undo=False)
        elif cause.origin == "turn" and cause.text and before.kind == "checkpoint":
            cause = replace(cause, changes=Span(cause.id, turn=True))
        else:
            cause = replace(cause, changes=Span(before.id, reader.snapshot and reader.snapshot.id))
        result.append(State(cause, reader))
    return result


def _without_detours(found: list[State]) -> list[State]:
    """Leave out what a restore took back, where it returned exactly to an earlier state."""
    path = []
    index = len(found) - 1
    while index >= 0:
        state = found[index]
        same = (each for each in reversed(range(index)) if found[each].tree == state.tree)
        if state.cause.origin == "restore" and (earlier := next(same, None)) is not None:
            index = earlier
        else:
            path.append(state)
            index -= 1
    return path[::-1]


def _one_for_each_change(found: list[State]) -> list[State]:
    """Drop the states that changed nothing, and keep the last of those with one cause."""
    result = found[:1]
    for state in found[1:]:
        if state.tree and state.tree == result[-1].tree:
            continue
        last = result[-1].cause
        if len(result) > 1 and (state.cause.id, state.cause.origin) == (last.id, last.origin):
            result.pop()
        result.append(state)
    return result
