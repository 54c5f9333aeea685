"""The journal, by which a restore's files change all or not at all, also across a crash.

The plan is committed before the first file moves. Until the row is marked committed, recovery rolls
back, unless that would undo the user's own repair. After that it only has the displaced files to
dispose of.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from flagpost import api
from flagpost.base import codec
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import OWN_FOLDER, ProjectPath, name_list, printable
from flagpost.editors import reloads
from flagpost.editors.client import open_editors
from flagpost.errors import Damaged, FlagpostError, RollbackIncomplete, cause
from flagpost.runtime import notices, receipts
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.timeline import ids, messages, snapshots
from flagpost.workspace.apply import PlanApplier, is_unfinished, new_date
from flagpost.workspace.interruption import Fate, fates
from flagpost.workspace.places import Places
from flagpost.workspace.plan import Step, decode_steps, encode_steps
from flagpost.workspace.roots import locate
from flagpost.workspace.staging import MANY_TO_TRASH, Staging

# Freeing a file's blocks can take a millisecond, which is a quarter of a large restore.
_MANY_TO_REMOVE = 500


class Entry(NamedTuple):
    """A restore as the journal keeps it."""

    conversation: str | None
    safety: str  # the snapshot that holds what is displaced
    source: str  # the snapshot that holds what is placed
    steps: list[Step]


class _Details(Struct, frozen=True):
    """What the `state` table holds beside a journal row. An earlier version's row has none."""

    date: int | None = None  # the modification time of the files that the restore places
    ticket: str = ""  # of the call that asked for it
    staging_lost: bool = False  # so one that is there now was made by a recovery
    trash_waits: bool = False  # the restore ended well, and left the trash to the next writer


def _details_key(staging: Staging) -> str:
    return f"restore {staging.id}"


def _details(writer: Writer, staging: Staging) -> _Details:
    return codec.loads_or(writer.catalog.get(_details_key(staging)), _Details, _Details())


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
        details = _Details(new_date(), writer.task.ticket)
        with catalog.transaction():
            catalog.set(_details_key(staging), codec.dumps(details))
            catalog.insert(
                "journal",
                id=staging.id,
                conversation=entry.conversation,
                safety=entry.safety,
                source=entry.source,
                steps=encode_steps(entry.steps),
            )
            reloads.queue(catalog, open_editors(writer.root), [step.path for step in entry.steps])
        applier.apply(writer.task, details.date)
        with catalog.transaction():
            yield staging.notes
            catalog.run("update journal set committed = 1 where id = ?", staging.id)
    except BaseException:
        # A commit that reported failure may still have landed, so the row decides.
        committed = catalog.value("select committed from journal where id = ?", staging.id)
        if not committed:
            # With no row, no file has moved.
            edited = [] if committed is None else _roll_back(writer, staging, entry)
            _clear(staging)
            if not edited:
                _drop_safety(writer, entry)
            raise
    if not _put_off_trash(writer, staging, entry):
        _finish(writer, staging, entry)


def _put_off_trash(writer: Writer, staging: Staging, entry: Entry) -> bool:
    """Leave many displaced files for the service to dispose of after its answer. Return whether so.

    The committed entry stays, so whoever writes next does it.
    """
    removed = sum(step.displaces and not step.places for step in entry.steps)
    many_replaced = sum(step.displaces and step.places for step in entry.steps) > _MANY_TO_REMOVE
    is_slow = removed > MANY_TO_TRASH or many_replaced
    if writer.project.is_resident and is_slow and staging.is_on_one_disk():
        with log_and_continue("The trash was not put off", OSError, FlagpostError):
            staging.gather(entry.steps, to_trash=True, remove=not many_replaced)
            details = replace(_details(writer, staging), trash_waits=True)
            writer.catalog.set(_details_key(staging), codec.dumps(details))
            writer.project.trash_waits = True
            return True
    return False


@contextmanager
def _failing_as_incomplete() -> Iterator[None]:
    try:
        yield
    except (OSError, FlagpostError) as error:
        file = error.filename if isinstance(error, OSError) else None
        where = f" at {printable(str(file))}" if file else ""
        raise RollbackIncomplete(
            f"A restore failed and could not be rolled back{where}: {cause(error).rstrip('.')}. "
            f"Nothing is lost: the files wait in {OWN_FOLDER}. Remove the cause, and the next "
            "use of Flagpost puts them back."
        ) from error


