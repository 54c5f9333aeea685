"""Playing a checkpoint, and removing the copies that this leaves."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.trees import View
from flagpost.timeline import ids, snapshots
from flagpost.trials import copies, godot, playing


def _view(project: OpenProject, typed: str) -> View:
    return project.store.view(ids.point(project.catalog, typed).required_snapshot().manifest)


@operation
def games(request: api.Games, project: OpenProject, task: Task) -> api.GameList:
    """List a checkpoint's Godot projects."""
    if request.id is None:
        newest = snapshots.newest(project.catalog)
        return api.GameList(godot.folders(project.store.view(newest.manifest)) if newest else [])
    return api.GameList(playing.games(_view(project, request.id)))


@operation
def play(request: api.Play, project: OpenProject, task: Task) -> api.Played:
    """Run a checkpoint's game in a copy."""
    return playing.play(project, _view(project, request.id), task, request.game)


@operation
def remove_copies(request: api.RemoveCopies, project: OpenProject, task: Task) -> api.Done:
    """Delete the copies that are not in use."""
    copies.remove()
    return api.Done()
