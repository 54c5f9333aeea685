import stat
import subprocess
import sys

import psutil
import pytest

from flagpost import FlagpostError, api
from flagpost.errors import Busy
from flagpost.runtime import access
from projects import keeps_read_only

HOLD_THE_LOCK = """
import sys
import flagpost
from flagpost import disk

def wait(path):
    print(flush=True)
    sys.stdin.read()

disk.list_folder = wait
with flagpost.open(sys.argv[1]) as project:
    project.checkpoint("never finished")
"""


def test_read_only_folder_in_the_middle_rolls_everything_back(ordinary_game):
    game, names = ordinary_game, ["a/first", "b/second", "c/third"]
    game.write(dict.fromkeys(names, "old"))
    (game.root / "b").chmod(0o555)
    original, message = game.tree(), game.checkpoint()
    game.write(dict.fromkeys(names, "new"))
    before = game.tree()
    with pytest.raises(FlagpostError, match="b/second cannot be restored"):
        game.restore(message)
    assert game.tree() == before
    assert [each.archived for each in game.log()] == [False]
    (game.root / "b").chmod(0o755)
    game.restore(message)
    assert game.tree() == original


@pytest.mark.parametrize(
    "then",
    [pytest.param(0o444, marks=keeps_read_only), 0o644],
    ids=["read-only then", "writable then"],
)
def test_read_only_file_gets_its_content_and_its_flag_back(request, then):
    game = request.getfixturevalue("game" if sys.platform == "win32" else "ordinary_game")
    file = game.root / "level"
    game.write({"level": "old"})
    file.chmod(then)
    before, message = game.tree(), game.checkpoint()
    file.chmod(0o644)
    game.write({"level": "new"})
    file.chmod(0o444)
    game.restore(message)
    assert game.tree() == before
    assert file.stat().st_mode & stat.S_IWUSR == then & stat.S_IWUSR


def test_live_holder_of_the_lock_is_waited_for_and_named_and_a_dead_one_is_not(game, monkeypatch):
    monkeypatch.setattr(access, "WAIT_FOR_WRITER", 0.3)
    game.checkpoint("first")
    command, events = [sys.executable, "-c", HOLD_THE_LOCK, game.root], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        # On Windows, a virtual environment's python is a launcher with the real one as its child.
        python = (psutil.Process(holder.pid).children() or [holder])[-1]
        try:
            with pytest.raises(Busy, match=f"checkpoint is being taken, in process {python.pid}"):
                game.call(api.Checkpoint(), events.append)
        finally:
            python.kill()
    assert events[0].stage == "waiting"
    game.checkpoint("second")
    assert [each.text for each in game.log()] == ["first", "second"]
