"""Edits that a merge by object could get wrong without anyone noticing."""

import pytest

from flagpost.base.task import Task
from flagpost.formats import scene
from flagpost.formats.format import ConflictReason, MergeOptions
from flagpost.formats.scene import diff, rows, style

LEVEL = """[gd_scene format=3]

[ext_resource type="PackedScene" path="res://enemy.tscn" id="1"]

[node name="Level" type="Node2D"]

[node name="Player" type="Node2D" parent="."]
speed = 200

[node name="Camera" type="Camera2D" parent="."]
offset = Vector2(2, 2)

[node name="Enemy" parent="." instance=ExtResource("1")]
health = 3
"""
WINDOWS = LEVEL.replace("\n", "\r\n")
TRAP = '\n[node name="Trap" type="Area2D" parent="{}"]\n'


def undo(before, turn, mine, side=None):
    options = MergeOptions(lambda _: side, lambda _: None, Task())
    return scene.merge(turn.encode(), mine.encode(), before.encode(), options)


def pointing(text, path):
    return text.replace("offset", f'target = NodePath("{path}")\noffset')


@pytest.mark.parametrize(
    "data", [b"a\r\nb\r\nc\n", b"a\nb\nc\r\n", b"a\r\r\nb\r\n", b"a\r\nb\r", b"\n\r\n\r\n\r\n\n"]
)
def test_any_line_ends_are_written_back(data):
    text, saved_as = style.decode(data)
    assert saved_as.encode(text) == data


@pytest.mark.parametrize("added", [TRAP.format("."), TRAP.format(".") + "a = 1\n" * 30])
def test_lf_lines_that_a_turn_put_in_a_crlf_file_go_without_a_trace(added):
    turn = WINDOWS.replace("200\r\n", "300\n") + added
    merged = undo(WINDOWS, turn, turn.replace("health = 3", "health = 4"))
    assert merged.data == WINDOWS.replace("health = 3", "health = 4").encode()


def test_my_lf_line_in_a_crlf_file_stays_as_it_is():
    turn = WINDOWS.replace("200", "300")
    merged = undo(WINDOWS, turn, turn.replace("health = 3\r\n", "health = 4\n"))
    assert merged.data == WINDOWS.replace("health = 3\r\n", "health = 4\n").encode()


def test_an_lf_line_in_a_crlf_file_is_one_row():
    old, new = WINDOWS.encode(), WINDOWS.replace("200\r\n", "300\n").encode()
    (row,) = rows.flatten(scene.changes(old, new, lambda _: None, Task(), diff.FOR_A_LIST))
    assert (row.object, row.field, row.old, row.new) == ("Level/Player", "speed", "200", "300")


UNIQUE = LEVEL.replace("speed", "unique_name_in_owner = true\nspeed")
INHERITED = LEVEL.replace('"Level" type="Node2D"', '"Level" instance=ExtResource("1")')


@pytest.mark.parametrize(
    ("before", "turn", "path"),
    [
        (LEVEL, UNIQUE, "%Player"),
        (UNIQUE, UNIQUE.replace("Player", "Hero"), "%Hero"),
        (INHERITED, INHERITED + TRAP.format("."), "../Trap"),
        (LEVEL, LEVEL + TRAP.format("Enemy"), "../Enemy/Trap"),
    ],
    ids=["made unique", "unique and renamed", "in an inherited scene", "below an instance"],
)
def test_my_path_to_what_the_turn_made_is_not_left_dangling(before, turn, path):
    merged = undo(before, turn, pointing(turn, path))
    assert merged.data == ConflictReason.WOULD_BREAK
    assert path in merged.detail


@pytest.mark.parametrize(
    "path", ["%Player", "%Inherited", "../Enemy/Sprite", "/root/Game", "../.."]
)
def test_my_path_to_anything_else_merges(path):
    turn = UNIQUE + TRAP.format(".")
    assert undo(UNIQUE, turn, pointing(turn, path)).data == pointing(UNIQUE, path).encode()


def test_my_edit_inside_an_instance_is_not_left_for_godot_to_drop():
    editable = '\n[editable path="Enemy"]\n'
    mine = LEVEL + '\n[node name="Sprite" parent="Enemy" index="0"]\nframe = 1\n' + editable
    merged = undo(LEVEL, LEVEL + editable, mine)
    assert merged.data == ConflictReason.WOULD_BREAK
    assert "Editable Children" in merged.detail


CAMERA = '\n[node name="Camera" type="Camera2D" parent="."]\n'
CONNECTION = '\n[connection signal="hit" from="Player" to="." method="lose"{}]\n'
BARE = LEVEL.replace(CAMERA + "offset = Vector2(2, 2)\n", "")


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        (CAMERA + "limit = 4\n", CAMERA + "enabled = false\n", {"limit", "enabled"}),
        (CONNECTION.format(" flags=4"), CONNECTION.format(""), {"flags"}),
    ],
    ids=["node", "connection"],
)
def test_what_the_turn_deleted_and_i_made_again_is_not_blended_unasked(old, new, fields):
    merged = undo(BARE + old, BARE, BARE + new)
    assert {clash.field for clash in merged.clashes} == fields
    assert merged.data == (BARE + new).encode()
    assert undo(BARE + old, BARE, BARE + new, "checkpoint").data == (BARE + old).encode()
