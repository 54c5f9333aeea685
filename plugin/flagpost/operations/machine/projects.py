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
from flagpost.errors import FlagpostError, code_of
from flagpost.machine import preferences, registry, sweeps
from flagpost.machine.registry import Record
from flagpost.runtime.access import WAIT_FOR_ACTIVITY, WAIT_FOR_WRITER
from flagpost.runtime.dispatch import operation
from flagpost.runtime.full_disk import forget_in_place
from flagpost.runtime.open_project import Locks, OpenProject
from flagpost.runtime.relocate import drop_leftover
from flagpost.runtime.whereabouts import Likeness, likeness
from flagpost.trials import copies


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
        copies=copies.size(record.id),
    )


def _candidates(root: Path) -> list[tuple[Record, Likeness]]:
    """Return the projects that this folder may have been, the likeliest first.

    A rename keeps the folder's inode, and a move to another disk keeps its name or its files.
    """
    inode = root.stat().st_ino
    away = [record for record in registry.records() if registry.has_moved_away(record, root)]
    compared = [(record, likeness(record, root)) for record in away]
    compared.sort(
        key=lambda each: (each[1] != "same folder", each[1] == "unlike", each[0].inode != inode)
    )
    return [
        (record, alike)
        for record, alike in compared
        if alike != "unlike" or record.inode == inode or Path(record.root).name == root.name
    ]


def moved_from(root: Path) -> list[api.KnownProject]:
    """Return the histories that may be this folder's, the likeliest first."""
    return [_describe(record) for record, _ in _candidates(root)]


def follow_rename(project: OpenProject, task: Task) -> list[Record]:
    """Give a folder with no history its own, if it was provably renamed. Else return the maybes."""
    if project.record:
        return []
    candidates = _candidates(project.root)
    if candidates and candidates[0][1] == "same folder":
        _relink(candidates[0][0], project, task, followed=True)
        project.attach()
        return []
    return [record for record, _ in candidates]


def follow_or_offer(project: OpenProject, task: Task) -> None:
    """Before a first write: follow a rename, or note the histories to offer to this folder."""
    if maybe := follow_rename(project, task):
        record = registry.add(project.root)
        registry.save(replace(record, offered=tuple(each.id for each in maybe)))
        project.attach()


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
    copies.remove(record.id)
    record = drop_leftover(record)
    forgotten = Record(record.id, "", "", leftover=record.store)
    try:
        registry.save(forgotten)
    except OSError as error:
        if code_of(error) != "disk_full":
            raise
        forget_in_place(record)
    if project.record and project.record.id == record.id:
        project.attach()
    drop_leftover(forgotten)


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
    registry.rediscover()
    return api.ProjectList(sorted(map(_describe, registry.records()), key=lambda p: -p.size))


@operation
def forget(request: api.Forget, project: OpenProject, task: Task) -> api.Done:
    """Delete a project's whole history."""
    with _holding_both_locks(_find_record(request.project), "its history is being forgotten", task):
        _forget(_find_record(request.project), project)
    return api.Done()


@operation
def relink(request: api.Relink, project: OpenProject, task: Task) -> api.Relinked:
    """Give this folder the history of the one that it was moved or renamed from."""
    own, typed = project.record, Path(request.old_root)
    if own and own.followed == str(typed) and not registry.find(typed):
        return api.Relinked()
    old = _find_record(request.old_root)
    if not registry.has_moved_away(old, project.root):
        raise FlagpostError(
            f"{printable(old.root)} still exists, so it keeps its history; a copy gets its own."
        )
    return api.Relinked(_relink(old, project, task))


def _relink(old: Record, project: OpenProject, task: Task, *, followed: bool = False) -> str | None:
    """Move a history to the project's folder. Return the name of the one that it displaced."""
    activity = "its history is being relinked"
    overrides = preferences.overrides(Path(old.root))
    aside = None
    with contextlib.ExitStack() as held:
        held.enter_context(_holding_both_locks(old, activity, task))
        if own := project.record:
            held.enter_context(_holding_both_locks(own, activity, task))
            project.refuse_while_working_outside()
            if project.catalog.rows(
                "select 1 from snapshots where kind != 'first' or pinned"
                " union select 1 from messages"
            ):
                aside = registry.set_aside(own)
                registry.save(aside)
            else:
                _forget(own, project)
        with registry.locked():
            if (rival := registry.find(project.root)) is None:
                root, inode = str(project.root), project.root.stat().st_ino
                moved = replace(_find_record(old.root), root=root, inode=inode, offered=())
                registry.save(replace(moved, followed=old.root if followed else ""))
            elif rival.id != old.id:
                raise FlagpostError("This folder began a history of its own just now.")
    preferences.change(overrides | preferences.overrides(project.root), project.root)
    if not os.path.exists(old.root):
        preferences.change(dict.fromkeys(overrides), Path(old.root))
    return aside.root if aside else None
