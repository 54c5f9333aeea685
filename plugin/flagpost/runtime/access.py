"""Taking the project's locks, each of which first recovers from any crash that it finds."""

import contextlib
import math
from collections.abc import Iterator
from contextlib import contextmanager

from flagpost import disk
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import Busy, CatalogDamaged, RollbackIncomplete, StoreError
from flagpost.runtime import journal, notices, turn_end
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store import reserve
from flagpost.timeline import leases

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
                _end_interrupted_turns(writer)
        yield


def _end_interrupted_turns(writer: Writer) -> None:
    """End the turns that nobody runs any more, and leave a notice of those that were Flagpost's."""
    outside = {lease.message for lease in leases.held(writer.catalog)}
    crashed = [row for row in turn_end.abandoned(writer.project) if row.id not in outside]
    turn_end.end_interrupted(writer)
    for row in crashed:
        notices.add(
            writer,
            f"Turn {row.id[:8]} was interrupted. What it changed stays, and is recorded on its "
            "message; restore to that message to undo it.",
        )


def recover(project: OpenProject, task: Task) -> None:
    """Recover from a crash, if there was one, and say so. This runs before every request."""
    if not project.store.exists:
        return
    with contextlib.suppress(Busy):  # another process is at work, so no crash left this
        if journal.needs_recovery(project):
            _recover_and_tell(project, task)
        elif project.store.packs.unreadable:
            _record_damage_if_room(project, task)
        if turn_end.abandoned(project) and not project.is_activity_locked():
            with (
                log_and_continue("An interrupted turn was not ended", StoreError),
                marking_busy(project, "recovering", task),
            ):
                pass  # entering it ends the turn
    tell_of_recovery(project, task)


def _record_damage_if_room(project: OpenProject, task: Task) -> None:
    """Record the damage that a read has met. A full disk leaves that to the next writer."""
    try:
        _recover_and_tell(project, task)
    except StoreError as error:
        if error.code != "disk_full":  # reading needs no room, so the request goes on
            raise


def tell_of_recovery(project: OpenProject, task: Task) -> None:
    """Pass on what earlier recoveries did, unless the client has been told or does not listen."""
    if task.has_listener and project.store.exists and notices.untold(project.catalog):
        with contextlib.suppress(Busy):  # a later request tells it
            _recover_and_tell(project, task)


def _recover_and_tell(project: OpenProject, task: Task) -> None:
    # With no restore running, whoever holds the lock over an open entry is recovering it.
    is_pending = journal.has_open_entry(project) or notices.untold(project.catalog)
    seconds = None if is_pending and not project.is_activity_locked() else 0
    with writing(project, "recovering", task, seconds) as writer:  # becoming the writer recovers
        notices.tell(writer, task)
