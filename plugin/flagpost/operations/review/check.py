"""The broken references of one state of the project, and those that a turn brought."""

from flagpost import api, checks
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader
from flagpost.timeline import ids, snapshots
from flagpost.trials import loading


@operation
def check(request: api.Check, project: OpenProject, task: Task) -> api.Checked:
    """List the problems of a snapshot, or of the disk."""
    snapshot = None
    if request.id is not None:
        snapshot = ids.point(project.catalog, request.id).required_snapshot()
    found = checks.problems(TreeReader.at(project, snapshot, task), task)
    return api.Checked(not found, found)


@operation
def turn_problems(request: api.TurnProblems, project: OpenProject, task: Task) -> api.Checked:
    """List the problems that are new in a turn's result."""
    _, message, checkpoint = ids.point(project.catalog, request.id)
    result = snapshots.get(project.catalog, message.result) if message else None
    if not (checkpoint and result):
        return api.Checked(True, [])
    before, after = (TreeReader.at(project, each, task) for each in (checkpoint, result))
    if request.load:
        loading.check_turn(project, before.view, after.view, task)
    loaded = loading.of_turn(project, before.view, after.view) or []
    found = loading.combined(checks.problems_between(before, after, task), loaded)
    return api.Checked(not found, found)
