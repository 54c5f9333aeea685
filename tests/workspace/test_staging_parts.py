"""A restore's staging on a second disk, which is only simulated, so that no mount is needed."""

import shutil
from pathlib import Path

import pytest

from fault_scenes import two_disks
from flagpost import api, disk
from flagpost.errors import FlagpostError, RollbackIncomplete
from flagpost.workspace.apply import PlanApplier
from flagpost.workspace.staging import ensure_flagpost_folder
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


def test_recovery_waits_while_the_other_disk_is_not_connected(game, edited, tmp_path):
    first, _, now = edited
    crash(game, first, "b")
    (game.root / "mount").rename(tmp_path / "away")
    (game.root / "mount").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(disk, "volume", lambda _: 0)
        with pytest.raises(RollbackIncomplete, match="the disk at mount is not connected"):
            game.call(api.Status())
    (tmp_path / "away").replace(game.root / "mount")
    game.call(api.Status())
    assert game.tree() == now


def test_staging_on_the_other_disk_is_synced_before_any_file_moves(game, edited, monkeypatch):
    synced, real = [], disk.sync_folder
    monkeypatch.setattr(disk, "sync_folder", lambda path: (synced.append(str(path)), real(path)))
    monkeypatch.setattr(PlanApplier, "apply", raising(OSError(5, "stopped")))
    monkeypatch.setattr(PlanApplier, "roll_back", raising(SystemExit()))
    with pytest.raises(SystemExit):
        game.restore(edited[0])
    [part] = game.root.glob("mount/.flagpost/part-*")
    assert {str(part / "new"), str(part), str(game.root / "mount")} <= set(synced)


def test_file_is_staged_directly_if_its_folder_takes_no_draft(game, edited, monkeypatch):
    first, then, _ = edited
    create = disk.create

    def create_no_draft(path):
        if Path(path).name.startswith(".flagpost-"):
            raise PermissionError(13, "the folder is read-only")
        return create(path)

    monkeypatch.setattr(disk, "create", create_no_draft)
    game.restore(first)
    assert game.tree() == then


@pytest.mark.parametrize(("mode", "shared"), [(0o2775, True), (0o775, False), (0o2755, False)])
def test_own_folder_is_private_unless_a_group_shares_the_project(root, mode, shared):
    root.chmod(mode)
    folder = Path(ensure_flagpost_folder(root))
    assert bool(folder.stat().st_mode & 0o070) == shared
    assert (folder / ".gitignore").stat().st_mode & 0o777 == (0o644 if shared else 0o600)
