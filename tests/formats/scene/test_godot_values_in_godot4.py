"""Real Godot 4 writes three versions, and reads back their merge."""

import json
import subprocess

import pytest

from godot4 import environment, godot_program
from godot_values import merged, project

pytestmark = pytest.mark.slow


def run(root, *lines):
    """Runs lines of GDScript in a project, and returns what they put in `found`."""
    body = "".join(f"\t{line}\n" for line in lines)
    (root / "run.gd").write_text(
        f"extends SceneTree\nfunc _initialize():\n\tvar found = []\n{body}"
        '\tprint("found ", JSON.stringify(found))\n\tquit()\n'
    )
    command = [godot_program(), "--headless", "--path", root, "--script", "run.gd"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert "ERROR" not in done.stderr, done.stderr
    return json.loads(done.stdout.rpartition("found ")[2])


def merge_saved(root, ending):
    return merged(*((root / f"{name}{ending}").read_text() for name in ("base", "ours", "theirs")))


def test_godot_reads_the_cells_of_a_merged_layer(tmp_path):
    (tmp_path / "project.godot").write_text(project())
    run(
        tmp_path,
        "var layer = TileMapLayer.new()",
        'layer.name = "Ground"',
        "var scene = PackedScene.new()",
        'var save = func(name): scene.pack(layer); ResourceSaver.save(scene, name + ".tscn")',
        "for x in 8: layer.set_cell(Vector2i(x, 0), 1, Vector2i(x, 2))",
        'save.call("base")',
        "var base = layer.tile_map_data",
        "layer.set_cell(Vector2i(-3, -9), 2, Vector2i(4, 5), TileSetAtlasSource.TRANSFORM_FLIP_H)",
        'save.call("ours")',
        "layer.tile_map_data = base",
        "layer.erase_cell(Vector2i(0, 0))",
        "layer.set_cell(Vector2i(1, 0), 7, Vector2i(0, 0))",
        'save.call("theirs")',
        "layer.free()",
    )
    (tmp_path / "merged.tscn").write_text(merge_saved(tmp_path, ".tscn"))
    cells = run(
        tmp_path,
        'var layer = load("res://merged.tscn").instantiate()',
        "for at in layer.get_used_cells():",
        "\tvar atlas = layer.get_cell_atlas_coords(at)",
        "\tvar flags = layer.get_cell_alternative_tile(at)",
        "\tfound.append([at.x, at.y, layer.get_cell_source_id(at), atlas.x, atlas.y, flags])",
        "layer.free()",
    )
    untouched = [[x, 0, 1, x, 2, 0] for x in range(2, 8)]
    assert sorted(cells) == [[-3, -9, 2, 4, 5, 4096], [1, 0, 7, 0, 0, 0], *untouched]


def test_godot_reads_the_autoloads_and_actions_of_a_merged_project(tmp_path):
    (tmp_path / "project.godot").write_text(project())
    (tmp_path / "single.gd").write_text("extends Node\n")
    run(
        tmp_path,
        "var put = ProjectSettings.set_setting",
        'var save = func(name): ProjectSettings.save_custom("res://%s.godot" % name)',
        "var event = InputEventKey.new()",
        "event.keycode = KEY_SPACE",
        'for each in ["Sound", "Game"]: put.call("autoload/" + each, "*res://single.gd")',
        'put.call("input/jump", {"deadzone": 0.5, "events": []})',
        'save.call("base")',
        'put.call("autoload/Mine", "*res://single.gd")',
        'put.call("input/jump", {"deadzone": 0.25, "events": []})',
        'save.call("ours")',
        'put.call("autoload/Mine", null)',
        'put.call("autoload/Sound", null)',
        'put.call("input/jump", {"deadzone": 0.5, "events": [event]})',
        'save.call("theirs")',
    )
    (tmp_path / "project.godot").write_text(merge_saved(tmp_path, ".godot"))
    found = run(
        tmp_path,
        "found.append(root.get_children().map(func(each): return each.name))",
        'found.append(InputMap.action_get_events("jump").map(func(each): return each.as_text()))',
        'found.append(InputMap.action_get_deadzone("jump"))',
    )
    assert found == [["Game", "Mine"], ["Space"], 0.25]