def _roll_back(writer: Writer, staging: Staging, entry: Entry) -> list[ProjectPath]:
    """Put the files back after a failure in this process, and end the entry.

    Return the paths that stay as they are, having been edited since they were restored. The user
    is told of them even if the restore is tried again, as its Undo then gives only the edit back.
    """
    with _failing_as_incomplete():
        edited = PlanApplier(staging, entry.steps, writer.store.packs).roll_back(after_crash=False)
        staging.dispose(entry.steps, to_trash=False)
    notes = []
    if edited:
        notes.append(
            "An attempt to restore was rolled back, except for what was edited meanwhile: "
            f"{name_list(edited, 10)}. The safety snapshot {entry.safety[:8]} in History has the "
            "files from before it."
        )
    _end(writer, staging, entry, notes + staging.notes)
    if edited:
        writer.task.emit(api.Recovering())  # so that the failure does not pass for "unchanged"
    return edited


def _end(writer: Writer, staging: Staging, entry: Entry, notes: list[str]) -> None:
    """Remove an entry from the journal, and leave these notes for the user."""
    with writer.catalog.transaction():
        writer.catalog.run("delete from journal where id = ?", staging.id)
        writer.catalog.run("delete from state where key = ?", _details_key(staging))
        _add_notice(writer, entry, notes)


def _drop_safety(writer: Writer, entry: Entry) -> None:
    """Take back the safety snapshot of a restore that has displaced nothing after all."""
    with log_and_continue("A failed restore's safety snapshot was kept", FlagpostError):
        writer.catalog.run("delete from snapshots where id = ?", entry.safety)


def _finish(writer: Writer, staging: Staging, entry: Entry) -> bool:
    """Dispose of the displaced files, end the entry, and return whether that worked.

    The restore has happened, so a failure here only puts off the tidying to the next use.
    """
    with log_and_continue("A finished restore was not tidied up", OSError, FlagpostError):
        staging.dispose(entry.steps, to_trash=True)
        _end(writer, staging, entry, [])
        _clear(staging)
        return True
    return False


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
        receipts.write(writer.catalog, _details(writer, staging).ticket, None)
        _end(writer, staging, entry, [note])


def _add_notice(writer: Writer, entry: Entry, notes: list[str]) -> None:
    """Tell the user, and the restore's conversation if that exists."""
    catalog = writer.catalog
    if notes:
        notices.add(writer, " ".join(notes))
    known = catalog.value("select id from conversations where id = ?", entry.conversation)
    if notes and known:
        messages.add(
            catalog, ids.new_id(), known, "notice", " ".join(notes), writer.project.clock()
        )


def needs_recovery(project: OpenProject) -> bool:
    """Return whether a restore has left a journal entry or a staging folder behind."""
    return bool(project.catalog.rows("select 1 from journal") or Staging.found_in(project.root))


def has_open_entry(project: OpenProject) -> bool:
    """Return whether the project's files are part-way through a restore."""
    return bool(project.catalog.rows("select 1 from journal where not committed"))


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
            _recover_committed(writer, staging, entry)
        else:
            _recover_open(writer, staging, entry)
    waiting = writer.catalog.column("select id from journal") if rows else []
    for staging in Staging.found_in(writer.root):
        if staging.id not in waiting:
            _clear(staging)
            if staging.notes:
                notices.add(writer, " ".join(staging.notes))


def _recover_committed(writer: Writer, staging: Staging, entry: Entry) -> None:
    """Tidy up after a restore that had been recorded."""
    with log_and_continue("A finished restore's staging was not found", OSError):
        staging.resume(entry.steps)
        was_interrupted = not _details(writer, staging).trash_waits
        if _finish(writer, staging, entry) and was_interrupted:
            notices.add(writer, "A restore was interrupted only while tidying up, and is complete.")
    _add_notice(writer, entry, staging.notes)


