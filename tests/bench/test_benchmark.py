import os
import subprocess
import sys
from pathlib import Path

import pytest

import godot4
from programs import program
from watching import linux_only


@linux_only
@pytest.mark.slow
def test_benchmark_runs_at_a_tiny_size(tmp_path):
    peers = os.environ.get("FLAGPOST_TEST_PEERS", "")
    program("restic", "set FLAGPOST_TEST_PEERS to a folder with git and restic 0.17+", peers)
    command = [sys.executable, Path(__file__).with_name("run.py"), "--tiny", "--chart", "chart.svg"]
    environment = {**os.environ, "PATH": peers + os.pathsep + os.environ["PATH"]}
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert len([line for line in output.splitlines() if line.startswith("| ")]) == 27
    assert "First checkpoint" in (tmp_path / "chart.svg").read_text()


@linux_only
@pytest.mark.slow
def test_scene_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("scenes.py"), "--sizes", "0.05", "0.1"]
    assert subprocess.check_output(command, text=True).count(" s | ") == 12


@linux_only
@pytest.mark.slow
def test_versions_benchmark_runs_at_a_tiny_size():
    sizes = ["--files", "120", "--checkpoints", "8", "--width", "10"]
    command = [sys.executable, Path(__file__).with_name("versions.py"), *sizes]
    assert "every turn changes | 9 |" in subprocess.check_output(command, text=True)


@linux_only
@pytest.mark.slow
def test_checks_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("checks.py"), "--scenes", "100"]
    assert subprocess.check_output(command, text=True).count(" ms | ") == 6


@linux_only
@pytest.mark.slow
def test_stall_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("stalls.py"), "--size", "0.05"]
    assert subprocess.check_output(command, text=True).count("| Longest UI stall") == 6


@linux_only
@pytest.mark.slow
def test_enter_benchmark_runs_at_a_tiny_size():
    with godot4.display():  # each skips if its program is missing
        godot4.godot_program()
    command = [sys.executable, Path(__file__).with_name("enter.py"), "--rounds", "1"]
    assert subprocess.check_output(command, text=True).count("| Enter with Godot open") == 2


@linux_only
@pytest.mark.slow
def test_fast_path_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("fast_path.py"), "--tiny"]
    assert subprocess.check_output(command, text=True).count("\n| Floor: ") == 6


@linux_only
@pytest.mark.slow
def test_bulk_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("bulk.py"), "--tiny"]
    output = subprocess.check_output(command, text=True)
    assert (output.count("libyaml's bare parse"), output.count("a bare trial")) == (2, 2)


@linux_only
@pytest.mark.slow
def test_tenfold_benchmark_runs_at_a_tiny_size():
    command = [sys.executable, Path(__file__).with_name("tenfold.py"), "--tiny"]
    assert subprocess.check_output(command, text=True).count(": cleanup | ") == 6


@linux_only
@pytest.mark.slow
def test_history_benchmark_replays_any_repository_and_leaves_it_alone(tmp_path):
    (game := tmp_path / "game").mkdir()
    git = ["git", "-C", game, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for number in range(4):
        (game / "player.gd").write_text(f"speed = {number}")
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", "Go faster"], check=True)
    script = Path(__file__).with_name("history_size.py")
    command = [sys.executable, script, "--game", "game", "--turns", "2", "--widths", "700"]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "folder of 700 files | " in output and "History after 2 turns | " in output
    assert subprocess.check_output([*git, "status", "--porcelain"]) == b""
