"""A running ACP agent, behind calls that block. asyncio stays inside its thread."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar, cast

import acp
from acp import schema

from flagpost.agents import INSIDE_TURN
from flagpost.assistants.acp_client import Client
from flagpost.assistants.acp_pipes import Pipes
from flagpost.assistants.presets import Launch, with_full_path
from flagpost.assistants.reply import Reply
from flagpost.base.logged import log_and_continue
from flagpost.base.values import Part
from flagpost.errors import AssistantError, Cancelled, FlagpostError, cause

T = TypeVar("T")

# Seconds.
CALL_TIMEOUT = 90.0  # for any call but a prompt
SILENCE_TIMEOUT = 1800.0  # with no update during a prompt
STOP_TIMEOUT = 5.0  # for obeying Stop
RECORD_DESCENDANTS_EVERY = 1.0
_POLL = 0.05

_NOT_SIGNED_IN = -32000
_ENDINGS = {
    "max_tokens": "The reply reached the model's length limit.",
    "max_turn_requests": "The turn reached the assistant's limit of steps.",
    "refusal": "The model refused to go on.",
}

# The SDK logs a traceback for each update of a kind that it does not know.
logging.getLogger("acp").addHandler(logging.NullHandler())


class Refused(AssistantError):
    """The agent answered with an error, and is still running."""


class AcpAgent:
    """An agent's process and its sessions.

    Any failure but an error that it answers with ends the process, with all that it started.
    """

    def __init__(
        self, launch: Launch, root: Path, environment: Mapping[str, str], stop: threading.Event
    ) -> None:
        self.launch = launch
        self._root = str(root)
        self._client = Client()
        self.modes = self._client.modes
        self.session: str | None = None
        self._open_sessions: dict[str, str | None] = {}  # the other sessions, each with its mode
        self._closed = threading.Lock()
        self._loop = asyncio.new_event_loop()
        try:
            # npm's shims need `node`, which is usually beside them.
            environment = with_full_path(environment, str(Path(launch.command[0]).parent))
            self._pipes = Pipes(launch.command, root, {**environment, INSIDE_TURN: "1"}, self._loop)
        except (OSError, ValueError) as error:
            self._loop.close()
            raise AssistantError(f"{launch.title} could not be started: {cause(error)}.") from error
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="flagpost-acp", daemon=True
        )
        self._thread.start()
        try:
            initialized = self._call(self._connect(), stop)
            if initialized.protocol_version != acp.PROTOCOL_VERSION:
                raise AssistantError(
                    f"{launch.title} speaks version {initialized.protocol_version} of ACP, "
                    f"and Flagpost version {acp.PROTOCOL_VERSION}; update the older of the two."
                )
        except BaseException:
            self.close()
            raise
        capabilities = initialized.agent_capabilities or schema.AgentCapabilities()
        self._can_load = bool(capabilities.load_session)
        self._capabilities = capabilities.session_capabilities or schema.SessionCapabilities()

    async def _connect(self) -> schema.InitializeResponse:
        client = cast(acp.Client, self._client)
        self._agent = acp.connect_to_agent(client, self._pipes, use_unstable_protocol=True)
        info = schema.Implementation(name="flagpost", version="1")
        return await self._agent.initialize(acp.PROTOCOL_VERSION, client_info=info)

    def is_running(self) -> bool:
        return not self._closed.locked() and self._pipes.program.process.poll() is None

    def new_session(self, stop: threading.Event) -> None:
        answer = self._call(self._agent.new_session(self._root, mcp_servers=[]), stop)
        self._switch_to(answer.session_id, answer, stop)

    def enter_session(self, session: str, stop: threading.Event) -> bool:
        """Make an earlier session the current one. False if the agent no longer has it."""
        answer: object = None
        try:
            if session == self.session:
                return True
            if session in self._open_sessions:
                pass
            elif self._capabilities.resume is not None:
                answer = self._call(
                    self._agent.resume_session(session, self._root, mcp_servers=[]), stop
                )
            elif self._can_load:
                answer = self._call(
                    self._agent.load_session(self._root, session, mcp_servers=[]), stop
                )
            else:
                return False
        except Refused:  # it has dropped the session
            return False
        self._switch_to(session, answer, stop)
        return True

    def _switch_to(self, session: str, answer: object, stop: threading.Event) -> None:
        """Make an opened session the current one, and close the one that it replaces."""
        left = self.session
        mode = self.modes.current
        self.session = session
        self.modes.current = self._open_sessions.pop(session, mode)
        self.modes.update_from(answer)
        self._loop.call_soon_threadsafe(self._client.listen, session, None, False)
        if left and not self._close_session(left, stop):
            self._open_sessions[left] = mode

    def _can_reopen(self) -> bool:
        return self._capabilities.resume is not None or self._can_load

    def _close_session(self, session: str, stop: threading.Event) -> bool:
        """Close a session if it can be opened again, and return whether it can.

        An open session may hold a process.
        """
        if self._capabilities.close is None or not self._can_reopen():
            return False
        with log_and_continue("An assistant did not close a session", Refused):
            self._call(self._agent.close_session(session), stop)
        return True

    def fork(self, stop: threading.Event) -> str | None:
        """Return a copy of the current session as it is now, if the agent can make one."""
        if self._capabilities.fork is None or self.session is None:
            return None
        try:
            fork = self._agent.fork_session(self.session, self._root, mcp_servers=[])
            copy = self._call(fork, stop).session_id
        except Refused:  # a recap does instead
            return None
        self._close_session(copy, stop)
        if not self._can_reopen():
            self._open_sessions[copy] = self.modes.current
        return copy

    def set_mode(self, mode: str, stop: threading.Event) -> None:
        if self.session and self.modes.option:
            self._call(self._agent.set_config_option(self.modes.option, self.session, mode), stop)
        elif self.session:
            self._call(self._agent.set_session_mode(self.session, mode), stop)
        self.modes.current = mode

    def prompt(
        self,
        texts: Sequence[str],
        attachments: Sequence[Path],
        reply: Reply,
        stop: threading.Event,
        *,
        attended: bool,
    ) -> None:
        """Run a turn in the current session. If `attended`, a user is there to give permission."""
        blocks: list[Any] = [schema.TextContentBlock(type="text", text=text) for text in texts]
        for file in attachments:
            blocks.append(
                schema.ResourceContentBlock(type="resource_link", name=file.name, uri=file.as_uri())
            )

        async def ask(session: str) -> schema.PromptResponse:
            self._client.listen(session, reply, attended)
            try:
                return await self._agent.prompt(session, blocks)
            finally:
                self._client.listen(session, None, False)

        assert self.session, "a session is entered before each prompt"
        answer = self._call(ask(self.session), stop, prompting=True)
        if ending := _ENDINGS.get(answer.stop_reason):
            reply.write(Part("notice", ending))

    def answer(self, question: str, choice: str) -> None:
        """Pass on the user's choice for a request for permission."""

        def resolve() -> None:
            if (waiting := self._client.questions.get(question)) and not waiting.done():
                waiting.set_result(choice)

        with contextlib.suppress(RuntimeError):  # it has just ended
            self._loop.call_soon_threadsafe(resolve)

    async def _cancel(self) -> None:
        with contextlib.suppress(ConnectionError):  # it has ended, which stops it too
            await self._agent.cancel(self.session or "")
        self._client.stop_asking()

    def _call(
        self, call: Coroutine[Any, Any, T], stop: threading.Event, *, prompting: bool = False
    ) -> T:
        """Run a call on the event loop and return its result. Any failure is a FlagpostError."""
        title = self.launch.title
        if self._closed.locked():
            call.close()
            raise AssistantError(f"{title} is no longer running; send again to start it.")
        future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return self._wait_for(future, stop, prompting=prompting)
        except acp.RequestError as error:
            detail = f"{error} {error.data or ''}".strip()[:600].rstrip(".")
            hint = f" {self.launch.sign_in}" if error.code == _NOT_SIGNED_IN else ""
            raise Refused(f"{title} answered: {detail}.{hint}") from error
        except FlagpostError as error:
            if not isinstance(error.__cause__, acp.RequestError):  # or it answered, and can go on
                self.close()
            raise
        except Exception as error:
            self.close()
            if self._pipes.broke_protocol or not isinstance(error, ConnectionError):
                raise AssistantError(f"{title} did not speak ACP, so it was ended.") from error
            status = self._pipes.program.process.returncode
            stderr = self._pipes.stderr_tail()
            raise AssistantError(
                f"{title} ended unexpectedly (status {status}). {stderr}".strip()
            ) from error

    def _wait_for(self, future: Future[T], stop: threading.Event, *, prompting: bool) -> T:
        """Return a call's result, watching meanwhile for Stop, a crash and a long silence."""
        began = last_recorded = time.monotonic()
        cancelled_at = None
        while not wait([future], _POLL).done:
            now = time.monotonic()
            if now - last_recorded >= RECORD_DESCENDANTS_EVERY:
                last_recorded = now
                self._pipes.program.record_descendants()
            if stop.is_set():
                if prompting and cancelled_at is None:
                    cancelled_at = now
                    asyncio.run_coroutine_threadsafe(self._cancel(), self._loop)
                if cancelled_at is None or now - cancelled_at > STOP_TIMEOUT:
                    raise Cancelled("Stopped.")
            if not self.is_running() and not wait([future], 1).done:
                raise ConnectionError  # a child of its own holds the pipe open
            limit = SILENCE_TIMEOUT if prompting else CALL_TIMEOUT
            silent_since = max(began, self._client.last_activity) if prompting else began
            if now - silent_since > limit and not self._client.questions:
                raise AssistantError(
                    f"{self.launch.title} said nothing for {limit:.0f} seconds, so it was ended."
                )
        try:
            return future.result()
        except acp.RequestError as error:
            if cancelled_at is not None:  # some report their aborted work as an error
                raise Cancelled("Stopped.") from error
            raise

    def close(self) -> None:
        if not self._closed.acquire(blocking=False):
            return

        async def shut_down() -> None:
            await self._pipes.close()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        self._pipes.program.close(even_if_ended=True)
        wait([asyncio.run_coroutine_threadsafe(shut_down(), self._loop)], STOP_TIMEOUT)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
