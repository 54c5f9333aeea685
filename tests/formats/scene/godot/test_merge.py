"""Godot scenes, merged by object."""

import pytest

from flagpost.formats.format import ConflictReason
from godot_scenes import LEVEL, added, edited, merge, merged

SPEED, RADIUS = ("speed = 200", "speed = 350"), ("radius = 8.0", "radius = 9.0")
RENAME = '"Player"', '"Hero"'
HAT = added('name="Hat" type="Node" parent="Player"')
NO_SPRITE = (
    (LEVEL[LEVEL.index("[ext_") : LEVEL.index("[sub_")], ""),
    (LEVEL[LEVEL.index('[node name="Sprite"') : LEVEL.index('[node name="Shape"')], ""),
    ("load_steps=3", "load_steps=2"),
)
GODOT_3 = """[gd_scene load_steps=2 format=2]

[ext_resource path="res://hero.png" type="Texture" id=1]

[node name="Hero" type="Sprite"]
texture = ExtResource( 1 )
"""
UPGRADE = ("format=2", "format=3"), ("id=1", 'id="1"'), ("( 1 )", '("1")'), ("Sprite", "Sprite2D")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([SPEED], [RADIUS]),
        ([SPEED], [("keys", "jump = 2\nkeys")]),
        ([SPEED], [RENAME]),
        ([HAT], [RENAME]),
        ([RADIUS], NO_SPRITE),
        ([SPEED], [("keys", "; for the pad too\nkeys")]),
        ([("[1, 2]", "[3]")], [('"jump"', '"duck": [],\n"jump"')]),
        ([('["heroes"', '["fast", "heroes"')], [('"heroes"]', '"heroes", "solid"]')]),
        ([('"begin"', '"start"')], [RENAME]),
    ],
)
def test_both_sides_edits_are_kept_to_the_byte(one, other):
    sides = edited(LEVEL, *one), edited(LEVEL, *other)
    assert merged(LEVEL, *sides) == merged(LEVEL, *sides[::-1]) == edited(LEVEL, *one, *other)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n", 12),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
    ],
    ids=["CRLF", "mixed", "BOM", "no last line end"],
)
def test_a_file_stays_as_it_was_saved(saved):
    texts = [edited(LEVEL, *changes) for changes in ([], [SPEED], [HAT], [SPEED, HAT])]
    assert merged(*map(saved, texts[:3])) == saved(texts[3])


def test_an_edit_follows_a_resource_whose_id_changed():
    renumbered = edited(LEVEL, ("Circle_b", "Circle_z"))
    assert merged(LEVEL, renumbered, edited(LEVEL, RADIUS)) == edited(renumbered, RADIUS)


def test_a_node_that_comes_back_uses_the_file_where_it_is_now():
    base = edited(LEVEL, (' path="res', ' uid="uid://a" path="res'))
    move, twin = ("hero.png", "art/hero.png"), added('name="Twin" type="Sprite2D" parent="."')
    uses = 'parent="."]\n\n[conn', 'parent="."]\ntexture = ExtResource("1_a")\n\n[conn'
    theirs = edited(base, twin, uses)
    assert merged(base, edited(base, move), theirs) == edited(theirs, move)


def test_overrides_and_editable_children_follow_their_instance():
    base = (
        '[gd_scene format=3]\n\n[ext_resource type="PackedScene" path="res://a.tscn" id="1"]\n\n'
        '[node name="Level" type="Node"]\n\n'
        '[node name="Bat" parent="." instance=ExtResource("1")]\nspeed = 2\n'
    )
    theirs = base + '\n[node name="Wing" parent="Bat/Body" index="0"]\nvisible = false\n'
    theirs += '\n[editable path="Bat"]\n'
    assert merged(base, edited(base, ("Bat", "Owl")), theirs) == edited(theirs, ("Bat", "Owl"))


def test_a_resource_stays_for_its_last_user():
    twin = added('name="Twin" type="Sprite2D" parent="."', 'texture = ExtResource("1_a")\n')
    ours = edited(LEVEL, twin)
    assert merged(LEVEL, ours, edited(LEVEL, *NO_SPRITE)) == edited(ours, NO_SPRITE[1])


@pytest.mark.parametrize("pick", ["mine", "checkpoint"])
def test_an_edit_to_a_removed_node_is_a_clash(pick):
    ours = edited(LEVEL, ("texture =", "flip_h = true\ntexture ="))
    theirs = edited(LEVEL, *NO_SPRITE)
    result = merge(LEVEL, ours, theirs, pick)
    assert [(each.object, each.checkpoint) for each in result.clashes] == [
        ("Level/Player/Sprite", None)
    ]
    assert result.data.decode() == (ours if pick == "mine" else theirs)


def test_an_unrelated_new_node_does_not_get_a_removed_ones_edits():
    ours = edited(LEVEL, ("texture =", "flip_h = true\ntexture ="))
    theirs = edited(LEVEL, ('"Sprite"', '"Shadow"'), ('texture = ExtResource("1_a")', "z = 1"))
    assert [each.object for each in merge(LEVEL, ours, theirs).clashes] == ["Level/Player/Sprite"]


@pytest.mark.parametrize(
    ("ours", "theirs", "why"),
    [
        (
            [added('name="Hat" type="Node" parent="Player"')],
            [('"Sprite"', '"Hat"')],
            "two nodes in one place would be named Hat",
        ),
        (
            [("speed = 200", 'look = NodePath("Sprite")')],
            NO_SPRITE,
            "look would lead to the missing node Sprite",
        ),
    ],
)
def test_a_result_that_would_not_load_whole_is_refused(ours, theirs, why):
    result = merge(LEVEL, edited(LEVEL, *ours), edited(LEVEL, *theirs))
    assert (result.data, result.detail) == (ConflictReason.WOULD_BREAK, why)


def test_an_edit_from_before_an_upgrade_is_merged_into_the_upgraded_scene():
    hidden = "texture =", "visible = false\ntexture ="
    upgraded = edited(GODOT_3, *UPGRADE)
    assert merged(GODOT_3, upgraded, edited(GODOT_3, hidden)) == edited(upgraded, hidden)


def test_an_upgrade_is_not_undone_below_edits_that_need_it():
    upgraded = edited(GODOT_3, *UPGRADE)
    result = merge(upgraded, upgraded + 'tag = &"hero"\n', GODOT_3)
    assert result.data == ConflictReason.WOULD_BREAK and "Godot 3" in result.detail


def test_an_added_control_goes_though_godot_has_given_it_a_layout_mode():
    typed, saved = (
        edited(LEVEL, added('name="Title" type="Label" parent="."', f'{more}text = "hi"\n'))
        for more in ("", "layout_mode = 0\n")
    )
    assert merged(typed, saved, LEVEL) == LEVEL
