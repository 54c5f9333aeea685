"""The two ends of a turn that runs outside Flagpost, called by a prompt hook or a script."""

import contextlib

import psutil

from flagpost import api
from flagpost.agents import AGENTS, INSIDE_TURN
from flagpost.assistants.reply import Reply
from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.base.values import Part
from flagpost.errors import FlagpostError
from flagpost.operations.turns import checkpoint
from flagpost.runtime import turn_end
from flagpost.runtime.access import writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject
from flagpost.store.catalog import Catalog
from flagpost.timeline import archive, briefing, ids, leases, messages


def _is_driven_by_flagpost(catalog: Catalog, hook: int) -> bool:
    """Hooks fire under ACP too. An agent may hide its environment from them, so ask the agent."""
    leased = {lease.message for lease in leases.held(catalog)}
    if all(row.id in leased for row in messages.running(catalog)):
        return False
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(hook).parents():
            with contextlib.suppress(psutil.Error):
                if INSIDE_TURN in process.environ():
                    return True
    return False


@operation
def begin(request: api.BeginTurn, project: OpenProject, task: Task) -> api.Begun:
    terminal, session = request.assistant in AGENTS, codec.storable(request.session)
    # A terminal agent has the whole prompt, so its length need not cost it the checkpoint.
    text = checkpoint.check_text(request.text[: api.MAX_PROMPT] if terminal else request.text)
    if request.hook and _is_driven_by_flagpost(project.catalog, request.hook):
        return api.Begun("", "", "")
    enabled = project.preferences().checkpoints.enabled
    ids.conversation(project.catalog, request.conversation)
    with (
        checkpoint.failing_as_not_sent(),
        writing(project, "a checkpoint is being taken", task) as writer,
    ):
        catalog = writer.catalog
        if terminal:
            conversation = leases.conversation_of(catalog, request.assistant, session)
        else:
            conversation = ids.conversation(catalog, request.conversation)
        for lease in leases.held(catalog):
            if lease.conversation == conversation:  # its turn was cancelled, or this would not come
                turn_end.end_leased(writer, lease, "stopped", [])
        scan, mentions = checkpoint.prepare(writer, enabled=enabled, anyway=request.anyway)
        task.check()
        told = briefing.pending(catalog, conversation)
        with catalog.transaction():
            sent = checkpoint.add_message(
                writer, "prompt", text, conversation or "new", scan, mentions
            )
            leases.grant(catalog, sent.id, request.assistant, request.pid)
            if terminal:
                leases.bind(catalog, sent.conversation, request.assistant, session)
            archive.make_permanent(catalog, sent.conversation)
            briefing.clear(catalog, sent.conversation)
    task.emit(api.TurnStarted(sent.id, sent.conversation))
    return api.Begun(sent.id, sent.conversation, briefing.preamble(told))


@operation
def end(request: api.EndTurn, project: OpenProject, task: Task) -> api.Done:
    def own_leases() -> list[leases.Lease]:
        session = codec.storable(request.session)
        conversation = leases.conversation_of(project.catalog, request.assistant, session)
        held = leases.held(project.catalog)
        return [
            each for each in held if request.id == each.message or conversation == each.conversation
        ]

    if own_leases():
        reply = Reply("", lambda _event: None)
        reply.write(Part("text", request.reply))
        reply.close(request.error)
        with writing(project, "a turn is being recorded", task.uncancellable()) as writer:
            for lease in own_leases():
                turn_end.end_leased(
                    writer, lease, "failed" if request.error else "finished", reply.parts()
                )
    return api.Done()


@operation
def stop(request: api.Stop, project: OpenProject, task: Task) -> api.Done:
    if turn := project.turn:
        turn.stop.set()
    elif leases.held(project.catalog):
        with writing(project, "a turn is being recorded", task.uncancellable()) as writer:
            for lease in leases.held(writer.catalog):
                turn_end.end_leased(writer, lease, "stopped", [])
    elif project.is_busy():
        raise FlagpostError("The running turn was not started here; stop it where it was started.")
    return api.Done()
