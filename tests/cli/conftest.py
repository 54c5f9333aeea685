"""The installed command, run as a process of its own."""

import json
import os
import select
import subprocess

import pytest

from preloaded import FLAGPOST


class Command:
    def __init__(self, root):
        self.root = root
        self.started = []

    def start(self, *arguments, **settings):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        settings = {"cwd": self.root, "encoding": "utf-8", **pipes, **settings}
        self.started.append(subprocess.Popen([FLAGPOST, *arguments], **settings))
        return self.started[-1]

    def __call__(self, *arguments, status=0, **settings):
        process = self.start(*arguments, **settings)
        out, err = process.communicate(timeout=120)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **settings):
        return json.loads(self("--json", *arguments, **settings).stdout)

    def refused(self, *arguments, status=1, **settings):
        """The one sentence that a failure prints, on standard error and in the JSON alike."""
        result = self(*arguments, "--json", status=status, **settings)
        (sentence,) = result.stderr.splitlines()
        answer = json.loads(result.stdout)
        assert answer == {"error": sentence, "code": answer["code"]}
        assert "has a bug" not in sentence
        return sentence


class Terminal:
    """A command whose input and standard error are a terminal."""

    def __init__(self, command, *arguments):
        self._master, slave = os.openpty()
        self.process = command.start(*arguments, stdin=slave, stderr=slave)
        os.close(slave)
        self._unread = b""

    def read_until(self, text):
        while text.encode() not in self._unread:
            assert select.select([self._master], [], [], 60)[0], self._unread
            self._unread += os.read(self._master, 65536)
        seen, _, self._unread = self._unread.partition(text.encode())
        return seen.decode()

    def type(self, text):
        os.write(self._master, text.encode())

    def finish(self):
        out, _ = self.process.communicate(timeout=60)
        os.close(self._master)
        return self.process.returncode, out


@pytest.fixture
def flagpost(root, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    (root / "project.godot").write_text("config_version=5\n")
    command = Command(root)
    yield command
    for process in command.started:
        with process:
            process.kill()


@pytest.fixture
def terminal(flagpost, monkeypatch):
    if not hasattr(os, "openpty"):
        pytest.skip("needs a pseudo-terminal")
    monkeypatch.setenv("TERM", "xterm")
    return lambda *arguments: Terminal(flagpost, *arguments)
