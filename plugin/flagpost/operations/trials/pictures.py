"""Pictures of changed scenes, for the review and for a turn's thumbnail."""

from flagpost import api
from flagpost.base.task import Task
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.tree_reader import readers_for
from flagpost.trials import godot, pictures
from flagpost.trials.drawing import Subject

_RECENT = 600  # seconds; scrolling through older turns must not start Godot for each
_MOST_TRIED = 3  # scenes, since some have nothing to show


@operation
def draw_scene(request: api.DrawScene, project: OpenProject, task: Task) -> api.ScenePictures:
    """Draw a scene before and after."""
    program = godot.command(project)
    old, new = readers_for(request.span, project, task)
    before = Subject(old, request.moved_from or request.path)
    return pictures.drawn(program, before, Subject(new, request.path), task)


@operation
def turn_thumbnail(request: api.TurnThumbnail, project: OpenProject, task: Task) -> api.Thumbnail:
    """Find the first of a turn's scenes that has a picture."""
    if not godot.has_consent(project):
        return api.Thumbnail()
    program = godot.command(project)
    old, new = readers_for(request.span, project, task)
    is_recent = new.snapshot and project.clock() - new.snapshot.created < _RECENT
    for index, path in enumerate(request.paths):
        sides = Subject(old, path), Subject(new, path)
        if is_recent and index < _MOST_TRIED:
            pictures.drawn(program, *sides, task)
        if (found := pictures.cached(program, *sides)) and found.new.file:
            return api.Thumbnail(path, found.new.file)
    return api.Thumbnail()
