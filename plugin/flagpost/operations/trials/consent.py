"""The user's consent to running a project in their Godot."""

from flagpost import api
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.machine import preferences
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import snapshots
from flagpost.trials import godot


@operation
def get_godot(request: api.GetGodot, project: OpenProject, task: Task) -> api.GodotSetup:
    """Report whether Godot may and can run this project."""
    newest = snapshots.newest(project.catalog)
    is_godot_project = bool(newest and godot.folders(project.store.view(newest.manifest)))
    return api.GodotSetup(godot.has_consent(project), godot.program(project), is_godot_project)


@operation
def allow_godot(request: api.AllowGodot, project: OpenProject, task: Task) -> api.GodotSetup:
    """Save the consent and the program as this project's preferences."""
    program = godot.find_program(request.program)
    if program is None:
        raise FlagpostError(f"{printable(request.program)} is not a program; choose Godot's.")
    preferences.change({"godot.consent": True, "godot.command": program}, project.root)
    return get_godot(api.GetGodot(), project, task)
