"""The hook lines of Copilot CLI, Cursor and opencode's plugin, and the files that hold them."""

import json
import os
import subprocess
import sys

import pytest

from flagpost import api


@pytest.mark.parametrize(
    ("name", "file", "event"),
    [
        ("copilot", ".github/hooks/flagpost.json", "UserPromptSubmit"),
        ("cursor", ".cursor/hooks.json", "beforeSubmitPrompt"),
        ("opencode", ".opencode/plugins/flagpost.js", "UserPromptSubmit"),
    ],
)
@pytest.mark.slow
def test_hook_line_that_setup_wrote_still_works(game, name, file, event):
    game.call(api.Setup(name))
    assert f"flagpost hook {name}" in game.read(file)
    fields = {"hook_event_name": event, "cwd": str(game.root), "prompt": "Hi"}
    subprocess.run(
        [
            sys.executable,
            "-P",
            "-m",
            "flagpost",
            "hook",
            name,
            "--data",
            os.environ["FLAGPOST_HOME"],
        ],
        input=json.dumps(fields).encode(),
        check=True,
    )
    assert [message.text for message in game.log()] == ["Hi"]
