"""What the rules assume of Godot, asked of the real one."""

import re
import subprocess
from pathlib import Path

import pytest

import godot4
from flagpost import api
from flagpost.checks.godot import signals, uids

pytestmark = pytest.mark.slow

SAVE = """extends SceneTree
func _init():
	for flags in [0, ResourceSaver.FLAG_COMPRESS]:
		var path = "res://%d.res" % flags
		ResourceSaver.save(BoxMesh.new(), path, flags)
		ResourceSaver.set_uid(path, ResourceUID.text_to_id("uid://made9up2zzzzzzzz%d" % flags))
		print("UID ", flags, " ", ResourceUID.id_to_text(
			ResourceUID.text_to_id("uid://made9up2zzzzzzzz%d" % flags)))
	quit()
"""
LOAD = """extends SceneTree
func _init():
	for name in DirAccess.get_files_at("res://scenes"):
		if name.ends_with(".tscn"):
			load("res://scenes/" + name)
	quit()
"""


def run(root, *arguments):
    command = [godot4.godot_program(), "--headless", "--path", root, *arguments]
    options = {"env": godot4.environment(), "stderr": subprocess.STDOUT, "timeout": 240}
    return subprocess.check_output(command, text=True, **options)


def printed(root, word, script):
    lines = run(root, "-s", script).splitlines()
    return [line.split()[1:] for line in lines if line.startswith(f"{word} ")]


def test_the_list_has_the_engines_nodes_and_methods(game):
    script = Path(godot4.__file__).with_name("godot4_built_in.gd").read_text()
    game.write({"project.godot": "config_version=5\n", "list.gd": script})
    (names,) = printed(game.root, "NAMES", "list.gd")
    assert "queue_free" in names
    assert set(names) <= signals.built_in()


def test_uids_are_read_as_godot_writes_them(game):
    game.write({"project.godot": "config_version=5\n", "save.gd": SAVE})
    saved = printed(game.root, "UID", "save.gd")
    assert len(saved) == 2
    for flags, uid in saved:
        assert uids.canonical(f"uid://made9up2zzzzzzzz{flags}") == uid
        assert uids.of_binary((game.root / f"{flags}.res").read_bytes()) == uid


def test_the_scenes_with_problems_are_those_that_give_errors_in_godot(game):
    def scene(resource='path="res://a.tres"', value='ExtResource("1")'):
        return (
            f'[gd_scene format=3]\n[ext_resource type="Resource" {resource} id="1"]\n'
            f'[node name="A" type="MeshInstance3D"]\nmesh = {value}\n'
        )

    game.write(
        {
            "project.godot": "config_version=5\n",
            "load.gd": LOAD,
            "a.tres": '[gd_resource type="BoxMesh" format=3 uid="uid://bb"]\n[resource]\n',
            "scenes/good.tscn": scene(),
            "scenes/relative.tscn": scene('path="../a.tres"'),
            "scenes/stale_path.tscn": scene('uid="uid://bb" path="res://old.tres"'),
            "scenes/stale_uid.tscn": scene('uid="uid://cc" path="res://a.tres"'),
            "scenes/missing.tscn": scene('uid="uid://cc" path="res://old.tres"'),
            "scenes/undeclared.tscn": scene(value='SubResource("1")'),
            "scenes/cut.tscn": scene(value="Vector2(1,"),
        }
    )
    run(game.root, "--import")
    failed = sorted(
        set(re.findall(r"ERROR: .*(scenes/\w+\.tscn)", run(game.root, "-s", "load.gd")))
    )
    assert len(failed) == 3
    assert [each.path for each in game.call(api.Check()).problems] == failed
