"""Taking the project's locks, each of which first recovers from any crash that it finds."""

import contextlib
import math
from collections.abc import Iterator
from contextlib import contextmanager

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import Busy, CatalogDamaged, RollbackIncomplete, StoreError
from flagpost.runtime import journal, turn_end
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store import reserve

# Seconds to wait for another process's write, and for a turn or restore that is just ending.
WAIT_FOR_WRITER, WAIT_FOR_ACTIVITY = 30.0, 1.0


@contextmanager
def writing(
    project: OpenProject, activity: str, task: Task, seconds: float | None = None
) -> Iterator[Writer]:
    """Hold the writer lock for the block, and give the Writer.

    By default it waits without limit for this process's own work, which shows its progress and can
    be cancelled.
    """
    lock = project.locks().writer
    if seconds is None:
        seconds = math.inf if lock.held_here() else WAIT_FOR_WRITER
    with lock.held(activity, task, seconds):
        project.attach()
        if not project.store.exists:
            raise StoreError("This project's history was forgotten just now; try again.")
        writer = Writer(project, task.uncancellable())
        try:
            _recover_store(writer)
            writer.task = task
            yield writer
        finally:
            writer.packer.close()
            with log_and_continue("Damaged objects were not recorded", StoreError):
                writer.packer.record_damage()


def _recover_store(writer: Writer) -> None:
    """Finish what a crash left in the packs and the journal.

    Cleanup waits for this too, so on a full disk it may use the reserved space.
    """
    disk.remove_drafts(writer.store.folder)
    try:
        writer.packer.reconcile()
        journal.recover(writer)
    except CatalogDamaged:
        raise
    except (StoreError, RollbackIncomplete):
        if not reserve.release(writer.store.folder):
            raise
        try:
            writer.packer.close()
            writer.packer.reconcile()
            journal.recover(writer)
        finally:
            writer.store.reserve_space()


@contextmanager
def marking_busy(project: OpenProject, activity: str, task: Task) -> Iterator[None]:
    """Hold the activity lock for the block, which makes the project busy for a turn or restore."""
    with project.locks().activity.held(activity, task, WAIT_FOR_ACTIVITY):
        if turn_end.abandoned(project):
            with writing(project, "recovering", task.uncancellable()) as writer:
                turn_end.end_interrupted(writer)
        yield


def recover(project: OpenProject, task: Task) -> None:
    """Recover from a crash, if there was one. This runs before every request."""
    if not project.store.exists:
        return
    with contextlib.suppress(Busy):  # another process is at work, so no crash left this
        if project.store.packs.unreadable or journal.needs_recovery(project):
            with writing(project, "recovering", task, seconds=0):
                pass  # becoming the writer recovers
        if turn_end.abandoned(project) and not project.is_activity_locked():
            with (
                log_and_continue("An interrupted turn was not ended", StoreError),
                marking_busy(project, "recovering", task),
            ):
                pass  # entering it ends the turn
