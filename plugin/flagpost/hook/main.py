"""`flagpost hook AGENT`: one event on standard input.

Status 2 blocks a prompt, and after a reply would make the agent go on, so nothing else exits 2.
"""

import json
import os
import sys

from flagpost.agents import AGENTS, INSIDE_TURN
from flagpost.hook import client
from flagpost.machine import data_path

_BLOCK = 2
_MAX_EVENT = 32 * 2**20


def run(arguments: list[str]) -> int:
    name, *options = arguments or [""]
    if name not in AGENTS or (options and (len(options) != 2 or options[0] != "--data")):
        print(f"Usage: flagpost hook {'|'.join(AGENTS)} [--data FOLDER]", file=sys.stderr)
        return int(arguments not in (["--help"], ["-h"]))
    if options:
        data_path.adopt(options[1])
    agent = AGENTS[name]
    try:
        event = json.loads(sys.stdin.buffer.read(_MAX_EVENT))
        kind = event["hook_event_name"]
        folder = os.path.realpath(os.environ.get(agent.start_variable) or event.get("cwd") or ".")
    except (ValueError, KeyError, TypeError, RecursionError):
        print("Flagpost's hook was not given an event that it can read.", file=sys.stderr)
        return 1
    # A subagent's events carry the session of the turn that it works for.
    inside_a_turn = os.environ.get(INSIDE_TURN) or event.get("agent_id")
    if inside_a_turn or not (root := _project(folder, agent.settings)):
        return 0
    turn = {"assistant": name, "session": str(event.get("session_id") or "")}
    if kind == agent.events[0]:
        return _begin(root, kind, str(event.get("prompt") or ""), turn)
    if kind in (agent.events[1], *agent.cut_short):
        error = f"{agent.title} did not finish this turn." if kind in agent.cut_short else None
        return _end(root, {"reply": str(event.get(agent.reply_key) or ""), "error": error, **turn})
    return 0


def _end(root: str, turn: dict[str, str | None]) -> int:
    try:
        client.call(root, {"type": "EndTurn", **turn})
    except client.Failed as error:
        print(f"Flagpost could not record what this turn changed. {error}", file=sys.stderr)
        return 1
    return 0


def _project(folder: str, settings: str) -> str | None:
    """The nearest folder upward that is a known project, and has this agent's hook."""
    while True:
        try:
            with open(os.path.join(folder, settings), "rb") as file:
                if b"flagpost" in file.read() and client.is_known(folder):
                    return folder
        except OSError:
            pass
        if folder == (folder := os.path.dirname(folder)):
            return None


def _begin(root: str, kind: str, prompt: str, turn: dict[str, str]) -> int:
    request = {"type": "BeginTurn", "text": prompt, "hook": os.getpid(), **turn}
    blocked = _Blocked(root, prompt)
    again = blocked.take()
    try:
        begun = client.call(root, request)  # also the second time, as the cause may be mended
    except client.Failed as cause:
        if not again and blocked.remember():
            return _block(
                f"Flagpost could not take a checkpoint, so the prompt was not sent. {cause} "
                "Send the same prompt again to go on without one."
            )
        try:
            begun = client.call(root, {**request, "anyway": True})
        except client.Failed as error:
            print(f"Flagpost took no checkpoint. {error}", file=sys.stderr)
            return 0
    if briefing := begun["briefing"]:
        told = {"hookEventName": kind, "additionalContext": briefing}
        print(json.dumps({"hookSpecificOutput": told}))
    return 0


def _block(reason: str) -> int:
    if sys.platform == "win32":  # PowerShell turns status 2 into 1, which blocks nothing
        print(json.dumps({"decision": "block", "reason": reason}))
        return 0
    print(reason, file=sys.stderr)
    return _BLOCK


class _Blocked:
    """An empty file named for the prompt. It is outside the store, which may be what failed."""

    def __init__(self, root: str, prompt: str) -> None:
        self._folder = os.path.join(data_path.data_path(), "blocked")
        self._key = json.dumps([root, prompt]).encode()

    def _file(self) -> str:
        import hashlib

        return os.path.join(self._folder, hashlib.sha256(self._key).hexdigest()[:32])

    def take(self) -> bool:
        try:
            if os.listdir(self._folder):
                os.remove(self._file())
                return True
        except OSError:
            pass
        return False

    def remember(self) -> bool:
        """If this fails, blocking would block forever."""
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            open(self._file(), "wb").close()
        except OSError:
            return False
        return True
