"""Becoming the project's one writer, which first takes up whatever a crash left unfinished."""

import contextlib
import math
from collections.abc import Iterator
from contextlib import contextmanager

from flagpost import disk
from flagpost.base.task import Task
from flagpost.errors import Busy, CatalogDamaged, RollbackIncomplete, StoreError
from flagpost.runtime import journal, turn_end
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer

# Seconds to wait for another process's write, and for a turn or restore that is just ending.
WAIT_FOR_WRITER, WAIT_FOR_ACTIVITY = 30.0, 1.0


@contextmanager
def writing(
    project: OpenProject, activity: str, task: Task, seconds: float | None = None
) -> Iterator[Writer]:
    """This process's own work shows its progress and can be cancelled, so that is waited out."""
    lock = project.locks().writer
    if seconds is None:
        seconds = math.inf if lock.held_here() else WAIT_FOR_WRITER
    with lock.held(activity, task, seconds):
        project.attach()
        if not project.store.exists:
            raise StoreError("This project's history was forgotten just now; try again.")
        writer = Writer(project, task.uncancellable())
        try:
            _take_up(writer)
            writer.task = task
            yield writer
        finally:
            writer.packer.close()
            with contextlib.suppress(StoreError):
                writer.packer.record_damage()


def _take_up(writer: Writer) -> None:
    """Cleanup waits for this too, so on a full disk it may use the spare."""
    disk.remove_drafts(writer.store.folder)
    try:
        writer.packer.reconcile()
        journal.recover(writer)
    except CatalogDamaged:
        raise
    except (StoreError, RollbackIncomplete):
        if not writer.store.release_spare():
            raise
        writer.packer.close()
        writer.packer.reconcile()
        journal.recover(writer)


@contextmanager
def marking_busy(project: OpenProject, activity: str, task: Task) -> Iterator[None]:
    """Make the project busy, for a turn or a restore."""
    with project.locks().activity.held(activity, task, WAIT_FOR_ACTIVITY):
        if turn_end.abandoned(project):
            with writing(project, "recovering", task.uncancellable()) as writer:
                turn_end.end_interrupted(writer)
        yield


def recover(project: OpenProject, task: Task) -> None:
    """Before any request. While another process is at work, nothing was left by a crash."""
    if not project.store.exists:
        return
    with contextlib.suppress(Busy):
        if project.store.packs.suspects or journal.unfinished(project):
            with writing(project, "recovering", task, seconds=0):
                pass
        if turn_end.abandoned(project) and not project.is_activity_locked():
            with contextlib.suppress(StoreError), marking_busy(project, "recovering", task):
                pass
