import pytest

from flagpost import api
from flagpost.service.loads import Loads
from godot4 import godot_program
from programs import program
from projects import posix_only, tree

pytestmark = [pytest.mark.slow, posix_only]

SCENE = '[gd_scene format=3]\n[node name="Room" type="Node2D"]\n'
WORKING = {
    "project.godot": 'config_version=5\n[application]\nconfig/name="Hop"\n'
    'run/main_scene="res://main.tscn"\nrun/disable_stderr=true\n'
    '[autoload]\nSaves="*res://saves.gd"\n',
    "saves.gd": "extends Node\nvar coins = 0\nfunc _ready():\n"
    '\tFileAccess.open("user://save", FileAccess.WRITE).store_string("loaded")\n',
    "main.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n'
    '[node name="Main" type="Node"]\nscript = ExtResource("1")\n',
    "main.gd": "extends Node\nfunc _ready():\n\tSaves.coins += Hero.LIVES\n",
    "hero.gd": "class_name Hero\nconst LIVES = 3\n",
    "old.gd": "extends Node\nfunc f():\n\tlong_gone()\n",
    "addons/dock.gd": "extends Node\nvar editor\nfunc _init():\n\teditor.get_base_control()\n",
    "addons/dock.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="dock.gd" id="1"]\n'
    '[node name="Dock" type="Node"]\nscript = ExtResource("1")\n',
    "drafts/.gdignore": "",
    "drafts/idea.gd": "not code",
}
FAULTS = {
    "main.gd": "extends Node\nfunc _ready():\n\tget_node('Gone')\n",
    "é $1.gd": "extends Node\n\nfunc f():\n\tnowhere()\n",
    "child.gd": 'extends "res://é $1.gd"\n',
    "water.gdshader": "shader_type spatial;\nvoid fragment() {\n\tALBEDO = wet;\n}\n",
    "room.tscn": SCENE + '[node name="Lamp" type="NoSuchLamp" parent="."]\n',
}


def test_a_turn_gets_its_new_errors_and_nothing_real_is_touched(game, home):
    game.write({f"game/{path}": text for path, text in WORKING.items()})
    game.write({f".next/{path}": text for path, text in FAULTS.items()})
    turn = game.send("!cp .next/* game")
    game.call(api.AllowGodot(godot_program()))
    before = game.tree(), tree(home)
    loads = Loads(game.local.project)
    loads.run(loads.claim())
    assert game.call(api.GetLoading()) == api.Loading(False, "")
    found = game.call(api.TurnProblems(turn.id)).problems
    assert [(each.path, each.line) for each in found] == [
        ("game/main.gd", 3),
        ("game/room.tscn", 0),
        ("game/water.gdshader", 3),
        ("game/é $1.gd", 4),
    ], found
    [old] = game.call(api.CheckLoad(turn.id)).problems
    assert (old.path, "long_gone" in old.text) == ("game/old.gd", True)
    assert (game.tree(), tree(home)) == before


def test_godot_3_reports_a_script_error(game):
    godot = program("godot3-server", "apt install godot3-server")
    game.write({"project.godot": "config_version=4\n", "old.gd": WORKING["old.gd"]})
    game.checkpoint()
    game.call(api.AllowGodot(godot))
    [found] = game.call(api.CheckLoad()).problems
    assert (found.path, found.line, "long_gone" in found.text) == ("old.gd", 3, True)
