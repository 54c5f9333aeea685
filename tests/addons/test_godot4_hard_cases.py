"""Conflicts, broken files and the rarer kinds of document, in the real Godot 4 editor.

Godot takes long to start, so each test goes through several cases of one kind.
"""

import json

import pytest

from flagpost import api
from flagpost.errors import FlagpostError
from godot4_game import (
    FILES,
    assert_saving_changes_nothing,
    changed,
    edit,
    meaning,
    move_folder,
    png,
    turn,
    with_sprite,
)
from projects import posix_only

pytestmark = [pytest.mark.slow, posix_only]

FOCUS = "driver.get_tree().root.propagate_notification(Node.NOTIFICATION_APPLICATION_FOCUS_IN)"
BUILT_IN = """[gd_scene format=3]

[sub_resource type="GDScript" id="Code"]
script/source = "extends Sprite2D
# one
"

[sub_resource type="Shader" id="Shade"]
code = "shader_type canvas_item;
// one
"

[sub_resource type="ShaderMaterial" id="Look"]
shader = SubResource("Shade")

[node name="Door" type="Sprite2D"]
material = SubResource("Look")
script = SubResource("Code")
"""
GRAPH = """[gd_resource type="VisualShader" format=3]

[sub_resource type="VisualShaderNodeFloatConstant" id="Half"]
constant = 0.5

[resource]
mode = 1
nodes/fragment/2/node = SubResource("Half")
nodes/fragment/2/position = Vector2(0, 0)
nodes/fragment/connections = PackedInt32Array(2, 0, 0, 1)
"""
USER = """[gd_scene format=3]

[ext_resource type="Shader" path="res://graph.tres" id="1"]

[sub_resource type="ShaderMaterial" id="Look"]
shader = ExtResource("1")

[node name="Fog" type="Sprite2D"]
material = SubResource("Look")
"""


def said(game):
    return " ".join(game.log()[-1].mentions)


def focus(godot):
    """As when the user clicks into Godot, which then looks at the disk by itself."""
    godot.run(f"{FOCUS}\nawait driver.frames(5)")
    godot.run("await driver.frames(2)")


def test_a_checkpoint_writes_only_what_is_unsaved_and_keeps_the_undo_history(game, hop):
    game.write({"spaces.gd": "extends Node\n\nfunc f():\n    pass\n", "notes.txt": "a\n"})
    hop.run("EditorInterface.get_resource_filesystem().scan()")
    hop.open("spaces.gd", "hud.tscn", "level.tscn")
    hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
    hop.run('await driver.type("hero.gd", "# mine\\n")')
    before = game.tree()
    sent = game.call(api.Checkpoint())
    after = game.tree()
    written = {path for path in after if after[path] != before.get(path)}
    assert {path for path in written if ".godot" not in path} == {"level.tscn", "hero.gd"}
    assert sent.mentions == []
    hop.run('driver.menu("Undo")')
    assert hop.get('driver.node("Hero").z_index') == 0

    hop.run('driver.menu("New Scene")')
    hop.run("EditorInterface.add_root_node(Node2D.new())")
    assert "a new scene" in " ".join(game.call(api.Checkpoint()).mentions)
    assert meaning(game.root)["level.tscn|Hero:z_index"] == "0"


def test_a_save_goes_around_what_a_turn_wrote(game, hop):
    hop.open("level.tscn")
    with turn(game):
        hop.run('await driver.type("hero.gd", "# mine\\n")')
        hop.run('await driver.type("glow.gdshader", "// mine\\n")')
        hop.run('driver.change(load("res://tiles.tres"), "tile_layout", 2)')
        hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
        game.write({"hero.gd": "extends Node2D\n", "glow.gdshader": "shader_type canvas_item;\n\n"})
        edit(game, "tiles.tres", "resource", "tile_layout", 3)
        written = {path: game.read(path) for path in ("hero.gd", "glow.gdshader", "tiles.tres")}
    assert {path: game.read(path) for path in written} == written
    assert meaning(game.root)["level.tscn|Hero:z_index"] == "7"
    assert {conflict.path for conflict in game.call(api.Status()).conflicts} == written.keys()
    game.call(api.PickSide("hero.gd", "editor"))
    game.call(api.PickSide("tiles.tres", "disk"))
    game.call(api.PickSide("glow.gdshader", "disk"))
    assert game.read("hero.gd").endswith("# mine\n")
    assert hop.get('driver.node("Ground").tile_set.tile_layout') == 3
    assert hop.ask("unsaved", thorough=True)["unsaved"] == []
    assert_saving_changes_nothing(game, hop)


