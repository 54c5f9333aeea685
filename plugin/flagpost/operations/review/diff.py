"""The changes between two moments."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import difference, moments


@operation
def diff(request: api.Diff, project: OpenProject, task: Task) -> api.Changes:
    old, new = moments(api.Span(request.old, request.new), project, task)
    return api.Changes(difference(old, new).changes())
