"""Scenes that real Godot saves, and merged scenes that it loads."""

import json
import random
import subprocess

import pytest

from godot4 import godot_program
from godot_scenes import merged, rows
from programs import program
from random_godot_scenes import PICTURES, random_edits, random_scene

pytestmark = pytest.mark.slow

DESCRIBE = """extends SceneTree

func describe(root, node, found):
	var facts = ["", "", {}, {}]
	facts[0] = node.texture.resource_path if node.texture else ""
	facts[1] = node.material.resource_name if node.material else ""
	for key in node.get_meta_list():
		facts[2][key] = node.get_meta(key)
	for each in node.get_signal_connection_list("ready"):
		facts[3][each.callable.get_method()] = str(root.get_path_to(each.callable.get_object()))
	found[str(root.get_path_to(node))] = facts
	for child in node.get_children():
		describe(root, child, found)
	return found

func _init():
	var scenes = {}
	for file in DirAccess.get_files_at("res://scenes"):
		var root = load("res://scenes/" + file).instantiate()
		scenes[file] = describe(root, root, {})
		root.free()
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(scenes))
	quit()
"""
SAVE = """extends SceneTree

func _init():
	var level = Node2D.new()
	level.name = 'Level'
	for name in ['Wall', 'Player']:
		var body = CollisionShape2D.new()
		body.name = name
		body.shape = CircleShape2D.new()
		level.add_child(body)
		body.owner = level
	var scene = PackedScene.new()
	scene.pack(level)
	ResourceSaver.save('res://before.tscn', scene)
	level.get_node('Wall').free()
	level.get_node('Player').shape = CircleShape2D.new()
	level.get_node('Player').shape.radius = 4
	scene.pack(level)
	ResourceSaver.save('res://after.tscn', scene)
	quit()
"""


def run(command, script, root, home):
    (root / "project.godot").write_text("")
    (root / "run.gd").write_text(script)
    return subprocess.run(
        [*command, "-s", "run.gd"],
        cwd=root,
        env={"HOME": str(home)},
        capture_output=True,
        text=True,
        timeout=120,
    )


def described(scene):
    return {
        scene.path(number): [
            "" if node.picture is None else f"res://{node.picture}.tres",
            "" if node.material is None else f"m{node.material}",
            node.fields,
            {method: scene.path(target) for method, target in node.signals.items()},
        ]
        for number, node in scene.nodes.items()
    }


def test_godot_4_finds_both_sides_edits_in_merged_scenes(root, home):
    for number in range(PICTURES):
        picture = '[gd_resource type="PlaceholderTexture2D" format=3]\n\n[resource]\n'
        (root / f"{number}.tres").write_text(picture)
    (root / "scenes").mkdir()
    expected = {}
    for seed in range(100):
        chance = random.Random(seed)
        base = random_scene(chance, chance.choice(["Godot 4", "Godot 4.6"]))
        even, odd = (random_edits(chance, base, side) for side in (0, 1))
        text = merged(*(base.after(edits).text() for edits in ([], even, odd)))
        (root / f"scenes/{seed}.tscn").write_text(text)
        expected[f"{seed}.tscn"] = described(base.after(even + odd))
    done = run([godot_program(), "--headless"], DESCRIBE, root, home)
    assert "ERROR" not in done.stderr and "WARNING" not in done.stderr
    assert json.loads((root / "found.json").read_text()) == expected


def test_scenes_saved_by_godot_3_which_counts_its_ids_anew(root, home):
    run([program("godot3-server", "apt install godot3-server")], SAVE, root, home)
    assert rows(*((root / f"{name}.tscn").read_bytes() for name in ("before", "after"))) == [
        "Level/Player/shape / radius: None → 4.0",
        "Level/Wall: removed",
        "Level/Wall/shape: removed",
    ]