def test_what_an_assistant_saves_through_the_editor_is_no_conflict(game, hop):
    hop.open("level.tscn")
    with turn(game):
        hop.run('driver.add_quietly(Node2D.new(), "First")\nEditorInterface.save_scene()')
        hop.run('driver.add_quietly(Node2D.new(), "Second")')
    assert said(game) == ""
    assert {"level.tscn|First", "level.tscn|Second"} <= meaning(game.root).keys()

    with turn(game) as message:
        hop.run('await driver.open("hud.tscn")\ndriver.node(".").z_index = 2')
        hop.run('load("res://tiles.tres").add_physics_layer()')
        hop.run('load("res://hero.gd").source_code += "# quiet\\n"')
        hop.run('ProjectSettings.set_setting("game/lives", 3)\nAudioServer.add_bus()')
    expected = ["default_bus_layout.tres", "hero.gd", "hud.tscn", "project.godot", "tiles.tres"]
    assert changed(game, message) == expected


def test_broken_files_are_never_saved_over(game, hop):
    hop.open("hud.tscn", "props/coin.tscn", "level.tscn")
    broken = {"look.tres": "[gd_resource", "project.godot": game.read("project.godot") + "\n[a"}
    with turn(game) as message:
        game.write(broken)
        (game.root / "art/coin.png").unlink()
    assert hop.ask("unsaved")["stale"].keys() == broken.keys()
    assert "level.tscn was closed, because it needs art/coin.png" in said(game)
    assert hop.get("EditorInterface.get_open_scenes()") == ["res://hud.tscn"]
    hop.run('driver.change(driver.node("."), "z_index", 7)')
    game.checkpoint()
    assert {path: game.read(path) for path in broken} == broken
    assert "z_index = 7" in game.read("hud.tscn")

    hop.run('driver.change(driver.node(".").theme, "default_font_size", 9)')
    with pytest.raises(FlagpostError, match=r"look\.tres"):
        game.checkpoint()
    hop.run('driver.change(driver.node(".").theme, "default_font_size", -1)')
    game.restore(message)
    assert hop.ask("unsaved")["stale"] == {}
    assert hop.get("EditorInterface.get_open_scenes().size()") == 3
    assert_saving_changes_nothing(game, hop)


def test_built_in_code_and_a_visual_shader_follow_the_disk(game, hop):
    with turn(game):
        game.write({"door.tscn": BUILT_IN, "graph.tres": GRAPH, "fog.tscn": USER})
    hop.open("fog.tscn", "graph.tres", "door.tscn")
    with turn(game) as message:
        hop.run('EditorInterface.edit_resource(driver.node(".").get_script())')
        hop.run('EditorInterface.edit_resource(driver.node(".").material.shader)')
        hop.open("level.tscn")
        hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
        graph = GRAPH.replace("0.5", "0.25").replace("2, 0, 0, 1", "")
        game.write({"door.tscn": BUILT_IN.replace("one", "two"), "graph.tres": graph})
    assert changed(game, message) == ["door.tscn", "graph.tres", "level.tscn"]
    assert hop.get('load("res://graph.tres").get_node_connections(1).size()') == 0
    assert_saving_changes_nothing(game, hop)
    assert game.read("door.tscn").count("two") == 2

    hop.open("door.tscn")
    hop.run('EditorInterface.edit_resource(driver.node(".").get_script())')
    box = "EditorInterface.get_script_editor().get_current_editor().get_base_editor()"
    hop.run(f'{box}.insert_text("# typed\\n", 1, 0)')
    assert hop.ask("unsaved")["unsaved"] == ["door.tscn"]
    game.checkpoint()
    assert "# typed" in game.read("door.tscn")


def test_scripts_shaders_and_settings_change_what_a_scene_means(game, hop):
    hop.open("level.tscn", "hero.gd")
    with turn(game) as message:
        game.write(
            {
                "hero.gd": "extends Node2D\n\n@export var pace := 5\n",
                "glow.gdshader": FILES["glow.gdshader"] + "uniform float power = 1.0;\n",
                "state.gd": "extends Node\n\nvar lives := 3\n",
                "gem.gd": "class_name Gem\nextends Node\n\nvar lives = State.lives\n",
            }
        )
        edit(game, "project.godot", "autoload", "State", '"*res://state.gd"')
    assert "level.tscn" not in changed(game, message)
    assert hop.get('[driver.node("Hero").pace, load("res://gem.gd").reload()]') == [5, 0]
    with turn(game):
        game.write({"glow.gdshader": game.read("glow.gdshader").replace("1.0", "2.0")})
    assert_saving_changes_nothing(game, hop)

    hop.open("gem.gd")
    game.restore(message)
    focus(hop)
    assert hop.get("EditorInterface.get_script_editor().get_open_scripts().size()") == 1
    assert "Gem" not in hop.get("str(ProjectSettings.get_global_class_list())")
    assert game.call(api.Diff(message)).changes == []
    assert_saving_changes_nothing(game, hop)


