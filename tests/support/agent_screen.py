"""A real agent's interactive screen, in a tmux server of its own."""

import json
import subprocess
import time

from programs import program
from projects import write
from real_agents import KEY

# The command, and what the screen shows once it takes a prompt.
_SCREENS = {
    "claude": ("claude --permission-mode default --allowedTools=Write,Bash", "for shortcuts"),
    "opencode": ("opencode --auto", "Ask anything"),
    "gemini": ("gemini --approval-mode yolo", "Type your message"),
}


class AgentScreen:
    def __init__(self, name, root, home, environment):
        self._tmux = [program("tmux", "install tmux"), "-S", str(home / "tmux"), "-f", "/dev/null"]
        self._environment = environment
        self._command, self._ready = _SCREENS[name]
        self._root = root
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(root): {"hasTrustDialogAccepted": True}},
        }
        write(home, {".claude.json": json.dumps(answered)})
        # With a mode in its settings, Claude Code opens by offering another.
        write(home, {".claude/settings.json": "{}"})

    def _run(self, *arguments):
        command = [*self._tmux, *arguments]
        return subprocess.check_output(command, env=self._environment, text=True)

    def start(self):
        self._run("new", "-d", "-x", "120", "-y", "60", "-c", str(self._root), self._command)
        self.wait_for(self._ready)

    def close(self):
        self._run("kill-server")

    def text(self):
        return self._run("capture-pane", "-p")

    def until(self, condition, seconds=40):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.text()
            time.sleep(0.1)

    def wait_for(self, text):
        self.until(lambda: text in self.text())

    def press(self, *keys):
        self._run("send-keys", *keys)

    def send(self, text):
        self.press("-l", text)
        self.wait_for(text)
        self.enter()

    def enter(self):
        time.sleep(0.4)  # an Enter that comes with other keys is taken for part of a paste
        self.press("Enter")
