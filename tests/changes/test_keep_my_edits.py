import contextlib
import os
import shutil
import subprocess
import sys

import pytest

from flagpost import FlagpostError, api
from flagpost.machine import preferences
from flagpost.timeline import leases
from projects import posix_only


@contextlib.contextmanager
def turn(game):
    game.now += 1
    begun = game.call(api.BeginTurn("prompt", "test"))
    yield begun.id
    game.call(api.EndTurn("test", id=begun.id))


def files(game):
    return {path: value[2].decode() for path, value in game.tree().items() if value[0] == "file"}


def authors(game, *span, **options):
    return {item.path: item.by for item in game.call(api.Review(api.Span(*span, **options))).items}


def test_turns_are_undone_and_edits_between_and_after_them_stay(game):
    game.write({"code": "1\r\n2\r\n3\r\n4\r\n", "mine": "old", "doomed": "x", "art/a.png": "a"})
    with turn(game) as first:
        game.write({"code": "ONE\r\n2\r\n3\r\n4\r\n", "made/ghost.png": "boo", "empty": None})
        (game.root / "doomed").unlink()
    game.write({"mine": "new", "made/ghost.png.meta": "by the engine", "made/own": "kept"})
    game.write({"code": "ONE\r\n2\r\nthree\r\n4\r\n"})
    with turn(game):
        game.write({"code": "ONE\r\n2\r\nthree\r\n4\r\nFIVE\r\n", "mine": "spoiled"})
    shutil.rmtree(game.root / "art")
    before = game.tree()
    by = authors(game, first)
    assert [by[path] for path in ("code", "doomed", "art/a.png")] == ["both", "turn", "user"]

    preview = game.restore(first, keep_my_edits=True, dry_run=True)
    assert (preview.merged, preview.conflicts, game.tree()) == (["code"], [], before)
    assert game.restore(first, keep_my_edits=True, consent=preview.consent()).done
    merged = "1\r\n2\r\nthree\r\n4\r\n"
    assert files(game) == {"code": merged, "mine": "new", "doomed": "x", "made/own": "kept"}
    assert game.tree().keys() - files(game).keys() == {"made"}
    assert game.flags() == ["archived", "archived"]
    game.call(api.Cleanup())
    game.undo()
    assert game.tree() == before


def test_conflicts_change_nothing_until_each_has_a_side(game):
    names = ["overlap", "binary", "level.tscn"]
    game.write(dict(zip(names, ["a\n", "\0\na\nb", "a\nb\nc\n"], strict=True)) | {"plain": "1"})
    with turn(game) as first:
        game.write(dict(zip(names, ["T\n", "\0\nT\nb", "T\nb\nc\n"], strict=True)))
        game.write({"plain": "2", "added": "T"})
    game.write(dict(zip(names, ["U\n", "\0\nT\nU", "T\nb\nU\n"], strict=True)) | {"added": "U"})
    before = files(game)
    refused = game.restore(first, keep_my_edits=True, sides={"binary": "mine"})
    assert (refused.done, files(game), game.flags()) == (False, before, ["available"])
    assert {each.path for each in refused.conflicts} == {*names, "added"}
    sides = dict.fromkeys([*names, "added"], "mine") | {"overlap": "checkpoint"}
    assert game.restore(first, keep_my_edits=True, sides=sides).done
    assert files(game) == before | {"overlap": "a\n", "plain": "1"}


def test_change_of_unknown_origin_is_a_conflict(game):
    first = game.checkpoint(pin=True)
    preferences.change({"checkpoints.enabled": False})
    with turn(game):
        game.write({"unrecorded": "x"})
    game.checkpoint()
    game.write({"expired": "x"})
    game.checkpoint()
    assert authors(game, first) == {"unrecorded": "unknown", "expired": "user"}
    preferences.change({"retention.max_checkpoints": 1})
    game.call(api.Cleanup())
    assert len(game.restore(first, keep_my_edits=True).conflicts) == 2


def test_what_an_earlier_restore_took_back_is_not_brought_back(game):
    game.write({"a": "1\n2\n3\n"})
    with turn(game) as first:
        game.write({"a": "T\n2\n3\n"})
    second = game.checkpoint()
    game.write({"a": "T\nregretted\n3\n", "b": "regretted"})
    game.restore(second)
    game.write({"a": "T\n2\nmine\n"})
    game.restore(first, keep_my_edits=True)
    assert files(game) == {"a": "1\n2\nmine\n"}


def remove(game, *names):
    for name in names:
        (shutil.rmtree if (game.root / name).is_dir() else os.unlink)(game.root / name)


