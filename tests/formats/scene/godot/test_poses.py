"""Godot saves a typed position, rotation and scale as one transform, which is nobody's edit."""

import random
import subprocess

import pytest

import godot4
from godot_scenes import merge, merged

ROOT = '[gd_scene format=3]\n\n[node name="World" type="Node3D"]\n'
AT_ONE = "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0)\n"
AT_TWO = "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 2, 0, 0)\n"
AT_NINE = "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 9, 0, 0)\n"
TYPED_ONE, TYPED_TWO = "position = Vector3(1, 0, 0)\n", "position = Vector3(2.0, 0, 0)\n"


def box(fields, kind="Node3D"):
    return f'{ROOT}\n[node name="Box" type="{kind}" parent="."]\n{fields}'


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (TYPED_TWO, AT_TWO),
        ("position = Vector3(0, 0, 0)\n", ""),
        (
            "scale = Vector3(2, 3, 4)\nrotation_degrees = Vector3(0, 90, 0)\n",
            "transform = Transform3D(-8.74e-08, 0, 4, 0, 3, 0, -2, 0, -1.75e-07, 0, 0, 0)\n",
        ),
    ],
)
def test_an_added_node_goes_though_godot_has_saved_it(typed, saved):
    assert merged(box(typed), box(saved), ROOT) == ROOT


@pytest.mark.parametrize(
    ("before", "typed", "undone"),
    [("", TYPED_TWO, ""), (AT_ONE, AT_ONE + TYPED_TWO, AT_ONE), (TYPED_ONE, TYPED_TWO, AT_ONE)],
)
def test_a_typed_position_is_undone_though_godot_has_saved_it(before, typed, undone):
    mine = "visible = false\n"
    assert merged(box(typed), box(AT_TWO + mine), box(before)) == box(undone + mine)


def test_a_node_that_was_moved_since_is_a_clash_and_each_side_is_whole():
    versions = box(TYPED_TWO), box(AT_NINE), box(TYPED_ONE)
    assert [clash.field for clash in merge(*versions).clashes] == ["position"]
    assert merge(*versions, "mine").data.decode() == box(AT_NINE)
    assert merge(*versions, "checkpoint").data.decode() == box(AT_ONE)


def test_a_pose_that_is_not_being_undone_stays_as_it_is_now():
    assert merged(box(TYPED_TWO + "a = 1\n"), box(AT_NINE + "a = 1\n"), box(TYPED_TWO)) == box(
        AT_NINE
    )


def test_a_scripts_own_position_is_no_pose():
    versions = (box(fields, "Node") for fields in (TYPED_TWO, "", TYPED_ONE))
    assert merge(*versions, "checkpoint").data.decode() == box(TYPED_ONE, "Node")


@pytest.mark.slow
def test_random_poses_are_recognised_once_the_real_godot_has_saved_them(tmp_path):
    chance = random.Random(1)

    def aspect(name):
        low, high = (0.2, 5) if name == "scale" else (-170, 170) if "degrees" in name else (-3, 3)
        numbers = ", ".join(f"{chance.uniform(low, high):.2f}" for _ in range(3))
        return f"{name} = Vector3({numbers})\n"

    turned = "transform = Transform3D(0, 0, 2, 0, 2, 0, -2, 0, 0, 1, 2, 3)\n"
    typed = ROOT
    for number in range(100):
        names = ["position", "scale", chance.choice(["rotation", "rotation_degrees"])]
        typed += f'\n[node name="N{number}" type="Node3D" parent="."]\n'
        typed += chance.choice(["", turned])
        typed += "".join(map(aspect, chance.sample(names, chance.randint(1, 3))))
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "world.tscn").write_text(typed)
    (tmp_path / "save.gd").write_text(
        "extends SceneTree\nfunc _initialize():\n\tvar scene := PackedScene.new()\n"
        '\tscene.pack(load("res://world.tscn").instantiate())\n'
        '\tResourceSaver.save(scene, "res://world.tscn")\n\tquit()\n'
    )
    command = [godot4.godot_program(), "--headless", "--path", tmp_path, "--script", "save.gd"]
    subprocess.run(command, env=godot4.environment(), capture_output=True, timeout=60)
    saved = (tmp_path / "world.tscn").read_text()
    assert saved.count("Transform3D") == 100
    assert "Vector3" not in saved
    assert merged(typed, saved, ROOT).count("[node") == 1
