import subprocess
import sys
from pathlib import Path

import pytest

import flagpost
from projects import eventually

EXAMPLE = Path(__file__).parents[2] / "examples/agent_loop.py"


def test_another_process_rewinds_to_any_message_of_the_example(game):
    def run(*words):
        return subprocess.check_output([sys.executable, EXAMPLE, game.root, *words], text=True)

    first, _, third = run("run", "one", "two", "three").split()
    run("rewind", third)
    assert game.read("todo.txt").split() == ["one", "two"]
    run("rewind", first)
    assert game.tree() == {}


def test_turn_that_raises_or_whose_process_dies_is_still_recorded(game):
    with flagpost.open(game.root) as project, pytest.raises(KeyError), project.turn("raises"):
        game.write({"a": ""})
        raise KeyError
    script = (
        "import flagpost, os\n"
        "with flagpost.open().turn('dies'):\n"
        "    open('b', 'w').close()\n"
        "    os._exit(1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=game.root):  # nobody waits for it yet
        eventually(lambda: game.log()[-1].outcome == "stopped")
    assert [(m.outcome, m.counts.added, m.flag) for m in game.log()] == [
        ("failed", 1, "available"),
        ("stopped", 1, "available"),
    ]
