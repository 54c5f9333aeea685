"""The add-on in the real Godot 4 editor. A second, fresh Godot judges what is on disk."""

import pytest

import godot4
from flagpost import api
from godot4_game import FILES, differences, meaning, move_folder, png, turn, with_line, with_sprite
from projects import posix_only

pytestmark = posix_only


@pytest.fixture
def godot(game, tmp_path):
    game.write(FILES)
    game.call(api.Setup("godot"))
    before_opening = game.checkpoint()
    with godot4.display("1024x640") as display, godot4.opened(game.root, tmp_path, display) as one:
        one.before_opening = before_opening
        yield one
        assert one.get("driver.dialogs()") == []
        assert "SCRIPT ERROR" not in one.log()


def edit(game, path, header, key, value):
    game.write({path: with_line(game.read(path), header, key, value)})


def assert_saving_changes_nothing(game, godot):
    before = meaning(game.root)
    godot.save_all()
    assert differences(before, meaning(game.root)) == {}


def changed(game, message):
    return [change.path for change in game.call(api.ChangesOf(message)).changes]


def test_an_image_that_a_turn_adds_stays_in_the_scene(game, godot):
    godot.open("level.tscn")
    with turn(game):
        level = with_sprite(game.read("level.tscn"), "Gem", "art/gem.png")
        game.write({"art/gem.png": png("red"), "level.tscn": level})
    assert godot.get('driver.node("Gem").texture.get_width()') == 32
    assert_saving_changes_nothing(game, godot)
    assert meaning(game.root)["level.tscn|Gem:texture"] == "res://art/gem.png"


def test_a_moved_folder_keeps_its_instances_there_and_back(game, godot):
    godot.open("props/coin.tscn", "level.tscn")
    with turn(game) as message:
        move_folder(game.root, "props", "things")
    assert_saving_changes_nothing(game, godot)
    assert meaning(game.root)["level.tscn|BigCoin:instance"] == "res://things/big_coin.tscn"
    assert "res://things/coin.tscn" in godot.get("EditorInterface.get_open_scenes()")
    game.restore(message)
    assert game.flags()[-1] == "archived"
    assert_saving_changes_nothing(game, godot)
    assert meaning(game.root)["level.tscn|Coin:instance"] == "res://props/coin.tscn"


def test_a_tile_set_keeps_its_sources(game, godot):
    godot.open("level.tscn")
    with turn(game) as message:
        edit(game, "tiles.tres", "resource", "uv_clipping", "true")
    read = 'var t = driver.node("Ground").tile_set\nreturn [t.uv_clipping, t.get_source_count()]'
    assert godot.run(read) == [True, 1]
    assert_saving_changes_nothing(game, godot)
    game.restore(message)
    assert godot.run(read) == [False, 1]


def test_my_edit_in_a_level_outlasts_a_turn_that_changes_its_instance(game, godot):
    godot.open("props/coin.tscn", "level.tscn")
    with turn(game) as message:
        godot.run('driver.change(driver.node("Hero"), "z_index", 7)')
        edit(game, "props/coin.tscn", 'node name="Coin"', "z_index", 3)
    assert changed(game, message) == ["level.tscn", "props/coin.tscn"]
    found = meaning(game.root)
    assert (found["level.tscn|Hero:z_index"], found["level.tscn|Coin:z_index"]) == ("7", "3")
    assert godot.get('[driver.node("Hero").z_index, driver.node("Coin").z_index]') == [7, 3]
    assert_saving_changes_nothing(game, godot)


def test_a_node_added_through_the_editor_is_in_the_turn(game, godot):
    godot.open("level.tscn", "hud.tscn")
    with turn(game) as message:
        godot.run('await driver.open("level.tscn")\ndriver.add_quietly(Camera2D.new(), "Eye")')
        godot.open("hud.tscn")
    assert changed(game, message) == ["level.tscn"]
    assert game.flags()[-1] == "available"
    kept = game.restore(message, keep_my_edits=True, dry_run=True)
    assert [conflict.path for conflict in kept.conflicts] == ["level.tscn"]
    game.restore(message)
    godot.open("level.tscn")
    assert godot.get('driver.node("Eye") == null')


def test_an_open_shader_and_the_buses_follow_a_turn_and_a_restore(game, godot):
    godot.open("level.tscn", "glow.gdshader")
    read = (
        'return [(await driver.text_box("glow.gdshader")).text, AudioServer.get_bus_volume_db(1)]'
    )
    shader = FILES["glow.gdshader"] + "uniform float power;\n"
    with turn(game) as message:
        game.write({"glow.gdshader": shader})
        edit(game, "default_bus_layout.tres", "resource", "bus/1/volume_db", -9.0)
    assert godot.run(read) == [shader, -9]
    assert_saving_changes_nothing(game, godot)
    game.restore(message)
    assert godot.run(read) == [FILES["glow.gdshader"], -3]
    assert_saving_changes_nothing(game, godot)


def test_the_flag_goes_out_though_godot_makes_its_sidecars_again(game, godot):
    assert (game.root / "hero.gd.uid").exists()
    assert (game.root / "art/coin.png.import").exists()
    game.write({"hero.gd": "extends Node\n"})
    game.restore(godot.before_opening, "files")
    godot.run("EditorInterface.get_resource_filesystem().scan()")
    godot.run("await driver.frames(3)")
    assert game.read("hero.gd") == FILES["hero.gd"]
    assert game.flags() == ["unchanged"]
