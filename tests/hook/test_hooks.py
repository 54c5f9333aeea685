"""The installed hook commands, run as an agent runs them."""

import codecs
import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from flagpost import FlagpostError, api
from flagpost.agents import INSIDE_TURN, TERMINAL_AGENTS
from flagpost.errors import Busy
from flagpost.hook import client, main
from flagpost.service import control, wire
from flagpost.service.local import Local
from flagpost.setup.hooks import POWERSHELL_GUARD, windows_path
from flagpost.timeline.leases import LEASE_SECONDS
from projects import eventually, posix_only, write
from scripted_agent import use_scripted_agent


class Terminal:
    def __init__(self, game, name):
        self.game, self.agent = game, TERMINAL_AGENTS[name]
        self.file = game.root / self.agent.hooks.settings
        game.now = time.time()
        game.call(api.Setup(name))

    def fire(self, moment, session="one", cwd=None, env=None, **fields):
        events = (self.agent.hooks.prompt_event, self.agent.hooks.reply_event)
        event = events[moment] if isinstance(moment, int) else moment
        hook = json.loads(self.file.read_text())["hooks"][event][-1]["hooks"][0]
        cwd = str(cwd or self.game.root)
        payload = {"session_id": session, "cwd": cwd, "hook_event_name": event, **fields}
        # Agents may hide the user's variables from a hook.
        clean = {key: value for key, value in os.environ.items() if key != "FLAGPOST_HOME"}
        return subprocess.run(
            hook["command"].removesuffix(POWERSHELL_GUARD),  # here the shell is cmd
            shell=True,
            input=json.dumps(payload),
            env=clean | (env or {}),
            text=True,
            capture_output=True,
        )

    def turn(self, prompt, files, **options):
        """Returns what the hook had for the agent."""
        began = self.fire(0, prompt=prompt, **options)
        self.game.write(files)
        ended = self.fire(1, **{self.agent.hooks.reply_key: "Done."}, **options)
        assert (began.returncode, ended.returncode, ended.stdout) == (0, 0, "")
        return began.stdout


def reason_for_blocking(result):
    if sys.platform == "win32":
        answer = json.loads(result.stdout)
        assert (result.returncode, answer["decision"]) == (0, "block")
        return answer["reason"]
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.fixture
def claude(game):
    return Terminal(game, "claude")


@pytest.mark.parametrize("name", ["claude", "codex", "gemini"])
def test_prompt_is_checkpointed_and_the_agent_hears_once_of_a_restore(game, editor, name):
    terminal = Terminal(game, name)
    game.write({"levels": None})
    editor.type("a", "typed")
    assert terminal.turn("make it jump", {"a": "jumps"}, cwd=game.root / "levels") == ""
    (message,) = game.log()
    assert (message.flag, message.outcome, message.reply[0].text) == (
        "available",
        "finished",
        "Done.",
    )

    assert "pick “make it jump”" in game.restore(message.id).warnings[0]
    assert game.read("a") == "typed"
    told = json.loads(terminal.turn("make it fly", {}))["hookSpecificOutput"]
    assert told["hookEventName"] == terminal.agent.hooks.prompt_event
    assert "a (modified)" in told["additionalContext"]
    assert terminal.turn("thanks", {}) == ""
    terminal.turn("elsewhere", {}, session="two")
    conversations = game.call(api.Conversations()).conversations
    assert [(each.messages, each.terminal) for each in conversations] == [
        (1, terminal.agent.title),
        (3, terminal.agent.title),
    ]


@pytest.mark.fresh_processes
def test_failed_checkpoint_blocks_the_prompt_once(game, claude):
    game.write({".flagpostignore": "a\\b"})
    blocked = claude.fire(0, prompt="go")
    assert "line 1" in reason_for_blocking(blocked)
    assert game.log() == []
    sent = claude.fire(0, prompt="go")
    assert sent.returncode == 0
    assert "Sent without a checkpoint" in json.loads(sent.stdout)["systemMessage"]
    assert game.flags() == ["none"]
    assert reason_for_blocking(claude.fire(0, prompt="another"))


def test_cancelled_turn_is_ended_by_the_user_the_next_prompt_or_its_lease(game, claude):
    claude.fire(0, prompt="first")
    game.write({"a": "half done"})
    assert (game.flags(), game.call(api.Status()).busy_outside) == (["busy"], "Claude Code")
    with pytest.raises(Busy, match="Claude Code is working"):
        game.restore(game.log()[0].id)
    game.call(api.Stop())
    assert (game.flags(), game.log()[0].counts.added) == (["available"], 1)

    claude.fire(0, prompt="second")
    claude.fire(0, prompt="third")
    assert [message.outcome for message in game.log()] == ["stopped", "stopped", "running"]
    game.now += LEASE_SECONDS + 600
    assert game.flags() == ["available", "unchanged", "unchanged"]