def _recover_open(writer: Writer, staging: Staging, entry: Entry) -> None:
    """End a restore that was cut off among its files. What the user has done since stays.

    It is rolled back, unless the user has put any file as the restore wanted it.
    """
    if folders := staging.disconnected():
        raise RollbackIncomplete(
            f"A restore was interrupted, and the disk at {name_list(folders)} is not connected. "
            "Connect it, or delete that empty folder to go on without it."
        )
    details = _details(writer, staging)
    with _failing_as_incomplete():
        if details.staging_lost:
            staging.lay_out(entry.steps)
        intact = not details.staging_lost and staging.resume(entry.steps)
        found = fates(staging, entry.steps, details.date, intact=intact)
    if not (intact or details.staging_lost):
        writer.catalog.set(_details_key(staging), codec.dumps(replace(details, staging_lost=True)))
    if Fate.DONE_BY_USER in found:
        notes = _follow_repair(writer, staging, entry, found, intact=intact)
        with writer.catalog.transaction():
            writer.catalog.run("update journal set committed = 1 where id = ?", staging.id)
            receipts.write(writer.catalog, details.ticket, None)
            _add_notice(writer, entry, notes)
        _finish(writer, staging, entry)
        _add_notice(writer, entry, staging.notes)
        return
    _announce(writer, _paths(entry, found, Fate.DONE, Fate.HALF_DONE))
    by_user = {n for n, fate in enumerate(found) if fate in (Fate.UNDONE_BY_USER, Fate.EDITED)}
    with _failing_as_incomplete():
        applier = PlanApplier(staging, entry.steps, writer.store.packs)
        edited = applier.roll_back(after_crash=True, leave=by_user)
        staging.dispose(entry.steps, to_trash=False)
    notes = ["A restore was interrupted, so the files were put back as they were."]
    notes += _edited_notes([*edited, *_paths(entry, found, Fate.EDITED)])
    _end(writer, staging, entry, notes + staging.notes)
    _clear(staging)


def _follow_repair(
    writer: Writer, staging: Staging, entry: Entry, found: list[Fate], *, intact: bool
) -> list[str]:
    """Finish the files of a restore that the user has carried on, and return the notes on that.

    If they have also put files back, or the staging cannot tell, no file is replaced.
    """
    finishing = intact and Fate.UNDONE_BY_USER not in found
    places, rest = Places(writer.root), {}
    with _failing_as_incomplete():
        for number, (step, fate) in enumerate(zip(entry.steps, found, strict=True)):
            is_made = step.is_folder and not step.was_folder and places.has(step.path)
            if finishing and fate in (Fate.NOT_BEGUN, Fate.FOLDER):
                rest[number] = step
            elif (intact and fate == Fate.HALF_DONE) or (
                is_made and step.after and is_unfinished(locate(writer.root, step.path), step.after)
            ):
                rest[number] = Step(step.path, None, step.after)
    _announce(writer, [step.path for step in rest.values() if step.places or step.displaces])
    with _failing_as_incomplete():
        staging.make()
        blocked = PlanApplier(staging, entry.steps, writer.store.packs).carry_on(rest)
    unrestored = [] if finishing else _paths(entry, found, Fate.NOT_BEGUN, Fate.UNDONE_BY_USER)
    unrestored += [] if intact else _paths(entry, found, Fate.HALF_DONE)
    if unrestored:
        note = (
            "A restore was interrupted. Its files have been changed since, so they stay as they "
            f"are. Not restored: {name_list(unrestored, 10)}. Restore again to finish."
        )
    elif Fate.NOT_BEGUN in found or Fate.HALF_DONE in found:
        note = (
            "A restore was interrupted. Some of its files have since been put as it wanted them, "
            "so the rest were restored too."
        )
    else:
        note = (
            "A restore was interrupted. Its files have since been put as it wanted them, "
            "so they stay."
        )
    return [
        note,
        *_edited_notes([*blocked, *_paths(entry, found, Fate.EDITED)]),
        "The conversation is as it was. "
        f"The safety snapshot {entry.safety[:8]} in History has the files from before the restore.",
    ]


def _paths(entry: Entry, found: list[Fate], *wanted: Fate) -> list[ProjectPath]:
    """Return the paths of the steps that have one of these fates."""
    return [step.path for step, fate in zip(entry.steps, found, strict=True) if fate in wanted]


def _announce(writer: Writer, paths: list[ProjectPath]) -> None:
    """Tell the client, and any editor opened since the crash, that these files will change."""
    if paths:
        if editors := open_editors(writer.root):
            reloads.queue(writer.catalog, editors, paths)
        writer.task.emit(api.Recovering())


def _edited_notes(paths: list[ProjectPath]) -> list[str]:
    if len(paths) > 1:
        return [f"{name_list(paths, 10)} were edited since, and stay as they are."]
    return [f"{printable(path)} was edited since, and stays as it is." for path in paths]
