"""Each test here is a way in which checkpoint and backup tools have lost people's work."""

import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

import pytest

import flagpost
from flagpost import api, disk
from projects import Game

NOBODY = 65534


@pytest.fixture
def just_before(monkeypatch):
    """Acts as another program would, once, just before a `disk` function is given this name."""

    def arrange(function, name, action):
        real, pending = getattr(disk, function), [action]

        def interposed(*arguments, **options):
            if pending and any(os.path.basename(str(each)) == name for each in arguments):
                pending.pop()()
            return real(*arguments, **options)

        monkeypatch.setattr(disk, function, interposed)

    return arrange


@pytest.fixture
def exported(game, tmp_path):
    """Gives a new folder with a snapshot's files."""

    def export(snapshot):
        folder = tempfile.mkdtemp(dir=tmp_path)
        game.call(api.Export(snapshot, folder))
        return Path(folder)

    return export


@pytest.fixture
def settled(monkeypatch):
    """Metadata is trusted at once, as it is for files that were written some seconds ago."""
    monkeypatch.setattr("flagpost.workspace.reading.MARGIN_NS", -(10**9))


@pytest.fixture
def open_game():
    games = []

    def opened(folder):
        folder.mkdir(exist_ok=True)
        games.append(Game(folder.resolve()))
        return games[-1]

    yield opened
    for game in games:
        game.local.close()


@pytest.fixture
def ordinary_game(home, monkeypatch):
    """A project of a user whom permissions bind, also when the tests run as root."""
    if sys.platform == "win32":
        pytest.skip("needs modes")
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as name:  # pytest's own folder is closed to other users
        folder = Path(name).resolve()
        monkeypatch.setenv("HOME", str(folder))
        monkeypatch.setenv("FLAGPOST_HOME", str(folder / "flagpost-home"))
        if user == 0:
            _import_everything()
            os.chown(folder, NOBODY, NOBODY)
            os.seteuid(NOBODY)
        try:
            (folder / "game").mkdir()
            game = Game(folder / "game")
            yield game
            game.local.close()
        finally:
            os.seteuid(user)


def _import_everything():
    """Python itself may be installed where only root can read."""
    importlib.import_module("send2trash")
    for module in pkgutil.walk_packages(flagpost.__path__, "flagpost."):
        if not module.name.endswith(("__main__", "_windows", ".windows")):
            importlib.import_module(module.name)
