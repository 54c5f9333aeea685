"""The machine's projects: listing them, forgetting one, and following one that has moved."""

import contextlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from flagpost import api, disk
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.errors import FlagpostError
from flagpost.machine import preferences, registry, sweeps
from flagpost.machine.registry import Record
from flagpost.runtime.access import WAIT_FOR_ACTIVITY, WAIT_FOR_WRITER
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import Locks, OpenProject
from flagpost.runtime.relocate import drop_leftover


def _describe(record: Record) -> api.KnownProject:
    size = 0
    for file in (*Path(record.store).glob("packs/*"), *Path(record.store).glob("catalog*")):
        with contextlib.suppress(OSError):  # a cleanup has just removed it
            size += file.stat().st_size
    return api.KnownProject(
        id=record.id,
        root=record.root,
        missing=not disk.is_folder(record.root),
        store=record.store,
        size=size,
        problem=sweeps.last().problems.get(record.id),
    )


def moved_from(root: Path) -> list[api.KnownProject]:
    """Return the projects that this folder may have been, the likeliest first.

    A rename keeps the folder's inode, and a move to another disk usually keeps its name.
    """
    inode = root.stat().st_ino
    alike = [r for r in registry.records() if r.inode == inode or Path(r.root).name == root.name]
    alike.sort(key=lambda record: record.inode != inode)
    return [_describe(record) for record in alike if _has_moved_away(record, root)]


def _has_moved_away(record: Record, root: Path) -> bool:
    """Return whether a project has left its recorded path.

    That path is then empty or a link, or another folder has taken the name that `root` had.
    """
    if not disk.is_folder(record.root):
        return True
    there, here = os.stat(record.root), root.stat()
    return there.st_dev == here.st_dev and there.st_ino != here.st_ino == record.inode


@contextmanager
def _holding_both_locks(record: Record, activity: str, task: Task) -> Iterator[None]:
    locks = Locks.of(record.id)
    with (
        locks.activity.held(activity, task, WAIT_FOR_ACTIVITY),
        locks.writer.held(activity, task, WAIT_FOR_WRITER),
    ):
        yield


def _forget(record: Record, project: OpenProject) -> None:
    """Unregister a project and delete its store. A later sweep finishes what is cut off."""
    record = Record(record.id, "", "", leftover=drop_leftover(record).store)
    registry.save(record)
    if project.record and project.record.id == record.id:
        project.attach()
    drop_leftover(record)


def _find_record(typed: str) -> Record:
    """Find a project by its ID or its absolute path."""
    found = next((record for record in registry.records() if record.id == typed), None)
    if os.path.isabs(typed):  # the last name may be a link that a move left behind
        path = Path(typed)
        found = registry.find(path.parent.resolve() / path.name) or registry.find(path.resolve())
    if found is None:
        raise FlagpostError(
            f"There is no history for {printable(typed)}; `flagpost projects` lists them."
        )
    return found


@operation
def list_projects(request: api.Projects, project: OpenProject, task: Task) -> api.ProjectList:
    """List the machine's projects, the largest history first."""
    return api.ProjectList(sorted(map(_describe, registry.records()), key=lambda p: -p.size))


@operation
def forget(request: api.Forget, project: OpenProject, task: Task) -> api.Done:
    """Delete a project's whole history."""
    with _holding_both_locks(_find_record(request.project), "its history is being forgotten", task):
        _forget(_find_record(request.project), project)
    return api.Done()


@operation
def relink(request: api.Relink, project: OpenProject, task: Task) -> api.Done:
    """Give this folder the history of the one that it was moved or renamed from."""
    old = _find_record(request.old_root)
    activity = "its history is being relinked"
    if not _has_moved_away(old, project.root):
        raise FlagpostError(
            f"{printable(old.root)} still exists, so it keeps its history; a copy gets its own."
        )
    overrides = preferences.overrides(Path(old.root))
    with contextlib.ExitStack() as held:
        if own := project.record:
            held.enter_context(_holding_both_locks(own, activity, task))
            if project.catalog.rows(
                "select 1 from snapshots where kind != 'first' or pinned"
                " union select 1 from messages"
            ):
                raise FlagpostError(
                    "This folder has begun a history of its own. Export what you need from it, "
                    "remove it with `flagpost forget`, and relink again."
                )
            _forget(own, project)
        held.enter_context(_holding_both_locks(old, activity, task))
        with registry.locked():
            if registry.find(project.root):
                raise FlagpostError("This folder began a history of its own just now.")
            moved = _find_record(request.old_root)
            registry.save(replace(moved, root=str(project.root), inode=project.root.stat().st_ino))
    preferences.change(overrides | preferences.overrides(project.root), project.root)
    if not os.path.exists(old.root):
        preferences.change(dict.fromkeys(overrides), Path(old.root))
    return api.Done()
