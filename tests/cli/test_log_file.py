"""The log says what went wrong, and holds nothing of the user's."""

import os
import sys
from pathlib import Path

import pytest

from flagpost import api
from flagpost.errors import AssistantError, FlagpostError
from flagpost.service import control
from flagpost.service.remote import Remote
from projects import write
from scripted_agent import use_scripted_agent


@pytest.fixture
def root(tmp_path):
    """Each word of its path would give a secret away."""
    folder = tmp_path / "Zebra Studio" / "Walrus Quest"
    folder.mkdir(parents=True)
    return Path(os.path.realpath(folder))


def read_logs(*secrets):
    folder = Path(os.environ["FLAGPOST_HOME"], "logs")
    text = "".join(file.read_text(encoding="utf-8") for file in folder.iterdir())
    for secret in ("Zebra", "Studio", "Walrus", "Quest", *secrets):
        assert secret not in text
    return text


@pytest.mark.parametrize("resident", [False, True])
def test_swallowed_error_is_logged_with_its_sentence(flagpost, root, resident):
    flagpost("setup", "godot")
    write(root, {"project.godot": (root / "project.godot").read_text().replace("=5", "=9")})
    if resident:
        flagpost("service", "start")
    flagpost("status")
    log = read_logs()
    assert "An add-on could not be compared" in log
    assert "has no config_version of Godot 3 or 4" in log


def test_refusal_is_logged_without_the_prompt_a_files_content_or_the_token(flagpost, root):
    flagpost("service", "start")
    write(root, {".flagpostignore": "Narwhal's\\Ocelot"})
    sentence = flagpost.refused("send", "my Pangolin plans")
    assert "Narwhal" in sentence
    log = read_logs("Pangolin", "Narwhal", "Ocelot", control.find_running(root).token)
    assert "A request was refused" in log
    assert "NotSent" in log


def test_refusal_is_logged_without_the_folders_that_it_names(flagpost, root):
    flagpost("service", "start")
    write(root, {"Heron Art/Ibis Boss/a": "1"})
    first = flagpost.json("checkpoint")["id"]
    assert "Ibis" in flagpost.refused("export", first, "Heron Art/Ibis Boss")
    assert "Heron" in flagpost.refused("restore", first, "--path", "Heron Lair", "--yes")
    with pytest.raises(FlagpostError, match="Ibis"):
        Remote(root).call(api.Send("hello", attachments=["Heron Art/Ibis Lair"]))
    assert "is not there" in read_logs("Heron", "Ibis", "Boss", "Lair")


def test_system_error_is_logged_without_its_file_name(flagpost, root):
    flagpost("service", "start")
    write(root, {"Heron": "a file"})
    flagpost.refused("export", flagpost.json("checkpoint")["id"], "Heron/Ibis Boss")
    assert "Error: " in read_logs("Heron", "Ibis", "Boss")


def test_what_an_assistant_says_is_not_logged(flagpost, root, tmp_path):
    use_scripted_agent()
    flagpost("service", "start")
    assert "out of mana" in flagpost("send", "say Pangolin\ncrash").stderr
    write(tmp_path, {"agent.py": "raise SystemExit('Narwhal is not signed in')"})
    command = f'"{Path(sys.executable).as_posix()}" "{tmp_path.as_posix()}/agent.py"'
    flagpost("config", "set", "assistant.command", command)
    with pytest.raises(AssistantError, match="Narwhal"):
        Remote(root).call(api.Assistants(start=True))
    assert "AssistantError" in read_logs("Pangolin", "out of mana", "Narwhal")
