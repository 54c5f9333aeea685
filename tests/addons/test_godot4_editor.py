"""The main job in the real Godot 4 editor. A second, fresh Godot judges what is on disk."""

import pytest

from flagpost import api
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
from projects import eventually, posix_only

pytestmark = [pytest.mark.slow, posix_only]


def test_an_image_that_a_turn_adds_stays_in_the_scene(game, hop):
    hop.open("level.tscn")
    with turn(game):
        level = with_sprite(game.read("level.tscn"), "Gem", "art/gem.png")
        game.write({"art/gem.png": png("red"), "level.tscn": level})
    assert hop.get('driver.node("Gem").texture.get_width()') == 32
    assert_saving_changes_nothing(game, hop)
    assert meaning(game.root)["level.tscn|Gem:texture"] == "res://art/gem.png"


def test_a_moved_folder_keeps_its_instances_there_and_back(game, hop):
    hop.open("props/coin.tscn", "level.tscn")
    with turn(game) as message:
        move_folder(game.root, "props", "things")
    assert_saving_changes_nothing(game, hop)
    assert meaning(game.root)["level.tscn|BigCoin:instance"] == "res://things/big_coin.tscn"
    assert "res://things/coin.tscn" in hop.get("EditorInterface.get_open_scenes()")
    game.restore(message)
    assert game.flags()[-1] == "archived"
    assert_saving_changes_nothing(game, hop)
    assert meaning(game.root)["level.tscn|Coin:instance"] == "res://props/coin.tscn"


def test_a_tile_set_keeps_its_sources(game, hop):
    hop.open("level.tscn")
    with turn(game) as message:
        edit(game, "tiles.tres", "resource", "uv_clipping", "true")
    read = 'var t = driver.node("Ground").tile_set\nreturn [t.uv_clipping, t.get_source_count()]'
    assert hop.run(read) == [True, 1]
    assert_saving_changes_nothing(game, hop)
    game.restore(message)
    assert hop.run(read) == [False, 1]


def test_my_edit_in_a_level_outlasts_a_turn_that_changes_its_instance(game, hop):
    hop.open("props/coin.tscn", "level.tscn")
    with turn(game) as message:
        hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
        edit(game, "props/coin.tscn", 'node name="Coin"', "z_index", 3)
    assert changed(game, message) == ["level.tscn", "props/coin.tscn"]
    found = meaning(game.root)
    assert (found["level.tscn|Hero:z_index"], found["level.tscn|Coin:z_index"]) == ("7", "3")
    assert hop.get('[driver.node("Hero").z_index, driver.node("Coin").z_index]') == [7, 3]
    assert_saving_changes_nothing(game, hop)


def test_one_turn_is_undone_in_an_open_level_and_later_work_stays(game, hop):
    hop.open("level.tscn")
    with turn(game) as bad:
        level = with_sprite(game.read("level.tscn"), "Gem", "art/gem.png")
        level += '\n[node name="Lamp" type="Node3D" parent="."]\nposition = Vector3(1, 2, 3)\n'
        game.write({"art/gem.png": png("red"), "level.tscn": level})
    hop.run('driver.change(driver.node("Hero"), "z_index", 7)')
    with turn(game):
        edit(game, "level.tscn", 'node name="Ground"', "z_index", 2)
    hop.run('driver.change(driver.node("Coin"), "z_index", 5)')
    assert game.call(api.UndoTurn(bad)).done
    assert hop.get('driver.node("Gem") == null and driver.node("Lamp") == null')
    heights = '["Hero", "Ground", "Coin"].map(func(name): return driver.node(name).z_index)'
    assert hop.get(heights) == [7, 2, 5]
    assert not list(game.root.glob("art/gem.*"))
    assert_saving_changes_nothing(game, hop)


def test_a_node_added_through_the_editor_is_in_the_turn(game, hop):
    hop.open("level.tscn", "hud.tscn")
    with turn(game) as message:
        hop.run('await driver.open("level.tscn")\ndriver.add_quietly(Camera2D.new(), "Eye")')
        hop.open("hud.tscn")
    assert changed(game, message) == ["level.tscn"]
    assert game.flags()[-1] == "available"
    kept = game.restore(message, keep_my_edits=True, dry_run=True)
    assert [conflict.path for conflict in kept.conflicts] == ["level.tscn"]
    game.restore(message)
    hop.open("level.tscn")
    assert hop.get('driver.node("Eye") == null')


def test_an_open_shader_and_the_buses_follow_a_turn_and_a_restore(game, hop):
    hop.open("level.tscn", "glow.gdshader")
    read = (
        'return [(await driver.text_box("glow.gdshader")).text, AudioServer.get_bus_volume_db(1)]'
    )
    shader = FILES["glow.gdshader"] + "uniform float power;\n"
    with turn(game) as message:
        game.write({"glow.gdshader": shader})
        edit(game, "default_bus_layout.tres", "resource", "bus/1/volume_db", -9.0)
    assert hop.run(read) == [shader, -9]
    assert_saving_changes_nothing(game, hop)
    game.restore(message)
    assert hop.run(read) == [FILES["glow.gdshader"], -3]
    assert_saving_changes_nothing(game, hop)


def test_the_flag_goes_out_though_godot_makes_its_sidecars_again(game, hop):
    assert (game.root / "hero.gd.uid").exists()
    assert (game.root / "art/coin.png.import").exists()
    game.write({"hero.gd": "extends Node\n"})
    game.restore(hop.before_opening, "files")
    hop.run("EditorInterface.get_resource_filesystem().scan()")
    hop.run("await driver.frames(3)")
    assert game.read("hero.gd") == FILES["hero.gd"]
    assert game.flags() == ["unchanged"]


def test_godot_in_the_background_stays_quick_for_a_save_and_then_slows_again(game, hop):
    pace = "OS.low_processor_usage_mode_sleep_usec"
    hop.open("level.tscn")
    hop.run(f'driver.change(driver.node("."), "editor_description", "new")\n{pace} = 54321')
    for _ in range(2):  # the second finds it quick already
        assert hop.ask("unsaved", thorough=True)["unsaved"] == ["level.tscn"]
    eventually(lambda: hop.get(pace) == 54321)
    assert hop.ask("unsaved", thorough=True)["ok"] and hop.ask("save_all", skip=[])["ok"]
    assert hop.get(pace) == 54321
