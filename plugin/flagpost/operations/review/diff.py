"""The changes between two points in time."""

from msgspec.structs import replace

from flagpost import api
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.task import Task
from flagpost.changes import authors
from flagpost.changes.moves import find_moves, is_within
from flagpost.errors import Damaged, FlagpostError, cause
from flagpost.formats import scene
from flagpost.formats.format import FindAsset
from flagpost.formats.scene import rows
from flagpost.formats.scene.objects import Unreadable
from flagpost.operations.review.change_list import edits_of_span
from flagpost.operations.review.scene_pair import FileVersion, ScenePair
from flagpost.runtime.asset_finder import asset_finder
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import SpanReader, TreeReader, difference, readers_for


@operation
def diff(request: api.Diff, project: OpenProject, task: Task) -> api.Changes:
    """List the changed paths between two checkpoints, or since one."""
    old, new = readers_for(api.Span(request.old, request.new), project, task)
    return api.Changes(difference(old, new).changes())


@operation
def detailed_diff(
    request: api.DetailedDiff, project: OpenProject, task: Task
) -> api.DetailedChanges:
    """List the changed paths of a span with their origins and, if asked, their objects."""
    old, new = readers_for(request.span, project, task)
    _refuse_unknown(request.paths, old, new)
    found = difference(old, new)
    wanted = set(request.paths)
    changes = [each for each in found.changes() if not wanted or is_within(each.path, wanted)]
    edits = edits_of_span(old, new, task) if changes and request.origins else {}
    moves = find_moves(found.steps, SpanReader(old, new, task)) if changes else {}
    if wanted and (arrived := {path for path, source in moves.items() if source in wanted}):
        # Without its new name, a file that was asked for by its old one would seem deleted.
        changes = [each for each in found.changes() if is_within(each.path, wanted | arrived)]
    detailed = [
        api.DetailedChange(
            change.path,
            change.kind,
            change.folder,
            origin=authors.author(edits, change.path),
            moved_from=moves.get(change.path),
        )
        for change in changes
    ]
    if not request.objects:
        return api.DetailedChanges(detailed)
    reader = _ObjectReader(old, new, moves, task)
    return api.DetailedChanges([reader.with_objects(change) for change in detailed])


def _refuse_unknown(paths: list[ProjectPath], old: TreeReader, new: TreeReader) -> None:
    """Refuse a path that neither end has, so that a slip of the keys is not "no changes"."""
    for path in paths:
        entries = old.view.entry(path), new.view.entry(path)
        if not any(entry and entry.recorded for entry in entries):
            raise FlagpostError(
                f"{printable(path)} is in neither version, or is not covered. "
                "Name it from the project's root."
            )


class _ObjectReader:
    """Gives changed scenes their rows. One that moved is compared with its old self."""

    def __init__(
        self, old: TreeReader, new: TreeReader, moves: dict[ProjectPath, ProjectPath], task: Task
    ) -> None:
        self._old, self._new, self._task = old, new, task
        self._old_paths = moves
        self._new_paths = {old_path: new_path for new_path, old_path in moves.items()}
        self._find_asset: FindAsset = asset_finder([new, old], task)

    def with_objects(self, change: api.DetailedChange) -> api.DetailedChange:
        """Return a change with its rows, or with a note that says why a scene has none."""
        self._task.check()
        try:
            return self._read(change)
        except Unreadable as error:
            return replace(change, note=scene.why_unreadable(error))
        except Damaged:
            return replace(change, note="Its stored copy is damaged.")
        except OSError as error:
            return replace(change, note=f"It could not be read: {cause(error)}.")

    def _read(self, change: api.DetailedChange) -> api.DetailedChange:
        path = change.path
        old_path = self._old_paths.get(path, path)
        pair = ScenePair(FileVersion.at(self._old, old_path), FileVersion.at(self._new, path))
        if not pair.is_scene():
            return change
        if path in self._new_paths and old_path == path:
            if not pair.new.entry:
                return replace(change, objects=[], note=f"It was moved to {self._new_paths[path]}.")
            pair = pair._replace(old=pair.old._replace(entry=None))  # a new file has taken the name
        before, after = pair.old.entry, pair.new.entry
        objects = list(rows.flatten(pair.changes(self._find_asset, self._task)))
        note = None
        if old_path != path:
            note = f"It was moved from {old_path}."
        elif path in self._new_paths:
            note = f"The file that had this name was moved to {self._new_paths[path]}."
        elif not objects and before and after and before.digest != after.digest:
            note = scene.ONLY_NOISE
        return replace(change, objects=objects, note=note)
