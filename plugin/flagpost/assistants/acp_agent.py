"""A running ACP agent, behind calls that block. asyncio stays inside its thread."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import Any, TypeVar, cast

import acp
from acp import schema

from flagpost.agents import INSIDE_TURN
from flagpost.assistants.acp_client import Client
from flagpost.assistants.acp_pipes import Pipes
from flagpost.assistants.presets import Launch
from flagpost.assistants.reply import Reply
from flagpost.base.values import Part
from flagpost.errors import AssistantError, Cancelled, FlagpostError, cause

T = TypeVar("T")

# Seconds: for any call but a prompt; of silence during a prompt; and for obeying Stop.
ANSWER, SILENCE, OBEY = 90.0, 1800.0, 5.0
_POLL, COUNT_FAMILY = 0.05, 1.0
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
    """Any failure but an error that it answers with ends the process, with all that it started."""

    def __init__(
        self, launch: Launch, root: Path, environment: Mapping[str, str], stop: threading.Event
    ) -> None:
        self.launch = launch
        self._root = str(root)
        self._client = Client()
        self.modes = self._client.modes
        self.session: str | None = None
        self._open: dict[str, str | None] = {}  # the other sessions, each with its mode
        self._closed = threading.Lock()
        self._loop = asyncio.new_event_loop()
        try:
            self._pipes = Pipes(launch.command, root, {**environment, INSIDE_TURN: "1"}, self._loop)
        except (OSError, ValueError) as error:
            self._loop.close()
            raise AssistantError(f"{launch.title} could not be started: {cause(error)}.") from error
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="flagpost-acp", daemon=True
        )
        self._thread.start()
        try:
            hello = self._call(self._connect(), stop)
            if hello.protocol_version != acp.PROTOCOL_VERSION:
                raise AssistantError(
                    f"{launch.title} speaks version {hello.protocol_version} of ACP, and Flagpost "
                    f"version {acp.PROTOCOL_VERSION}; update the older of the two."
                )
        except BaseException:
            self.close()
            raise
        can = hello.agent_capabilities or schema.AgentCapabilities()
        self._can_load = bool(can.load_session)
        self._can = can.session_capabilities or schema.SessionCapabilities()

    async def _connect(self) -> schema.InitializeResponse:
        client = cast(acp.Client, self._client)
        self._agent = acp.connect_to_agent(client, self._pipes, use_unstable_protocol=True)
        info = schema.Implementation(name="flagpost", version="1")
        return await self._agent.initialize(acp.PROTOCOL_VERSION, client_info=info)

    def is_running(self) -> bool:
        return not self._closed.locked() and self._pipes.program.process.poll() is None

    def new_session(self, stop: threading.Event) -> None:
        answer = self._call(self._agent.new_session(self._root, mcp_servers=[]), stop)
        self._entered(answer.session_id, answer, stop)

    def enter(self, session: str, stop: threading.Event) -> bool:
        """Make an earlier session the current one. False if the agent no longer has it."""
        answer: object = None
        try:
            if session == self.session:
                return True
            if session in self._open:
                pass
            elif self._can.resume is not None:
                answer = self._call(
                    self._agent.resume_session(session, self._root, mcp_servers=[]), stop
                )
            elif self._can_load:
                answer = self._call(
                    self._agent.load_session(self._root, session, mcp_servers=[]), stop
                )
            else:
                return False
        except Refused:
            return False
        self._entered(session, answer, stop)
        return True

    def _entered(self, session: str, answer: object, stop: threading.Event) -> None:
        left, mode, self.session = self.session, self.modes.current, session
        self.modes.current = self._open.pop(session, mode)
        self.modes.learn(answer)
        self._loop.call_soon_threadsafe(self._client.listen, session, None, False)
        if left and not self._put_away(left, stop):
            self._open[left] = mode

    def _can_reopen(self) -> bool:
        return self._can.resume is not None or self._can_load

    def _put_away(self, session: str, stop: threading.Event) -> bool:
        """An open session may hold a process, so it is closed if it can be opened again."""
        if self._can.close is None or not self._can_reopen():
            return False
        with contextlib.suppress(Refused):
            self._call(self._agent.close_session(session), stop)
        return True

    def fork(self, stop: threading.Event) -> str | None:
        """A copy of the current session as it is now, if the agent can make one."""
        if self._can.fork is None or self.session is None:
            return None
        try:
            fork = self._agent.fork_session(self.session, self._root, mcp_servers=[])
            copy = self._call(fork, stop).session_id
        except Refused:
            return None
        self._put_away(copy, stop)
        if not self._can_reopen():
            self._open[copy] = self.modes.current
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
        def settle() -> None:
            if (waiting := self._client.questions.get(question)) and not waiting.done():
                waiting.set_result(choice)

        with contextlib.suppress(RuntimeError):  # it has just ended
            self._loop.call_soon_threadsafe(settle)

    async def _cancel(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._agent.cancel(self.session or "")
        self._client.stop_asking()

    def _call(
        self, call: Coroutine[Any, Any, T], stop: threading.Event, *, prompting: bool = False
    ) -> T:
        title, stopped = self.launch.title, None
        if self._closed.locked():
            call.close()
            raise AssistantError(f"{title} is no longer running; send again to start it.")
        future, began = asyncio.run_coroutine_threadsafe(call, self._loop), time.monotonic()
        counted = began
        try:
            while not wait([future], _POLL).done:
                now, stopping = time.monotonic(), stop.is_set()
                if now - counted >= COUNT_FAMILY:
                    counted = now
                    self._pipes.program.count_family()
                if stopping and stopped is None and prompting:
                    stopped = now
                    asyncio.run_coroutine_threadsafe(self._cancel(), self._loop)
                if stopping and (stopped is None or now - stopped > OBEY):
                    raise Cancelled("Stopped.")
                if not self.is_running() and not wait([future], 1).done:
                    raise ConnectionError  # a child of its own holds the pipe open
                limit = SILENCE if prompting else ANSWER
                if (
                    now - max(began, self._client.heard * prompting) > limit
                    and not self._client.questions
                ):
                    raise AssistantError(
                        f"{title} said nothing for {limit:.0f} seconds, so it was ended."
                    )
            return future.result()
        except acp.RequestError as error:
            if stopped:  # some report their aborted work as an error
                raise Cancelled("Stopped.") from error
            detail = f"{error} {error.data or ''}".strip()[:600].rstrip(".")
            hint = f" {self.launch.sign_in}" * (error.code == _NOT_SIGNED_IN)
            raise Refused(f"{title} answered: {detail}.{hint}") from error
        except FlagpostError:
            self.close()
            raise
        except Exception as error:
            self.close()
            if self._pipes.babbled or not isinstance(error, ConnectionError):
                raise AssistantError(f"{title} did not speak ACP, so it was ended.") from error
            status = self._pipes.program.process.returncode
            words = self._pipes.last_words()
            raise AssistantError(
                f"{title} ended unexpectedly (status {status}). {words}".strip()
            ) from error

    def close(self) -> None:
        if not self._closed.acquire(blocking=False):
            return

        async def wind_up() -> None:
            await self._pipes.close()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

        self._pipes.program.close(whole=True)
        wait([asyncio.run_coroutine_threadsafe(wind_up(), self._loop)], OBEY)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
