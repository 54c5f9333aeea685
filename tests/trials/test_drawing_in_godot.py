"""Real Godot 4 draws scenes, on a display of its own."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from PIL import Image, ImageChops

import godot4
from flagpost import api
from programs import program

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="runs Godot under Xvfb"),
]

PROJECT = """config_version=5
[autoload]
Boot="*res://quit.gd"
[display]
window/size/viewport_width=160
window/size/viewport_height=90
[rendering]
renderer/rendering_method="gl_compatibility"
environment/defaults/default_clear_color=Color(0, 0, 0, 1)
"""
QUIT = "extends Node\nfunc _ready():\n\tOS.kill(OS.get_process_id())\n"
FLAT = """[gd_scene format=3]
[ext_resource type="Script" path="res://quit.gd" id="1"]
[node name="Level" type="Node2D"]
script = ExtResource("1")
[node name="Camera" type="Camera2D" parent="."]
position = Vector2(900, 900)
[node name="Hud" type="CanvasLayer" parent="."]
[node name="Bar" type="ColorRect" parent="Hud"]
anchor_right = 1.0
offset_bottom = 10.0
color = Color(0, 1, 0, 1)
[node name="Hero" type="Polygon2D" parent="."]
position = Vector2({}, 40)
color = Color(1, 0, 0, 1)
polygon = PackedVector2Array(0, 0, 20, 0, 20, 20, 0, 20)
"""
SOLID = """[gd_scene format=3]
[sub_resource type="StandardMaterial3D" id="red"]
shading_mode = 0
albedo_color = Color(1, 0, 0, 1)
[sub_resource type="StandardMaterial3D" id="green"]
shading_mode = 0
albedo_color = Color(0, 1, 0, 1)
[sub_resource type="BoxMesh" id="box"]
[node name="Level" type="Node3D"]
[node name="Crate" type="MeshInstance3D" parent="."]
mesh = SubResource("box")
material_override = SubResource("green")
[node name="Hero" type="MeshInstance3D" parent="."]
position = Vector3({}, 0, 0)
mesh = SubResource("box")
material_override = SubResource("red")
"""


def box_of(picture, band):
    with Image.open(picture.file) as image:
        strong = ImageChops.subtract(image.getchannel(band), image.getchannel("B"))
        return strong.point(lambda value: 255 * (value > 200)).getbbox()


@pytest.mark.parametrize(("text", "near", "far"), [(FLAT, 20, 400), (SOLID, 2, 6)], ids=["2", "3"])
def test_what_stayed_is_in_the_same_place_when_the_scene_grows(game, monkeypatch, text, near, far):
    game.write({"project.godot": PROJECT, "quit.gd": QUIT, "a level.tscn": text.format(near)})
    span = api.Span(game.checkpoint())
    game.write({"a level.tscn": text.format(far)})
    before = game.tree()
    game.call(api.AllowGodot(godot4.godot_program()))
    ask_for_focus = [program("xdotool", "apt install xdotool"), "getactivewindow"]
    with godot4.display() as display, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("DISPLAY", display)
        drawing = pool.submit(game.call, api.DrawScene(span, "a level.tscn"))
        while wait([drawing], 0.2).not_done:
            assert subprocess.run(ask_for_focus, capture_output=True, check=False).stdout == b""
    drawn = drawing.result()
    assert box_of(drawn.old, "G") == box_of(drawn.new, "G") is not None
    assert box_of(drawn.old, "R")[2] < box_of(drawn.new, "R")[0]
    assert game.tree() == before
