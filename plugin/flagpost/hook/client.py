"""Sending a request as plain JSON. Other libraries load only if the service must be started."""

import json
import os
import time
from typing import Any

from flagpost.agents import HOOK_SECONDS
from flagpost.base import dial
from flagpost.service import address

# Giving up before the agent does cancels the work, so a late snapshot never passes as the prompt's.
_ANSWER_WITHIN = HOOK_SECONDS - 60


class Failed(Exception):
    """A request did not succeed. The message is for the user."""


def is_known(root: str) -> bool:
    """Return whether this folder is a project that Flagpost already has."""
    if os.path.exists(address.file_for(root)):
        return True
    from pathlib import Path

    from flagpost.machine import registry

    return registry.find(Path(root)) is not None


def call(root: str, request: dict[str, Any]) -> dict[str, Any]:
    """Run a request in the project's service, starting that if need be, and return the result.

    What was done about a crash is added to the result's mentions, or to the failure's message.
    """
    recovered: list[str] = []
    try:
        answer = _ask(root, request, recovered)
        if answer is None:
            _start_service(root)
            answer = _ask(root, request, recovered)
    except (OSError, ValueError) as error:
        failure = f"Flagpost's service did not answer: {error}."
        raise Failed(" ".join([failure, *recovered])) from error
    if answer is None:
        raise Failed("Flagpost's service does not answer.")
    if answer["type"] == "Failure":
        raise Failed(" ".join([answer["message"], *recovered]))
    if recovered:
        answer["mentions"] = [*recovered, *answer.get("mentions", ())]
    return answer


def _start_service(root: str) -> None:
    from pathlib import Path

    from flagpost.errors import FlagpostError
    from flagpost.service import control

    try:
        control.start(Path(root))
    except FlagpostError as error:
        raise Failed(str(error)) from error


def _ask(root: str, request: dict[str, Any], recovered: list[str]) -> dict[str, Any] | None:
    """Send a request and return its answer, or None if it was certainly not run.

    The notices of recoveries are appended to `recovered`.
    """
    if (service := address.read(address.file_for(root))) is None:
        return None
    call = {"token": service.token, "version": service.version, "op": "request", "request": request}
    try:
        connection = dial.connect(service.port, 10)
    except OSError:  # the service has gone, and left its announcement
        return None
    with connection, connection.makefile("rb") as lines:
        try:
            connection.sendall(json.dumps(call).encode() + b"\n")
            if b"Accepted" not in lines.readline(100):
                return None
        except OSError:
            return None
        deadline = time.monotonic() + _ANSWER_WITHIN
        while True:
            connection.settimeout(max(0.001, deadline - time.monotonic()))
            if not (line := lines.readline()):
                raise ConnectionError("it ended unexpectedly")
            answer: dict[str, Any] = json.loads(line)
            if answer["type"] == "Recovered":
                recovered.append(answer["text"])
            elif answer["type"] not in ("Progress", "Recovering", "TurnStarted"):
                return answer
