"""A small Godot 4 game with one of each kind of document, and a second Godot to judge its files."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

import godot4
from flagpost import api


def png(colour):
    data = io.BytesIO()
    Image.new("RGB", (32, 32), colour).save(data, "PNG")
    return data.getvalue()


FILES = {
    "project.godot": 'config_version=5\n\n[application]\n\nconfig/name="Hop"\n'
    'config/features=PackedStringArray("4.6")\n' + godot4.DRIVER_ENABLED,
    **godot4.DRIVER,
    "art/coin.png": png("gold"),
    "art/tiles.png": png("green"),
    "hero.gd": "extends Node2D\n\n@export var speed := 1\n",
    "glow.gdshader": "shader_type canvas_item;\n",
    "props/coin.tscn": """[gd_scene load_steps=3 format=3 uid="uid://bcoin"]

[ext_resource type="Texture2D" path="res://art/coin.png" id="1"]

[sub_resource type="CircleShape2D" id="Circle"]
radius = 4.0

[node name="Coin" type="Area2D"]

[node name="Look" type="Sprite2D" parent="."]
texture = ExtResource("1")

[node name="Hit" type="CollisionShape2D" parent="."]
shape = SubResource("Circle")
""",
    "props/big_coin.tscn": """[gd_scene load_steps=2 format=3]

[ext_resource type="PackedScene" path="res://props/coin.tscn" id="1"]

[node name="BigCoin" instance=ExtResource("1")]
scale = Vector2(2, 2)
""",
    "level.tscn": """[gd_scene load_steps=9 format=3]

[ext_resource type="PackedScene" uid="uid://bcoin" path="res://props/coin.tscn" id="1"]
[ext_resource type="PackedScene" path="res://props/big_coin.tscn" id="2"]
[ext_resource type="Script" path="res://hero.gd" id="3"]
[ext_resource type="TileSet" path="res://tiles.tres" id="4"]
[ext_resource type="Shader" path="res://glow.gdshader" id="5"]
[ext_resource type="AnimationLibrary" path="res://moves.tres" id="6"]

[sub_resource type="ShaderMaterial" id="Glow"]
shader = ExtResource("5")

[node name="Level" type="Node2D"]

[node name="Coin" parent="." instance=ExtResource("1")]

[node name="BigCoin" parent="." instance=ExtResource("2")]

[node name="Hero" type="Sprite2D" parent="."]
material = SubResource("Glow")
script = ExtResource("3")

[node name="Ground" type="TileMapLayer" parent="."]
tile_set = ExtResource("4")

[node name="Moves" type="AnimationPlayer" parent="."]
libraries/moves = ExtResource("6")
""",
    "hud.tscn": """[gd_scene load_steps=2 format=3]

[ext_resource type="Theme" path="res://look.tres" id="1"]

[node name="Hud" type="Control"]
layout_mode = 3
anchors_preset = 0
theme = ExtResource("1")
""",
    "tiles.tres": """[gd_resource type="TileSet" load_steps=3 format=3]

[ext_resource type="Texture2D" path="res://art/tiles.png" id="1"]

[sub_resource type="TileSetAtlasSource" id="Atlas"]
texture = ExtResource("1")
0:0/0 = 0
1:0/0 = 0

[resource]
sources/0 = SubResource("Atlas")
""",
    "look.tres": """[gd_resource type="Theme" load_steps=2 format=3]

[sub_resource type="StyleBoxFlat" id="Box"]
border_width_left = 2

[resource]
Button/styles/normal = SubResource("Box")
""",
    "moves.tres": """[gd_resource type="AnimationLibrary" load_steps=2 format=3]

[sub_resource type="Animation" id="Hop"]
resource_name = "hop"
length = 2.0

[resource]
_data = {
&"hop": SubResource("Hop")
}
""",
    "default_bus_layout.tres": """[gd_resource type="AudioBusLayout" format=3]

[resource]
bus/1/name = &"Music"
bus/1/volume_db = -3.0
bus/1/send = &"Master"
""",
}


def with_line(text, header, key, value):
    """A Godot file with one key of a section set or, for None, left to its default."""
    section = re.search(rf"(?ms)^\[{header}[^\n]*\n(.*?)\n*(?=^\[|\Z)", text)
    if section is None:
        return text if value is None else f"{text}\n[{header}]\n\n{key}={value}\n"
    lines = [line for line in section[1].split("\n") if not re.match(rf"{key} ?=", line)]
    if value is not None:
        lines.append(f"{key} = {value}")
    return text[: section.start(1)] + "\n".join(lines) + "\n" + text[section.end(1) :]


def with_sprite(scene, name, image):
    """A scene with one more sprite, as an assistant would write it."""
    head, rest = scene.split("\n", 1)
    image = f'[ext_resource type="Texture2D" path="res://{image}" id="{name}"]'
    node = f'[node name="{name}" type="Sprite2D" parent="."]\ntexture = ExtResource("{name}")'
    return f"{head}\n\n{image}{rest}\n{node}\n"


def move_folder(root, old, new):
    """Moves a folder and fixes the paths, as an assistant would."""
    (root / old).rename(root / new)
    for file in root.rglob("*.tscn"):
        if f"res://{old}/" in (text := file.read_text()):
            file.write_text(text.replace(f"res://{old}/", f"res://{new}/"))


@contextlib.contextmanager
def turn(game, text="a prompt"):
    """A turn whose work the test does itself. Gives the message's id."""
    game.now += 1
    begun = game.call(api.BeginTurn(text, "test", pid=os.getpid()))
    yield begun.id
    game.call(api.EndTurn("test", id=begun.id))


_judged = {}


def meaning(root):
    """What a fresh Godot makes of each file, as a flat table such as `a.tscn|Node:position`."""
    unjudged = shutil.ignore_patterns(".godot", ".flagpost", "addons")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(root, Path(folder, "game"), ignore=unjudged)
        files = sorted(path for path in copy.rglob("*") if path.is_file())
        content = hash(tuple((path.relative_to(copy), path.read_bytes()) for path in files))
        if content not in _judged:
            judge = Path(__file__).with_name("godot4_judge.gd")
            command = [godot4.godot_program(), "--headless", "--path", copy, "--script", judge]
            variables = godot4.environment(HOME=folder)
            said = subprocess.run(command, env=variables, capture_output=True, timeout=60)
            found = re.search(rb"(?m)^MEANING (.*)", said.stdout)
            assert found, said.stderr.decode()
            _judged[content] = json.loads(found[1])
        return _judged[content]


def differences(one, other):
    keys = sorted(one.keys() | other.keys())
    return {key: (one.get(key), other.get(key)) for key in keys if one.get(key) != other.get(key)}


def edit(game, path, header, key, value):
    game.write({path: with_line(game.read(path), header, key, value)})


def assert_saving_changes_nothing(game, godot):
    before = meaning(game.root)
    godot.save_all()
    changes = differences(before, meaning(game.root))
    assert changes == {}, changes


def changed(game, message):
    return [change.path for change in game.call(api.ChangesOf(message)).changes]
