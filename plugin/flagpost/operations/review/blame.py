"""Which prompt changed a line of a text, or a field of a scene."""

from msgspec.structs import replace

from flagpost import api
from flagpost.base.task import Task
from flagpost.changes.blame import Culprit, last_change, removal
from flagpost.errors import FlagpostError
from flagpost.formats.scene import files, tracking
from flagpost.formats.scene.objects import Unreadable
from flagpost.formats.text.tracking import LineTracker
from flagpost.operations.review.file_history import FileHistory, Step, TooFar
from flagpost.operations.review.scene_pair import FileVersion, ScenePair
from flagpost.runtime.asset_finder import asset_finder
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import in_order, readers_for
from flagpost.store.catalog import Catalog
from flagpost.timeline import messages

_NOT_THERE = "That is no longer in the file. Select the file again."


@operation
def blame(request: api.Blame, project: OpenProject, task: Task) -> api.Blamed:
    """Find who last changed a spot of a comparison, or who removed it."""
    old, new = readers_for(request.span, project, task)
    spot, old_path = request.spot, request.moved_from or request.path
    pair = ScenePair(FileVersion.at(old, old_path), FileVersion.at(new, request.path))
    # In a span that runs backwards, what only the old side has was added, and not removed.
    is_removed = spot.side == "old" and in_order(old, new)[0] is old
    history = FileHistory(pair.new if is_removed or spot.side == "new" else pair.old, task)
    try:
        search = _search_text if spot.line else _search_scene
        culprit = search(history, pair, spot, is_removed, task)
    except TooFar:
        return api.Blamed("too_far")
    except Unreadable:  # a version in between is no scene, and hides what came before it
        culprit = None
    if culprit is None:
        return api.Blamed("unknown")
    blamed = _describe(project.catalog, history.steps[culprit.version])
    return replace(blamed, brought_back=culprit.brought_back, removed=is_removed)


def _search_text(
    history: FileHistory, pair: ScenePair, spot: api.Spot, is_removed: bool, task: Task
) -> Culprit | None:
    tracker = LineTracker(history.content, task)
    start = history.index_of(pair.old if spot.side == "old" else pair.new)
    if start is None:
        return None
    if not 0 < spot.line <= len(tracker.lines(start)):
        raise FlagpostError(_NOT_THERE)
    if is_removed:
        return removal(tracker, spot.line - 1, start, history.origins)
    return last_change(tracker, spot.line - 1, history.origins[: start + 1], history.sources())


def _search_scene(
    history: FileHistory, pair: ScenePair, spot: api.Spot, is_removed: bool, task: Task
) -> Culprit | None:
    files.check_size(pair.size)
    find_asset = asset_finder([pair.new.reader, pair.old.reader], task)
    ends = files.versions([files.read(each.read(), find_asset, task) for each in pair], task)
    before, after = (each.objects.get(spot.object) for each in ends)
    subject, version = (before, pair.old) if spot.side == "old" else (after, pair.new)
    if subject is None:
        raise FlagpostError(_NOT_THERE)
    if spot.field is not None and not tracking.has_field(subject, spot.field):
        return None
    if (start := history.index_of(pair.new if is_removed and after else version)) is None:
        return None
    tracker = tracking.ObjectTracker(history.content, find_asset, task)
    if is_removed and not after:
        gone, moved = (tracking.Place(subject.key, aspect) for aspect in ("existence", "position"))
        # One that was renamed and much changed is shown as removed, though no step removed it.
        origins = history.origins
        return removal(tracker, gone, start, origins) or removal(tracker, moved, start, origins)
    if spot.field is None:
        place = tracking.Place(subject.key, "position")
    elif is_removed and after:
        place = tracking.Place(after.key, "removed field", spot.field)
    else:
        place = tracking.Place(subject.key, "field", spot.field)
    return last_change(tracker, place, history.origins[: start + 1], history.sources())


def _describe(catalog: Catalog, step: Step) -> api.Blamed:
    """Say who made a change, with the message that stands for it."""
    snapshot, previous = step.snapshot, step.previous
    if previous is None:
        return api.Blamed("older")
    if step.origin == "user":
        return api.Blamed("user")
    if step.origin == "restore":
        marker = catalog.value("select id from restores where safety = ?", previous.id)
        return api.Blamed("restore", _link(catalog, marker))
    if snapshot and step.origin == "turn":
        return api.Blamed("turn", _link(catalog, snapshot.turn))
    if snapshot and snapshot.late and snapshot.turn and snapshot.predecessor == previous.id:
        return api.Blamed("turn_or_user", _link(catalog, snapshot.turn))
    return api.Blamed("unknown")


def _link(catalog: Catalog, message_id: str | None) -> api.MessageLink | None:
    if not (message_id and (row := messages.get(catalog, message_id))):
        return None
    summary, archived = messages.summary(row.text), row.archived_by is not None
    return api.MessageLink(row.id, row.conversation, row.position, summary, row.created, archived)