@pytest.mark.parametrize("removed_by_engine", [False, True])
def test_asset_comes_back_with_the_sidecar_as_the_user_left_it(game, removed_by_engine):
    game.write({"a.png": "a", "a.png.meta": "guid: 1"})
    first = game.checkpoint()
    game.write({"a.png.meta": "guid: 1, crisp", "b.png": "b", "b.png.meta": "guid: 2"})
    mine = files(game)
    with turn(game):
        remove(game, "a.png", "b.png", *["a.png.meta", "b.png.meta"] * (not removed_by_engine))
    remove(game, *["a.png.meta", "b.png.meta"] * removed_by_engine)
    assert game.restore(first, keep_my_edits=True).done
    assert files(game) == mine


def test_asset_that_stays_keeps_its_sidecar_unless_that_moves_back(game):
    game.write({"old.png": "x", "old.png.meta": "guid: 0"})
    with turn(game) as first:
        remove(game, "old.png", "old.png.meta")
        game.write({"new.png": "x", "new.png.meta": "guid: 0"})
        game.write({"a.png": "a", "a.png.meta": "guid: 1", "d": None, "d.meta": "guid: 2"})
    game.write({"a.png": "repainted", "new.png": "repainted", "d/mine": "m"})
    expected = files(game) | {"old.png": "x", "old.png.meta": "guid: 0"}
    del expected["new.png.meta"]
    game.restore(first, keep_my_edits=True, sides={"a.png": "mine", "new.png": "mine"})
    assert files(game) == expected


@pytest.mark.parametrize(
    ("side", "expected"), [("mine", {"x/mine": "m", "x/turns": "t"}), ("checkpoint", {"x": "file"})]
)
def test_file_and_folder_that_both_want_a_name_are_a_conflict(game, side, expected):
    game.write({"x": "file"})
    with turn(game) as first:
        remove(game, "x")
        game.write({"x/turns": "t"})
    game.write({"x/mine": "m"})
    assert [each.path for each in game.restore(first, keep_my_edits=True).conflicts] == ["x"]
    assert game.restore(first, keep_my_edits=True, sides={"x": side}).done
    assert files(game) == expected


@posix_only
def test_folder_that_has_to_come_back_is_as_private_as_it_was(game):
    game.write({"d/secret": "s"})
    (game.root / "d").chmod(0o700)
    before = game.tree()
    with turn(game) as first:
        remove(game, "d/secret")
    remove(game, "d")
    game.restore(first, keep_my_edits=True)
    assert game.tree() == before


def test_change_made_while_a_file_was_not_covered_is_a_conflict(game):
    game.write({"a": "1"})
    with turn(game) as first:
        game.write({".flagpostignore": "a", "a": "2"})
    remove(game, ".flagpostignore")
    assert [each.path for each in game.restore(first, keep_my_edits=True).conflicts] == ["a"]


def test_edits_before_a_turn_with_no_checkpoint_are_not_taken_for_the_turns(game):
    first = game.checkpoint()
    game.write({"mine": "m"})
    preferences.change({"checkpoints.enabled": False})
    with turn(game):
        game.checkpoint()
    assert authors(game, first) == {"mine": "unknown"}


@pytest.mark.parametrize("noticed_by", ["stop", "next prompt", "quitting", "lease running out"])
def test_edits_after_a_turn_that_never_reported_its_end_are_not_the_turns(game, noticed_by):
    first = game.call(api.BeginTurn("prompt", "test")).id
    game.write({"mine": "an evening's work"})
    if noticed_by == "stop":
        game.call(api.Stop())
    elif noticed_by == "quitting":
        game.call(api.EndTurn("test", id=first, error="It did not finish."))
    elif noticed_by == "next prompt":
        with turn(game):
            pass
    else:
        game.now += leases.LEASE_SECONDS
        game.checkpoint()
    assert [each.path for each in game.restore(first, keep_my_edits=True).conflicts] == ["mine"]


@posix_only
def test_edits_after_a_crash_in_a_turn_are_not_the_turns(game):
    script = (
        "import flagpost, sys\n"
        "with flagpost.open(sys.argv[1]) as project: project.send('!kill -9 ' + sys.argv[2])"
    )
    subprocess.run(["sh", "-c", 'exec "$@" $$', "sh", sys.executable, "-c", script, game.root])
    game.write({"mine": "an evening's work"})
    game.checkpoint()
    assert authors(game, game.log()[0].id) == {"mine": "unknown"}


def test_lost_version_is_never_replaced_by_the_disks_in_a_merge(game):
    game.write({"a": "1\n2\n3\n"})
    with turn(game) as first:
        game.write({"a": "T\n2\n3\n"})
    game.write({"a": "T\n2\nU\n"})
    game.checkpoint()
    for pack in game.store.packs.folder.iterdir():
        pack.write_bytes(pack.read_bytes().replace(b"T\n2\n3\n", b"rotten"))
    game.call(api.Verify())
    with pytest.raises(FlagpostError):
        game.restore(first, keep_my_edits=True)
    assert files(game) == {"a": "T\n2\nU\n"}
