"""Reading what a terminal agent writes about its own session, for what no hook reports.

These files are private to the agents, and change without notice. Whatever is not understood
yields nothing, which leaves the record as the hooks alone would make it.
"""

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

_MAX_READ = 8 * 2**20  # at a time; a longer line is a tool's output
_NOT_UNDERSTOOD = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RuntimeError)


class Prompted(NamedTuple):
    """A prompt began a turn. `anchor` is what a rewind to before it will name."""

    anchor: str
    turn: str = ""  # the agent's own ID for the turn, as in its hooks' events


class Rewound(NamedTuple):
    """The session went back to before the prompt with this anchor, if it has had one."""

    anchor: str
    turn: str = ""  # the turn that shows it, which is not itself rewound


class Unqueued(NamedTuple):
    """A prompt that was typed during a turn will get no turn of its own."""

    text: str


class Interrupted(NamedTuple):
    """The user cancelled the turn."""

    time: float


Entry: TypeAlias = Prompted | Rewound | Unqueued | Interrupted


def _time_of(row: Any) -> float:
    return datetime.fromisoformat(row["timestamp"]).timestamp()


def _claude(row: Any) -> Iterator[Entry]:
    """Read a row of Claude Code's tree, in which a rewind shows as a prompt's second child."""
    if row["type"] == "queue-operation" and row["operation"] in ("remove", "popAll"):
        yield Unqueued(str(row["content"]))
    elif row["type"] == "user" and not (row.get("isSidechain") or row.get("isMeta")):
        content = row["message"]["content"]
        if not isinstance(content, str):
            if any(block["type"] == "tool_result" for block in content):
                return
            content = content[0].get("text", "")
        if content.startswith("[Request interrupted by user"):
            yield Interrupted(_time_of(row))
        else:
            parent, turn = str(row["parentUuid"]), str(row["promptId"])
            yield Rewound(parent, turn)
            yield Prompted(parent, turn)


def _gemini(row: Any) -> Iterator[Entry]:
    if "$rewindTo" in row:
        yield Rewound(str(row["$rewindTo"]))
    elif row["type"] == "info" and row["content"] == "Request cancelled.":
        yield Interrupted(_time_of(row))
    elif row["type"] == "user" and not row["content"][0]["text"].startswith("<session_context>"):
        yield Prompted(str(row["id"]))


READERS: dict[str, Callable[[Any], Iterator[Entry]]] = {"claude": _claude, "gemini": _gemini}


def size(transcript: str) -> int:
    """Return a transcript's length, or 0 if it is not a file yet."""
    try:
        return Path(transcript).stat().st_size if Path(transcript).is_file() else 0
    except (OSError, ValueError):
        return 0


def read(assistant: str, transcript: str, start: int) -> tuple[list[Entry], int]:
    """Return the entries of the whole lines from byte `start` on, and where to go on from."""
    if (end := size(transcript)) <= start:
        return [], end or start  # one that was rewritten shorter is followed from its new end
    try:
        with open(transcript, "rb") as file:
            file.seek(start)
            data = file.read(min(end - start, _MAX_READ))
    except OSError:
        return [], start
    whole = data.rfind(b"\n") + 1 or (len(data) if len(data) == _MAX_READ else 0)
    entries: list[Entry] = []
    for line in data[:whole].splitlines():
        try:
            entries += READERS[assistant](json.loads(line))
        except _NOT_UNDERSTOOD:
            continue
    return entries, start + whole


def idle_since(assistant: str, transcript: str, session: str) -> float:
    """Return when Claude Code began to wait for a prompt, or 0 if it works or does not say.

    Esc before the model's first word is in no transcript, only in the status of its process.
    """
    if assistant != "claude":
        return 0
    statuses = []
    for file in Path(transcript).parent.parent.parent.glob("sessions/*.json"):
        try:
            process = json.loads(file.read_bytes())
            if process["sessionId"] == session:
                # "shell" is idle, with a background job.
                is_idle = process["status"] in ("idle", "shell")
                statuses.append((process["statusUpdatedAt"] / 1000, is_idle))
        except (OSError, *_NOT_UNDERSTOOD):
            continue
    time, is_idle = max(statuses, default=(0, False))
    return time if is_idle else 0
