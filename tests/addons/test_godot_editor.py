"""The add-on in a real Godot 3 editor, which is headless unless a test asks for a window."""

import contextlib
import json
import os
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

import godot4
from flagpost import api
from flagpost.editors.client import open_editors
from flagpost.errors import FlagpostError
from flagpost.machine import home
from programs import program
from projects import eventually, posix_only

pytestmark = [pytest.mark.slow, posix_only]


def scene(name, x):
    node = f'[node name="{name}" type="Node2D"]\nposition = Vector2( {x}, 0 )\n'
    return f"[gd_scene format=2]\n\n{node}"


def shape(radius):
    return f'[gd_resource type="CircleShape2D" format=2]\n\n[resource]\nradius = {radius}.0\n'


FILES = {
    "project.godot": 'config_version=4\n\n[application]\n\nconfig/name="Hop"\n\n'
    '[editor_plugins]\n\nenabled=PoolStringArray( "driver" )\n',
    "addons/driver/plugin.cfg": '[plugin]\nname="Driver"\ndescription=""\nauthor=""\n'
    'version="1"\nscript="driver.gd"\n',
    "addons/driver/driver.gd": Path(__file__).with_name("godot_driver.gd").read_bytes(),
    "coin.tscn": scene("Coin", 1),
    "héros.tscn": scene("Hero", 1),
    "level.tscn": "[gd_scene load_steps=2 format=2]\n\n"
    '[ext_resource path="res://coin.tscn" type="PackedScene" id=1]\n\n'
    '[node name="Level" type="Node2D"]\n\n'
    '[node name="Coin" parent="." instance=ExtResource( 1 )]\n',
    "hero.gd": "extends Node2D\n",
    "hit.tres": shape(3),
}


class Godot:
    def __init__(self, game, folder, display):
        self.folder, self.log = folder, folder / "log"
        environment = {name: os.environ[name] for name in ("HOME", "FLAGPOST_HOME")}
        environment |= {"PATH": os.defpath, "LANG": "C.UTF-8", "DRIVER": str(folder)}
        if display:
            environment["DISPLAY"] = display
            command = [program("godot3", "apt install godot3"), "-e", "--video-driver", "GLES2"]
            command += ["--audio-driver", "Dummy"]
        else:
            command = [program("godot3-server", "apt install godot3-server"), "-e"]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, cwd=game.root, env=environment, stdout=log, stderr=log
            )

    def do(self, *words):
        (self.folder / "next").write_text(json.dumps(words))
        (self.folder / "next").rename(self.folder / "in")
        out = self.folder / "out"
        eventually(lambda: out.exists() or self.process.poll() is not None or self.errors())
        assert not self.errors()
        [result] = json.loads(out.read_text(encoding="utf-8"))
        out.unlink()
        return result

    def errors(self):
        return b"SCRIPT ERROR" in self.log.read_bytes()

    def open(self, *paths):
        for path in paths:
            self.do("open", path)

    def save_everything(self):
        assert self.do("menu", "Save All Scenes")
        self.do("save_settings")

    def connect(self):
        [file] = (home.data_folder() / "editors").glob("*.json")
        announced = json.loads(file.read_bytes())
        return socket.create_connection(("127.0.0.1", announced["port"]), 20), announced["token"]

    def ask(self, op, **fields):
        connection, token = self.connect()
        with connection, connection.makefile("rb") as lines:
            connection.sendall(json.dumps({"token": token, "op": op, **fields}).encode() + b"\n")
            return json.loads(lines.readline())


@pytest.fixture
def display(request):
    windowed = getattr(request, "param", None) == "window"
    with godot4.display() if windowed else contextlib.nullcontext() as name:
        yield name


@pytest.fixture
def godot(game, tmp_path, display):
    game.write(FILES)
    before_setup = game.checkpoint()
    game.call(api.Setup("godot"))
    editor = Godot(game, tmp_path, display)
    editor.before_setup = before_setup
    try:
        editor.do("dialogs")
        assert open_editors(game.root)
        yield editor
    finally:
        editor.process.kill()
        editor.process.wait()
        log = editor.log.read_text(errors="replace")
        print(log)
    assert "SCRIPT ERROR" not in log


