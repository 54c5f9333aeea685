"""Reading a reply from Copilot CLI's private log of a session, as its events carry none."""

import contextlib
import json
import os
import time
from typing import Any

_TAIL = 2**20
# The log is written about a tenth of a second late.
_TRIES, _PAUSE_SECONDS = 20, 0.05


def _entries(log: str) -> list[Any]:
    with open(log, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
        lines = file.read(_TAIL).splitlines()
    entries = []
    for line in lines:
        with contextlib.suppress(ValueError):  # the first and the last may be cut off
            entries.append(json.loads(line))
    return entries


def _last_said(entries: list[Any]) -> str:
    for entry in reversed(entries):
        if entry["type"] == "user.message":
            break
        if entry["type"] == "assistant.message":
            text = entry["data"]["content"]
            return text if isinstance(text, str) else ""
    return ""


def last_reply(event: dict[str, Any]) -> str:
    """Return what was last said in the turn that this event ends, or nothing if that is unknown."""
    # With no log, or one in a new format, the turn is recorded without its text.
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        for _ in range(_TRIES):
            entries = _entries(str(event["transcript_path"]))
            if entries and entries[-1]["timestamp"] >= event["timestamp"]:
                return _last_said(entries)
            time.sleep(_PAUSE_SECONDS)
    return ""
