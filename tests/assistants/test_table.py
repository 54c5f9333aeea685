"""An assistant is one row in agents.py."""

import json
import subprocess
import sys

import pytest

WITH_A_NEW_ROW = """
from flagpost import agents
row = agents.ASSISTANTS["codex"]
row = row._replace(
    title="Newcomer", acp_command="newcomer-acp", hooks=row.hooks._replace(settings="new.json")
)
agents.ASSISTANTS["newcomer"] = agents.TERMINAL_AGENTS["newcomer"] = row
from flagpost.__main__ import main
main()
"""


@pytest.mark.fresh_processes
def test_new_row_reaches_the_preferences_the_help_setup_the_hook_and_send(root):
    def flagpost(*arguments):
        command = [sys.executable, "-c", WITH_A_NEW_ROW, *arguments]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        return done.stdout + done.stderr

    for name in ("send", "setup", "hook"):
        assert "newcomer" in flagpost(name, "--help")
    assert flagpost("config", "set", "assistant.name", "newcomer") == "assistant.name = newcomer\n"
    assert "newcomer-acp is not on PATH" in flagpost("send", "hello")
    assert "Set up Flagpost for Newcomer" in flagpost("setup", "newcomer")
    assert "hook newcomer" in json.dumps(json.loads((root / "new.json").read_text())["hooks"])
