"""What is covered, leaving a folder out, and the questions before a first snapshot."""

import os
import shutil

from flagpost import api, disk
from flagpost.base.paths import ancestors, printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.operations.machine import projects
from flagpost.runtime import lapses
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.timeline import snapshots
from flagpost.workspace import ignore_file
from flagpost.workspace.coverage import CoverageReport
from flagpost.workspace.roots import locate

LARGE = 2 * 2**30


@operation
def coverage(request: api.Coverage, project: OpenProject, task: Task) -> api.Covered:
    """Measure what a checkpoint would cover now, and list what it would leave out."""
    walk = project.scanner.list_only(task)
    report = CoverageReport(project.root, walk, task)
    store = project.store.folder if project.store.exists else project.preferences().stores()
    skipped = {skip.path: skip for skip in walk.skipped}
    if newest := snapshots.newest(project.catalog):  # only reading a file shows that it is locked
        for skip in project.store.manifest(newest.manifest).skipped:
            if disk.exists(locate(project.root, skip.path)):
                skipped.setdefault(skip.path, skip)
    return api.Covered(
        files=report.files,
        size=report.size,
        free=shutil.disk_usage(next(filter(os.path.exists, (store, *store.parents)), ".")).free,
        biggest=[api.BigFolder(**folder._asdict()) for folder in report.biggest()],
        left_out=report.left_out,
        skipped=list(skipped.values()),
        lapses=lapses.current(project, walk.layers),
    )


@operation
def exclude(request: api.Exclude, project: OpenProject, task: Task) -> api.Covered:
    """Add a folder to .flagpostignore or take it out, and return the new coverage."""
    path = request.path
    inside = {"", ".", ".."}.isdisjoint(path.split("/"))
    if not (
        inside and all(disk.is_folder(locate(project.root, p)) for p in (path, *ancestors(path)))
    ):
        raise FlagpostError(f"{printable(path)} is not a folder of this project.")
    ignore_file.set_excluded(project.root, path, request.excluded)
    return coverage(api.Coverage(), project, task)


@operation
def survey(request: api.Survey, project: OpenProject, task: Task) -> api.Surveyed:
    """Find what to ask before a first snapshot: whether the folder has moved, or is large."""
    if snapshots.newest(project.catalog):
        return api.Surveyed([], None)
    enabled = project.preferences().checkpoints.enabled
    covered = coverage(api.Coverage(), project, task) if enabled else None
    large = covered if covered and covered.size > LARGE else None
    return api.Surveyed(projects.moved_from(project.root), large)
