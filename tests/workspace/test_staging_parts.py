"""A restore's staging on a second disk, which is only simulated, so that no mount is needed."""

import shutil

import pytest

from fault_scenes import two_disks
from flagpost import api
from flagpost.errors import FlagpostError, RollbackIncomplete
from flagpost.workspace.apply import PlanApplier
from projects import posix_only
from restoring import before_call, raising

pytestmark = posix_only


@pytest.fixture
def edited(game):
    """Gives a checkpoint, its tree, and the tree now. Both disks have changed."""
    with two_disks():
        game.write({"a": "old", "mount/b": "old", "mount/in/c": "old"})
        first, then = game.checkpoint(), game.tree()
        shutil.rmtree(game.root / "mount/in")
        game.write({"a": "new", "mount/b": "new", "mount/d": "new"})
        yield first, then, game.tree()


def crash(game, message, moving):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        before_call(patch, "move", moving, raising(SystemExit()))
        patch.setattr(PlanApplier, "roll_back", raising(SystemExit()))
        game.restore(message)


def test_nothing_is_left_on_the_other_disk_and_its_files_skip_the_trash(game, edited, trash):
    first, then, now = edited
    [warning] = game.restore(first).warnings
    assert "History" in warning and game.tree() == then and not trash.exists()
    game.undo()
    assert game.tree() == now


@pytest.mark.parametrize("removed", ["", ".flagpost", "mount/.flagpost"])
def test_crash_is_rolled_back_whichever_part_of_the_staging_is_lost(game, edited, removed):
    first, _, now = edited
    crash(game, first, "b")
    if removed:
        shutil.rmtree(game.root / removed)
    game.call(api.Status())
    assert {path: each for path, each in game.tree().items() if ".flagpost" not in path} == now


def test_draft_is_removed_from_the_project_if_staging_fails(game, edited, monkeypatch):
    first, _, now = edited
    before_call(monkeypatch, "move", "1", raising(OSError(5, "Input/output error")))
    with pytest.raises(FlagpostError, match="Input/output error") as failure:
        game.restore(first)
    assert not isinstance(failure.value, RollbackIncomplete) and game.tree() == now
