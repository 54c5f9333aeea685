"""Disks that are really full: each is a small tmpfs."""

import contextlib
import json
import random
import shutil
import subprocess
import sys

import pytest

import fault_scenes as scenes
import flagpost
from damaging import fill, flip_a_byte_of
from fault_seam import seam
from flagpost import api, disk
from flagpost.errors import FlagpostError, NotSent
from flagpost.store.reserve import RESERVED_BYTES
from projects import Game

MB = 2**20
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs tmpfs"),
]


@pytest.fixture
def store_disk(mount, tmp_path):
    return mount(tmp_path / "flagpost-home", 32)


def noise(seed, size):
    return random.Random(seed).randbytes(size)


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("room", [0, 8192, MB])
def test_the_stores_disk_is_full_during_a_checkpoint(store_disk, game, room, restarted):
    game.write({"player.gd": "speed = 1"})
    game.checkpoint("first")
    game.write({"music.ogg": noise(1, RESERVED_BYTES + 2 * MB)})
    before = game.tree(), game.log()
    if restarted:
        game.restart()
    filler = fill(store_disk, room)
    with pytest.raises(FlagpostError, match=r"make room|free some space"):
        game.checkpoint("second")
    assert (game.tree(), game.log()) == before
    filler.unlink()
    assert game.covered() == {"player.gd", "music.ogg"}
    assert game.call(api.Verify()).problems == []


def test_the_stores_disk_is_full_before_the_first_checkpoint(store_disk, game):
    game.write({"player.gd": "speed = 1"})
    for room in range(0, 400_000, 40_960):
        filler = fill(store_disk, room)
        try:
            game.checkpoint("first")
        except FlagpostError as error:
            assert "space" in str(error)
        filler.unlink()
        game.restart()
    assert game.covered() == {"player.gd"}
    assert game.call(api.Verify()).problems == []
    assert len(list(store_disk.glob("stores/*"))) == 1


