import errno
import os
import random
import sys
import threading

import pytest

from flagpost import api, disk
from flagpost.base.values import Change
from flagpost.errors import Damaged
from flagpost.store import packer
from flagpost.timeline.dates import DAY
from projects import eventually, tree

ART = random.Random(0).randbytes(200_000)


def test_file_under_a_newer_ignore_rule_outlives_the_rule(game):
    message = game.checkpoint()
    game.write({".flagpostignore": "raw/\n", "raw/a.wav": "only take"})
    restored = game.restore(message)
    assert not (game.root / ".flagpostignore").exists()
    assert game.read("raw/a.wav") == "only take"
    assert [skip.path for skip in restored.left_alone] == ["raw"]


def test_file_that_was_excluded_then_and_is_covered_now_stays(game):
    game.write({".flagpostignore": ".env\n", ".env": "old key"})
    message = game.checkpoint()
    game.write({".flagpostignore": "", ".env": "new key"})
    game.checkpoint()
    assert [skip.path for skip in game.restore(message).left_alone] == [".env"]
    assert game.read(".env") == "new key"


def test_large_output_is_listed_first_then_kept_in_the_trash_and_in_history(game, exported, trash):
    message, render = game.checkpoint(), ART * 50
    game.write({"output/render.exr": render})
    preview = game.restore(message, dry_run=True)
    assert preview.changes == [Change("output/render.exr", "deleted")]
    restored = game.restore(message, consent=preview.consent())
    assert game.tree() == {}
    assert (exported(restored.safety) / "output/render.exr").read_bytes() == render
    if sys.platform == "linux":
        assert (trash / "output/render.exr").read_bytes() == render


def test_hand_edit_on_top_of_a_turn_comes_back_with_undo_after_a_restart(game):
    game.write({"a": "first"})
    message = game.checkpoint()
    game.write({"a": "the turn's"})
    game.checkpoint()
    game.write({"a": "the user's"})
    game.restore(message)
    assert game.read("a") == "first"
    game.restart()
    game.undo()
    assert game.read("a") == "the user's"


@pytest.mark.parametrize("harm", ["deleted", "truncated", "flipped"])
def test_damaged_pack_stops_a_restore_and_intact_files_are_stored_afresh(
    game, exported, monkeypatch, settled, harm
):
    monkeypatch.setattr(packer, "MAX_PACK", 1)  # a pack for each object
    game.write({"edited.png": ART[:100_000], "intact.png": ART[100_000:]})
    message, folder = game.checkpoint(), game.store.packs.folder
    game.write({"edited.png": "painted over"})
    before = game.tree()
    game.restart()
    for pack in [pack for pack in folder.iterdir() if pack.stat().st_size > 10_000]:
        data = bytearray(pack.read_bytes())
        data[5000] ^= 1
        pack.unlink()
        if harm != "deleted":
            pack.write_bytes(data[:5000] if harm == "truncated" else data)

    with pytest.raises(Damaged, match=r"edited\.png"):
        game.restore(message)
    assert game.tree() == before
    damage = {each.id: each.paths for each in game.call(api.Verify()).damage}
    assert "edited.png" in damage[message]
    assert tree(exported(game.checkpoint())) == before


@pytest.mark.parametrize("moment", ["after confirming", "while staging", "just before the move"])
def test_edit_between_confirming_and_replacing_is_recoverable(game, exported, just_before, moment):
    game.write({"a": "first"})
    message = game.checkpoint()
    game.write({"a": "second"})
    consent = game.restore(message, dry_run=True).consent()

    def edit():
        game.write({"a": "late edit"})

    if moment == "after confirming":
        edit()
    else:
        just_before(*(("make_folder", "new") if moment == "while staging" else ("move", "a")), edit)
    restored = game.restore(message, consent=consent)
    assert game.read("a") == "first"
    if moment == "just before the move":
        (kept,) = game.root.glob(".flagpost/kept-*/a")
        assert kept.parent.name in restored.warnings[0]
    else:
        kept = exported(restored.safety) / "a"
    assert kept.read_text() == "late edit"


def test_new_folder_stays_for_the_excluded_file_in_it(game):
    game.write({".flagpostignore": "*.psd\n"})
    message = game.checkpoint()
    game.write({"art/new/hero.psd": "layers", "art/new/hero.png": "flat"})
    game.restore(message)
    assert os.listdir(game.root / "art/new") == ["hero.psd"]
    assert game.read("art/new/hero.psd") == "layers"


def test_undo_keeps_a_hand_edit_to_another_file(game):
    game.write({"a": "1", "b": "1"})
    message = game.checkpoint()
    game.write({"a": "2"})
    game.restore(message)
    game.write({"b": "by hand", "c": "new"})
    game.undo()
    assert [game.read(name) for name in "abc"] == ["2", "by hand", "new"]


def test_bytes_that_cleanup_removed_are_stored_again_when_they_return(game, exported, settled):
    game.write({"a": ART})
    game.checkpoint()
    (game.root / "a").rename(game.root.parent / "a")
    game.checkpoint()
    game.now += 31 * DAY
    assert game.call(api.Cleanup()).freed >= len(ART)
    (game.root.parent / "a").rename(game.root / "a")
    assert (exported(game.checkpoint()) / "a").read_bytes() == ART


def test_clock_a_year_ahead_spares_the_newest_snapshot_and_what_undo_needs(game, exported):
    messages = []
    for text in "123":
        messages.append(game.checkpoint())
        game.write({"a": text})
    game.restore(messages[2])
    game.now += 365 * DAY
    assert game.call(api.Cleanup()).checkpoints == 2
    (newest,) = [each for each in game.call(api.History()).snapshots if each.kind == "newest"]
    assert (exported(newest.id) / "a").read_text() == "2"
    game.undo()
    assert (game.read("a"), game.call(api.Verify()).problems) == ("3", [])


@pytest.mark.parametrize("during", ["checkpoint", "restore"])
def test_cleanup_in_the_middle_of_other_work_takes_nothing_in_use(
    game, open_game, exported, just_before, during
):
    game.write({"a": ART})
    message = game.checkpoint()
    game.write({"a": ART[::-1]})
    other, events, cleaned = open_game(game.root), [], []
    other.now += 365 * DAY
    cleanup = threading.Thread(
        target=lambda: cleaned.append(other.call(api.Cleanup(), events.append))
    )

    def start_cleanup():
        cleanup.start()
        eventually(lambda: events or cleaned)

    just_before("open_to_read" if during == "checkpoint" else "move", "a", start_cleanup)
    kept = game.checkpoint() if during == "checkpoint" else game.restore(message).safety
    cleanup.join()
    assert (events[0].stage, len(cleaned)) == ("waiting", 1)
    assert game.call(api.Verify()).problems == []
    assert (exported(kept) / "a").read_bytes() == ART[::-1]
    assert (game.root / "a").read_bytes() == (ART if during == "restore" else ART[::-1])


def test_restore_without_a_trash_completes_and_points_to_history(game, exported, monkeypatch):
    def no_trash(paths):
        raise OSError(errno.ENOTSUP, "this disk has no trash")

    monkeypatch.setattr(disk, "trash", no_trash)
    message = game.checkpoint()
    game.write({"new": "work"})
    restored = game.restore(message)
    assert (restored.done, game.tree()) == (True, {})
    assert "History" in restored.warnings[0]
    assert (exported(restored.safety) / "new").read_text() == "work"
