"""The journal, by which a restore's files change all or not at all, also across a crash.

The plan is committed before the first file moves. Until the row is marked committed, recovery rolls
back; after that it only has the displaced files to dispose of.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ProjectPath, printable
from flagpost.editors import reloads
from flagpost.editors.client import open_editors
from flagpost.errors import Damaged, FlagpostError, RollbackIncomplete, cause
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.timeline import ids, messages, snapshots
from flagpost.workspace.apply import PlanApplier
from flagpost.workspace.plan import Step, decode_steps, encode_steps
from flagpost.workspace.staging import Staging


class Entry(NamedTuple):
    """A restore as the journal keeps it."""

    conversation: str | None
    safety: str  # the snapshot that holds what is displaced
    source: str  # the snapshot that holds what is placed
    steps: list[Step]


@contextmanager
def applying(writer: Writer, entry: Entry) -> Iterator[list[str]]:
    """Apply a restore's steps, and run the block in the transaction that makes them final.

    If a step or the block fails, the files are rolled back. The list that it gives holds sentences
    for the user, and is complete when the block has ended.
    """
    catalog = writer.catalog
    if not entry.steps:
        with catalog.transaction():
            yield []
        return
    staging = Staging(writer.root, ids.new_id())
    applier = PlanApplier(staging, entry.steps, writer.store.packs)
    try:
        applier.stage(writer.task)
        with catalog.transaction():
            catalog.insert(
                "journal",
                id=staging.id,
                conversation=entry.conversation,
                safety=entry.safety,
                source=entry.source,
                steps=encode_steps(entry.steps),
            )
            reloads.queue(catalog, open_editors(writer.root), [step.path for step in entry.steps])
        applier.apply(writer.task)
        with catalog.transaction():
            yield staging.notes
            catalog.run("update journal set committed = 1 where id = ?", staging.id)
    except BaseException as failure:
        # A commit that reported failure may still have landed, so the row decides.
        committed = catalog.value("select committed from journal where id = ?", staging.id)
        if not committed:
            # With no row, no file has moved.
            edited = [] if committed is None else _roll_back(writer, staging, entry, failure)
            _clear(staging)
            if not edited:
                _drop_safety(writer, entry)
            raise
    _finish(writer, staging, entry)


def _roll_back(
    writer: Writer, staging: Staging, entry: Entry, failure: BaseException | None
) -> list[ProjectPath]:
    """Put the files back as they were, and end the entry. `failure` is None after a crash.

    Return the paths that stay as they are, having been edited since they were restored.
    """
    applier = PlanApplier(staging, entry.steps, writer.store.packs)
    try:
        edited = applier.roll_back(after_crash=failure is None)
        staging.dispose(entry.steps, to_trash=False)
    except (OSError, FlagpostError) as error:
        file = error.filename if isinstance(error, OSError) else None
        where = f" at {printable(str(file))}" if file else ""
        raise RollbackIncomplete(
            f"A restore failed and could not be rolled back{where}: {cause(error).rstrip('.')}. "
            f"Nothing is lost: the files wait in {OWN_FOLDER}. Remove the cause, and the next "
            "use of Flagpost puts them back."
        ) from error
    notes = staging.notes
    if failure is None:
        notes.insert(0, "A restore was interrupted, so the files were put back as they were.")
        notes += (f"{printable(path)} was edited since, and stays as it is." for path in edited)
    with writer.catalog.transaction():
        writer.catalog.run("delete from journal where id = ?", staging.id)
        _add_notice(writer, entry, notes)
    return edited


def _drop_safety(writer: Writer, entry: Entry) -> None:
    """Take back the safety snapshot of a restore that has displaced nothing after all."""
    with log_and_continue("A failed restore's safety snapshot was kept", FlagpostError):
        writer.catalog.run("delete from snapshots where id = ?", entry.safety)


def _finish(writer: Writer, staging: Staging, entry: Entry) -> None:
    """Dispose of the displaced files, and end the entry.

    The restore has happened, so a failure here only puts off the tidying to the next use.
    """
    with log_and_continue("A finished restore was not tidied up", OSError, FlagpostError):
        staging.dispose(entry.steps, to_trash=True)
        writer.catalog.run("delete from journal where id = ?", staging.id)
        staging.clear()


def _clear(staging: Staging) -> None:
    with log_and_continue("A restore's staging folder was not removed", OSError):
        staging.clear()


def _give_up(writer: Writer, staging: Staging, entry: Entry) -> None:
    """End an entry that cannot be rolled back, and point the user to its safety snapshot."""
    note = (
        "A restore was interrupted and cannot be rolled back, so it may be half done. "
        f"Restore the safety snapshot {entry.safety[:8]} from History to go back."
    )
    with writer.catalog.transaction():
        writer.catalog.run("delete from journal where id = ?", staging.id)
        _add_notice(writer, entry, [note])


def _add_notice(writer: Writer, entry: Entry, notes: list[str]) -> None:
    """Tell the restore's conversation, if that still exists."""
    catalog = writer.catalog
    known = catalog.value("select id from conversations where id = ?", entry.conversation)
    if notes and known:
        messages.add(
            catalog, ids.new_id(), known, "notice", " ".join(notes), writer.project.clock()
        )


def needs_recovery(project: OpenProject) -> bool:
    """Return whether a restore has left a journal entry or a staging folder behind."""
    return bool(project.catalog.rows("select 1 from journal") or Staging.found_in(project.root))


def recover(writer: Writer) -> None:
    """Roll back or finish each restore that a crash cut off."""
    sql = "select id, conversation, safety, source, steps, committed from journal"
    rows = writer.catalog.rows(sql)
    for restore_id, conversation, safety, source, steps, committed in rows:
        staging = Staging(writer.root, restore_id)
        try:
            entry = Entry(conversation, safety, source, decode_steps(steps))
        except Damaged:
            _give_up(writer, staging, Entry(conversation, safety, source, []))
            continue
        snapshot = snapshots.get(writer.catalog, safety)
        was_here = snapshot is not None and snapshot.is_of(writer.root)
        if not (committed or was_here or staging.exists()):
            _give_up(writer, staging, entry)
        elif committed:
            _finish(writer, staging, entry)
            _add_notice(writer, entry, staging.notes)
        else:
            _roll_back(writer, staging, entry, None)
    waiting = writer.catalog.column("select id from journal") if rows else []
    for staging in Staging.found_in(writer.root):
        if staging.id not in waiting:
            _clear(staging)