def documents(game):
    return {path: entry for path, entry in game.tree().items() if not path.startswith(".import")}


def test_unsaved_edits_are_checkpointed_and_a_restore_outlasts_save_all(game, godot):
    godot.open("coin.tscn")
    godot.do("move", 2)
    godot.open("level.tscn", "héros.tscn")
    godot.do("move", 2)
    godot.open("hero.gd")
    godot.do("type", "var speed = 2\n")
    godot.open("hit.tres")
    godot.do("set_radius", "hit.tres", 4)
    assert set(godot.ask("unsaved")["unsaved"]) == {
        "coin.tscn",
        "héros.tscn",
        "hero.gd",
        "hit.tres",
    }
    first = game.checkpoint()
    assert godot.ask("unsaved")["unsaved"] == []
    assert (game.read("coin.tscn"), game.read("héros.tscn")) == (scene("Coin", 2), scene("Hero", 2))
    assert (game.read("hero.gd"), game.read("hit.tres")) == (
        "extends Node2D\nvar speed = 2\n",
        shape(4),
    )
    checkpointed = documents(game)

    game.write({"boss.tscn": scene("Boss", 1), "boss.gd": "extends Node\n"})
    godot.open("boss.tscn", "boss.gd", "coin.tscn")
    godot.do("move", 7)
    godot.do("set_radius", "hit.tres", 9)
    godot.do("set_setting", "application/config/name", "Skip")
    godot.do("set_setting", "display/window/size/width", 99)
    godot.do("set_setting", "game/lives", "many")
    game.checkpoint()
    godot.open("level.tscn", "héros.tscn", "hero.gd")
    godot.do("type", "var late = 1\n")
    game.restore(first, "code")

    assert godot.do("dialogs") == []
    assert godot.ask("unsaved")["unsaved"] == []
    assert godot.do("open_scenes") == ["res://coin.tscn", "res://level.tscn", "res://héros.tscn"]
    assert godot.do("open_scripts") == ["res://hero.gd"]
    assert godot.do("x_of", ".") == 2
    assert godot.do("typed") == "extends Node2D\nvar speed = 2\n"
    assert godot.do("radius", "hit.tres") == 4
    assert godot.do("setting", "application/config/name") == "Hop"
    godot.open("level.tscn")
    assert godot.do("x_of", "Coin") == 2
    godot.save_everything()
    assert documents(game) == checkpointed

    game.undo()
    assert godot.do("typed").endswith("var late = 1\n")
    assert godot.do("x_of", "Coin") == 7

    game.restore(godot.before_setup, "code")
    godot.save_everything()
    assert '"flagpost"' in game.read("project.godot")
    assert game.read("coin.tscn") == scene("Coin", 1)
    godot.do("move", 5)
    game.checkpoint()
    assert "Vector2( 5, 0 )" in game.read("level.tscn")


def test_only_what_is_unsaved_and_not_skipped_is_written(game, godot):
    godot.open("coin.tscn", "hero.gd", "hit.tres", "héros.tscn")
    turn = {"coin.tscn": scene("Coin", 8), "hero.gd": "extends Node\n", "hit.tres": shape(8)}
    game.write(turn | {"project.godot": game.read("project.godot").replace("Hop", "Leap")})
    godot.do("move", 3)
    game.checkpoint()
    assert game.read("héros.tscn") == scene("Hero", 3)
    assert {path: game.read(path) for path in turn} == turn
    assert "Leap" in game.read("project.godot")

    godot.do("move", 4)
    godot.do("type", "var mine\n")
    assert godot.ask("save_all", skip=["hero.gd"])["ok"]
    assert (game.read("héros.tscn"), game.read("hero.gd")) == (scene("Hero", 4), "extends Node\n")
    godot.do("type_in_filter", "bo")
    assert godot.ask("unsaved")["unsaved"] == ["hero.gd"]
    assert godot.do("type_in_filter", "ss") == "boss"

    godot.do("move", 6)
    answer = godot.ask("reload", changed=["hero.gd", "coin.tscn"], removed=["héros.tscn"])
    assert sorted(answer["conflicts"]) == ["hero.gd", "héros.tscn"]
    assert (godot.do("x_of", "."), godot.do("typed")) == (6, "extends Node\nvar mine\n")
    assert sorted(godot.ask("unsaved")["unsaved"]) == ["hero.gd", "héros.tscn"]

    godot.do("new_scene")
    state = godot.ask("unsaved")
    assert (state["untitled"], state["playing"]) == (["a new scene"], False)


