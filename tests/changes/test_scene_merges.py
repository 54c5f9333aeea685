"""Keep my edits on scenes, through the real operations."""

import contextlib

import pytest

from flagpost import api

LEVEL = """[gd_scene format=3]

[node name="Level" type="Node2D"]

[node name="Player" type="Node2D" parent="."]
speed = 200
jump = 1
"""
TRAP = '[gd_scene format=3]\n\n{}[node name="Trap" type="Area2D"]\n'
USES_TRAP = '[ext_resource type="PackedScene" path="res://trap.tscn" id="1"]\n\n[node name="Level"'


@contextlib.contextmanager
def turn(game):
    game.now += 1
    begun = game.call(api.BeginTurn("prompt", "test"))
    yield begun.id
    game.call(api.EndTurn("test", id=begun.id))


def text(game, path="level.tscn"):
    return (game.root / path).read_bytes().decode()


def edit(game, old, new, path="level.tscn"):
    assert old in text(game, path)
    game.write({path: text(game, path).replace(old, new)})


def trap(name):
    return f'\n[node name="{name}" parent="." instance=ExtResource("1")]\n'


def test_the_trap_goes_and_the_player_stays(game):
    game.write({"level.tscn": LEVEL})
    with turn(game) as first:
        game.write({"trap.tscn": TRAP.format("")})
        game.write({"level.tscn": LEVEL.replace('[node name="Level"', USES_TRAP) + trap("Trap")})
    edit(game, "jump = 1", "jump = 2")
    assert game.restore(first, keep_my_edits=True).merged == ["level.tscn"]
    assert (text(game), list(game.tree())) == (LEVEL.replace("p = 1", "p = 2"), ["level.tscn"])


@pytest.mark.parametrize(("side", "speed"), [("mine", 500), ("checkpoint", 200)])
def test_clash_shows_my_last_value_and_the_rest_still_merges(game, side, speed):
    game.write({"level.tscn": LEVEL})
    with turn(game) as first:
        edit(game, "speed = 200", "speed = 300")
    edit(game, "speed = 300", "speed = 400")
    with turn(game):
        edit(game, "jump = 1", "jump = 9")
    edit(game, "speed = 400", "speed = 500\nmine = true")
    before = text(game)
    refused = game.restore(first, keep_my_edits=True)
    (clash,) = refused.clashes["level.tscn"]
    assert (refused.done, text(game)) == (False, before)
    assert (clash.object, clash.field) == ("Level/Player", "speed")
    assert (clash.mine, clash.checkpoint) == ("500", "200")
    assert game.restore(first, keep_my_edits=True, picks={"level.tscn": {clash.id: side}}).done
    assert text(game) == LEVEL.replace("200", f"{speed}\nmine = true")


@pytest.mark.parametrize("folder", ["", "client/"])
def test_turns_file_that_my_edit_uses_is_a_conflict_with_what_it_needs(game, folder):
    level, made = f"{folder}level.tscn", [f"{folder}trap.gd", f"{folder}trap.tscn"]
    game.write({level: LEVEL, f"{folder}project.godot": ""})
    with turn(game) as first:
        script = '[ext_resource type="Script" path="res://trap.gd" id="1"]\n\n'
        game.write({made[0]: "", made[1]: TRAP.format(script), f"{folder}unused.gd": "x"})
        game.write({level: LEVEL.replace('[node name="Level"', USES_TRAP) + trap("Trap")})
    game.write({level: text(game, level) + trap("Mine")})
    refused = game.restore(first, keep_my_edits=True)
    assert [each.path for each in refused.conflicts] == made
    assert f"{level} uses it" in refused.conflicts[1].reason
    assert game.restore(first, keep_my_edits=True, sides=dict.fromkeys(made, "mine")).done
    assert set(made) <= game.tree().keys() and f"{folder}unused.gd" not in game.tree()
    assert text(game, level) == LEVEL.replace('[node name="Level"', USES_TRAP) + trap("Mine")


def test_unity_asset_merges_by_object_under_any_name(game):
    asset = (
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &1\nMonoBehaviour:\n  a: 1\n  b: 1\n"
    )
    game.write({"Boss.playable": asset})
    with turn(game) as first:
        edit(game, "a: 1", "a: 2", "Boss.playable")
    edit(game, "a: 2\n  b: 1", "a: 3\n  b: 3", "Boss.playable")
    (clash,) = game.restore(first, keep_my_edits=True).clashes["Boss.playable"]
    assert (clash.field, clash.mine, clash.checkpoint) == ("a", "3", "1")


def test_objects_of_one_name_each_have_their_own_clash(game):
    def twins(*layers):
        objects = (
            f"--- !u!1 &{key}\nGameObject:\n  m_Name: Coin\n  m_Layer: {layer}\n"
            for key, layer in enumerate(layers, 1)
        )
        return {"a.prefab": "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n" + "".join(objects)}

    game.write(twins(0, 0))
    with turn(game) as first:
        game.write(twins(1, 0))
    game.write(twins(5, 0))
    with turn(game):
        game.write(twins(5, 1))
    game.write(twins(5, 6))
    one, other = game.restore(first, keep_my_edits=True).clashes["a.prefab"]
    assert (one.mine, other.mine) == ("5", "6")
    picks = {"a.prefab": {one.id: "checkpoint", other.id: "mine"}}
    assert game.restore(first, keep_my_edits=True, picks=picks).done
    assert (game.root / "a.prefab").read_text() == twins(0, 6)["a.prefab"]


def test_field_that_i_changed_twice_is_one_clash(game):
    def placed(scale, z):
        matrix = f"Transform3D({scale}, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, {z})"
        head = '[gd_scene format=3]\n\n[node name="Box" type="Node3D"]\n'
        return {"a.tscn": f"{head}transform = {matrix}\n"}

    game.write(placed(1, 1))
    with turn(game) as first:
        game.write(placed(1, 2))
    game.write(placed(1, 3))
    with turn(game):
        game.write(placed(1, 4))
    game.write(placed(2, 5))
    (clash,) = game.restore(first, keep_my_edits=True).clashes["a.tscn"]
    assert "(0, 0, 5)" in clash.mine and "(2, 1, 1)" in clash.mine
