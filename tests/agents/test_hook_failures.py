"""Real agents when Flagpost is missing, cannot take a checkpoint, or is called twice."""

import os
import subprocess
import sys

import pytest

from agent_screen import AgentScreen
from flagpost import api
from flagpost.agents import ASSISTANTS
from flagpost.setup.hooks import POWERSHELL_GUARD
from programs import program
from real_agents import REAL_AGENTS

pytestmark = pytest.mark.slow


@pytest.fixture
def prompt(name, model, environment, game):
    """Sends a prompt, and returns whether it reached the model."""

    def send():
        model.play("Dig a moat", "It is dug.")
        subprocess.run(
            REAL_AGENTS[name].headless,
            input=b"Dig a moat",
            cwd=game.root,
            env=environment,
            timeout=90,
        )
        return bool(model.requests)

    return send


def set_up_and_move_flagpost(game, name):
    game.call(api.Setup(name))
    settings = ASSISTANTS[name].hooks.settings
    assert sys.executable in game.read(settings)
    game.write({settings: game.read(settings).replace(sys.executable, f"{sys.executable}-gone")})


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "opencode"])
def test_missing_flagpost_blocks_no_prompt(name, prompt, game):
    set_up_and_move_flagpost(game, name)
    assert (prompt(), game.log()) == (True, [])


@pytest.mark.parametrize("name", ["gemini"])
def test_missing_flagpost_blocks_no_prompt_on_the_screen(name, model, environment, game, home):
    set_up_and_move_flagpost(game, name)
    screen = AgentScreen(name, game.root, home, environment)
    model.play("Dig a moat", "It is dug.")
    try:
        screen.start()
        screen.send("Dig a moat")
        screen.wait_for("It is dug.")
        screen.wait_for("-gone")
    finally:
        screen.close()
    assert game.log() == []


@pytest.mark.parametrize("name", ["opencode"])
def test_opencodes_screen_says_why_it_blocked_and_esc_frees_the_flag(
    name, model, environment, game, home
):
    game.call(api.Setup(name))
    game.write({".flagpostignore": "a\\b"})
    screen = AgentScreen(name, game.root, home, environment)
    model.play("Wait", REAL_AGENTS[name].shell("touch begun; sleep 60"))
    try:
        screen.start()
        screen.send("Dig a moat")
        screen.wait_for("Failed to send prompt")
        screen.wait_for("Flagpost could not take a checkpoint")
        game.write({".flagpostignore": ""})
        screen.send("Wait")
        screen.until((game.root / "begun").exists)
        screen.press("Escape")
        screen.wait_for("again to interrupt")
        screen.press("Escape")
        screen.until(lambda: game.flags() == ["available"])
    finally:
        screen.close()
    assert game.log()[0].outcome == "failed"


@pytest.mark.parametrize(
    ("line", "status"),
    [("/gone/python -P -m flagpost", 1), ("/bin/sh -c 'exit 103'", 1), ("/bin/true", 0)],
)
def test_in_powershell_every_failure_is_status_1(line, status, home):
    folder = os.environ.get("FLAGPOST_TEST_AGENTS", "")
    command = [program("pwsh", "run .ci/agents", folder), "-NoProfile", "-Command"]
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    environment = {"HOME": str(home), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", **quiet}
    passed_on = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"  # as Gemini CLI does
    done = subprocess.run([*command, line + POWERSHELL_GUARD + passed_on], env=environment)
    assert done.returncode == status


@pytest.mark.parametrize("name", ["gemini", "copilot", "opencode"])
def test_failed_checkpoint_blocks_the_prompt_once(name, prompt, game):
    game.call(api.Setup(name))
    game.write({".flagpostignore": "a\\b"})
    assert (prompt(), game.log()) == (False, [])
    assert (prompt(), game.flags()) == (True, ["none"])


@pytest.mark.parametrize("name", ["copilot"])
@pytest.mark.parametrize("targets", [["claude"], ["claude", "copilot"]])
def test_copilot_running_claudes_hooks_makes_one_checkpoint_in_its_name(
    name, targets, prompt, game
):
    for target in targets:
        game.call(api.Setup(target))
    assert prompt()
    (conversation,) = game.call(api.Conversations()).conversations
    assert (conversation.terminal, conversation.messages) == ("Copilot CLI", 1)
    assert game.log()[0].reply[0].text == "It is dug."