def test_being_watched_redraws_nothing_and_misses_no_typing(game, godot):
    godot.open("coin.tscn", "hero.gd")

    def left_alone():
        godot.do("mark_script_list")
        assert godot.ask("unsaved")["unsaved"] == []
        return godot.do("mark_script_list")

    eventually(left_alone)
    godot.do("type", "var speed\n")
    assert godot.ask("unsaved")["unsaved"] == ["hero.gd"]
    godot.save_everything()
    assert "speed" in game.read("hero.gd")
    assert godot.ask("unsaved")["unsaved"] == []


def test_a_deleted_image_returns_with_its_import_settings_and_an_empty_folder(game, godot):
    image, sidecar = game.root / "coin.png", game.root / "coin.png.import"
    picture = QImage(8, 8, QImage.Format.Format_RGB32)
    picture.fill(0xFFCC00)
    assert picture.save(str(image))
    settings = '[remap]\n\nimporter="texture"\n\n[params]\n\nflags/filter=false\n'
    game.write({sidecar.name: settings, "sounds": None})

    def imported():
        return godot.do("type_of", "coin.png"), len(list(game.root.glob(".import/coin.png-*.stex")))

    godot.do("rescan")
    eventually(lambda: imported() == ("StreamTexture", 1))
    original = sidecar.read_bytes()
    assert b"flags/filter=false" in original
    first = game.checkpoint()

    for file in (image, sidecar, *game.root.glob(".import/coin.png-*")):
        file.unlink()
    (game.root / "sounds").rmdir()
    godot.do("rescan")
    eventually(lambda: imported() == ("", 0))
    assert not godot.do("lists_folder", "sounds")

    game.restore(first, "code")
    eventually(lambda: imported() == ("StreamTexture", 1))
    assert sidecar.read_bytes() == original
    assert godot.do("lists_folder", "sounds")
    assert godot.do("dialogs") == []


def test_a_closed_instance_reloads_and_bad_clients_stall_nothing(game, godot, tmp_path):
    godot.open("level.tscn")
    game.write({"coin.tscn": scene("Coin", 5)})
    with godot.connect()[0] as slow, godot.connect()[0] as garbled:
        slow.sendall(b'{"token": "')
        garbled.sendall(b"\xff[[ nonsense\n")
        assert json.loads(garbled.recv(1000))["ok"] is False
        assert godot.ask("reload", changed=["coin.tscn", "../notes.txt"], removed=[])["ok"]
    assert godot.do("x_of", "Coin") == 5
    assert not godot.ask("unsaved", token="wrong")["ok"]
    assert not godot.ask("dance")["ok"]

    opened = tmp_path / "opened"
    code = f"import sys, pathlib; pathlib.Path({str(opened)!r}).write_text(sys.argv[1])"
    launcher = {"command": [sys.executable, "-c", code]}
    (home.data_folder() / "launcher.json").write_text(json.dumps(launcher))
    assert godot.do("menu", "Open Flagpost")
    assert eventually(lambda: opened.exists() and opened.read_text()) == str(game.root)

    editors = home.data_folder() / "editors"
    assert stat.S_IMODE(editors.stat().st_mode) == 0o700
    (tmp_path / "in").write_text('["quit"]')
    godot.process.wait(30)
    assert list(editors.iterdir()) == []


