"""What an agent calls: its updates become a reply's parts, and its questions go to the user."""

import asyncio
import json
import time
from collections import defaultdict
from typing import Any

from acp import schema
from msgspec.structs import replace

from flagpost.assistants.acp_state import SessionState
from flagpost.assistants.reply import Reply
from flagpost.base.values import Choice, Part, ProposedEdit

_MARKS = {"pending": "[ ] ", "in_progress": "[>] ", "completed": "[x] "}
# Limits, in characters.
_TOOL_TEXT = 4000
_PERMISSION_TEXT = 20_000
_PROPOSED_EDITS = 200_000
_SHORT_TITLE = 60
_MAX_TITLE = 300

_MODE_UPDATE = "[MODE_UPDATE] "  # Gemini CLI announces a new mode in its reply's text


def _text_of(block: Any) -> str:
    return str(getattr(block, "text", None) or getattr(block, "uri", None) or f"[{block.type}]")


def _describe_call(call: Any, limit: int = _TOOL_TEXT) -> str:
    """Return the text to show for a tool call: its content, and its arguments where they matter."""
    content = [
        _text_of(each.content) if each.type == "content" else f"{each.path}\n{each.new_text}"
        for each in call.content or ()
        if each.type in ("content", "diff")
    ]
    arguments = call.raw_input if isinstance(call.raw_input, dict) else {}
    lines = []
    # A user who is asked about a command must see all of it, and a title may be its only copy.
    if len(call.title or "") > _SHORT_TITLE:
        lines.append(call.title)
    if "command" in arguments or not content:
        for name, value in arguments.items():
            lines.append(f"{name}: {value if isinstance(value, str) else json.dumps(value)}")
    text = "\n".join(lines + content)
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[… {len(text) - limit:,} characters cut …]"


def _proposed_edits(call: Any) -> tuple[ProposedEdit, ...]:
    """Return the edits in a tool call: all of them, or none if they are too long."""
    diffs = [each for each in call.content or () if each.type == "diff"]
    if sum(len(each.old_text or "") + len(each.new_text) for each in diffs) > _PROPOSED_EDITS:
        return ()
    return tuple(ProposedEdit(each.path, each.old_text, each.new_text) for each in diffs)


def _show_tool_call(reply: Reply, update: Any) -> None:
    """Add a tool call to the reply, or update it. An update gives only what has changed."""
    part_id = f"tool {update.tool_call_id}"
    old = reply.find(part_id) or Part("tool", "", part_id, "Tool", "pending")
    text = _describe_call(update) or old.text
    title = (update.title or old.title)[:_MAX_TITLE]
    reply.put(replace(old, text=text, title=title, status=update.status or old.status))


class Client:
    """The client's half of ACP, which runs on the agent's event loop.

    It offers no files or terminals: agents use the disk.
    """

    def __init__(self) -> None:
        self.sessions: defaultdict[str | None, SessionState] = defaultdict(SessionState)
        self.last_activity = time.monotonic()
        self.questions: dict[str, asyncio.Future[str | None]] = {}
        self._session: str | None = None
        self._reply: Reply | None = None
        self._attended = False
        self._question_count = 0
        self._edits: dict[str, tuple[ProposedEdit, ...]] = {}  # of unfinished tool calls

    def listen(self, session: str | None, reply: Reply | None, attended: bool) -> None:
        """Send a session's updates to this reply from now on.

        With no reply, updates are dropped, as is the history that loading a session replays.
        """
        self._session = session
        self._reply = reply
        self._attended = attended
        self._edits.clear()
        self._withdraw_questions()

    def stop_asking(self) -> None:
        self._attended = False
        self._withdraw_questions()

    def _withdraw_questions(self) -> None:
        for question in self.questions.values():
            if not question.done():
                question.set_result(None)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        self.last_activity = time.monotonic()
        # A session's state may come before the answer that names the session.
        match update.session_update:
            case "current_mode_update":
                self.sessions[session_id].switch_mode(update.current_mode_id)
            case "config_option_update":
                self.sessions[session_id].read_options(update)
            case "available_commands_update":
                self.sessions[session_id].read_commands(update)
            case "usage_update":
                self.sessions[session_id].read_usage(update)
            case _ if session_id == self._session:
                self._show(update)

    def _show(self, update: Any) -> None:
        reply = self._reply
        match update.session_update:
            case "agent_message_chunk":
                text = _text_of(update.content)
                state = self.sessions[self._session]
                if text.startswith(_MODE_UPDATE) and state.switch_mode(text[len(_MODE_UPDATE) :]):
                    return
                if reply:
                    reply.write(Part("text", text))
            case "agent_thought_chunk" if reply:
                reply.write(Part("thought", _text_of(update.content)))
            case "plan" if reply:
                lines = (_MARKS[e.status] + " ".join(e.content.split()) for e in update.entries)
                reply.put(Part("plan", "\n".join(lines), id="plan"))
            case "tool_call" | "tool_call_update" if reply:
                _show_tool_call(reply, update)
                if update.status in ("completed", "failed"):
                    self._edits.pop(update.tool_call_id, None)
                elif update.content is not None:
                    self._edits[update.tool_call_id] = _proposed_edits(update)

    async def request_permission(
        self, session_id: str, tool_call: Any, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        """Answer an agent that asks for permission. Nothing is granted unless the user picks it."""
        self._question_count += 1
        reply = self._reply
        choices = tuple(
            Choice(o.option_id, o.name, o.kind.startswith("allow"), lasting="always" in o.kind)
            for o in options
        )
        picked = next((o.option_id for o in options if o.kind == "reject_once"), None)
        if reply:
            call = reply.find(f"tool {tool_call.tool_call_id}") or Part("tool", "", title="A tool")
            title = (tool_call.title or call.title)[:_MAX_TITLE]
            text = _describe_call(tool_call, _PERMISSION_TEXT) or call.text
            part = Part(
                "permission", text, f"permission {self._question_count}", title, "pending", choices
            )
            if self._attended:
                edits = _proposed_edits(tool_call)
                if tool_call.content is None:  # a request need not repeat what its call said
                    edits = self._edits.get(tool_call.tool_call_id, ())
                picked = await self._ask_user(reply, replace(part, edits=edits), default=picked)
            allowed = any(choice.allows for choice in choices if choice.id == picked)
            reply.put(replace(part, status="allowed" if allowed else "refused"))
        if picked is None:
            return schema.RequestPermissionResponse(
                outcome=schema.DeniedOutcome(outcome="cancelled")
            )
        chosen = schema.AllowedOutcome(outcome="selected", option_id=picked)  # also for a refusal
        return schema.RequestPermissionResponse(outcome=chosen)

    async def _ask_user(self, reply: Reply, question: Part, default: str | None) -> str | None:
        """Return the choice that the user picks, or `default` if the reply has no room to ask."""
        self.questions[question.id] = asyncio.get_running_loop().create_future()
        try:
            if not reply.put(question):
                return default
            return await self.questions[question.id]
        except asyncio.CancelledError:  # the agent took its question back
            reply.put(replace(question, status="refused", edits=()))
            raise
        finally:
            del self.questions[question.id]
            self.last_activity = time.monotonic()
