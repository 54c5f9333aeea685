"""Assistants and their Node are found as in the user's shell, however Flagpost was started."""

import contextlib
import os
import subprocess
import sys

import pytest

import scripted_agent
from flagpost.assistants import login_shell, presets
from flagpost.assistants.processes import Program
from flagpost.base.processes import is_alive
from flagpost.machine import preferences
from programs import program
from projects import write

posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no login shell")
NOISE = "echo PATH=/wrong; echo oops >&2; head -c 300000 /dev/zero\n"
EXPORT = 'export PATH="$HOME/my tööls:$HOME/node:.:$PATH"\n'
START_UP = {
    "bash": (".bash_profile", f"[[ $- == *i* ]] || return\n{NOISE}read answer\n{EXPORT}"),
    "zsh": (".zshrc", NOISE + EXPORT),
    "fish": (".config/fish/config.fish", f'{NOISE}set -x PATH "$HOME/my tööls" ~/node . $PATH\n'),
}


def dock(home, shell="bash"):
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", "SHELL": program(shell, f"install {shell}")}


def install(home, name, text=""):
    write(home, {name: text})
    (home / name).chmod(0o755)
    return str(home / name)


@posix_only
@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.slow) for name in ("zsh", "fish"))]
)
def test_agent_and_its_node_are_found_through_a_noisy_start_up_file(game, home, shell):
    write(home, dict([START_UP[shell]]))
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish makes them
    install(home, "my tööls/my-agent", "#!/usr/bin/env node\n")
    install(home, "node/node", f'#!/bin/sh\nexec "{sys.executable}" "{scripted_agent.__file__}"\n')
    preferences.change({"assistant.name": "custom", "assistant.command": "my-agent"})
    environment = dock(home, shell)
    assert game.send("say found", environment=environment).outcome == "finished"
    assert "." not in presets.with_full_path(environment)["PATH"].split(":")


@posix_only
def test_callers_own_folders_stay_first_and_a_terminal_runs_no_shell(home):
    write(home, {".bash_profile": f"touch ran\n{EXPORT}"})
    environment = dock(home) | {"PATH": "/venv/bin:/usr/bin:/bin"}
    presets.with_full_path(environment | {"TERM": "xterm"})
    assert not (home / "ran").exists()
    path = presets.with_full_path(environment)["PATH"].split(":")
    assert path[:2] == ["/venv/bin", str(home / "my tööls")]


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("fault", ["while :; do sleep 99; done", "exit 3", "exec yes"])
def test_shell_that_hangs_or_fails_is_ended_and_asked_once(home, monkeypatch, fault):
    monkeypatch.setattr(login_shell, "TIMEOUT", 1)
    write(home, {".bash_profile": f"echo $$ >> pids\n{fault}\n"})
    agent = install(home, ".volta/bin/my-agent")
    assert [presets.which("my-agent", dock(home)) for _ in range(2)] == [agent, agent]
    (pid,) = (home / "pids").read_text().split()
    assert not is_alive(int(pid), if_denied=True)


@pytest.mark.skipif(os.name != "nt", reason="needs Windows")
def test_npms_cmd_shim_is_found_off_the_path_and_runs(root, home):
    command = subprocess.list2cmdline([sys.executable, "-c", "import sys; print(sys.argv[1:])"])
    shims = {"gemini": "#!/bin/sh\n", "gemini.ps1": "", "gemini.cmd": f"@{command} %*\r\n"}
    write(home / "App Data/npm", shims)
    environment = {**os.environ, "APPDATA": str(home / "App Data"), "PATH": str(root)}
    launch = presets.find("gemini", "", environment)
    assert launch.command[0] == str(home / "App Data/npm/gemini.cmd")
    assert "`gemini.cmd`" in launch.sign_in and "`npm.cmd " in presets.how_to_install("gemini")
    with contextlib.closing(Program(launch.command, root, os.environ, interactive=True)) as shim:
        assert shim.process.communicate(timeout=60)[0].strip() == b"['--acp']"
