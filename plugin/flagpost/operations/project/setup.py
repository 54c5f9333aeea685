"""Installing, updating or removing an add-on or a hook."""

from pathlib import Path

from flagpost import api
from flagpost.base.paths import ROOT
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.operations.machine import projects
from flagpost.runtime import editor_sync, lapses, whereabouts
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.setup import files
from flagpost.setup.target import Files
from flagpost.setup.targets import ADD_ONS, HOOKS, TARGETS, set_up_without_project, target_names
from flagpost.store.trees import View
from flagpost.timeline import snapshots
from flagpost.workspace.engines import engine_folders
from flagpost.workspace.plan import covers


def _files_to_write(request: api.Setup, project: OpenProject, task: Task) -> Files:
    """Return the files that the request would change, with their new content."""
    target, folders = TARGETS[request.target], [ROOT]
    if request.target in ADD_ONS and target.title != "Blender":  # which has it per user
        folders = engine_folders(project.scanner.list_only(task).layers).get(target.title, [])
    if not folders:
        raise FlagpostError(f"There is no {target.title} project in {project.root}.")
    wanted: Files = {}
    for folder in folders:
        wanted |= (target.remove if request.remove else target.install)(project.root / folder)
    return files.pending_changes(wanted)


def _uncovered(wanted: Files, root: Path, view: View) -> Files:
    """Return those of the files that no snapshot covers."""
    return {
        file: data
        for file, data in wanted.items()
        if not (file.is_relative_to(root) and covers(view, file.relative_to(root).as_posix()))
    }


@operation
def setup(request: api.Setup, project: OpenProject, task: Task) -> api.SetupResult:
    """Install, update or remove an add-on or hook, after a safety snapshot."""
    if (target := TARGETS.get(request.target)) is None:
        raise FlagpostError(f"{request.target!r} cannot be set up; choose {target_names()}.")
    if not target.needs_project:
        return set_up_without_project(target, remove=request.remove)
    wanted = _files_to_write(
        request, project, task
    )  # a refusal comes before the project is registered
    activity, mentions = f"{target.title} is being set up", []
    if wanted or not request.remove:
        projects.follow_or_offer(project, task)
    if wanted or not (request.remove or snapshots.newest(project.catalog)):
        with writing(project, activity, task) as writer:
            inside = [file for file in wanted if file.is_relative_to(project.root)]
            paths = [file.relative_to(project.root).as_posix() for file in inside]
            scan = editor_sync.verified_scan(writer, paths)
            verb = "removing Flagpost from" if request.remove else "setting up"
            mentions = whereabouts.take_replacement(writer, scan)
            writer.record(scan, "safety", f"Before {verb} {target.title}")
            wanted = _files_to_write(request, project, task)
            if request.target in ADD_ONS and not request.remove:
                # No snapshot covers an add-on's folder, and the user may have edited a file there.
                files.keep_copies(_uncovered(wanted, project.root, scan.view), request.target)
            files.write(wanted, project.root)
    if newest := snapshots.newest(project.catalog):
        with writing(project, activity, task) as writer:
            if request.remove:
                lapses.stop_expecting(writer, request.target)
            mentions += lapses.take_new(writer, writer.store.manifest(newest.manifest).rules)
    if request.target in HOOKS and (problem := lapses.hook_problem(project, request.target)):
        mentions = list(dict.fromkeys([*mentions, problem]))
    if not request.remove:
        files.write_launcher()
    next_step = "" if request.remove else target.next_step
    return api.SetupResult(target.title, [str(file) for file in wanted], next_step, mentions)
