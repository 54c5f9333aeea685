"""The two ends of a turn that runs outside Flagpost, called by a prompt hook or a script."""

import contextlib
import time

import psutil

from flagpost import api
from flagpost.agents import INSIDE_TURN, TERMINAL_AGENTS
from flagpost.assistants.reply import Reply
from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.base.values import BACKGROUND_JOB, Part
from flagpost.errors import FlagpostError
from flagpost.operations.machine import projects
from flagpost.operations.turns import checkpoint
from flagpost.runtime import briefings, lapses, terminal_watch, turn_end
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, briefing, ids, leases, messages, snapshots, terminals

_CHECKPOINTS_OFF = (
    "Checkpoints are turned off, so this session gets none. The preference is checkpoints.enabled."
)
_NEW_HISTORY = "This folder had the hooks but no history, so it has begun one of its own."


def _is_driven_by_flagpost(catalog: Catalog, hook: int) -> bool:
    """Return whether a hook's agent was started by Flagpost, as hooks fire under ACP too.

    An agent may hide its environment from its hooks, so this looks at the hook's ancestors.
    """
    leased = {lease.message for lease in leases.held(catalog)}
    if all(row.id in leased for row in messages.running(catalog)):
        return False
    with contextlib.suppress(psutil.Error):  # the hook has exited
        for process in psutil.Process(hook).parents():
            with contextlib.suppress(psutil.Error):  # it has exited, or is another user's
                if INSIDE_TURN in process.environ():
                    return True
    return False


def _shown(prompt: str) -> str:
    return terminals.message_text(prompt[: api.MAX_PROMPT])


@operation
def begin_turn(request: api.BeginTurn, project: OpenProject, task: Task) -> api.Begun:
    """Take the checkpoint before an outside turn, and lease the project to that turn."""
    terminal, began = request.assistant in TERMINAL_AGENTS, time.time()
    session = codec.storable(request.session)
    # A terminal agent has the whole prompt, so its length need not cost it the checkpoint.
    text = checkpoint.check_text(_shown(request.text) if terminal else request.text)
    if request.hook and _is_driven_by_flagpost(project.catalog, request.hook):
        return api.Begun("", "", "")
    projects.follow_or_offer(project, task)
    enabled = project.preferences().checkpoints.enabled
    ids.check_conversation(project.catalog, request.conversation)
    with (
        checkpoint.failing_as_not_sent(),
        writing(project, "a checkpoint is being taken", task) as writer,
    ):
        catalog = writer.catalog
        if terminal:
            conversation = leases.conversation_of(catalog, request.assistant, session)
        else:
            conversation = ids.conversation(catalog, request.conversation)
        if running := terminal_watch.queue(catalog, request, conversation):
            return api.Begun(running, conversation or "", "")
        of_last_turn = []
        for lease in leases.held(catalog):
            if lease.conversation == conversation:  # its turn was cancelled, or this would not come
                of_last_turn += turn_end.end_leased(writer, lease, "stopped", [])
        scan, mentions = checkpoint.save_and_scan(writer, enabled=enabled, anyway=request.anyway)
        if terminal and not enabled and conversation is None:
            mentions.append(_CHECKPOINTS_OFF)
        elif request.hook and scan and not snapshots.newest(catalog):
            mentions.append(_NEW_HISTORY)
        task.check()
        with catalog.transaction():
            sent = checkpoint.add_message(
                writer, "prompt", text, conversation or "new", scan, mentions
            )
            leases.grant(catalog, sent.id, request.assistant, request.pid)
            if terminal:
                leases.bind(catalog, sent.conversation, request.assistant, session)
                terminal_watch.begin(catalog, request, sent, began)
                if text.startswith(BACKGROUND_JOB):  # it ran while the user was free to edit
                    snapshots.mark_author_unknown(catalog, sent.id, None)
            archive.make_permanent(catalog, sent.conversation)
            briefing.drop_queued(catalog, sent.conversation)
            told = briefings.for_outside(project, sent.id, terminal=terminal)
    task.emit(api.TurnStarted(sent.id, sent.conversation))
    mentions = list(dict.fromkeys(of_last_turn + sent.mentions))
    return api.Begun(sent.id, sent.conversation, told, mentions)


@operation
def end_turn(request: api.EndTurn, project: OpenProject, task: Task) -> api.Ended:
    """Record what an outside turn changed, and release its lease."""

    def own_leases() -> list[leases.Lease]:
        session = codec.storable(request.session)
        conversation = leases.conversation_of(project.catalog, request.assistant, session)
        held = leases.held(project.catalog)
        return [
            each for each in held if request.id == each.message or conversation == each.conversation
        ]

    maybe = projects.follow_rename(project, task)  # the turn may have moved the folder
    mentions = [lapses.offer(record, project.root) for record in maybe]
    if own_leases():
        reply = Reply("", lambda _event: None)
        reply.write(Part("text", request.reply))
        reply.close(request.error)
        with writing(project, "a turn is being recorded", task.uncancellable()) as writer:
            for lease in own_leases():
                mentions += turn_end.end_leased(
                    writer, lease, "failed" if request.error else "finished", reply.parts()
                )
                if not request.error and (
                    queued := terminal_watch.next_turn(writer, lease, request.turn)
                ):
                    mentions += _begin_queued(writer, queued, lease.conversation)
    elif request.turn and not request.error:
        _record_unannounced(request, project, task)
    return api.Ended(mentions)


def _begin_queued(writer: Writer, request: api.BeginTurn, conversation: str) -> list[str]:
    """Begin the turn of a prompt that waited, as no hook will. The agent waits for this one."""
    began, enabled = time.time(), writer.project.preferences().checkpoints.enabled
    try:
        scan, mentions = checkpoint.save_and_scan(writer, enabled=enabled)
    except FlagpostError:  # it can no longer be blocked, and this says what is missing
        scan, mentions = checkpoint.save_and_scan(writer, anyway=True)
    text = codec.storable(_shown(request.text))
    with writer.catalog.transaction():
        sent = checkpoint.add_message(writer, "prompt", text, conversation, scan, mentions)
        leases.grant(writer.catalog, sent.id, request.assistant, None)
        terminal_watch.begin(writer.catalog, request, sent, began)
    return sent.mentions


def _record_unannounced(request: api.EndTurn, project: OpenProject, task: Task) -> None:
    """Store the work of a turn whose beginning was not heard of, so that it is not the user's."""
    session = codec.storable(request.session)
    conversation = leases.conversation_of(project.catalog, request.assistant, session)
    terminal = terminals.get(project.catalog, conversation)
    known = [each.message for each in terminal.prompts if each.message] if terminal else []
    if known and project.preferences().checkpoints.enabled and not project.is_busy():
        with writing(project, "a turn is being recorded", task.uncancellable()) as writer:
            scan = writer.scan()
            with writer.catalog.transaction():
                result = writer.record(scan, "result", "After a turn with no prompt")
                snapshots.mark_author_unknown(writer.catalog, result, known[-1])


@operation
def stop(request: api.Stop, project: OpenProject, task: Task) -> api.Done:
    """Stop this process's turn, or else end the turns that hooks began, or else the load check."""
    if turn := project.turn:
        turn.stop.set()
    elif leases.held(project.catalog):
        with writing(project, "a turn is being recorded", task.uncancellable()) as writer:
            for lease in leases.held(writer.catalog):
                turn_end.end_leased(writer, lease, "stopped", [])
    elif project.is_busy():
        raise FlagpostError("The running turn was not started here; stop it where it was started.")
    else:
        project.load_check.stop()
    return api.Done()
