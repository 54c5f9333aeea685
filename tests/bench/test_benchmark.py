import os
import subprocess
import sys
from pathlib import Path

import pytest

import godot4
from programs import program
from watching import linux_only

pytestmark = [linux_only, pytest.mark.slow]


def output_of(script, *arguments, **options):
    command = [sys.executable, Path(__file__).with_name(script), *arguments]
    return subprocess.check_output(command, text=True, **options)


def test_benchmark_runs_at_a_tiny_size(tmp_path):
    peers = os.environ.get("FLAGPOST_TEST_PEERS", "")
    program("restic", "set FLAGPOST_TEST_PEERS to a folder with git and restic 0.17+", peers)
    environment = {**os.environ, "PATH": peers + os.pathsep + os.environ["PATH"]}
    output = output_of("run.py", "--tiny", "--chart", "chart.svg", cwd=tmp_path, env=environment)
    assert len([line for line in output.splitlines() if line.startswith("| ")]) == 27
    assert "First checkpoint" in (tmp_path / "chart.svg").read_text()


def test_scene_benchmark_runs_at_a_tiny_size():
    assert output_of("scenes.py", "--sizes", "0.05", "0.1").count(" s | ") == 12


def test_versions_benchmark_runs_at_a_tiny_size():
    sizes = ["--files", "120", "--checkpoints", "8", "--width", "10"]
    assert "every turn changes | 9 |" in output_of("versions.py", *sizes)


def test_checks_benchmark_runs_at_a_tiny_size():
    assert output_of("checks.py", "--scenes", "100").count(" ms | ") == 6


def test_stall_benchmark_runs_at_a_tiny_size():
    assert output_of("stalls.py", "--size", "0.05").count("| Longest UI stall") == 6


def test_enter_benchmark_runs_at_a_tiny_size():
    with godot4.display():  # each skips if its program is missing
        godot4.godot_program()
    assert output_of("enter.py", "--rounds", "1").count("| Enter with Godot open") == 2


def test_fast_path_benchmark_runs_at_a_tiny_size():
    assert output_of("fast_path.py", "--tiny").count("\n| Floor: ") == 12


def test_bulk_benchmark_runs_at_a_tiny_size():
    output = output_of("bulk.py", "--tiny")
    assert (output.count("libyaml's bare parse"), output.count("x a bare trial")) == (2, 3)
    assert "Ten times the file size: Flagpost " in output


def test_tenfold_benchmark_runs_at_a_tiny_size():
    assert output_of("tenfold.py", "--tiny").count(": cleanup | ") == 6


def test_history_benchmark_replays_any_repository_and_leaves_it_alone(tmp_path):
    (game := tmp_path / "game").mkdir()
    git = ["git", "-C", game, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for number in range(4):
        (game / "player.gd").write_text(f"speed = {number}")
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", "Go faster"], check=True)
    arguments = ["--game", "game", "--turns", "2", "--widths", "700"]
    output = output_of("history_size.py", *arguments, cwd=tmp_path)
    assert "folder of 700 files | " in output and "History after 2 turns | " in output
    assert subprocess.check_output([*git, "status", "--porcelain"]) == b""
