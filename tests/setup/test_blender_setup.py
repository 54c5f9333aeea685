import sys

import pytest

from flagpost import api
from flagpost.errors import FlagpostError
from flagpost.setup.blender import Blender
from projects import write

ADD_ON = "startup/flagpost_blender/__init__.py"


@pytest.fixture
def settings(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setenv("APPDATA", str(home))
    for name in ("BLENDER_USER_SCRIPTS", "BLENDER_USER_RESOURCES"):
        monkeypatch.delenv(name, raising=False)
    places = {
        "win32": "Blender Foundation/Blender",
        "darwin": "Library/Application Support/Blender",
    }
    return home / places.get(sys.platform, ".config/blender")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_supported_version_gets_the_add_on_and_remove_takes_only_that(game, settings):
    write(settings, {"2.93": None, "3.6/config/userpref.blend": "mine", "5.0/scripts/a.py": "a"})
    before = files(settings)
    game.call(api.Setup("blender"))
    installed = files(settings)
    assert {v.name for v in settings.iterdir() if (v / "scripts" / ADD_ON).exists()} == {
        "3.6",
        "5.0",
    }
    assert Blender().is_installed(game.root)
    game.call(api.Setup("blender"))
    assert files(settings) == installed
    for _ in range(2):
        game.call(api.Setup("blender", remove=True))
        assert files(settings) == before
    assert not Blender().is_installed(game.root)


@pytest.mark.parametrize(
    ("variable", "scripts"), [("BLENDER_USER_SCRIPTS", ""), ("BLENDER_USER_RESOURCES", "scripts")]
)
def test_blenders_variables_move_the_add_on(game, settings, home, monkeypatch, variable, scripts):
    monkeypatch.setenv(variable, str(home / "moved"))
    game.call(api.Setup("blender"))
    assert (home / "moved" / scripts / ADD_ON).is_file()
    assert not settings.exists()


def test_with_no_blender_setup_refuses(game, settings):
    with pytest.raises(FlagpostError, match=r"No Blender 3\.4 or later"):
        game.call(api.Setup("blender"))
    assert not Blender().is_installed(game.root)
