"""Whether the project still loads in Godot."""

from flagpost import api, checks
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import TreeReader
from flagpost.timeline import ids
from flagpost.trials import godot, loading


@operation
def check_load(request: api.CheckLoad, project: OpenProject, task: Task) -> api.Checked:
    """List the broken references and Godot's errors, of a snapshot or of the disk."""
    godot.command(project)  # refuses before anything is stored
    if request.id is None:
        with writing(project, "a copy is being made", task) as writer:
            writer.task = task
            reader = TreeReader(project, None, writer.scan().view)
    else:
        snapshot = ids.point(project.catalog, request.id).required_snapshot()
        reader = TreeReader.at(project, snapshot, task)
    if not godot.folders(reader.view):
        raise FlagpostError("Only a Godot project can be loaded, and there is no project.godot.")
    references = checks.problems(reader, task)
    found = loading.combined(references, loading.errors(project, reader.view, task))
    return api.Checked(not found, found)


@operation
def get_loading(request: api.GetLoading, project: OpenProject, task: Task) -> api.Loading:
    """Report on the background check."""
    return api.Loading(project.load_check.cancel is not None, project.load_check.failure)


@operation
def stop_loading(request: api.StopLoading, project: OpenProject, task: Task) -> api.Done:
    """Cancel the background check."""
    project.load_check.stop()
    return api.Done()
