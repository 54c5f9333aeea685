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


def _described(record: Record) -> api.KnownProject:
    size = 0
    for file in (*Path(record.store).glob("packs/*"), *Path(record.store).glob("catalog*")):
        with contextlib.suppress(OSError):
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
    """A rename keeps the folder's inode, and a move to another disk usually keeps its name."""
    inode = root.stat().st_ino
    alike = [r for r in registry.records() if r.inode == inode or Path(r.root).name == root.name]
    alike.sort(key=lambda record: record.inode != inode)
    return [_described(record) for record in alike if _has_left(record, root)]


def _has_left(record: Record, root: Path) -> bool:
    """Its path is empty or a link now, or another folder has taken the name that `root` had."""
    if not disk.is_folder(record.root):
        return True
    there, here = os.stat(record.root), root.stat()
    return there.st_dev == here.st_dev and there.st_ino != here.st_ino == record.inode


@contextmanager
def _alone_with(record: Record, activity: str, task: Task) -> Iterator[None]:
    locks = Locks.of(record.id)
    with (
        locks.activity.held(activity, task, WAIT_FOR_ACTIVITY),
        locks.writer.held(activity, task, WAIT_FOR_WRITER),
    ):
        yield


def _forget(record: Record, project: OpenProject) -> None:
    registry.save(record := Record(record.id, "", "", leftover=drop_leftover(record).store))
    if project.record and project.record.id == record.id:
        project.attach()
    drop_leftover(record)


def _named(typed: str) -> Record:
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
    return api.ProjectList(sorted(map(_described, registry.records()), key=lambda p: -p.size))


@operation
def forget(request: api.Forget, project: OpenProject, task: Task) -> api.Done:
    with _alone_with(_named(request.project), "its history is being forgotten", task):
        _forget(_named(request.project), project)
    return api.Done()


@operation
def relink(request: api.Relink, project: OpenProject, task: Task) -> api.Done:
    old, activity = _named(request.old_root), "its history is being relinked"
    if not _has_left(old, project.root):
        raise FlagpostError(
            f"{printable(old.root)} still exists, so it keeps its history; a copy gets its own."
        )
    overrides = preferences.overrides(Path(old.root))
    with contextlib.ExitStack() as held:
        if own := project.record:
            held.enter_context(_alone_with(own, activity, task))
            if project.catalog.rows(
                "select 1 from snapshots where kind != 'first' or pinned"
                " union select 1 from messages"
            ):
                raise FlagpostError(
                    "This folder has begun a history of its own. Export what you need from it, "
                    "remove it with `flagpost forget`, and relink again."
                )
            _forget(own, project)
        held.enter_context(_alone_with(old, activity, task))
        with registry.locked():
            if registry.find(project.root):
                raise FlagpostError("This folder began a history of its own just now.")
            moved = _named(request.old_root)
            registry.save(replace(moved, root=str(project.root), inode=project.root.stat().st_ino))
    preferences.change(overrides | preferences.overrides(project.root), project.root)
    if not os.path.exists(old.root):
        preferences.change(dict.fromkeys(overrides), Path(old.root))
    return api.Done()
