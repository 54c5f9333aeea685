"""Finishing a recovery on request, and saying how a call ended that got no answer."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime import access, receipts
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject


@operation
def recover(request: api.Recover, project: OpenProject, task: Task) -> api.CallOutcome:
    """Wait until nothing is left of a crash, and look up the ticket's receipt."""
    if not (request.ticket and project.store.exists):
        return api.CallOutcome(changed=False)  # every request begins by recovering
    with access.writing(project, "recovering", task):
        pass  # this waits for a dead service's locks, and for another process that is recovering
    access.recover(project, task)
    return receipts.outcome(project.catalog, request.ticket)
