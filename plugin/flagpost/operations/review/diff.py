"""The changes between two points in time."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import difference, readers_for


@operation
def diff(request: api.Diff, project: OpenProject, task: Task) -> api.Changes:
    """List the changed paths between two checkpoints, or since one."""
    old, new = readers_for(api.Span(request.old, request.new), project, task)
    return api.Changes(difference(old, new).changes())
