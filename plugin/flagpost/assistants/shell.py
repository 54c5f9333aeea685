"""A `!` turn: the user's shell runs the prompt in the project's root."""

import codecs
import contextlib
import io
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from flagpost.assistants import presets, processes
from flagpost.assistants.reply import Reply
from flagpost.base.values import Part
from flagpost.errors import FlagpostError, cause

_POLL = 0.05
# A program left running in the background keeps the pipe open, so the end may never come.
_LAST_OUTPUT = 1.0


def command(script: str, environment: Mapping[str, str]) -> list[str]:
    """Return the command by which the user's shell runs a script."""
    if sys.platform == "win32":
        script = f"[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); {script}"
        # The default policy refuses every script file, and so `npm` and all that it installs.
        options = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "RemoteSigned"]
        return ["powershell.exe", *options, "-Command", script]
    return [environment.get("SHELL") or "sh", "-c", script]


class Shell:
    """Answers a prompt by running it as a command, whose output is the reply."""

    def __init__(self, root: Path, environment: Mapping[str, str]) -> None:
        self._root = root
        self._environment = presets.with_full_path(environment)

    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        arguments = command(prompt.removeprefix("!"), self._environment)
        try:
            program = processes.Program(arguments, self._root, self._environment)
        except (OSError, ValueError) as error:
            raise FlagpostError(f"{arguments[0]} could not be started: {cause(error)}.") from error
        process = program.process
        reader = threading.Thread(target=_relay, args=(process, reply), daemon=True)
        reader.start()
        try:
            while process.returncode is None and not stop.is_set():
                with contextlib.suppress(subprocess.TimeoutExpired):  # only to check for Stop
                    process.wait(_POLL)
        finally:
            program.close()
            reader.join(_LAST_OUTPUT)
        if process.returncode and not stop.is_set():
            raise FlagpostError(f"The command ended with status {process.returncode}.")


def _relay(process: subprocess.Popen[bytes], reply: Reply) -> None:
    """Copy a process's output into the reply, until its pipe closes."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with cast(io.BufferedReader, process.stdout) as output:
        while data := output.read1():
            reply.write(Part("output", decoder.decode(data)))
        reply.write(Part("output", decoder.decode(b"", final=True)))
