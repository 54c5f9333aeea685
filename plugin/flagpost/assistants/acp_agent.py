"""A running ACP agent, behind calls that block. asyncio stays inside its thread."""

import asyncio
import contextlib
import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar, cast

import acp
from acp import schema

from flagpost.agents import INSIDE_TURN
from flagpost.api import AssistantOption
from flagpost.assistants import acp_prompt
from flagpost.assistants.acp_client import Client
from flagpost.assistants.acp_pipes import Pipes
from flagpost.assistants.acp_state import SessionState
from flagpost.assistants.presets import Launch, with_full_path
from flagpost.assistants.reply import Reply
from flagpost.base.logged import log_and_continue
from flagpost.base.values import Choice, Part
from flagpost.errors import AssistantError, Cancelled, FlagpostError, cause

T = TypeVar("T")

# Seconds.
CALL_TIMEOUT = 90.0  # for any call but a prompt or a sign-in
SIGN_IN_TIMEOUT = 600.0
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


class SignedOut(Refused):
    """The agent wants the user to sign in first."""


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
        self.sign_in_methods: list[Choice] = []
        self.chosen_sign_in: str | None = None  # the method that the user picked before
        self.session: str | None = None
        self._open_sessions: set[str] = set()  # besides the current one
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
        prompts = capabilities.prompt_capabilities
        self.takes_images = bool(prompts and prompts.image)
        self.sign_in_methods = [
            Choice(method.id, method.name, description=method.description or "")
            for method in initialized.auth_methods or ()
            # The SDK takes a method with no type for a terminal's, but ACP for the agent's own.
            if "type" not in method.model_fields_set or isinstance(method, schema.AuthMethodAgent)
        ]

    @property
    def state(self) -> SessionState:
        """What the agent has reported of the current session."""
        return self._client.sessions[self.session]

    async def _connect(self) -> schema.InitializeResponse:
        client = cast(acp.Client, self._client)
        self._agent = acp.connect_to_agent(client, self._pipes, use_unstable_protocol=True)
        info = schema.Implementation(name="flagpost", version="1")
        options = schema.SessionConfigOptionsCapabilities(
            boolean=schema.BooleanConfigOptionCapabilities()
        )
        capabilities = schema.ClientCapabilities(
            session=schema.ClientSessionCapabilities(config_options=options)
        )
        return await self._agent.initialize(acp.PROTOCOL_VERSION, capabilities, info)

    def is_running(self) -> bool:
        return not self._closed.locked() and self._pipes.program.process.poll() is None

    def sign_in(self, method: str, stop: threading.Event) -> None:
        self._call(self._agent.authenticate(method), stop, timeout=SIGN_IN_TIMEOUT)

    def _open(self, call: Callable[[], Coroutine[Any, Any, T]], stop: threading.Event) -> T:
        """Make a call that opens a session. Some agents want a sign-in each time they start."""
        try:
            return self._call(call(), stop)
        except SignedOut:
            if all(method.id != self.chosen_sign_in for method in self.sign_in_methods):
                raise
        self._call(self._agent.authenticate(str(self.chosen_sign_in)), stop)
        return self._call(call(), stop)

    def new_session(self, stop: threading.Event) -> None:
        answer = self._open(lambda: self._agent.new_session(self._root, mcp_servers=[]), stop)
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
                answer = self._open(
                    lambda: self._agent.resume_session(session, self._root, mcp_servers=[]), stop
                )
            elif self._can_load:
                answer = self._open(
                    lambda: self._agent.load_session(self._root, session, mcp_servers=[]), stop
                )
            else:
                return False
        except SignedOut:
            raise
        except Refused:  # it has dropped the session
            return False
        self._switch_to(session, answer, stop)
        return True

    def _switch_to(self, session: str, answer: object, stop: threading.Event) -> None:
        """Make an opened session the current one, and close the one that it replaces."""
        left, before = self.session, self.state
        self.session = session
        self._open_sessions.discard(session)
        state = self.state
        state.read_options(answer)
        if not state.options:  # an agent need not list them again
            state.config_options, state.legacy_mode = before.config_options, before.legacy_mode
        state.commands = state.commands or before.commands
        self._loop.call_soon_threadsafe(self._client.listen, session, None, False)
        if left and not self._close_session(left, stop):
            self._open_sessions.add(left)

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
        self._client.sessions.pop(session, None)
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
            self._open_sessions.add(copy)
            self._client.sessions[copy] = dataclasses.replace(self.state)
        return copy

    def set_option(self, option: AssistantOption, value: str | bool, stop: threading.Event) -> None:
        """Set an option of the current session, and take in how the others change with it."""
        state = self.state
        if self.session is None or not self.is_running():
            state.set_value(option, value)
        elif option is state.legacy_mode:
            self._call(self._agent.set_session_mode(self.session, str(value)), stop)
            state.switch_mode(str(value))
        else:
            call = self._agent.set_config_option(option.id, self.session, value)
            state.read_options(self._call(call, stop))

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
        blocks = acp_prompt.blocks(texts, attachments, with_images=self.takes_images)

        async def ask(session: str) -> schema.PromptResponse:
            self._client.listen(session, reply, attended)
            try:
                return await self._agent.prompt(session, blocks)
            finally:
                self._client.listen(session, None, False)

        assert self.session, "a session is entered before each prompt"
        answer = self._call(ask(self.session), stop, prompting=True, timeout=SILENCE_TIMEOUT)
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
        self,
        call: Coroutine[Any, Any, T],
        stop: threading.Event,
        *,
        prompting: bool = False,
        timeout: float | None = None,
    ) -> T:
        """Run a call on the event loop and return its result. Any failure is a FlagpostError."""
        title = self.launch.title
        if self._closed.locked():
            call.close()
            raise AssistantError(f"{title} is no longer running; send again to start it.")
        future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return self._wait_for(future, stop, timeout or CALL_TIMEOUT, prompting=prompting)
        except acp.RequestError as error:
            detail = f"{error} {error.data or ''}".strip()[:600].rstrip(".")
            if error.code == _NOT_SIGNED_IN:
                raise SignedOut(f"{title} answered: {detail}. {self._how_to_sign_in()}") from error
            raise Refused(f"{title} answered: {detail}.") from error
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

    def _how_to_sign_in(self) -> str:
        if not self.sign_in_methods:
            return self.launch.sign_in
        names = ", ".join(method.name for method in self.sign_in_methods)
        where = "the assistant's menu, under the panel's message box"
        return f"{self.launch.sign_in} Or choose Sign in from {where}. It offers: {names}."

    def _wait_for(
        self, future: Future[T], stop: threading.Event, limit: float, *, prompting: bool
    ) -> T:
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
