"""What an agent calls: its updates become a reply's parts, and its questions go to the user."""

import asyncio
import json
import time
from typing import Any

from acp import schema
from msgspec.structs import replace

from flagpost.assistants.reply import Reply
from flagpost.base.values import Choice, Part

_MARKS = {"pending": "[ ] ", "in_progress": "[>] ", "completed": "[x] "}
_TOOL_TEXT, _ASKED_TEXT, _SHORT_TITLE = 4000, 20_000, 60


class Modes:
    """An agent offers its modes directly, or as one of its configuration options."""

    def __init__(self) -> None:
        self.available: list[Choice] = []
        self.current: str | None = None
        self.option: str | None = None

    def announced_in(self, text: str) -> str | None:
        """Gemini CLI tells of a new mode in a chunk of its reply."""
        return next((m.id for m in self.available if text == f"[MODE_UPDATE] {m.id}"), None)

    def learn(self, answer: object) -> None:
        if state := getattr(answer, "modes", None):
            self.current, self.option = state.current_mode_id, None
            self.available = [
                Choice(mode.id, mode.name, description=mode.description or "")
                for mode in state.available_modes
            ]
            return
        for option in getattr(answer, "config_options", None) or ():
            if option.category == "mode" and isinstance(option, schema.SessionConfigOptionSelect):
                flat = [o for group in option.options for o in getattr(group, "options", [group])]
                self.current, self.option = option.current_value, option.id
                self.available = [
                    Choice(o.value, o.name, description=o.description or "") for o in flat
                ]


def _text_of(block: Any) -> str:
    return str(getattr(block, "text", None) or getattr(block, "uri", None) or f"[{block.type}]")


def _details(call: Any, most: int = _TOOL_TEXT) -> str:
    pieces = [
        _text_of(each.content) if each.type == "content" else f"{each.path}\n{each.new_text}"
        for each in call.content or ()
        if each.type in ("content", "diff")
    ]
    given = call.raw_input if isinstance(call.raw_input, dict) else {}
    lines = [f"{k}: {v if isinstance(v, str) else json.dumps(v)}" for k, v in given.items()]
    # A user who is asked about a command must see all of it, and a title may be its only copy.
    long_title = [call.title] if len(call.title or "") > _SHORT_TITLE else []
    text = "\n".join([*long_title, *(lines if "command" in given or not pieces else []), *pieces])
    return (
        text if len(text) <= most else f"{text[:most]}\n[… {len(text) - most:,} characters cut …]"
    )


class Client:
    """Runs on the agent's event loop. It offers no files or terminals: agents use the disk."""

    def __init__(self) -> None:
        self.modes = Modes()
        self.heard = time.monotonic()
        self.questions: dict[str, asyncio.Future[str | None]] = {}
        self._session: str | None = None
        self._reply: Reply | None = None
        self._attended = False
        self._asked = 0

    def listen(self, session: str | None, reply: Reply | None, attended: bool) -> None:
        """With no reply, updates are dropped, as is the history that loading a session replays."""
        self._session, self._reply, self._attended = session, reply, attended
        self._withdraw_questions()

    def stop_asking(self) -> None:
        self._attended = False
        self._withdraw_questions()

    def _withdraw_questions(self) -> None:
        for question in self.questions.values():
            if not question.done():
                question.set_result(None)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        self.heard, reply = time.monotonic(), self._reply
        if session_id != self._session:
            return
        match update.session_update:
            case "current_mode_update":
                self.modes.current = update.current_mode_id
            case "config_option_update":
                self.modes.learn(update)
            case "agent_message_chunk":
                text = _text_of(update.content)
                if mode := self.modes.announced_in(text):
                    self.modes.current = mode
                elif reply:
                    reply.write(Part("text", text))
            case "agent_thought_chunk" if reply:
                reply.write(Part("thought", _text_of(update.content)))
            case "plan" if reply:
                lines = (_MARKS[e.status] + " ".join(e.content.split()) for e in update.entries)
                reply.put(Part("plan", "\n".join(lines), id="plan"))
            case "tool_call" | "tool_call_update" if reply:
                known = reply.find(f"tool {update.tool_call_id}")
                old = known or Part("tool", "", f"tool {update.tool_call_id}", "Tool", "pending")
                title, status = (update.title or old.title)[:300], update.status or old.status
                reply.put(
                    replace(old, text=_details(update) or old.text, title=title, status=status)
                )

    async def request_permission(
        self, session_id: str, tool_call: Any, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        """Nothing is granted unless the user picks it."""
        self._asked += 1
        reply, name = self._reply, f"permission {self._asked}"
        choices = tuple(
            Choice(o.option_id, o.name, o.kind.startswith("allow"), lasting="always" in o.kind)
            for o in options
        )
        picked = next((o.option_id for o in options if o.kind == "reject_once"), None)
        if reply:
            call = reply.find(f"tool {tool_call.tool_call_id}") or Part("tool", "", title="A tool")
            title, text = (
                tool_call.title or call.title,
                _details(tool_call, _ASKED_TEXT) or call.text,
            )
            part = Part("permission", text, name, title[:300], "pending", choices)
            if self._attended:
                self.questions[name] = asyncio.get_running_loop().create_future()
                try:
                    picked = await self.questions[name] if reply.put(part) else picked
                except asyncio.CancelledError:  # the agent took its question back
                    reply.put(replace(part, status="refused"))
                    raise
                finally:
                    del self.questions[name]
                    self.heard = time.monotonic()
            allowed = any(choice.allows for choice in choices if choice.id == picked)
            reply.put(replace(part, status="allowed" if allowed else "refused"))
        if picked is None:
            return schema.RequestPermissionResponse(
                outcome=schema.DeniedOutcome(outcome="cancelled")
            )
        chosen = schema.AllowedOutcome(outcome="selected", option_id=picked)  # also for a refusal
        return schema.RequestPermissionResponse(outcome=chosen)
