"""Work on every project of the machine: the daily retention, and moving the stores."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from flagpost import api
from flagpost.base.task import Task
from flagpost.errors import Busy, Cancelled, FlagpostError, cause
from flagpost.machine import preferences, registry, sweeps
from flagpost.operations.history.cleanup import clean
from flagpost.runtime import relocate
from flagpost.runtime.dispatch import operation
from flagpost.runtime.locks import Lock
from flagpost.runtime.open_project import OpenProject
from flagpost.trials import copies


def each_project(own: OpenProject, work: Callable[[OpenProject], None]) -> dict[str, str]:
    """Do some work on every project, and return what failed, by project ID.

    One project's failure does not stop the others.
    """
    problems = {}
    for record in registry.all_records():
        if not record.root:
            relocate.drop_leftover(record)
            continue
        is_own = Path(record.root) == own.root
        project = own if is_own else OpenProject(Path(record.root), own.clock)
        try:
            project.attach()
            if project.record:
                work(project)
        except Cancelled:
            raise
        except (FlagpostError, OSError) as error:
            problems[record.id] = cause(error)
        finally:
            if not is_own:
                project.close()
    return problems


@operation
def sweep(request: api.Sweep, project: OpenProject, task: Task) -> api.Done:
    """Clean up every project and finish any move of its store, at most once a day."""

    def tidy(each: OpenProject) -> None:
        if each.locks().writer.is_held():  # nobody waits for a sweep, so tomorrow's does it
            return
        # Recovery changes a project's files, so it waits for that project's own next use.
        if each.catalog.rows("select 1 from journal where not committed"):
            raise FlagpostError("A restore was interrupted; open the project to put it right.")
        clean(api.Cleanup(), each, task, asked=False)
        relocate.move_store(each, stores, task)

    if not sweeps.is_due(project.clock()):
        return api.Done()
    # Busy means that another process is sweeping.
    with contextlib.suppress(Busy), Lock("sweep").held("sweeping", task, 0):
        stores = preferences.load().stores()
        if sweeps.is_due(project.clock()):
            copies.remove_unused()
            sweeps.record(sweeps.Sweep(project.clock(), each_project(project, tidy)))
    return api.Done()
