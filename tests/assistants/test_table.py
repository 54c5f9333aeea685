"""An assistant is one row in agents.py."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from flagpost.agents import ASSISTANTS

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


@pytest.mark.parametrize("name", ASSISTANTS)
def test_manual_says_how_each_row_starts_is_set_up_and_what_ran(name):
    manual = (Path(__file__).parents[2] / "docs/assistants.md").read_text(encoding="utf-8")
    agent = ASSISTANTS[name]
    assert f"| `{name}` | `{agent.acp_command}` |" in manual
    assert f"| `{name}` | `{agent.hooks.settings}` |" in manual
    rows = [line for line in manual.partition("## What was run")[2].splitlines() if "|" in line]
    assert any(agent.title in row.split("|")[1] for row in rows)
