"""Following terminal agents' transcripts, to record the Esc and the rewind that fire no hook."""

import contextlib
import time

from flagpost.agents import ASSISTANTS
from flagpost.api import BeginTurn, Sent
from flagpost.assistants import transcripts
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.errors import Busy, StoreError
from flagpost.runtime import turn_end
from flagpost.runtime.access import writing
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store.catalog import Catalog
from flagpost.timeline import leases, messages, terminals
from flagpost.timeline.terminals import Prompt, Terminal

# Seconds after Esc: for the agent's commands to end, and until the user may have edited a file.
_SETTLING, _LATE = 1.0, 5.0
_MOST_REREAD = 2**18  # bytes with no news in them; saving the place has every window refresh


def begin(catalog: Catalog, request: BeginTurn, sent: Sent, began: float) -> None:
    """Follow a turn from now on, if its agent's transcript is one that can be read."""
    if request.assistant not in transcripts.READERS or not request.transcript:
        return
    terminal = terminals.get(catalog, sent.conversation)
    if terminal is None or terminal.transcript != request.transcript:
        end = transcripts.size(request.transcript)
        terminal = Terminal(
            sent.conversation, request.assistant, request.session, request.transcript, end
        )
    terminal.turn, terminal.began, terminal.queued = request.turn, began, []
    terminal.prompts.append(Prompt(sent.id))
    terminals.save(catalog, terminal)


def queue(catalog: Catalog, request: BeginTurn, conversation: str | None) -> str | None:
    """Note a prompt on the turn that it was typed during, and return that turn's message.

    Returns None for a prompt that begins a turn. Claude Code sends the running turn's ID with one
    that does not.
    """
    terminal = terminals.get(catalog, conversation)
    if not (terminal and request.turn and request.turn == terminal.turn):
        return None
    if (lease := lease_of(catalog, terminal)) is None:
        return None
    terminal.queued.append(request.text)
    with catalog.transaction():
        terminals.save(catalog, terminal)
        messages.mention(catalog, lease.message, [terminals.queued_mention(request.text)])
    return lease.message


def next_turn(writer: Writer, ended: leases.Lease, turn: str) -> BeginTurn | None:
    """Take the prompts that still wait off a finished turn, and return the turn that they begin."""
    catalog = writer.catalog
    if (terminal := terminals.get(catalog, ended.conversation)) is None:
        return None
    follow(writer, terminal)
    row = messages.get(catalog, ended.message)
    if not (row and terminal.queued) or terminal.turn not in ("", turn):
        return None
    moved = set(map(terminals.queued_mention, terminal.queued))
    kept = [each for each in row.decode_mentions() if each not in moved]
    messages.set_mentions(catalog, row.id, kept)
    text = "\n\n".join(map(terminals.message_text, terminal.queued))
    return BeginTurn(text, terminal.assistant, terminal.session, transcript=terminal.transcript)


def lease_of(catalog: Catalog, terminal: Terminal) -> leases.Lease | None:
    """Return the lease of a session's running turn, if it has one."""
    held = leases.held(catalog)
    return next((each for each in held if each.conversation == terminal.conversation), None)


def is_behind(project: OpenProject) -> bool:
    """Return whether a transcript holds anything that is not recorded yet."""
    for terminal in terminals.recent(project.catalog):
        entries, end = transcripts.read(terminal.assistant, terminal.transcript, terminal.read)
        if entries or not 0 <= end - terminal.read < _MOST_REREAD:
            return True
        if lease_of(project.catalog, terminal) and _seconds_stopped(terminal) > _SETTLING:
            return True
    return False


def catch_up(project: OpenProject, task: Task) -> None:
    """Record what the transcripts hold, unless the project is being written to."""
    if project.store.exists and is_behind(project):
        with (
            log_and_continue("A terminal's session was not followed", StoreError),
            contextlib.suppress(Busy),  # the next request does it
            writing(project, "a turn is being recorded", task.uncancellable(), 0) as writer,
        ):
            for terminal in terminals.recent(writer.catalog):
                follow(writer, terminal)
                _end_if_stopped(writer, terminal)


def follow(writer: Writer, terminal: Terminal) -> None:
    """Bring a session up to the end of its transcript."""
    while True:
        entries, end = transcripts.read(terminal.assistant, terminal.transcript, terminal.read)
        if end == terminal.read:
            return
        with writer.catalog.transaction():
            for entry in entries:
                _apply(writer, terminal, entry)
            terminal.read = end
            terminals.save(writer.catalog, terminal)


def _apply(writer: Writer, terminal: Terminal, entry: transcripts.Entry) -> None:
    prompts = terminal.prompts
    anchors = [prompt.anchor for prompt in prompts]
    match entry:
        case transcripts.Interrupted(moment):
            terminal.interrupted = moment
        case transcripts.Unqueued(text) if text in terminal.queued:
            terminal.queued.remove(text)
        case transcripts.Prompted(anchor, turn) if anchor not in anchors:
            terminal.interrupted, terminal.turn = 0, turn or terminal.turn
            if prompts and prompts[-1].anchor is None:
                prompts[-1] = Prompt(prompts[-1].message, anchor, turn)
            else:  # such as a queued prompt after Esc, which goes on under the same message
                prompts.append(Prompt("", anchor, turn))
                terminal.queued = []
        case transcripts.Rewound(anchor, turn) if anchor in anchors:
            if turn and turn == prompts[anchors.index(anchor)].turn:
                return  # the same row, written again
            # Claude Code shows a rewind only with the next prompt, whose hook has fired by then.
            first, last = anchors.index(anchor), -1 if anchors[-1] is None else None
            rewound = [prompt.message for prompt in prompts[first:last]]
            del prompts[first:last]
            title = ASSISTANTS[terminal.assistant].title
            terminals.add_rewind_notice(writer.catalog, title, rewound, writer.project.clock())


def _seconds_stopped(terminal: Terminal) -> float:
    """Return for how long the agent has not worked on its latest turn, or 0."""
    idle = transcripts.idle_since(terminal.assistant, terminal.transcript, terminal.session)
    stopped = max(idle, terminal.interrupted)
    return time.time() - stopped if stopped > terminal.began else 0


def _end_if_stopped(writer: Writer, terminal: Terminal) -> None:
    lease = lease_of(writer.catalog, terminal)
    row = messages.get(writer.catalog, lease.message) if lease else None
    if row and (seconds := _seconds_stopped(terminal)) > _SETTLING:
        turn_end.end_turn(writer, row, "stopped", [], late=seconds > _LATE)