@pytest.mark.parametrize("room", [0, MB])
def test_the_projects_disk_is_full_during_a_restore(mount, root, room):
    game = Game(mount(root, 8))
    with contextlib.closing(game.local):
        game.write({"music.ogg": noise(1, 2 * MB), "player.gd": "speed = 1"})
        first, earlier = game.checkpoint("first"), game.tree()
        game.write({"music.ogg": noise(2, 2 * MB), "player.gd": "speed = 2", ".git/HEAD": ""})
        filler = fill(root / ".git", room)
        before = game.tree(), game.log()
        with pytest.raises(FlagpostError, match=r"No space left.*Nothing was changed; make room"):
            game.restore(first)
        assert (game.tree(), game.log()) == before
        assert list(root.glob(".flagpost/restore-*")) == []
        shutil.rmtree(filler.parent)
        game.restore(first)
        assert game.tree() == earlier
        assert (root / ".flagpost/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize("restarted", [False, True])
def test_cleanup_on_a_full_disk_needs_no_large_temporary_copy(store_disk, game, restarted):
    game.write({f"{n:02}.bin": noise(n, MB) for n in range(16)})
    game.checkpoint("first")
    for n in (0, 5, 10):
        (game.root / f"{n:02}.bin").unlink()
    game.now += 1000 * 86400
    game.checkpoint("second")
    if restarted:
        game.restart()
    fill(store_disk)
    assert game.call(api.Cleanup()).freed >= 3 * MB
    assert shutil.disk_usage(store_disk).free >= 2 * MB
    assert (game.store.folder / "spare").stat().st_size == RESERVED_BYTES
    assert game.call(api.Verify()).problems == []


def expiring(game, seed):
    """Take a checkpoint that expires, of bytes that lie between others that stay."""
    game.write({"a.bin": noise(seed, 2 * MB), "b.bin": noise(-seed - 1000, MB)})
    game.checkpoint()
    game.write({"a.bin": "small"})
    game.now += 1000 * 86400
    return game.checkpoint()


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize("spare", ["kept", "gone"])
def test_cleanup_works_each_time_the_disk_fills(store_disk, game, restarted, spare):
    for seed in (1, 2):
        expiring(game, seed)
        if spare == "gone":
            (game.store.folder / "spare").unlink()
        for request in (*[api.Log()] * 20, api.Cleanup(dry_run=True), api.Cleanup()):
            if restarted:
                game.restart()
            filler = fill(store_disk)
            answer = game.call(request)
        assert answer.freed >= 2 * MB
        assert list(game.store.packs.folder.glob("*.punched")) == []
        filler.unlink()
        assert game.call(api.Verify()).problems == []
        with flagpost.open(game.root) as other:  # no longer kept out
            assert other.log()


def test_bytes_that_a_failed_cleanup_gave_up_are_stored_afresh(store_disk, game, monkeypatch):
    expiring(game, 1)
    (game.store.folder / "spare").unlink()
    game.restart()
    filler, punch = fill(store_disk), disk.punch
    monkeypatch.setattr(disk, "punch", lambda *place: (punch(*place), fill(store_disk)))
    with pytest.raises(FlagpostError, match="space"):
        game.call(api.Cleanup())
    filler.unlink()
    game.restart()
    game.write({"a.bin": noise(1, 2 * MB)})
    again = game.checkpoint()
    assert again not in [each.id for each in game.call(api.Verify()).damage]


def test_reading_goes_on_after_damage_that_there_is_no_room_to_record(store_disk, game, tmp_path):
    game.write({"player.gd": "speed = 1", "level.tscn": "cave"})
    first = game.checkpoint()
    flip_a_byte_of(game.store, first, "player.gd")
    (game.store.folder / "spare").unlink()
    game.restart()
    filler = fill(store_disk)
    for name in ("once", "again"):
        assert game.call(api.Export(first, str(tmp_path / name))).damaged == ["player.gd"]
    filler.unlink()
    game.checkpoint()  # which stores the file afresh
    assert game.call(api.Verify()).problems == []


def test_a_limit_can_be_lowered_on_a_full_disk(store_disk, game):
    game.checkpoint()
    fill(store_disk)
    game.call(api.SetPreferences({"retention.max_checkpoints": 1}))


def test_forget_needs_no_room(store_disk, game):
    expiring(game, 1)
    (game.store.folder / "spare").unlink()
    fill(store_disk)
    game.call(api.Forget(str(game.root)))
    assert game.call(api.Projects()).projects == list(store_disk.glob("stores/*")) == []


def test_the_service_starts_and_forgets_on_a_full_disk(store_disk, game):
    expiring(game, 1)
    game.restart()
    fill(store_disk)
    assert command(game.root, "service", "start")["running"]
    fill(store_disk)
    assert command(game.root, "forget", "--yes")["size"] > 2 * MB


def test_a_restore_that_fills_the_stores_disk_does_not_block_cleanup(store_disk, game):
    change = scenes.lay_out(game.root)
    first = game.checkpoint("first")
    change()
    before = game.tree(), [message.archived for message in game.log()]
    game.restart()  # the catalog's log is empty now, so that each commit needs room
    with (
        seam(lambda _, name, __: name == "move" and fill(store_disk)),
        pytest.raises(FlagpostError, match="free some space"),
    ):
        game.restore(first)
    assert game.tree() == before[0]
    game.call(api.Cleanup())
    assert [m.archived for m in game.log() if m.kind != "notice"] == before[1]
    assert game.call(api.Verify()).problems == []


def command(root, *arguments):
    line = [sys.executable, "-m", "flagpost", "--json", "-C", root, *arguments]
    return json.loads(subprocess.run(line, capture_output=True).stdout)


@pytest.mark.parametrize("resident", [False, True])
@pytest.mark.parametrize("room", [0, MB])
def test_a_full_store_disk_has_its_code(store_disk, root, room, resident):
    command(root, "checkpoint")
    if resident:
        command(root, "service", "start")
    fill(store_disk, room)
    (root / "music.ogg").write_bytes(noise(1, RESERVED_BYTES + 2 * MB))
    failure = command(root, "checkpoint")
    assert failure["code"] == "disk_full", failure
    held_back = command(root, "send", "!true")
    assert held_back["code"] == "disk_full", held_back
    assert "--anyway" in held_back["error"]
    with flagpost.open(root) as project, pytest.raises(NotSent) as raised:
        project.send("!true")
    assert raised.value.code == "disk_full"


@pytest.mark.parametrize("resident", [False, True])
def test_a_full_project_disk_has_its_code(mount, root, resident):
    mount(root, 8)
    if resident:
        command(root, "service", "start")
    (root / "music.ogg").write_bytes(noise(1, 2 * MB))
    first = command(root, "checkpoint")["id"]
    (root / "music.ogg").write_bytes(noise(2, 2 * MB))
    (root / ".git").mkdir()
    fill(root / ".git")
    assert command(root, "restore", first, "--yes")["code"] == "disk_full"
