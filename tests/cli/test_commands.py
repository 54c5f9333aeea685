import json
import os
import re
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import click
import pytest

from flagpost.cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="uses sh and POSIX file names")


def flags(flagpost, *options):
    return [message["flag"] for message in flagpost.json("log", *options)["messages"]]


@posix
@pytest.mark.fresh_processes
def test_turn_is_logged_diffed_restored_and_undone(flagpost, root, trash):
    (root / "hero.gd").write_text("old")
    result = flagpost("send", "!echo new > hero.gd; echo x > extra.gd; echo '[bold]done'")
    assert result.stdout == "[bold]done\n"
    assert "finished: 1 added, 1 modified" in result.stderr

    (message,) = flagpost.json("log")["messages"]
    assert (message["flag"], message["archived"]) == ("available", False)
    assert datetime.fromisoformat(message["created"]).tzinfo
    prefix = message["id"][:8]
    assert flagpost("diff", prefix).stdout == "added     extra.gd\nmodified  hero.gd\n"

    assert "--yes" in flagpost.refused("restore", prefix)
    assert "Will go to the trash:\n  extra.gd\n" in flagpost("restore", prefix, "--dry-run").stdout
    assert (root / "hero.gd").read_text() == "new\n"

    restored = flagpost.json("restore", prefix, "--yes")
    assert restored["changes"] == [
        {"path": "extra.gd", "kind": "deleted"},
        {"path": "hero.gd", "kind": "modified"},
    ]
    assert restored["safety"] and restored["left_alone"] == []
    (reminder,) = restored["warnings"]
    assert "not connected to Godot" in reminder
    assert (root / "hero.gd").read_text() == "old"
    assert (trash / "extra.gd").exists()
    assert flags(flagpost) == ["archived"]

    assert "Restore undone" in flagpost("undo-restore", "--yes").stdout
    assert (root / "hero.gd").read_text() == "new\n"


def test_shared_options_work_on_either_side_of_the_command(flagpost, root, home):
    first = flagpost.json("-C", root, "checkpoint", "-m", "first", cwd=home)
    second = flagpost.json("checkpoint", "-C", root, "--conversation", "new", cwd=home)
    assert first["conversation"] != second["conversation"]
    log = flagpost("--conversation", first["conversation"][:8], "log", "--json")
    assert [message["text"] for message in json.loads(log.stdout)["messages"]] == ["first"]


def test_bad_input_gets_one_sentence(flagpost, root):
    assert "nowhere" in flagpost.refused("-C", "nowhere", "checkpoint")
    assert "ffffffff" in flagpost.refused("restore", "ffffffff", "--yes")
    assert "no display" in flagpost.refused("open")
    assert "--mode" in flagpost.refused("restore", "x", "--mode", "sideways", status=2)
    assert "empty" in flagpost.refused("-C", "", "checkpoint", status=2)
    assert not (root / "nowhere").exists()


def test_config_needs_no_project_and_keeps_its_value_when_refusing(flagpost, home):
    flagpost("config", "set", "retention.days", "14", cwd=home)
    assert "retention.days" in flagpost.refused("config", "set", "retention.days", "-1")
    assert "retention.dayz" in flagpost.refused("config", "get", "retention.dayz")
    assert flagpost("config", "get", "retention.days", cwd=home).stdout == "14\n"


@posix
def test_failed_command_is_a_recorded_turn_and_the_service_uses_the_clients_environment(flagpost):
    started = flagpost.json("service", "start")
    assert flagpost.json("service", "status")["pid"] == started["pid"]
    result = flagpost("send", "!echo $WORD; exit 7", "--json", env=os.environ | {"WORD": "hello"})
    assert json.loads(result.stdout)["outcome"] == "failed"
    assert result.stderr.startswith("hello\n")
    assert flagpost.json("service", "stop") == {"running": False, "stopped": True}


@posix
def test_ctrl_c_stops_the_turn_and_records_what_it_changed(flagpost):
    process = flagpost.start("send", "--json", "!touch half.gd; echo working; sleep 600")
    assert process.stderr.readline() == "working\n"
    process.send_signal(signal.SIGINT)
    sent = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, sent["outcome"]) == (0, "stopped")
    assert sent["changes"] == [{"path": "half.gd", "kind": "added"}]


@posix
def test_closed_pipe_is_quiet_and_the_turn_finishes(flagpost, root):
    reader, writer = os.pipe()
    os.close(reader)
    process = flagpost.start("send", "!seq 50000; touch after.gd", stdout=writer)
    os.close(writer)
    assert re.fullmatch(r"Turn \w+ finished: 1 added.\n", process.communicate(timeout=60)[1])
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_odd_names_print_safely_on_an_ascii_console(flagpost, root):
    note = flagpost.json("checkpoint")["id"]
    names = {"勇者.png", "two\nlines\x1b[2J", os.fsdecode(b"caf\xe9")}
    for name in names:
        (root / name).touch()
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    lines = flagpost("diff", note, env=ascii_only).stdout.splitlines()
    escaped = {r"\u52c7\u8005.png", r"two\nlines\x1b[2J", r"caf\udce9"}
    assert {line.split()[1] for line in lines} == escaped
    changes = flagpost.json("diff", note, env=ascii_only)["changes"]
    assert {change["path"] for change in changes} == names


@posix
def test_skipped_path_is_named_and_exits_3(flagpost, root, monkeypatch):
    # Permissions do not stop root, but a path longer than the system's limit stops everyone.
    monkeypatch.chdir(root)
    for _ in range(17):
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    (skipped,) = flagpost.json("checkpoint", status=3)["skipped"]
    assert skipped["path"].startswith("ddd") and "too long" in skipped["reason"]


def test_cleanup_frees_space_and_verify_finds_damage(flagpost, root):
    for _ in range(2):
        (root / "music.ogg").write_bytes(os.urandom(300_000))
        flagpost("checkpoint")
    flagpost("config", "set", "retention.max_checkpoints", "1")
    assert "--yes" in flagpost.refused("cleanup")
    cleaned = flagpost.json("cleanup", "--yes")
    assert cleaned["checkpoints"] == 1 and cleaned["freed"] > 250_000
    assert flags(flagpost) == ["expired", "unchanged"]
    assert "all is well" in flagpost("verify").stdout

    sample = (root / "music.ogg").read_bytes()[1000:1032]
    for file in Path(flagpost.json("status")["store"]).rglob("*"):
        if file.is_file() and sample in (stored := file.read_bytes()):
            file.write_bytes(stored.replace(sample, bytes(32)))
    verified = flagpost.json("verify", status=1)
    assert not verified["ok"] and verified["damage"][0]["paths"] == ["music.ogg"]


@pytest.mark.fresh_processes
def test_finding_a_command_loads_neither_the_store_nor_rich():
    code = "import sys, flagpost.cli.main, flagpost.cli.commands.config; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"flagpost.store", "sqlite_utils", "rich", "PySide6"} & set(loaded)


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text(encoding="utf-8")
    for name in main.COMMANDS:
        command = main.flagpost.get_command(None, name)
        leaves = command.commands if isinstance(command, click.Group) else {"": command}
        for leaf_name, leaf in leaves.items():
            assert f"`{name} {leaf_name}".strip() in manual
            for option in leaf.params:
                assert isinstance(option, click.Argument) or option.opts[-1] in manual
