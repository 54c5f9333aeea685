"""How each assistant words a hook's event, and how it wants to be answered."""

import json
import os
import sys
from typing import Any, NamedTuple

from flagpost.agents import ASSISTANTS, HookSpec

_BLOCK = 2
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"  # on Windows an event may come with several


class Event(NamedTuple):
    """A hook's event, in the same words for every assistant."""

    assistant: str
    hooks: HookSpec
    kind: str  # one of the events of `hooks`, unless it is unknown
    session: str
    folders: list[str]  # where the project may be, the likeliest first
    fields: dict[str, Any]  # all that the assistant sent


def read(name: str, data: bytes) -> Event:
    """Parse what was sent to the hook that is set up for the assistant of this name."""
    fields = json.loads(data.lstrip(_BYTE_ORDER_MARK))
    kind = fields["hook_event_name"]
    hooks = ASSISTANTS[name].hooks
    assert hooks is not None
    named = (os.environ.get(hooks.start_variable), fields.get("cwd"))
    folders = [os.path.realpath(each) for each in named if each] or [os.path.realpath(".")]
    return Event(name, hooks, kind, str(fields.get("session_id") or ""), folders, fields)


def answer(event: Event, sentences: list[str], briefing: str = "") -> int:
    """Tell the user these sentences and the assistant its briefing, and return the exit status."""
    fields: dict[str, object] = {}
    if briefing:
        fields["hookSpecificOutput"] = {"hookEventName": event.kind, "additionalContext": briefing}
    if sentences:
        text = "\n".join(sentences)
        fields["systemMessage"] = text if text.startswith("Flagpost") else f"Flagpost: {text}"
    if fields:
        print(json.dumps(fields))
    return 0


def block(event: Event, reason: str) -> int:
    """Tell the assistant not to send the prompt, and return the exit status for that."""
    if sys.platform == "win32":  # PowerShell turns status 2 into 1, which blocks nothing
        print(json.dumps({"decision": "block", "reason": reason}))
        return 0
    print(reason, file=sys.stderr)
    return _BLOCK
