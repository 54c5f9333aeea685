"""Saving, snapshotting and adding the user's message: the start of every note and turn."""

from collections.abc import Iterator
from contextlib import contextmanager

from flagpost import api
from flagpost.api import MAX_PROMPT
from flagpost.base import codec
from flagpost.base.paths import name_list
from flagpost.base.task import Task
from flagpost.base.values import MessageKind
from flagpost.errors import Cancelled, FlagpostError, NotSent, RollbackIncomplete
from flagpost.operations.machine import projects
from flagpost.runtime import coverage_notes, editor_sync, git_watch, protection
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Scan, Writer
from flagpost.timeline import expiry, ids, messages, snapshots


def check_text(text: str) -> str:
    """Refuse a message that is too long, and return it as it can be stored."""
    if len(text) > MAX_PROMPT:
        raise FlagpostError(
            f"The message is longer than {MAX_PROMPT:,} characters; put the text in a file instead."
        )
    return codec.storable(text)


@contextmanager
def failing_as_not_sent() -> Iterator[None]:
    """Raise the block's failures as NotSent, which the user may choose to go past."""
    try:
        yield
    except (Cancelled, RollbackIncomplete):
        raise
    except FlagpostError as error:
        raise NotSent(str(error)) from error


def save_and_scan(
    writer: Writer, *, enabled: bool = True, anyway: bool = False
) -> tuple[Scan | None, list[str]]:
    """Have the editors save, and store the project. Also return sentences for the message.

    With `anyway` nothing is saved, and the disk alone is stored if it can be.
    """
    if not enabled:
        return None, []
    if not anyway:
        mentions = editor_sync.save(writer)
        return writer.scan(), mentions
    try:
        return writer.scan(), [editor_sync.NOT_SAVED]
    except Cancelled:
        raise
    except FlagpostError as error:
        return None, [f"Sent without a checkpoint. {error}"]


def add_message(
    writer: Writer,
    kind: MessageKind,
    text: str,
    conversation: str | None,
    scan: Scan | None,
    mentions: list[str],
    pin: bool = False,
) -> api.Sent:
    """Add the user's message, with the scan as its checkpoint."""
    message_id, catalog = ids.new_id(), writer.catalog
    conversation = ids.conversation(catalog, conversation) or ids.new_id()
    skipped = scan.view.manifest.skipped if scan else []
    if skipped:
        paths = name_list([skip.path for skip in skipped])
        mentions = [*mentions, f"Could not be read, so not in this checkpoint: {paths}."]
    returning = expiry.may_end_absence(catalog, writer.project.clock())
    with catalog.transaction():
        mentions = [*mentions, *protection.at_checkpoint(writer, scan, begins_turn=kind != "note")]
        if kind != "note":
            git_watch.begin_turn(catalog, writer.root, scan.view if scan else None)
        if scan:
            mentions = [*mentions, *coverage_notes.for_checkpoint(catalog, writer.root, scan.view)]
        messages.add(
            catalog,
            message_id,
            conversation,
            kind,
            text,
            writer.project.clock(),
            checkpoint=writer.record(scan, "checkpoint", text, message_id) if scan else None,
            outcome=None if kind == "note" else "running",
            mentions=mentions,
        )
        writer.set_baseline(conversation, message_id if scan else None)
        if pin:
            snapshots.pin(catalog, message_id, True)
        if returning:
            rules, now = writer.project.preferences(), writer.project.clock()
            mentions = [*mentions, *expiry.return_notice(catalog, rules, now)]
            messages.mention(catalog, message_id, mentions)
    writer.store.reserve_space()
    return api.Sent(message_id, conversation, skipped, mentions)


@operation
def checkpoint(request: api.Checkpoint, project: OpenProject, task: Task) -> api.Sent:
    """Take a checkpoint with a note, and no turn."""
    text = check_text(request.text)
    project.check_preferences()
    projects.follow_or_offer(project, task)
    ids.check_conversation(project.catalog, request.conversation)
    with writing(project, "a checkpoint is being taken", task) as writer:
        scan, mentions = save_and_scan(writer)
        return add_message(writer, "note", text, request.conversation, scan, mentions, request.pin)
