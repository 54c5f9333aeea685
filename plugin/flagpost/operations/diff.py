"""The changes between two moments."""

from flagpost import api
from flagpost.operations.dispatch import operation
from flagpost.operations.open_project import OpenProject
from flagpost.operations.span import difference, moments
from flagpost.task import Task


@operation
def diff(request: api.Diff, project: OpenProject, task: Task) -> api.Changes:
    old, new = moments(api.Span(request.old, request.new), project, task)
    return api.Changes(difference(old, new).changes())