def test_hook_does_nothing_elsewhere_or_inside_flagposts_own_turn(game, claude, tmp_path):
    for result in (
        claude.fire(0, prompt="elsewhere", cwd=tmp_path),
        claude.fire(0, prompt="under ACP", env={INSIDE_TURN: "1"}),
    ):
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert (game.log(), control.find_running(game.root)) == ([], None)


def test_during_flagposts_own_turn_a_hook_is_known_by_its_agent_and_not_its_text(game, claude):
    hide_environment = (
        "import os, subprocess, sys\n"
        f"del os.environ['{INSIDE_TURN}']\n"
        "sys.exit(subprocess.call([sys.executable, '-m', 'flagpost', 'hook', 'claude']))"
    )
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "wait", "cwd": str(game.root)}
    use_scripted_agent()
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(game.call, api.Send("wait"), None, stop)
        try:
            eventually(game.log)
            subprocess.run(
                [sys.executable, "-c", hide_environment],
                input=json.dumps(event).encode(),
                env=os.environ | {INSIDE_TURN: "1"},
                check=True,
            )
            assert len(game.call(api.Conversations()).conversations) == 1
            claude.fire(0, prompt="make the guard wait")
            assert [(m.text, m.flag) for m in game.log()] == [("make the guard wait", "busy")]
        finally:
            stop.set()


@pytest.mark.parametrize(("arguments", "data"), [([], ""), (["nobody"], "{}"), (["claude"], "[")])
def test_mistake_in_the_call_never_exits_2(arguments, data):
    command = [sys.executable, "-m", "flagpost", "hook", *arguments]
    result = subprocess.run(command, input=data, text=True, capture_output=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Traceback" not in result.stderr


def test_with_a_service_the_hook_imports_only_the_standard_library(game, claude):
    control.start(game.root)
    trace = claude.fire(0, prompt="go", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in trace.splitlines()}
    assert "socket" in imported
    assert imported.isdisjoint({"click", "msgspec", "platformdirs", "filelock", "sqlite3"})


def test_setup_keeps_all_else_and_can_be_repeated_and_removed(game):
    own = {"hooks": [{"type": "command", "command": "notify-me"}]}
    settings = {"permissions": {"allow": ["Bash(ls)"]}, "név": "é", "hooks": {"Stop": [own]}}
    text = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    game.write({".claude/settings.local.json": text})
    before, terminal = game.tree(), Terminal(game, "claude")
    merged = json.loads(terminal.file.read_bytes())
    assert (merged["permissions"], merged["hooks"]["Stop"][0]) == (settings["permissions"], own)
    assert game.call(api.History()).snapshots
    assert game.call(api.Setup("claude")).changed == []
    game.call(api.Setup("claude", remove=True))
    assert game.tree() == before


@pytest.mark.parametrize("text", ['{\n// mine\n"a": 1}', "[]", '{"hooks": {"BeforeAgent": 1}}'])
def test_settings_that_cannot_be_parsed_are_refused_and_kept(game, text):
    game.write({".gemini/settings.json": text})
    with pytest.raises(FlagpostError, match="left as it is"):
        game.call(api.Setup("gemini"))
    assert game.read(".gemini/settings.json") == text


def test_restore_to_before_setup_keeps_the_hook(game):
    message = game.checkpoint()
    terminal = Terminal(game, "claude")
    assert "set up again" in game.restore(message).warnings[0]
    assert game.undo(dry_run=True).warnings == []
    terminal.turn("still here", {})
    assert game.log()[0].text == "still here"


def test_prompt_sent_again_after_the_cause_is_mended_saves_the_editors(game, claude, editor):
    editor.type("a", "typed")
    editor.broken.add("save_all")
    claude.fire(0, prompt="go")
    assert game.log() == []
    editor.broken.clear()
    claude.fire(0, prompt="go")
    assert (game.log()[0].mentions, game.read("a")) == ([], "typed")


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("claude", "StopFailure"),
        ("claude", "SessionEnd"),
        ("gemini", "SessionEnd"),
        ("codex", "SessionEnd"),
    ],
)
def test_turn_cut_short_by_an_error_or_by_quitting_frees_the_flags(game, name, event):
    terminal = Terminal(game, name)
    terminal.fire(0, prompt="go")
    game.write({"a": "half done"})
    ended = terminal.fire(event)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
    assert (game.flags(), game.log()[0].outcome) == (["available"], "failed")


def test_prompt_to_a_subagent_is_part_of_the_users_turn(game):
    codex = Terminal(game, "codex")
    codex.fire(0, prompt="go")
    codex.fire(0, prompt="look around", agent_id="helper")
    assert [(message.text, message.outcome) for message in game.log()] == [("go", "running")]


def test_turn_ends_though_the_agent_has_changed_folder(game, claude, tmp_path):
    claude.fire(0, prompt="go")
    claude.fire(1, cwd=tmp_path, env={"CLAUDE_PROJECT_DIR": str(game.root)})
    assert game.flags() == ["unchanged"]


