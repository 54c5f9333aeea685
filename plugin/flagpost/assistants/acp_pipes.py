"""An agent's process as a transport for the ACP SDK, in bounded memory whatever it writes."""

import asyncio
import contextlib
import json
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from flagpost.assistants.processes import Program

MAX_MESSAGE = 32 * 2**20
# Some agents print a banner or a warning where only the protocol belongs.
_STRAY_LINES = 200


class Pipes:
    """Starts an agent, and carries JSON-RPC messages over its standard input and output."""

    def __init__(
        self,
        command: Sequence[str],
        root: Path,
        environment: Mapping[str, str],
        loop: asyncio.AbstractEventLoop,
    ) -> None:
        self.program = Program(command, root, environment, interactive=True)
        self.broke_protocol = False
        self._loop = loop
        self._inbox: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
        self._inbox_slots = threading.Semaphore(64)
        self._sending = asyncio.Lock()
        self._errors: deque[bytes] = deque(maxlen=5)
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        threading.Thread(target=self._read_messages, daemon=True).start()
        self._error_reader.start()

    def stderr_tail(self) -> str:
        """Return the end of what the agent wrote to standard error."""
        self._error_reader.join(0.5)
        return b" ".join(self._errors).decode(errors="replace")[-600:]

    async def send(self, message: dict[str, Any]) -> None:
        def write() -> None:
            assert self.program.process.stdin
            try:
                self.program.process.stdin.write(json.dumps(message).encode() + b"\n")
                self.program.process.stdin.flush()
            except (OSError, ValueError) as error:
                raise ConnectionError from error

        async with self._sending:
            await asyncio.to_thread(write)

    async def receive(self) -> dict[str, Any] | None:
        await asyncio.sleep(0)  # so that handlers keep pace with a flood
        message = await self._inbox.get()
        self._inbox_slots.release()
        return message

    async def close(self) -> None:
        with contextlib.suppress(OSError):  # it has ended with input unread
            assert self.program.process.stdin
            self.program.process.stdin.close()

    def _read_messages(self) -> None:
        strays = 0
        output = self.program.process.stdout
        assert output
        with output, contextlib.suppress(RuntimeError):  # the loop has ended
            while not self.broke_protocol and (line := output.readline(MAX_MESSAGE)):
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):  # counted as a stray line
                    message = None
                if isinstance(message, dict) and "jsonrpc" in message:
                    strays = 0
                    self._post(message)
                else:
                    strays += 1
                    self.broke_protocol = strays > _STRAY_LINES or len(line) == MAX_MESSAGE
            self._post(None)

    def _post(self, message: dict[str, Any] | None) -> None:
        """Pass a message to the event loop, waiting while the inbox is full. None is the end."""
        while not (self._loop.is_closed() or self._inbox_slots.acquire(timeout=1)):
            pass
        self._loop.call_soon_threadsafe(self._inbox.put_nowait, message)

    def _read_errors(self) -> None:
        assert self.program.process.stderr
        with self.program.process.stderr as errors:
            while line := errors.readline(4096):
                if text := line.strip():
                    self._errors.append(text)
