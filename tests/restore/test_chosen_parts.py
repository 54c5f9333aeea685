"""Reverting picked hunks and objects, as one restore."""

import pytest

from flagpost import FlagpostError, api

SCRIPT = "speed = {}\n\n\n\njump = {}\n\n\n\nlives = {}\n"
SCENE = '[gd_scene format=3]\n\n[node name="Level" type="Node"]\nspeed = {}\njump = {}\n'
ENEMY = """[gd_scene load_steps=2 format=3]

[ext_resource type="Script" path="res://enemy.gd" id="1_a"]

[node name="Level" type="Node"]

[node name="Enemy" type="Node" parent="."]
script = ExtResource("1_a")
"""
NO_ENEMY = '[gd_scene format=3]\n\n[node name="Level" type="Node"]\n'


def turn(game, files, removed=()):
    begun = game.call(api.BeginTurn("tune it", "test"))
    game.write(files)
    for name in removed:
        (game.root / name).unlink()
    game.call(api.EndTurn("test", id=begun.id))
    return api.Span(begun.id, turn=True)


def hunk(game, span, path, number=0):
    found = game.call(api.Compare(span, path, as_text=True)).hunks[number]
    return api.FileParts(path, None, [found], as_text=True)


def edit(game, span, path, name):
    (root,) = game.call(api.Compare(span, path)).objects
    (found,) = [each.edit for each in (*root.fields, *root.children) if each.name == name]
    return api.FileParts(path, None, [found], as_text=False)


def revert(game, span, *files, **options):
    return game.call(api.Restore(span.old, "files", parts=api.Parts(span, list(files)), **options))


def text(game, path):
    return (game.root / path).read_text()


def test_picks_in_two_files_are_one_restore_onto_later_edits_and_moves(game):
    game.write({"a.gd": SCRIPT.format(1, 1, 1), "a.tscn": SCENE.format(1, 1)})
    span = turn(game, {"a.gd": SCRIPT.format(2, 2, 1), "a.tscn": SCENE.format(2, 2)})
    (game.root / "a.gd").rename(game.root / "b.gd")
    game.checkpoint()
    game.write({"b.gd": SCRIPT.format(2, 2, 9), "a.tscn": SCENE.format(2, 2) + "lives = 9\n"})
    before = game.tree()
    picks = hunk(game, span, "a.gd"), edit(game, span, "a.tscn", "jump")

    assert revert(game, span, *picks, dry_run=True).merged == ["a.tscn", "b.gd"]
    assert game.tree() == before
    done = revert(game, span, *picks)
    assert (done.done, done.messages, done.edited) == (True, 0, [])
    assert text(game, "b.gd") == SCRIPT.format(1, 2, 9)
    assert text(game, "a.tscn") == SCENE.format(2, 1) + "lives = 9\n"
    game.undo()
    assert game.tree() == before


def test_field_that_changed_again_waits_for_a_side(game):
    game.write({"a.tscn": SCENE.format(1, 1)})
    span = turn(game, {"a.tscn": SCENE.format(2, 2)})
    game.write({"a.tscn": SCENE.format(3, 3)})
    pick = edit(game, span, "a.tscn", "speed")
    asked = revert(game, span, pick)
    (clash,) = asked.clashes["a.tscn"]
    assert (asked.done, clash.mine, clash.checkpoint) == (False, "3", "1")
    assert revert(game, span, pick, picks={"a.tscn": {clash.id: "checkpoint"}}).done
    assert text(game, "a.tscn") == SCENE.format(1, 3)


def test_pick_against_now_is_refused_once_its_lines_have_changed(game):
    game.write({"a.gd": SCRIPT.format(1, 1, 1)})
    span = api.Span(game.checkpoint())
    game.write({"a.gd": SCRIPT.format(2, 2, 2)})
    first, second = hunk(game, span, "a.gd"), hunk(game, span, "a.gd", 1)
    game.write({"a.gd": SCRIPT.format(33, 2, 2)})
    with pytest.raises(FlagpostError, match=r"a\.gd cannot be reverted, because it has changed"):
        revert(game, span, first)
    assert revert(game, span, second).done
    assert text(game, "a.gd") == SCRIPT.format(33, 1, 2)


def test_object_comes_back_with_the_deleted_file_that_it_needs(game):
    game.write({"a.tscn": ENEMY, "enemy.gd": "extends Node\n", "enemy.gd.uid": "uid://b"})
    before = game.tree()
    span = turn(game, {"a.tscn": NO_ENEMY}, removed=["enemy.gd", "enemy.gd.uid"])
    assert revert(game, span, edit(game, span, "a.tscn", "Enemy")).done
    assert game.tree().keys() == before.keys()
    assert game.call(api.Compare(api.Span(span.old), "a.tscn")).objects == []


def test_picks_that_would_leave_a_dangling_reference_are_refused(game):
    game.write({"a.tscn": ENEMY, "enemy.gd": "extends Node\n"})
    span = turn(game, {"a.tscn": NO_ENEMY})
    (game.root / "enemy.gd").unlink()
    with pytest.raises(FlagpostError, match=r"would refer to enemy\.gd"):
        revert(game, span, edit(game, span, "a.tscn", "Enemy"))
    with pytest.raises(FlagpostError, match="the scene would break"):
        revert(game, span, hunk(game, span, "a.tscn", -1))
    assert text(game, "a.tscn") == NO_ENEMY


def test_file_deleted_since_comes_back_only_by_choice(game):
    game.write({"a.gd": SCRIPT.format(1, 1, 1)})
    span = turn(game, {"a.gd": SCRIPT.format(2, 2, 1)})
    (game.root / "a.gd").unlink()
    pick = hunk(game, span, "a.gd")
    assert [each.path for each in revert(game, span, pick).conflicts] == ["a.gd"]
    assert revert(game, span, pick, sides={"a.gd": "checkpoint"}).done
    assert text(game, "a.gd") == SCRIPT.format(1, 2, 1)


def test_assistant_is_told_that_only_some_changes_went_back(game):
    game.write({"a.gd": SCRIPT.format(1, 1, 1)})
    span = turn(game, {"a.gd": SCRIPT.format(2, 2, 1)})
    revert(game, span, hunk(game, span, "a.gd"))
    told = game.call(api.BeginTurn("go on", "test")).briefing
    assert "reverted some of the changes within these files" in str(told)
