"""`flagpost hook AGENT`: one event on standard input.

Status 2 blocks a prompt, and after a reply would make the agent go on, so nothing else exits 2.
"""

import json
import os
import sys

from flagpost.agents import ASSISTANTS, INSIDE_TURN, TASK_NOTIFICATION
from flagpost.hook import client, dialects, finding
from flagpost.hook.dialects import Event, answer, block
from flagpost.machine import data_path

_MAX_EVENT = 32 * 2**20


def run(arguments: list[str]) -> int:
    """Handle the event on standard input, and return the exit status."""
    name, *options = arguments or [""]
    agent = ASSISTANTS.get(name)
    names_data_folder = len(options) == 2 and options[0] == "--data"
    if agent is None or agent.hooks is None or (options and not names_data_folder):
        names = "|".join(name for name, agent in ASSISTANTS.items() if agent.hooks)
        print(f"Usage: flagpost hook {names} [--data FOLDER]", file=sys.stderr)
        return 0 if arguments in (["--help"], ["-h"]) else 1
    if names_data_folder:
        data_path.adopt(options[1])
    try:
        event = dialects.read(name, sys.stdin.buffer.read(_MAX_EVENT))
    except (ValueError, KeyError, TypeError, RecursionError, OSError):
        print("Flagpost took no checkpoint: its hook could not read the event.", file=sys.stderr)
        return 1
    # A subagent's events carry the session of the turn that it works for.
    if os.environ.get(INSIDE_TURN) or event.fields.get("agent_id"):
        return 0
    try:
        return 0 if dialects.is_duplicate(event) else _handle(dialects.with_reply(event))
    except Exception as error:  # no agent shows a traceback
        return answer(
            event, [f"Flagpost's hook failed, so this turn may have no checkpoint: {error}"]
        )


def _handle(event: Event) -> int:
    """Begin or end a turn in the project that the event is about."""
    name, hooks, kind = event.assistant, event.hooks, event.kind
    cut_short = kind in hooks.cut_short_events
    if not (cut_short or kind in (hooks.prompt_event, hooks.reply_event)):
        if "prompt" in event.fields:  # another program runs this agent's hooks, under its own names
            return answer(
                event, [f"Flagpost took no checkpoint: it does not know the event {kind}."]
            )
        return 0
    turn = {"assistant": name, "session": event.session}
    turn["turn"] = str(event.fields.get("prompt_id") or "")
    root = finding.find_project(event.folders, hooks.settings)
    if root is None:
        return _say_not_set_up(event) if kind == hooks.prompt_event else 0
    if not os.path.isdir(root):
        return _say_gone(event, root)
    if kind == hooks.prompt_event:
        return _begin_turn(event, root, str(event.fields.get("prompt") or ""), turn)
    reply = str(event.fields.get(hooks.reply_key) or "")
    error = f"{ASSISTANTS[name].title} did not finish this turn." if cut_short else None
    return _end_turn(event, root, {"reply": reply, "error": error, **turn})


def _say_not_set_up(event: Event) -> int:
    """Tell each session once that a project, such as another worktree, gets no checkpoints."""
    if (root := finding.unprotected_project(event.folders[0])) is None:
        return 0
    told = _Note("told", root, event.session)
    sentence = (
        f"Flagpost takes no checkpoints in {root}, as it is not set up there. "
        f"Run `flagpost setup {event.assistant}` in that folder."
    )
    was_told = told.forget()
    told.remember()
    return answer(event, [] if was_told else [sentence])


def _say_gone(event: Event, root: str) -> int:
    from pathlib import Path

    from flagpost.runtime.whereabouts import gone

    return answer(event, [gone(Path(root))])


def _end_turn(event: Event, root: str, turn: dict[str, str | None]) -> int:
    try:
        return answer(event, client.call(root, {"type": "EndTurn", **turn})["mentions"])
    except client.Failed as error:
        return answer(event, [f"Flagpost could not record what this turn changed. {error}"])


def _begin_turn(event: Event, root: str, prompt: str, turn: dict[str, str]) -> int:
    """Take the prompt's checkpoint. If that fails, block the prompt, but only once."""
    request = {"type": "BeginTurn", "text": prompt, "hook": os.getpid(), **turn}
    request["transcript"] = str(event.fields.get("transcript_path") or "")
    blocked = _Note("blocked", root, prompt)
    was_blocked = blocked.forget()
    try:
        begun = client.call(root, request)  # also the second time, as the cause may be gone
    except client.Failed as cause:
        can_be_resent = not prompt.startswith(TASK_NOTIFICATION)
        if can_be_resent and not was_blocked and blocked.remember():
            return block(
                event,
                f"Flagpost could not take a checkpoint, so the prompt was not sent. {cause} "
                "Send the same prompt again to go on without one.",
            )
        try:
            begun = client.call(root, {**request, "anyway": True})
        except client.Failed as error:
            return answer(event, [f"Flagpost took no checkpoint. {error}"])
    return answer(event, begun["mentions"], begun["briefing"])


class _Note:
    """The record that a prompt was blocked or a session was told: an empty file named for it.

    It is outside the store, which may be what failed.
    """

    def __init__(self, kind: str, root: str, subject: str) -> None:
        self._folder = os.path.join(data_path.data_path(), kind)
        self._key = json.dumps([root, subject]).encode()

    def _file(self) -> str:
        import hashlib

        return os.path.join(self._folder, hashlib.sha256(self._key).hexdigest()[:32])

    def forget(self) -> bool:
        """Remove the record, and return whether there was one."""
        try:
            if os.listdir(self._folder):  # usually empty, which spares importing hashlib
                os.remove(self._file())
                return True
        except OSError:
            pass  # there is no such record
        return False

    def remember(self) -> bool:
        """Write the record, and return whether that worked.

        Without one, blocking would block forever.
        """
        try:
            os.makedirs(self._folder, data_path.private_mode(), exist_ok=True)
            open(self._file(), "wb").close()
        except OSError:
            return False
        return True
