"""How each assistant words a hook's event, and how it wants to be answered."""

import json
import os
import sys
from typing import Any, NamedTuple

from flagpost.agents import ASSISTANTS, HookSpec
from flagpost.hook import copilot_log, finding, handover

_BLOCK = 2
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"  # on Windows an event may come with several
# These also run Claude Code's hooks. Each has a field whose value tells its events apart.
_BORROWERS = {"copilot": "timestamp", "cursor": "generation_id"}
_CURSOR_NAMES = {
    "UserPromptSubmit": "beforeSubmitPrompt",
    "Stop": "stop",
    "SessionEnd": "sessionEnd",
}


class Event(NamedTuple):
    """A hook's event, in the same words for every assistant."""

    assistant: str
    hooks: HookSpec
    kind: str  # one of the events of `hooks`, unless it is unknown
    session: str
    folders: list[str]  # where the project may be, the likeliest first
    fields: dict[str, Any]  # all that the assistant sent


def _hooks_of(name: str) -> HookSpec:
    hooks = ASSISTANTS[name].hooks
    assert hooks is not None
    return hooks


def _sender(name: str, fields: dict[str, Any]) -> str:
    """Return the assistant that ran the hook which is set up under this name.

    A variable alone does not tell, as one assistant may have been started from another's shell.
    """
    if name == "claude" and "cursor_version" in fields:
        return "cursor"
    if name == "claude" and "timestamp" in fields and os.environ.get("COPILOT_PROJECT_DIR"):
        return "copilot"
    return name


def read(name: str, data: bytes) -> Event:
    """Parse what was sent to the hook that is set up for the assistant of this name."""
    fields = json.loads(data.lstrip(_BYTE_ORDER_MARK))
    kind = fields["hook_event_name"]
    sender = _sender(name, fields)
    hooks = _hooks_of(sender)._replace(settings=_hooks_of(name).settings)
    session = fields.get("session_id")
    named = [os.environ.get(hooks.start_variable), fields.get("cwd")]
    if sender == "cursor":
        kind = _CURSOR_NAMES.get(kind, kind)
        session = fields.get("conversation_id") or session
        named += fields.get("workspace_roots") or ()
    folders = [os.path.realpath(each) for each in named if each] or [os.path.realpath(".")]
    return Event(sender, hooks, kind, str(session or ""), folders, fields)


def is_duplicate(event: Event) -> bool:
    """Return whether another hook has this event, as its sender ran both its own and Claude Code's.

    The first to come takes it, since either of the two may be switched off or broken.
    """
    identity = event.fields.get(_BORROWERS.get(event.assistant, ""))
    if not identity or event.kind not in (event.hooks.prompt_event, event.hooks.reply_event):
        return False
    files = (_hooks_of(name).settings for name in ("claude", event.assistant))
    if not all(finding.is_hooked(event.folders, file) for file in files):
        return False
    prompt = str(event.fields.get("prompt"))
    return handover.is_second(event.session, event.kind, str(identity), prompt)


def with_reply(event: Event) -> Event:
    """Give the event that ends a turn its text and outcome, if its sender puts those elsewhere."""
    hooks, fields = event.hooks, event.fields
    if event.kind == hooks.text_event:
        handover.leave(str(fields.get(hooks.reply_key) or ""), event.session, "reply")
    if event.kind not in (hooks.reply_event, *hooks.cut_short_events):
        return event
    if event.assistant == "copilot":
        text = copilot_log.last_reply(fields)
    elif hooks.text_event:
        text = handover.take(event.session, "reply")
    else:
        return event
    kind = hooks.cut_short_events[0] if fields.get("status") in ("aborted", "error") else event.kind
    return event._replace(kind=kind, fields={**fields, hooks.reply_key: text})


def answer(event: Event, sentences: list[str], briefing: str = "") -> int:
    """Tell the user these sentences and the assistant its briefing, and return the exit status."""
    fields: dict[str, object] = {}
    if event.assistant == "cursor" and event.kind == event.hooks.prompt_event:
        fields["continue"] = True
    if briefing and event.assistant == "cursor":
        fields["additional_context"] = briefing
    elif briefing and event.assistant == "copilot":
        fields["additionalContext"] = briefing
    elif briefing:
        fields["hookSpecificOutput"] = {"hookEventName": event.kind, "additionalContext": briefing}
    if sentences:
        text = "\n".join(sentences)
        fields["systemMessage"] = text if text.startswith("Flagpost") else f"Flagpost: {text}"
    if fields:
        print(json.dumps(fields))
    return 0


def block(event: Event, reason: str) -> int:
    """Tell the assistant not to send the prompt, and return the exit status for that."""
    if event.assistant == "cursor":
        print(json.dumps({"continue": False, "user_message": reason}))
        return 0
    # PowerShell, and the guard on a hook's line, turn status 2 into 1, which blocks nothing.
    if sys.platform == "win32" or event.hooks.failure_blocks or event.hooks.layout != "grouped":
        print(json.dumps({"decision": "block", "reason": reason}))
        return 0
    print(reason, file=sys.stderr)
    return _BLOCK
