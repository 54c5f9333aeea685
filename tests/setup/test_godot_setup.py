"""Installing the Godot add-on, and linting it."""

import subprocess
import sys

import pytest

from flagpost import api
from flagpost.errors import FlagpostError
from flagpost.setup.godot import Godot

PATH = '"res://addons/flagpost/plugin.cfg"'
THREE, FOUR = (f"config_version={n}\n\n[editor_plugins]\n\nenabled=" for n in (4, 5))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("settings", "entry"),
    [
        ("config_version=4", 'PoolStringArray("flagpost")'),
        ("config_version=5\n\n[physics]\n\nenabled=true\n", f"PackedStringArray({PATH})"),
        (THREE + "PoolStringArray(  )\n", '("flagpost"  )'),
        (THREE + 'PoolStringArray( "gut" )\n', '( "gut", "flagpost" )'),
        (THREE + 'PoolStringArray( "res://addons/a/plugin.cfg" )\n', f'.cfg", {PATH} )'),
        (FOUR + "PackedStringArray()\n", f"({PATH})"),
        (FOUR + 'PackedStringArray("res://addons/é (2)/plugin.cfg")\n\n[gui]\n', f'", {PATH})'),
    ],
)
def test_setup_runs_twice_and_removal_gives_the_bytes_back(game, settings, entry, saved):
    game.write({"project.godot": saved(settings)})
    before = game.tree()
    game.call(api.Setup("godot"))
    installed = game.tree()
    assert entry in game.read("project.godot")
    assert Godot().is_installed(game.root)
    assert game.read("addons/flagpost/plugin.gd").startswith("@") == ("=5" in settings)
    game.call(api.Setup("godot"))
    assert game.tree() == installed
    game.call(api.Setup("godot", remove=True))
    assert game.tree() == before


def test_an_unknown_version_of_godot_is_refused(game):
    game.write({"project.godot": "config_version=6\n"})
    with pytest.raises(FlagpostError, match="config_version"):
        game.call(api.Setup("godot"))
    assert list(game.tree()) == ["project.godot"]


@pytest.mark.slow
def test_the_godot_4_add_on_parses_and_lints(game):
    game.write(
        {"project.godot": "config_version=5\n", "gdlintrc": "disable: [max-public-methods]\n"}
    )
    game.call(api.Setup("godot"))
    scripts = sorted((game.root / "addons/flagpost").glob("*.gd"))
    command = [sys.executable, "-m", "gdtoolkit.linter", *scripts]
    result = subprocess.run(command, cwd=game.root, capture_output=True, text=True)
    assert scripts
    assert result.returncode == 0, result.stderr
