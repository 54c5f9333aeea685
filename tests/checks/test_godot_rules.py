import os
import struct

import pytest
import zstandard

from flagpost import api
from projects import posix_only

SETTINGS = 'config_version=5\n[application]\nconfig/features=PackedStringArray("4.6")\n'
SCENE = "[gd_scene format=3]\n"
NUMBER = 35  # is uid://bb


def using(path, uid=""):
    uid = f' uid="uid://{uid}"' if uid else ""
    return f'{SCENE}[ext_resource type="Resource"{uid} path="{path}" id="1"]\n'


def connecting(method, to=".", node='type="Node"]\nscript = ExtResource("1")', uses="a.gd"):
    return (
        f'{using(f"res://{uses}")}[node name="A" {node}\n'
        f'[connection signal="ready" from="." to="{to}" method="{method}"]\n'
    )


def binary(compressed):
    header = struct.pack("<6I", 0, 0, 4, 6, 6, 5) + b"Mesh\0" + struct.pack("<QIq", 0, 3, NUMBER)
    if not compressed:
        return b"RSRC" + header
    block = zstandard.compress(header)
    return struct.pack("<4s4I", b"RSCC", 2, 4096, len(header), len(block)) + block


def found(game, files):
    game.write({"project.godot": SETTINGS} | files)
    return [f"{each.path}:{each.line}: {each.text}" for each in game.call(api.Check()).problems]