def test_the_user_looks_into_godot_during_a_turn(game, hop):
    hop.open("props/coin.tscn", "level.tscn")
    with turn(game) as message:
        hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
        edit(game, "props/coin.tscn", 'node name="Coin"', "z_index", 3)
        edit(game, "tiles.tres", "resource", "tile_layout", 3)
        game.write({"art/coin.png": png("red")})
        focus(hop)
        hop.open("hud.tscn", "level.tscn")
        assert hop.ask("unsaved")["unsaved"] == ["level.tscn"]
    assert said(game) == ""
    found = meaning(game.root)
    assert [found[f"level.tscn|{name}:z_index"] for name in ("Hero", "Coin")] == ["7", "3"]
    assert hop.get('driver.node("Ground").tile_set.get_source_count()') == 1
    assert_saving_changes_nothing(game, hop)

    game.restore(message)
    red = 'driver.node("Coin/Look").texture.get_image().get_pixel(0, 0).to_html(false)'
    assert hop.get(red) == "ffd700"


def test_an_unsaved_level_keeps_instances_that_move_or_are_saved(game, hop):
    hop.open("level.tscn", "props/big_coin.tscn", "props/coin.tscn")
    hop.run('driver.change(driver.node("."), "z_index", 4)\nEditorInterface.save_scene()')
    assert hop.ask("unsaved", thorough=True)["unsaved"] == []
    hop.save_all()
    assert meaning(game.root)["level.tscn|BigCoin:z_index"] == "4"

    hop.open("level.tscn")
    hop.save_all()  # the level now names each instance by its uid
    with turn(game):
        hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
        level = game.read("level.tscn")
        move_folder(game.root, "props", "things")
        game.write({"level.tscn": level})  # its uids lead to the new places
    found = meaning(game.root)
    assert found["level.tscn|Hero:z_index"] == "7"
    assert found["level.tscn|BigCoin:instance"] == "res://things/big_coin.tscn"
    assert_saving_changes_nothing(game, hop)


def test_part_that_only_the_undo_history_holds_is_not_reused_once_its_file_changes(game, hop):
    def edit_and_release(length):
        hop.open("level.tscn")
        animation = 'load("res://moves.tres").get_animation("hop")'
        hop.run(f'driver.change({animation}, "length", {length})')
        game.checkpoint()
        hop.run("EditorInterface.close_scene()")
        assert not hop.get('ResourceLoader.has_cached("res://moves.tres")')
        assert hop.get('ResourceLoader.has_cached("res://moves.tres::Hop")')

    def saved_length():
        hop.save_all()
        return float(meaning(game.root)["moves.tres|:_data:hop:length"])

    first = game.checkpoint()
    edit_and_release(5)
    game.restore(first)
    hop.open("level.tscn")
    assert saved_length() == 2

    # Changed by another program, with the level reopened before Flagpost hears of it.
    edit_and_release(6)
    edit(game, "moves.tres", 'sub_resource type="Animation"', "length", 7)
    hop.open("level.tscn")
    game.checkpoint()
    assert saved_length() == 7


def test_inherited_scene_in_front_is_reloaded_when_its_base_loses_a_node(game, hop):
    base, inherited = "props/coin.tscn", "props/big_coin.tscn"
    hop.open(base, inherited, "level.tscn", "hud.tscn")
    hop.save_all()
    with turn(game) as message:
        with_shine = with_sprite(game.read(base), "Shine", "art/shine.png")
        game.write({"art/shine.png": png("red"), base: with_shine})
    hop.open(inherited)
    hop.run('driver.add_quietly(Marker2D.new(), "Own")')
    game.checkpoint()
    hop.save_all()
    hop.open(inherited)
    hop.run('driver.change(driver.node("."), "process_priority", 3)')
    hop.open("hero.gd")
    assert game.restore(message).warnings == []
    assert hop.ask("unsaved", thorough=True)["unsaved"] == []
    assert_saving_changes_nothing(game, hop)


def test_bad_calls_stall_nothing_and_closing_withdraws_the_editor(game, hop):
    with hop.connect()[0] as slow, hop.connect()[0] as garbled:
        slow.sendall(b'{"token": "')
        garbled.sendall(b"[[ nonsense\n")
        assert json.loads(garbled.recv(1000))["ok"] is False
        assert hop.ask("reload", changed=["../notes.txt", "gone.tscn"], removed=7)["ok"]
    assert not hop.ask("unsaved", token="wrong")["ok"]
    assert not hop.ask("dance")["ok"]
    hop.run('EditorInterface.set_plugin_enabled("flagpost", false)')
    assert game.call(api.Status()).editors == []
    hop.open("level.tscn")
    hop.run('EditorInterface.set_plugin_enabled("flagpost", true)')
    hop.run('driver.add_quietly(Node2D.new(), "Late")')
    assert hop.ask("unsaved", thorough=True)["unsaved"] == ["level.tscn"]
