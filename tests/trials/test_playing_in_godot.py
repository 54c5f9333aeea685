import io

import pytest
from PIL import Image

from flagpost import api
from godot4 import display, godot_program
from projects import posix_only, tree

FILES = {
    "project.godot": 'config_version=5\n[application]\nconfig/name="Hop"\n'
    'run/main_scene="res://main.tscn"\n[rendering]\nrenderer/rendering_method="gl_compatibility"\n'
    '[audio]\ndriver/driver="Dummy"\n',
    "main.tscn": '[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n'
    '[node name="Main" type="Node"]\nscript = ExtResource("1")\n',
    "main.gd": """extends Node
func _ready():
	print("width ", load("res://hero.png").get_width())
	FileAccess.open("user://save", FileAccess.WRITE).store_string("played")
	get_tree().quit(7)
""",
}


def png(width):
    Image.new("RGB", (width, 4)).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@pytest.mark.slow
@posix_only
def test_each_checkpoint_plays_with_its_own_assets_and_leaves_real_saves(game, home, monkeypatch):
    save = home / ".local/share/godot/app_userdata/Hop/save"
    save.parent.mkdir(parents=True)
    save.write_text("mine")
    game.write({**FILES, "hero.png": png(8)})
    narrow = game.checkpoint()
    game.write({"hero.png": png(16)})
    wide = game.checkpoint()
    game.restore(wide, "conversation")
    assert [message.id for message in game.log() if message.archived] == [wide]
    game.call(api.AllowGodot(godot_program()))
    before = game.tree(), tree(home / ".local")
    with display() as name:
        monkeypatch.setenv("DISPLAY", name)
        for checkpoint, width in ((wide, 16), (narrow, 8)):
            played = game.call(api.Play(checkpoint))
            assert (played.status, f"width {width}\n" in played.output) == (7, True), played.output
    assert (game.tree(), tree(home / ".local")) == before
