"""Running a request: finding its operation, and recovering around it."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast, get_type_hints

from flagpost.api import Conversations, Export, History, Markdown, R, Request, Status
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.errors import CatalogDamaged, Damaged, FlagpostError, NotSent, StoreError, cause
from flagpost.runtime import terminal_watch, whereabouts
from flagpost.runtime.access import recover, tell_of_recovery
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.rebuild_catalog import rebuild_catalog

F = TypeVar("F", bound=Callable[[Any, OpenProject, Task], Any])

_NEED_NO_FOLDER = (Export, History, Conversations, Markdown)

_operations: dict[type, Callable[[Any, OpenProject, Task], Any]] = {}


def operation(function: F) -> F:
    """Register a function as the operation for the type of its `request`."""
    _operations[get_type_hints(function)["request"]] = function
    return function


def perform(request: Request[R], project: OpenProject, task: Task) -> R:
    """Run a request. If it meets a damaged catalog, rebuild that and run it once more."""
    try:
        try:
            return _attempt(request, project, task)
        except (CatalogDamaged, NotSent) as error:
            damage = error.__cause__ if isinstance(error, NotSent) else error
            if not isinstance(damage, CatalogDamaged):
                raise
            rebuild_catalog(project, damage, task)
            if task.turn_started:  # an assistant must not do its work twice
                raise StoreError("The catalog was damaged and has been rebuilt.") from error
            return _attempt(request, project, task)
    except Damaged:
        with log_and_continue("Damage was not recorded", FlagpostError, OSError):
            recover(project, task)  # so that the next snapshot stores afresh
        raise
    except OSError as error:
        where = f"{printable(str(error.filename))}: " if error.filename else ""
        raise FlagpostError(f"{where}{cause(error)}.") from error
    except UnicodeEncodeError as error:
        if (encoding := sys.getfilesystemencoding()) == "utf-8":
            raise
        raise FlagpostError(
            f"The locale's encoding, {encoding}, cannot spell {printable(error.object[-200:])}; "
            "use a UTF-8 locale, or set PYTHONUTF8=1."
        ) from error


def _attempt(request: Request[R], project: OpenProject, task: Task) -> R:
    run = _operations[type(request)]
    if request.about_machine:
        return cast(R, run(request, project, task))
    is_there = project.root.is_dir()
    if not (is_there or isinstance(request, _NEED_NO_FOLDER)):
        raise FlagpostError(whereabouts.gone(project.root))
    project.attach()
    if not is_there:
        return cast(R, run(request, project, task))
    if isinstance(request, Status) and request.probe:
        task.has_listener = False
    recover(project, task)
    terminal_watch.catch_up(project, task)
    try:
        return cast(R, run(request, project, task))
    finally:  # the operation recovers too, if the process that it waited for has died
        with log_and_continue("A recovery was not told of", FlagpostError, OSError):
            if project.root.is_dir():  # a turn may have deleted it
                tell_of_recovery(project, task.uncancellable())
