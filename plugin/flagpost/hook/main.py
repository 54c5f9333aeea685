"""`flagpost hook AGENT`: one event on standard input.

Status 2 blocks a prompt, and after a reply would make the agent go on, so nothing else exits 2.
The user is told things through `systemMessage`, the one channel that all of the agents show.
"""

import json
import os
import sys

from flagpost.agents import ASSISTANTS, INSIDE_TURN
from flagpost.hook import client
from flagpost.machine import data_path

_BLOCK = 2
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
    hooks = agent.hooks
    try:
        event = json.loads(sys.stdin.buffer.read(_MAX_EVENT))
        kind = event["hook_event_name"]
        folder = os.path.realpath(os.environ.get(hooks.start_variable) or event.get("cwd") or ".")
    except (ValueError, KeyError, TypeError, RecursionError):
        print("Flagpost's hook was not given an event that it can read.", file=sys.stderr)
        return 1
    # A subagent's events carry the session of the turn that it works for.
    inside_a_turn = os.environ.get(INSIDE_TURN) or event.get("agent_id")
    if inside_a_turn or not (root := _find_project(folder, hooks.settings)):
        return 0
    turn = {"assistant": name, "session": str(event.get("session_id") or "")}
    if kind == hooks.prompt_event:
        return _begin_turn(root, kind, str(event.get("prompt") or ""), turn)
    cut_short = kind in hooks.cut_short_events
    if kind == hooks.reply_event or cut_short:
        reply = str(event.get(hooks.reply_key) or "")
        error = f"{agent.title} did not finish this turn." if cut_short else None
        return _end_turn(root, {"reply": reply, "error": error, **turn})
    return 0


def _answer(sentences: list[str], **fields: object) -> int:
    """Print the hook's one JSON answer, unless it would be empty, and return the exit status."""
    if sentences:
        text = "\n".join(sentences)
        fields["systemMessage"] = text if text.startswith("Flagpost") else f"Flagpost: {text}"
    if fields:
        print(json.dumps(fields))
    return 0


def _end_turn(root: str, turn: dict[str, str | None]) -> int:
    try:
        return _answer(client.call(root, {"type": "EndTurn", **turn})["mentions"])
    except client.Failed as error:
        return _answer([f"Flagpost could not record what this turn changed. {error}"])


def _find_project(folder: str, settings: str) -> str | None:
    """Return the nearest folder upward that is a known project, and has this agent's hook."""
    while True:
        try:
            with open(os.path.join(folder, settings), "rb") as file:
                if b"flagpost" in file.read() and client.is_known(folder):
                    return folder
        except OSError:
            pass  # most folders have no such file
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def _begin_turn(root: str, kind: str, prompt: str, turn: dict[str, str]) -> int:
    """Take the prompt's checkpoint. If that fails, block the prompt, but only once."""
    request = {"type": "BeginTurn", "text": prompt, "hook": os.getpid(), **turn}
    blocked = _BlockedPrompt(root, prompt)
    was_blocked = blocked.forget()
    try:
        begun = client.call(root, request)  # also the second time, as the cause may be gone
    except client.Failed as cause:
        if not was_blocked and blocked.remember():
            return _block(
                f"Flagpost could not take a checkpoint, so the prompt was not sent. {cause} "
                "Send the same prompt again to go on without one."
            )
        try:
            begun = client.call(root, {**request, "anyway": True})
        except client.Failed as error:
            return _answer([f"Flagpost took no checkpoint. {error}"])
    if briefing := begun["briefing"]:
        output = {"hookEventName": kind, "additionalContext": briefing}
        return _answer(begun["mentions"], hookSpecificOutput=output)
    return _answer(begun["mentions"])


def _block(reason: str) -> int:
    """Tell the agent not to send the prompt, and return the exit status for that."""
    if sys.platform == "win32":  # PowerShell turns status 2 into 1, which blocks nothing
        print(json.dumps({"decision": "block", "reason": reason}))
        return 0
    print(reason, file=sys.stderr)
    return _BLOCK


class _BlockedPrompt:
    """The record that a prompt was blocked: an empty file named for it.

    It is outside the store, which may be what failed.
    """

    def __init__(self, root: str, prompt: str) -> None:
        self._folder = os.path.join(data_path.data_path(), "blocked")
        self._key = json.dumps([root, prompt]).encode()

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
            pass  # this prompt was not blocked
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
