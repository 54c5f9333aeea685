"""What opening a project does in the background."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.operations.machine.sweep import sweep
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import snapshots


@operation
def prepare(request: api.Prepare, project: OpenProject, task: Task) -> api.Done:
    """Take the first snapshot if there is none, and sweep if that is due."""
    if request.new_history:
        project.locks()  # which registers the folder, so that no rename is followed later
    if project.preferences().checkpoints.enabled and not snapshots.newest(project.catalog):
        with writing(project, "the first snapshot is being taken", task) as writer:
            if not snapshots.newest(writer.catalog):
                writer.record(writer.scan(), "first", "When the project was first opened")
    return sweep(api.Sweep(), project, task)


@operation
def typing(request: api.Typing, project: OpenProject, task: Task) -> api.Done:
    """Do nothing. The service acts on seeing this request, by checking on its watcher."""
    return api.Done()
