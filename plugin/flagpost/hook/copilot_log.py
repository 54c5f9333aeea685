"""Reading a reply from Copilot CLI's private log of a session, as its events carry none."""

import json
import os

_TAIL = 2**20


def last_reply(log: object) -> str:
    """Return what was last said since the last prompt, or nothing if the log cannot be read."""
    try:
        with open(str(log), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL))
            lines = file.read(_TAIL).splitlines()
    except (OSError, ValueError):  # the turn is recorded without its text
        return ""
    for line in reversed(lines):
        try:
            entry = json.loads(line)
            if entry["type"] == "user.message":
                break
            if entry["type"] == "assistant.message":
                text = entry["data"]["content"]
                return text if isinstance(text, str) else ""
        except (ValueError, LookupError, TypeError, RecursionError):  # cut off, or a new format
            continue
    return ""
