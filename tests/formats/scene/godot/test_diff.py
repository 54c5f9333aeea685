"""Godot scenes, compared by object."""

import pytest

from flagpost import api
from godot_scenes import LEVEL, added, compared, edited, rows


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("speed = 200", "speed = 350"), "Level/Player / speed: 200 → 350"),
        (("radius = 8.0", "radius = 9.0"), "Level/Player/Shape/shape / radius: 8.0 → 9.0"),
        (("hero.png", "ghost.png"), "Level/Player/Sprite / texture: hero.png → ghost.png"),
        (('"Player"]\ntex', '"."]\ntex'), "Level/Sprite: moved Level/Player/Sprite"),
        (('name="Level"', 'name="Cave"'), "Cave: moved Level"),
        (('"Player"', '"Hero"'), "Level/Hero: moved Level/Player"),
        (added('name="Hat" type="Node" parent="Player"'), "Level/Player/Hat: added"),
        (('["heroes"]', '["heroes", "solid"]'), "Level/Player / group: None → solid"),
        (("speed", "; tuned\nspeed"), "Level/Player / comments: None → ; tuned"),
    ],
)
def test_one_edit_is_one_row(change, expected):
    assert rows(LEVEL, edited(LEVEL, change)) == [expected]


@pytest.mark.parametrize(
    "change",
    [
        ("Circle_b", "Circle_z"),
        ('"1_a"', '"7_q"'),
        ("load_steps=3 ", ""),
        (' path="res', ' uid="uid://b1" path="res'),
        ('type="Node2D"', 'type="Node2D" unique_id=5'),
    ],
)
def test_what_godot_changes_by_itself_is_no_edit(change):
    assert rows(LEVEL, edited(LEVEL, change)) == []


def test_a_project_compares_its_scenes_by_object(game):
    game.write({"a.tscn": LEVEL})
    span = api.Span(game.checkpoint())
    game.write({"a.tscn": edited(LEVEL, ("200", "350"))})
    diff = game.call(api.Compare(span, "a.tscn"))
    assert (diff.kind, diff.objects[0].children[0].fields[0].new) == ("scene", "350")


@pytest.mark.parametrize(
    "value",
    [
        'Dictionary[int, String]({\n0: "rope"\n})',
        'Array[StringName]([&"x", &"rope"])',
        'Array[ExtResource("1_a")](["rope"])',
        'Object(InputEventKey,"label":"rope"\n)',
    ],
)
def test_an_edit_inside_a_typed_collection(value):
    old = edited(LEVEL, ("speed = 200", f"stock = {value}\nspeed = 200"))
    (row,) = rows(old, edited(old, ("rope", "lamp")))
    assert row.startswith("Level/Player / stock: ") and "lamp" in row.partition("→")[2]


@pytest.mark.parametrize("attribute", ["binds= [5]", "binds=[ 5 ]", "flags=5", "unbinds=5"])
def test_a_connections_arguments_and_flags(attribute):
    old = edited(LEVEL, ('"begin"', f'"begin" {attribute}'))
    (row,) = rows(old, edited(old, (attribute, attribute.replace("5", "7"))))
    assert row.startswith("Level/Player/ready → begin() / ") and "7" in row


def test_another_uid_is_another_file_under_the_same_path():
    old = edited(LEVEL, (' path="res', ' uid="uid://a" path="res'))
    assert rows(old, edited(old, ("uid://a", "uid://b"))) == ["hero.png / uid: uid://a → uid://b"]


@pytest.mark.parametrize("ids", ["kept", "counted anew"])
def test_a_new_animation_leaves_the_others_alone(ids):
    def library(*names):
        clips = {name: name if ids == "kept" else n for n, name in enumerate(names)}
        text = '[gd_resource type="AnimationLibrary" format=3]\n'
        for name, key in clips.items():
            text += f'[sub_resource type="Animation" id="{key}"]\nresource_name = "{name}"\n'
        entries = ",\n".join(f'&"{name}": SubResource("{key}")' for name, key in clips.items())
        return f"{text}[resource]\n_data = {{\n{entries}\n}}\n"

    found = rows(library("idle", "run"), library("dash", "idle", "run"))
    assert "AnimationLibrary/dash: added" in found
    assert all("dash" in row and "idle" not in row for row in found)


def test_a_renamed_node_is_followed_while_its_children_go():
    new = edited(LEVEL, (LEVEL[LEVEL.index('\n[node name="Sprite"') :], ""), ('"Player"', '"Hero"'))
    assert "Level/Hero: moved Level/Player" in rows(LEVEL, new)


def test_a_resource_left_behind_by_its_node_is_called_unused():
    new = edited(LEVEL, (LEVEL[LEVEL.index('\n[node name="Shape"') :], ""))
    assert "Unused CircleShape2D: added" in rows(LEVEL, new)


def test_a_renamed_node_is_followed_when_godot_respells_its_keys():
    old = edited(LEVEL, added('name="Pad" type="Node" parent="."', 'keys = {"a": 1}\n'))
    new = edited(old, ('"Pad"', '"Input"'), ('{"a"', '{&"a"'))
    assert rows(old, new)[0] == "Level/Input: moved Level/Pad"


def test_text_in_a_legacy_code_page():
    old, new = (edited(LEVEL, ("200", f'"Caf{last}"')).encode("latin-1") for last in "éè")
    (row,) = rows(old, new)
    before, after = row.removeprefix("Level/Player / speed: ").split(" → ")
    assert before != after


def test_what_cannot_be_read_is_shown_as_text_with_the_reason():
    found = compared(LEVEL, edited(LEVEL, ("200", "(200")))
    assert found.preview == "text"
    assert found.notes[0].startswith(
        "It could not be read as a scene, because a bracket on line 11"
    )


@pytest.mark.slow
def test_a_window_gets_a_limited_number_of_objects():
    head = '[gd_scene]\n[node name="R"]\n'
    wide = head + "".join(f'[node name="{n}" parent="."]\n' for n in range(5100))
    (top,) = compared(head, wide).objects
    assert (len(top.children), top.children[-1].name) == (5001, "… more are not shown")
