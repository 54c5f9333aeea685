"""The sample game in the real Godot 4 editor."""

import re
import subprocess
import sys

import pytest

import godot4
from flagpost import api
from flagpost.setup import demo
from projects import Game, tree, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="runs Godot under Xvfb"),
]

# What Godot says of a machine with no GPU, whatever the project.
NO_GPU = ("V-Sync", "VK_KHR_surface", 'Condition "err != OK" is true')

# Puts the player on each coin and then on the flag, in every level.
PLAY = """extends SceneTree

func _initialize():
    var main = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
    root.add_child(main)
    main.get_node("Chime").stream = null  # Godot calls a sound that plays at exit a leak
    for _step in 200:
        await physics_frame
        if main.level:
            var goals = main.level.get_node("Coins").get_children() + [main.level.get_node("Flag")]
            main.level.get_node("Player").position = goals[0].position
    print(main.status.text)
    quit()
"""


def files(root):
    """All but Godot's cache."""
    return {path: entry for path, entry in tree(root).items() if not path.startswith(".godot")}


def complaints(log):
    lines = re.findall(r"^.*(?:ERROR|WARNING).*$", log, re.MULTILINE)
    return [line for line in lines if not any(words in line for words in NO_GPU)]


def test_sample_opens_saves_and_plays_with_no_error_and_no_change(tmp_path):
    game = Game(demo.fresh_copy())
    root = game.root
    game.call(api.Setup("godot"))
    game.local.close()
    driver = '"res://addons/driver/plugin.cfg", "res://addons/'
    settings = game.read("project.godot").replace('"res://addons/', driver)
    write(root, {"project.godot": settings, **godot4.DRIVER})
    write(root, {"addons/driver/driver.gd.uid": "uid://b4driver\n"})
    before = files(root)

    with godot4.display() as display, godot4.opened(root, tmp_path, display) as editor:
        editor.open(
            *(path for path in before if re.match(r"(levels|scenes|scripts)/\w+\.\w+$", path))
        )
        assert editor.get("EditorInterface.get_open_scenes().size()") == 8
        assert editor.ask("unsaved", thorough=True)["unsaved"] == []
        editor.save_all()
        assert editor.get("driver.dialogs()") == []
        assert complaints(editor.log()) == []
    assert files(root) == before

    write(tmp_path, {"play.gd": PLAY})
    command = [godot4.godot_program(), "--headless", "--fixed-fps", "60", "--path", root]
    played = subprocess.run(
        [*command, "--script", tmp_path / "play.gd"],
        env=godot4.environment(),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "You win!" in played.stdout
    assert complaints(played.stderr) == []
