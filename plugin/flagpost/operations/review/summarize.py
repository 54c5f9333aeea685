"""One line for each changed scene, as the conversation shows it."""

import contextlib

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import asset_path
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.formats.format import FindAsset
from flagpost.formats.scene import summary
from flagpost.formats.scene.objects import Unreadable
from flagpost.operations.review.scene_pair import FileVersion, ScenePair
from flagpost.runtime.asset_finder import asset_finder
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import readers_for

MAX_SUMMARIZED = 4 * 2**20  # bytes; a larger scene takes more than a moment
_MAX_REMEMBERED = 10_000


@operation
def summarize(request: api.Summarize, project: OpenProject, task: Task) -> api.Summaries:
    """Put the changes to some scenes into a line each."""
    old, new = readers_for(request.span, project, task)
    find_asset = asset_finder([new, old], task)
    lines = {}
    for path in request.paths:
        task.check()
        pair = ScenePair(FileVersion.at(old, path), FileVersion.at(new, path))
        if asset_path(path) or pair.size > MAX_SUMMARIZED:
            continue
        with log_and_continue("A scene was not summarized", OSError, Damaged):
            if line := _remembered_line(pair, project, find_asset, task):
                lines[path] = line
    return api.Summaries(lines)


def _remembered_line(
    pair: ScenePair, project: OpenProject, find_asset: FindAsset, task: Task
) -> str:
    before, after = pair.old.entry, pair.new.entry
    if not (before and after):
        return ""
    key = pair.new.path, before.digest, after.digest
    if (line := project.summaries.get(key)) is None:
        line = _line(pair, find_asset, task)
        if len(project.summaries) >= _MAX_REMEMBERED:
            project.summaries.clear()
        if (
            pair.old.reader.snapshot and pair.new.reader.snapshot
        ):  # the disk may change as it is read
            project.summaries[key] = line
    return line


def _line(pair: ScenePair, find_asset: FindAsset, task: Task) -> str:
    if pair.is_scene():
        with contextlib.suppress(Unreadable):  # the review says why
            return summary.summarize(pair.changes(find_asset, task))
    return ""