def test_huge_prompt_and_a_reply_cut_inside_an_emoji_are_recorded(game, claude):
    claude.fire(0, prompt="x" * (api.MAX_PROMPT + 1))
    assert game.flags() == ["busy"]
    assert claude.fire(1, last_assistant_message="Done \ud83d").stderr == ""
    assert game.flags() == ["unchanged"]


def test_setup_reads_a_byte_order_mark_and_spares_a_hook_that_looks_like_its_own(game):
    own = {"hooks": {"Stop": [{"hooks": [{"command": "~/flagpost-extras/chime hook done"}]}]}}
    game.write({".claude/settings.local.json": codecs.BOM_UTF8 + json.dumps(own).encode()})
    terminal = Terminal(game, "claude")
    game.call(api.Setup("claude", remove=True))
    assert json.loads(terminal.file.read_bytes()) == own


@posix_only
def test_linked_settings_are_refused_and_kept(game, home):
    (home / "shared.json").write_text("{}")
    game.write({".codex": None})
    (game.root / ".codex/hooks.json").symlink_to(home / "shared.json")
    with pytest.raises(FlagpostError, match="link"):
        game.call(api.Setup("codex"))
    assert (home / "shared.json").read_text() == "{}"


def test_windows_path_with_spaces_is_one_word_that_starts_with_no_quote(tmp_path):
    folder = tmp_path / "O'Hare & Sons (x86)"
    word = windows_path(str(folder))
    command = f'{windows_path(sys.executable)} -c "import os, sys; os.mkdir(sys.argv[1])" {word}'
    subprocess.run(command, shell=True, check=True)
    assert folder.is_dir() and not word.startswith('"')


def test_hook_set_up_from_a_window_runs_in_the_console_python(game, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/tools/pythonw.exe")
    assert "pythonw" not in Terminal(game, "claude").file.read_text()


def told(result):
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["systemMessage"]


@pytest.fixture
def fire(monkeypatch, capsys):
    """Runs Claude Code's hook in this process, with its requests too, and gives what it shows."""

    def call(root, request):
        with contextlib.closing(Local(Path(root))) as local:
            return msgspec.to_builtins(local.call(msgspec.convert(request, wire.REQUEST)))

    def run(folder, event="UserPromptSubmit", start=b""):
        fields = {"session_id": "s", "cwd": str(folder), "hook_event_name": event, "prompt": "go"}
        data = io.BytesIO(start + json.dumps(fields).encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(data))
        assert main.run(["claude"]) == 0
        return json.loads(capsys.readouterr().out or "{}").get("systemMessage", "")

    monkeypatch.setattr(client, "call", call)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return run


def texts_in(folder):
    with contextlib.closing(Local(folder)) as local:
        return [(each.text, each.outcome) for each in local.call(api.Log()).messages]


def test_hook_follows_a_renamed_project_and_says_so(game):
    game.write({"a": "1"})
    claude = Terminal(game, "claude")
    moved = game.root.rename(game.root.with_name("renamed"))
    claude.file = moved / claude.agent.hooks.settings
    assert "history was relinked" in told(claude.fire(0, cwd=moved, prompt="go"))
    assert [each.root for each in game.call(api.Projects()).projects] == [str(moved)]


def test_turn_that_renames_the_folder_still_ends(game, claude, fire, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(game.root))
    fire(game.root)
    moved = game.root.rename(game.root.with_name("renamed"))
    assert "history was relinked" in fire(moved, "Stop")
    assert (texts_in(moved), fire(moved)) == ([("go", "finished")], "")


def test_hook_in_a_copy_begins_a_history_and_says_so_once(game, claude, fire):
    copy = shutil.copytree(game.root, game.root.with_name("copy"))
    assert "begun one of its own" in fire(copy)
    assert (fire(copy, "Stop"), texts_in(copy), game.log()) == ("", [("go", "finished")], [])


def test_turn_that_removes_the_hooks_is_recorded_and_named(game, claude, fire):
    fire(game.root)
    claude.file.unlink()
    assert "hooks are gone" in fire(game.root, "Stop")
    assert (game.log()[0].outcome, fire(game.root), len(game.log())) == ("finished", "", 2)


def test_hook_in_a_deleted_project_names_the_way_back(game, claude, fire):
    fire(game.root)
    shutil.rmtree(game.root)
    for event in ("Stop", "UserPromptSubmit"):
        assert "flagpost export" in fire(game.root / "levels", event)


def test_hook_says_why_it_takes_no_checkpoint(game, claude, fire, tmp_path):
    write(tmp_path, {"worktree/project.godot": ""})
    assert "flagpost setup claude" in fire(tmp_path / "worktree")
    assert fire(tmp_path / "worktree") == ""
    assert "does not know the event" in fire(game.root, "beforeSubmitPrompt", 2 * codecs.BOM_UTF8)
    game.call(api.SetPreferences({"checkpoints.enabled": False}))
    assert "turned off" in fire(game.root)
    assert fire(game.root) == ""
