"""A request as plain JSON. Other libraries load only when there is no service to send it to."""

import json
import os
import socket
import time
from typing import Any

from flagpost.agents import HOOK_SECONDS
from flagpost.service import address

# Giving up before the agent does cancels the work, so a late snapshot never passes as the prompt's.
_SECONDS = HOOK_SECONDS - 60


class Failed(Exception):
    pass


def is_known(root: str) -> bool:
    if os.path.exists(address.file_for(root)):
        return True
    from pathlib import Path

    from flagpost.machine import registry

    return registry.find(Path(root)) is not None


def call(root: str, request: dict[str, Any]) -> dict[str, Any]:
    try:
        answer = _ask(root, request) or _ask(_started(root), request)
    except (OSError, ValueError) as error:
        raise Failed(f"Flagpost's service did not answer: {error}.") from error
    if answer is None or answer["type"] == "Failure":
        raise Failed(answer["message"] if answer else "Flagpost's service does not answer.")
    return answer


def _started(root: str) -> str:
    from pathlib import Path

    from flagpost.errors import FlagpostError
    from flagpost.service import control

    try:
        control.start(Path(root))
    except FlagpostError as error:
        raise Failed(str(error)) from error
    return root


def _ask(root: str, request: dict[str, Any]) -> dict[str, Any] | None:
    """None means that the request was certainly not run."""
    if (service := address.read(address.file_for(root))) is None:
        return None
    call = {"token": service.token, "version": service.version, "op": "request", "request": request}
    with socket.socket() as connection, connection.makefile("rb") as lines:
        try:
            connection.settimeout(10)
            connection.connect(("127.0.0.1", service.port))
            connection.sendall(json.dumps(call).encode() + b"\n")
            if b"Accepted" not in lines.readline(100):
                return None
        except OSError:
            return None
        deadline = time.monotonic() + _SECONDS
        while True:
            connection.settimeout(max(0.001, deadline - time.monotonic()))
            if not (line := lines.readline()):
                raise ConnectionError("it ended unexpectedly")
            answer: dict[str, Any] = json.loads(line)
            if answer["type"] not in ("Progress", "TurnStarted"):
                return answer
