"""Folders that are mounted inside a project, and what a dry run finds out about a disk."""

import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from flagpost import FlagpostError, api, disk
from flagpost.errors import RollbackIncomplete
from flagpost.workspace.apply import PlanApplier
from restoring import before_call, raising

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs"),
    pytest.mark.usefixtures("small"),
]


@pytest.fixture
def edited(game, mount):
    """Gives a checkpoint and its tree. Both disks have changed since."""
    mount(game.root / "art", 2)
    game.write({"a": "old", "art/b": "old", "art/in/c": "old"})
    first, then = game.checkpoint(), game.tree()
    shutil.rmtree(game.root / "art/in")
    game.write({"a": "new", "art/b": "new", "art/d": "new"})
    return first, then


def crash(game, message):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        before_call(patch, "move", "c", raising(SystemExit()))
        patch.setattr(PlanApplier, "roll_back", raising(SystemExit()))
        game.restore(message)


def test_folder_on_another_disk_is_restored_and_nothing_is_left_in_it(game, edited):
    (first, then), now = edited, game.tree()
    assert game.restore(first, dry_run=True).warnings == []
    assert game.restore(first).done and game.tree() == then
    assert game.undo().done and game.tree() == now


def test_second_mount_of_the_same_disk_is_restored(game, mount, tmp_path):
    mount(tmp_path / "proves that mounting works", 1)
    for folder in (tmp_path / "library", game.root / "art"):
        folder.mkdir()
    subprocess.run(["mount", "--bind", tmp_path / "library", game.root / "art"], check=True)
    try:
        game.write({"art/b": "old"})
        first, then = game.checkpoint(), game.tree()
        game.write({"art/b": "new"})
        assert game.restore(first).done and game.tree() == then
    finally:
        subprocess.run(["umount", "--lazy", game.root / "art"], check=True)


@pytest.mark.parametrize("cleaned", [None, ".flagpost", "art/.flagpost"])
def test_crash_is_rolled_back_on_both_disks(game, edited, cleaned):
    now = game.tree()
    crash(game, edited[0])
    if cleaned:
        shutil.rmtree(game.root / cleaned)
    game.call(api.Status())
    assert game.tree() == now


def test_recovery_waits_for_a_disk_that_is_not_connected(game, edited, monkeypatch):
    now = game.tree()
    crash(game, edited[0])
    art, volume = str(game.root / "art"), disk.volume
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", art], check=True)  # the bare mount point
    try:
        with monkeypatch.context() as patch, pytest.raises(RollbackIncomplete, match="disk at art"):
            patch.setattr(disk, "volume", lambda _: volume(game.root))
            game.call(api.Status())
        assert os.listdir(art) == []
    finally:
        subprocess.run(["umount", art], check=True)
    game.call(api.Status())
    assert game.tree() == now


def refused(game, message):
    """Return the dry run's one warning, having checked that the real run is refused too."""
    before, plan = game.tree(), game.restore(message, dry_run=True)
    with pytest.raises(FlagpostError, match="Nothing was changed"):
        game.restore(message)
    assert (game.tree(), plan.ask) == (before, True)
    (warning,) = plan.warnings
    return warning


def test_dry_run_names_a_read_only_disk(game, edited):
    subprocess.run(["mount", "-o", "remount,ro", game.root / "art"], check=True)
    assert "refused at art: the disk is read-only" in refused(game, edited[0])


def test_dry_run_names_a_disk_with_too_little_room(game, edited):
    (game.root / "art/node_modules").mkdir()
    with contextlib.suppress(OSError):
        (game.root / "art/node_modules/filler").write_bytes(bytes(2**21))
    assert "1 MB of free space on the disk of art" in refused(game, edited[0])


def test_dry_run_names_a_mount_that_would_have_to_go(game, mount):
    first = game.checkpoint()
    mount(game.root / "art", 1)
    assert "refused at art: a disk is mounted there" in refused(game, first)


def test_dry_run_names_a_history_with_no_room_for_the_safety_snapshot(game, mount, tmp_path):
    mount(tmp_path / "flagpost-home", 2)
    first = game.checkpoint()
    game.write({"music": os.urandom(2**21)})
    (warning,) = game.restore(first, dry_run=True).warnings
    assert "safety snapshot needs up to 2 MB" in warning
