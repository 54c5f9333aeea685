"""The one turn runner: checkpoint, then the assistant, then a record of what it changed."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from flagpost import api
from flagpost.agents import INSIDE_TURN
from flagpost.assistants import presets
from flagpost.assistants.clear import Clear
from flagpost.assistants.reply import Assistant, Reply
from flagpost.assistants.sample import SampleAssistant
from flagpost.assistants.shell import Shell
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import name_list, printable
from flagpost.base.task import Task
from flagpost.base.values import MessageKind, Outcome, Part
from flagpost.errors import FlagpostError, StoreError
from flagpost.operations.machine import projects
from flagpost.operations.review.check import turn_problems
from flagpost.operations.turns import checkpoint
from flagpost.runtime import receipts
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject, Turn
from flagpost.runtime.prompting import AcpAssistant
from flagpost.runtime.turn_end import end_turn
from flagpost.setup import demo
from flagpost.timeline import ids, messages, sessions

NO_ASSISTANT = (
    "No assistant is connected, so this was kept as a note. Choose one under the message box "
    "(the preference is assistant.name), or start with ! to run a command."
)
_SAVE_REPLY_EVERY = 1.0


@operation
def send(request: api.Send, project: OpenProject, task: Task) -> api.Sent:
    """Choose who answers the text, take the checkpoint, and run the turn."""
    text = checkpoint.check_text(request.text).strip()
    if not text.removeprefix("!").strip():
        raise FlagpostError("There is nothing to send; type a prompt, or ! and a command.")
    projects.follow_or_offer(project, task)
    settings = project.preferences()
    ids.check_conversation(project.catalog, request.conversation)
    if missing := [each for each in request.attachments if not os.path.exists(each)]:
        raise FlagpostError(f"The attachment {printable(missing[0])} is not there.")
    assistant: Assistant
    kind: MessageKind
    if text.startswith("!"):
        kind, assistant = "shell", Shell(project.root, {**request.environment, INSIDE_TURN: "1"})
    elif demo.is_suggestion(project.root, text):
        kind, assistant = "prompt", SampleAssistant(project.root)
    elif name := request.assistant or settings.assistant.name:
        launch = presets.find(name, settings.assistant.command, request.environment)
        kind, assistant = "prompt", AcpAssistant(project, launch, request)
        if sessions.is_clear(text):
            assistant = Clear()
    else:
        return _begin(request, "note", text, settings.checkpoints.enabled, project, task)
    with marking_busy(project, "a turn is running", task):
        project.refuse_while_working_outside()
        sent = _begin(request, kind, text, settings.checkpoints.enabled, project, task)
        sent = _run(assistant, text, sent, project, task)
    if request.check:
        # The turn is recorded, so neither a failure nor Ctrl+C may take its answer away.
        with log_and_continue("A turn was not checked", FlagpostError, OSError):
            checking = task.uncancellable() if sent.outcome == "stopped" else task
            found = turn_problems(api.TurnProblems(sent.id), project, checking)
            return msgspec.structs.replace(sent, problems=found.problems)
    return sent


def _begin(
    request: api.Send, kind: MessageKind, text: str, enabled: bool, project: OpenProject, task: Task
) -> api.Sent:
    """Take the checkpoint, and add the user's message."""
    with (
        checkpoint.failing_as_not_sent(),
        writing(project, "a checkpoint is being taken", task) as writer,
    ):
        scan, mentions = checkpoint.save_and_scan(writer, enabled=enabled, anyway=request.anyway)
        if kind == "note":
            mentions.append(NO_ASSISTANT)
        if request.attachments and kind == "prompt":
            names = [os.path.basename(each) for each in request.attachments]
            mentions.append(f"Attached: {name_list(names, 10)}.")
        task.check()
        sent = checkpoint.add_message(writer, kind, text, request.conversation, scan, mentions)
        if kind != "note":
            with log_and_continue("A turn's receipt was not written", StoreError):
                receipts.write(writer.catalog, task.ticket, sent)
        return sent


def _run(
    assistant: Assistant, text: str, sent: api.Sent, project: OpenProject, task: Task
) -> api.Sent:
    """Let the assistant answer, and record the turn however it ends."""
    reply = Reply(sent.id, task.emit)
    project.turn = Turn(reply, task.cancel)
    task.turn_started = True
    failure = None
    outcome: Outcome = "stopped"
    try:
        with _saving_periodically(reply, project):
            task.emit(api.TurnStarted(sent.id, sent.conversation))
            assistant.answer(text, reply, task.cancel)
        outcome = "stopped" if task.cancel.is_set() else "finished"
    except FlagpostError as error:
        outcome, failure = "failed", str(error)
    finally:
        try:
            reply.close(failure)
            activity = "a turn is being recorded"
            with writing(project, activity, task.uncancellable(), math.inf) as writer:
                row = messages.get(writer.catalog, sent.id)
                assert row, "a busy conversation is never deleted"
                result = end_turn(writer, row, outcome, reply.parts())
        finally:
            project.turn = None
    return msgspec.structs.replace(
        sent,
        outcome=outcome,
        changes=result.changes,
        skipped=list(dict.fromkeys(sent.skipped + result.skipped)),
        mentions=sent.mentions + result.mentions,
    )


@contextmanager
def _saving_periodically(reply: Reply, project: OpenProject) -> Iterator[None]:
    """Save the reply each second, so that a crash keeps it and other processes can read it."""
    ended = threading.Event()

    def save() -> None:
        saved: list[Part] = []
        while not ended.wait(_SAVE_REPLY_EVERY):
            if (parts := reply.parts()) != saved:
                with (
                    log_and_continue("A growing reply was not saved", FlagpostError, OSError),
                    project.locks().writer.held("a reply is being saved", Task(), 0),
                ):
                    project.attach()
                    messages.set_reply(project.catalog, reply.id, parts)
                    saved = parts

    thread = threading.Thread(target=save)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
