"""Copilot CLI, Cursor and opencode, and hooks whose Flagpost has gone."""

import io
import json
import subprocess
import sys

import msgspec
import pytest

from flagpost import FlagpostError, api
from flagpost.agents import ASSISTANTS
from flagpost.cli.main import run
from flagpost.hook import client, copilot_log, main
from flagpost.service import wire
from flagpost.setup.hooks import POWERSHELL_GUARD, SH_GUARD
from projects import posix_only

GEMINI = ".gemini/settings.json"


@pytest.fixture
def fire(game, monkeypatch, capsys):
    """Sends an event to each of these hooks, in this process, and gives the first answer."""

    def call(root, request):
        try:
            return msgspec.to_builtins(game.call(msgspec.convert(request, wire.REQUEST)))
        except FlagpostError as error:
            raise client.Failed(str(error)) from error

    def send(names, event, **fields):
        for name in names:
            data = json.dumps({"hook_event_name": event, **fields}).encode()
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            assert main.run([name]) == 0
        return json.loads(capsys.readouterr().out.partition("\n")[0] or "{}")

    monkeypatch.setattr(client, "call", call)
    for name in ("CLAUDE", "COPILOT", "CURSOR"):
        monkeypatch.delenv(f"{name}_PROJECT_DIR", raising=False)
    return send


def cursor(game, turn):
    roots = [str(game.root)]
    return {
        "cursor_version": "3",
        "conversation_id": "c",
        "generation_id": turn,
        "workspace_roots": roots,
    }


def conversations(game):
    return [(each.terminal, each.messages) for each in game.call(api.Conversations()).conversations]


@pytest.mark.parametrize("names", [["cursor"], ["claude"], ["claude", "cursor"]])
def test_cursor_makes_one_checkpoint_in_its_name_whichever_hooks_it_runs(game, fire, names):
    for name in names:
        game.call(api.Setup(name))
    for turn, status in (("1", "completed"), ("2", "aborted")):
        assert fire(names, "beforeSubmitPrompt", prompt="go", **cursor(game, turn))["continue"]
        if status == "completed":
            fire(names, "afterAgentResponse", text="Done.", **cursor(game, turn))
        assert game.flags()[-1] == "busy"
        fire(names, "stop", status=status, **cursor(game, turn))
    first, second = game.log()
    assert (first.outcome, first.reply[0].text, second.outcome) == ("finished", "Done.", "failed")
    assert conversations(game) == [("Cursor", 2)]


def test_cursor_is_blocked_in_its_own_words_and_once_though_it_runs_two_hooks(game, fire):
    names = ["cursor", "claude"]
    for name in names:
        game.call(api.Setup(name))
    game.write({".flagpostignore": "a\\b"})
    answer = fire(names, "beforeSubmitPrompt", prompt="go", **cursor(game, "1"))
    assert (answer["continue"], "line 1" in answer["user_message"], game.log()) == (False, True, [])
    assert fire(names, "beforeSubmitPrompt", prompt="go", **cursor(game, "2"))["continue"]


def test_copilot_is_told_from_claude_code_started_in_its_shell(game, fire, monkeypatch):
    for name in ("claude", "copilot"):
        game.call(api.Setup(name))
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(game.root))
    event = {"prompt": "go", "cwd": str(game.root)}
    fire(["claude", "copilot"], "UserPromptSubmit", session_id="a", timestamp="1", **event)
    fire(["claude"], "UserPromptSubmit", session_id="b", **event)
    assert sorted(conversations(game)) == [("Claude Code", 1), ("Copilot CLI", 1)]


SAID = '{"type": "assistant.message", "timestamp": "2", "data": {"content": "Done."}}\n'


@pytest.mark.parametrize(
    ("log", "reply"),
    [
        (SAID + '{"cut', "Done."),
        (SAID + '{"type": "user.message", "timestamp": "3"}', ""),
        (SAID.replace('"2"', '"1"'), ""),  # an earlier turn's, with this one yet to be written
        (SAID.replace("content", "parts"), ""),
        ("[1]\n\0", ""),
    ],
)
def test_copilots_log_gives_this_turns_reply_or_none(tmp_path, monkeypatch, log, reply):
    monkeypatch.setattr(copilot_log.time, "sleep", lambda _: None)
    (file := tmp_path / "log").write_text(log)
    assert copilot_log.last_reply({"transcript_path": str(file), "timestamp": "2"}) == reply


def test_setup_says_that_copilot_reads_no_hooks_below_a_repositorys_root(game):
    (game.root.parent / ".git").mkdir()
    (told,) = game.call(api.Setup("copilot")).mentions
    assert "only at the repository's root" in told


@pytest.mark.parametrize("name", ["copilot", "cursor", "opencode"])
def test_setup_can_be_repeated_checked_and_removed(game, name):
    own = {"version": 1, "hooks": {"stop": [{"command": "chime"}]}}
    game.write({".cursor/hooks.json": json.dumps(own, indent=2) + "\n"})
    before, file = game.tree(), ASSISTANTS[name].hooks.settings
    assert game.call(api.Setup(name)).mentions == []
    assert game.call(api.Setup(name)).changed == []
    game.write({file: game.read(file).replace("flagpost-home", "elsewhere")})
    assert "another data folder" in game.call(api.Status()).lapses[0]
    game.call(api.Setup(name, remove=True))
    assert game.tree() == before


def test_users_own_plugin_of_the_same_name_is_kept(game):
    game.write({(file := ASSISTANTS["opencode"].hooks.settings): "// mine"})
    with pytest.raises(FlagpostError, match="left as it is"):
        game.call(api.Setup("opencode"))
    game.call(api.Setup("opencode", remove=True))
    assert game.read(file) == "// mine"


@posix_only
@pytest.mark.parametrize("program", ["/gone/python", "/dev/null", "sh -c 'exit 2'"])
def test_gemini_gets_status_1_from_a_flagpost_that_cannot_run(game, program):
    game.call(api.Setup("gemini"))
    line = json.loads(game.read(GEMINI))["hooks"]["BeforeAgent"][0]["hooks"][0]["command"]
    line = program + line[line.index(" -P ") :]
    assert subprocess.run(line, shell=True, capture_output=True).returncode == 1


def test_missing_flagpost_is_not_status_2_in_the_systems_shell(game):
    game.call(api.Setup("codex"))
    hooks = json.loads(game.read(".codex/hooks.json"))["hooks"]
    line = hooks["UserPromptSubmit"][0]["hooks"][0]["command"].replace(" -P ", "-gone -P ")
    assert subprocess.run(line, shell=True, capture_output=True).returncode not in (0, 2)


def test_unguarded_gemini_hooks_still_count_and_are_mentioned_once(game, capsys):
    game.call(api.Setup("gemini"))
    guarded = game.read(GEMINI)
    game.write({GEMINI: guarded.replace(SH_GUARD, "").replace(POWERSHELL_GUARD, "")})
    game.checkpoint()
    game.checkpoint()
    (told,), later = (message.mentions for message in game.log())
    assert ("flagpost setup gemini" in told, later) == (True, [])
    assert run(["-C", str(game.root), "doctor"]) == 0
    assert "up to date" in capsys.readouterr().out
    game.call(api.Setup("gemini"))
    assert game.read(GEMINI) == guarded