INSTANCE = 'instance=ExtResource("1")]'
INNER = (
    f'{using("res://a.gd")}[node name="B" type="Node"]\n'
    '[node name="C" type="Node" parent="."]\nscript = ExtResource("1")\n'
)
GONE = "which does not exist."
BROKEN = {
    f"a.tscn:2: Uses res://a.png, {GONE}": {
        "a.tscn": using("res://a.png", "bb"),
        "a.png.import": '[remap]\nuid="uid://bb"\n[deps]\nsource_file="res://a.png"\n',
    },
    f"é/a b.tscn:2: Uses ../é.png, {GONE}": {
        "é/a b.tscn": "\ufeff" + using("../é.png").replace("\n", "\r\n")
    },
    f"a.tres:2: Uses res://b.gd, {GONE}": {
        "a.tres": '[gd_resource format=2]\n[ext_resource path="res://b.gd" type="Script" id=1]\n'
        "[resource]\nscript = ExtResource( 1 )"
    },
    "a.tscn:2: Uses res://art/a.png, but the file is res://Art/A.png. "
    "Letter case matters in an exported game.": {
        "a.tscn": using("res://art/a.png"),
        "Art/A.png": "",
    },
    f"a.gd:2: Preloads b.tscn, {GONE}": {"a.gd": 'var a = "#"\nconst B = preload(\n\t"b.tscn"\n)'},
    "a.gd:1: Preloads uid://bb, a uid that no file has.": {"a.gd": "preload('uid://bb')"},
    f"a.gd:1: Extends res://b.gd, {GONE}": {"a.gd": 'class_name A extends "res://b.gd"'},
    f"a.gdshader:2: Includes b.gdshaderinc, {GONE}": {"a.gdshader": '\n#include "b.gdshaderinc"'},
    f"project.godot:4: Autoloads res://a.gd, {GONE}": {
        "project.godot": '; A game\n[autoload]\n\nA="*res://a.gd"\n'
    },
    "project.godot:4: Starts with uid://bb, a uid that no file has.": {
        "project.godot": SETTINGS + 'run/main_scene="uid://bb"\n'
    },
    "a.tscn:3: Does not parse: a bracket on this line has no partner.": {
        "a.tscn": '[gd_scene uid="uid://bb"]\n[node name="A"]\nposition = Vector2(1,\n',
        "b.gd": 'preload("uid://bb")',
    },
    "a.tscn:1: Does not parse: this line does not begin a scene or a resource.": {"a.tscn": ""},
    'a.tscn:3: Uses SubResource("x"), which the file does not declare.': {
        "a.tscn": f'{SCENE}[node name="A"]\nshape = SubResource("x")\n'
    },
    "a.tscn:5: Connects the signal ready to hurt(), which a.gd does not have.": {
        "a.tscn": connecting("hurt"),
        "a.gd": "extends Base\n# func hurt():",
        "b.gd": "class_name Base\nextends Node",
    },
    "a.tscn:4: Connects the signal ready to _on_a(), which a.gd does not have.": {
        "a.tscn": connecting("_on_a", "C", INSTANCE, "b.tscn"),
        "b.tscn": INNER,
        "a.gd": "extends KinematicBody2D",
    },
    "a.tscn:4: Connects the signal ready to _on_a(), "
    "but the node that receives it has no script.": {
        "a.tscn": connecting("_on_a", node='type="Node"]'),
        "a.gd": "",
    },
    f"one/a.tscn:2: Uses res://a.png, {GONE}": {
        "one/project.godot": SETTINGS,
        "one/a.tscn": using("res://a.png"),
        "a.png": "",
    },
    f"b.tscn:2: Uses res://a.png, {GONE}": {
        "b.tscn": using("res://a.png", "bb"),
        ".flagpostignore": "export/",
        "export/game.pck": "",
    },
}
STALE = {"a.tscn": using("res://old.res", "bb")}
WORKING = {
    "uid in a sidecar": STALE | {"b.gd": "", "b.gd.uid": "uid://bb\r\n"},
    "uid in an import": STALE | {"b.png": "", "b.png.import": '[remap]\nuid="uid://bb"\n'},
    "uid in a scene": STALE | {"b.tscn": '[gd_scene uid="uid://bb"]'},
    "uid in a binary": STALE | {"b.res": binary(False) + bytes(300_000)},
    "uid in a compressed binary": STALE | {"b.scn": binary(True), "cut.res": b"RSCC"},
    "uid made up": {"a.gd": 'preload("uid://ba")', "b.tscn": '[gd_scene uid="uid://9"]'},
    "uid excluded": STALE | {".flagpostignore": "x/", "x/b.gd": "", "x/b.gd.uid": "uid://bb"},
    "unknown uid and a good path": STALE | {"old.res": ""},
    "excluded path": {"a.tscn": using("res://x/a.png"), ".flagpostignore": "x/", "x/a.png": ""},
    "ignored by Godot": {"x/.gdignore": "", "x/a.tscn": "", ".hidden/a.tscn": ""},
    "nested project": {"x/project.godot": "", "x/a.tscn": using("res://a.png"), "x/a.png": ""},
    "written by an import": {
        "a.tscn": using("res://a.en.translation"),
        "b.tscn": using("res://.godot/imported/a.ctex"),
        "c.tscn": using("res://hero_skin.png"),
        "d.tscn": using("res://arm.res"),
        "hero.glb": "",
        "hero.glb.import": '[params]\n_subresources={\n"save_to_file/path": "res://arm.res"\n}',
    },
    "no code": {
        "a.gd": '# preload("b")\n"""\npreload("b")\n"""\nload("res://b")\nx.preload("b")\n'
        'preload("b" + C)',
        "a.gdshader": '/*\n#include "b.gdshaderinc"\n*/\n#include "b.shader"\n'
        '#ifdef X\n#include "b.gdshaderinc"\n#endif',
        "a.tscn": f'{SCENE}[node name="A"]\ntext = "ExtResource(7)"\n',
    },
    "a string of several lines": {"a.gd": "var a = \"one\npreload('b')\n\""},
    "a template": {"a.gd": 'preload("%s")\npreload("res://{name}.gd")\npreload("_CLASS_.tscn")'},
    "a wrapped line": {"a.tscn": connecting("_on_a"), "a.gd": "func \\\n\t_on_a(): pass"},
    "inherited method": {
        "a.tscn": connecting("_on_a"),
        "a.gd": 'extends "b.gd"',
        "b.gd": "extends Base",
        "c.gd": "class_name Base extends Node\n@rpc static func _on_a(): pass",
    },
    "built-in method": {
        "a.tscn": connecting("queue_free"),
        "b.tscn": connecting("set_text"),
        "a.gd": "extends Node",
    },
    "a newer Godot": {
        "project.godot": SETTINGS.replace("4.6", "4.99"),
        "a.tscn": connecting("hurt"),
        "a.gd": "extends Node",
    },
    "an extension's class": {"a.tscn": connecting("_on_a"), "a.gd": "extends Terrain3D"},
    "C#": {"a.tscn": connecting("_on_a", uses="A.cs"), "A.cs": ""},
    "a model's node": {"a.tscn": connecting("_on_a", "C", INSTANCE, "b.glb"), "b.glb": ""},
    "a scene to build on": {
        "a.tscn": connecting("_on_a"),
        "a.gd": "extends Node",
        "b.tscn": f'{using("res://a.tscn")}[ext_resource path="res://b.gd" id="2"]\n'
        f'[node name="A" {INSTANCE}\nscript = ExtResource("2")\n',
        "b.gd": "extends Node\nfunc _on_a(): pass",
    },
    "circles": {
        "a.tscn": connecting("_on_a"),
        "a.gd": 'extends "a.gd"',
        "b.tscn": connecting("_on_a", ".", INSTANCE, "b.tscn"),
    },
    "an add-on's dead connection": {"addons/a.tscn": connecting("_on_a"), "a.gd": "extends Node"},
}


@pytest.mark.parametrize("expected", BROKEN, ids=range(len(BROKEN)))
def test_a_broken_reference_is_named(game, expected):
    assert found(game, BROKEN[expected]) == [expected]


@pytest.mark.parametrize("case", WORKING)
def test_a_working_project_raises_no_alarm(game, case):
    assert found(game, WORKING[case]) == []


@posix_only
def test_what_is_behind_a_link_may_exist(game, tmp_path):
    os.symlink(tmp_path, game.root / "shared")
    assert found(game, STALE | {"b.tscn": using("res://shared/a.png")}) == []


def test_a_quote_that_is_not_closed_is_not_taken_for_a_missing_method(game):
    script = 'extends Node\nvar a = "b\nfunc _on_a(): pass'
    assert found(game, {"a.tscn": connecting("_on_a"), "a.gd": script}) == []
