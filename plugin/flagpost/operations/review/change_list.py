"""The list of changes between two points in time, as a person reads it."""

from flagpost import api
from flagpost.base.paths import ProjectPath, asset_path
from flagpost.base.task import Task
from flagpost.changes import authors
from flagpost.changes.moves import find_moves
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import SpanReader, TreeReader, difference, in_order, readers_for
from flagpost.timeline import ids, snapshots


def edits_of_span(
    old: TreeReader, new: TreeReader, task: Task
) -> dict[ProjectPath, list[authors.Edit]]:
    """Return each path's edits between two ends, whichever is the earlier."""
    first, last = in_order(old, new)
    if first.snapshot is None:
        return {}
    store, root = first.project.store, first.project.root
    return authors.edits_between(store, root, first.snapshot, last.snapshot or last.view, task)


@operation
def review(request: api.Review, project: OpenProject, task: Task) -> api.Reviewed:
    """List the changes of a span, with their authors, moves and sidecars."""
    old, new = readers_for(request.span, project, task)
    found = difference(old, new)
    steps = {step.path: step for step in found.steps}
    moved = find_moves(found.steps, SpanReader(old, new, task))
    moved_away = set(moved.values())
    edits = edits_of_span(old, new, task)
    for path, source in moved.items():
        if not (steps[source].after or steps[path].before):  # both names are this file's alone
            edits[path] = edits.get(source, []) + edits.get(path, [])
    items: dict[ProjectPath, api.ReviewItem] = {}
    for change in found.changes():  # sorted, so an asset comes before its sidecars
        path = change.path
        before, after = steps[moved.get(path, path)].before, steps[path].after
        kind = change.kind
        if path in moved_away and path not in moved:
            if not after:
                continue
            before, kind = None, "added"  # a new file has taken the name
        item = api.ReviewItem(
            path=path,
            kind="moved" if path in moved else kind,
            by=authors.author(edits, path),
            folder=change.folder,
            moved_from=moved.get(path),
            old_size=before.size if before else None,
            new_size=after.size if after else None,
        )
        if asset := items.get(asset_path(path) or ""):
            asset.sidecars.append(item)
        else:
            items[path] = item
    point = ids.point(project.catalog, request.span.old) if request.span.old else None
    archived = bool(point and point.message and point.message.archived_by)
    revert_to = point.id if point and not archived else None
    return api.Reviewed(list(items.values()), old.label(), revert_to)


@operation
def list_points(request: api.Points, project: OpenProject, task: Task) -> api.PointList:
    """List the checkpoints and snapshots that a review can compare."""
    rows = project.catalog.rows(
        "select m.id, label, s.created from messages m join snapshots s on s.id = checkpoint"
        f" union select id, label, created from snapshots where {snapshots.IN_HISTORY}"
        " order by 3 desc"
    )
    return api.PointList([api.PointInfo(*row) for row in rows])