# The headless editor keeps no shader's code.
@pytest.mark.parametrize("display", ["window"], indirect=True)
def test_an_open_shader_and_the_bus_layout_follow_the_disk(game, godot):
    game.write({"glow.shader": "shader_type canvas_item;\n"})
    godot.open("coin.tscn", "glow.shader")
    turn = {
        "glow.shader": "shader_type spatial;\n",
        "default_bus_layout.tres": '[gd_resource type="AudioBusLayout" format=2]\n\n'
        "[resource]\nbus/0/volume_db = -6.0\n",
    }
    game.write(turn)
    assert godot.ask("reload", changed=list(turn), removed=[])["conflicts"] == []
    assert (godot.do("shader_text"), godot.do("bus_volume")) == (turn["glow.shader"], -6)
    godot.do("move", 2)
    godot.save_everything()
    assert {path: game.read(path) for path in turn} == turn

    for path in turn:
        (game.root / path).unlink()
    assert godot.ask("reload", changed=[], removed=list(turn))["ok"]
    assert godot.do("bus_volume") == 0
    assert list(godot.ask("unsaved")["stale"]) == ["glow.shader"]
    godot.do("move", 3)
    game.checkpoint()
    assert game.read("coin.tscn") == scene("Coin", 3)
    assert not any((game.root / path).exists() for path in turn)


def test_an_edited_level_is_saved_and_then_shows_its_changed_instance(game, godot):
    godot.open("level.tscn")
    godot.do("move", 4)
    game.write({"coin.tscn": scene("Coin", 5)})
    assert godot.ask("reload", changed=["coin.tscn"], removed=[])["conflicts"] == []
    state = godot.ask("unsaved", thorough=True)
    assert (state["unsaved"], state["stale"]) == (["level.tscn"], {})
    assert godot.ask("save_all", skip=[])["ok"]
    assert (godot.do("x_of", "."), godot.do("x_of", "Coin")) == (4, 5)
    assert game.read("level.tscn").count("position") == 1
    assert godot.ask("unsaved")["unsaved"] == []


def test_a_turns_end_saves_an_edited_level_and_reloads_its_instance(game, godot):
    godot.open("coin.tscn", "level.tscn")
    begun = game.call(api.BeginTurn("Move the coin", "A script"))
    godot.do("move", 4)
    game.write({"coin.tscn": scene("Coin", 5)})
    game.call(api.EndTurn("A script", id=begun.id))
    assert (godot.do("x_of", "."), godot.do("x_of", "Coin")) == (4, 5)
    assert game.read("level.tscn").count("position") == 1
    assert game.read("coin.tscn") == scene("Coin", 5)


def test_what_cannot_be_reloaded_is_stale_and_not_written_until_it_is_mended(game, godot):
    godot.open("level.tscn", "coin.tscn", "hit.tres", "hero.gd", "héros.tscn")
    good = {path: game.read(path) for path in ("project.godot", "hit.tres", "coin.tscn", "hero.gd")}
    broken = {path: text + "broken = Vector2( oops\n" for path, text in good.items()}
    del broken["hero.gd"]
    game.write(broken)
    assert godot.ask("reload", changed=list(broken), removed=[])["ok"]
    (game.root / "hero.gd").unlink()
    assert godot.ask("unsaved")["stale"].keys() == good.keys()
    godot.do("move", 3)
    with pytest.raises(FlagpostError, match=r"héros\.tscn\. Any save also writes"):
        game.checkpoint()
    assert godot.ask("save_all", skip=[])["ok"]
    assert game.read("project.godot") == broken.pop("project.godot")
    game.write({"project.godot": good["project.godot"]})
    game.checkpoint()
    assert game.read("héros.tscn") == scene("Hero", 3)
    assert {path: game.read(path) for path in broken} == broken
    assert not (game.root / "hero.gd").exists()

    game.write(good | {"coin.tscn": scene("Coin", 6), "hit.tres": shape(6)})
    assert godot.ask("reload", changed=list(good), removed=[])["ok"]
    assert godot.ask("unsaved")["stale"] == {}
    godot.open("level.tscn")
    assert (godot.do("x_of", "Coin"), godot.do("radius", "hit.tres")) == (6, 6)
