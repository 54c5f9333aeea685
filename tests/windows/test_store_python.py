"""The Microsoft Store's Python. Its redirection is not run: the tests make the private copy."""

import sys

import pytest

from flagpost import FlagpostError
from flagpost.machine import data_path, locations
from flagpost.setup.desktop import Desktop
from projects import Game

PACKAGE = "PythonSoftwareFoundation.Python.3.12"


@pytest.fixture
def data(home, monkeypatch):
    """The default data folder, which is not there yet."""
    folder = home / "AppData/Local/flagpost"
    folder.parent.mkdir(parents=True)
    monkeypatch.delenv("FLAGPOST_HOME")
    monkeypatch.setattr(data_path, "default_path", lambda: str(folder))
    monkeypatch.setattr("flagpost.machine.home.default_path", lambda: str(folder))
    return folder


@pytest.fixture
def private(data):
    folder = data.parent / f"Packages/{PACKAGE}_qbz5n2kfra8p0/LocalCache/Local/flagpost"
    folder.parent.mkdir(parents=True)
    return folder


@pytest.fixture
def from_store(monkeypatch):
    prefix = rf"C:\Program Files\WindowsApps\{PACKAGE}_3.12.2800.0_x64__qbz5n2kfra8p0"
    monkeypatch.setattr(sys, "base_prefix", prefix)


@pytest.fixture
def earlier(data, private, root):
    """The id of a checkpoint, in a history that is in the private copy."""
    game = Game(root)
    game.write({"a.gd": "old"})
    message = game.checkpoint()
    game.local.close()
    data.rename(private)
    game.write({"a.gd": "new"})
    return message


def test_it_keeps_a_history_in_a_folder_that_cmd_has_made(data, from_store, game):
    assert data_path.data_path() == str(data) and data.is_dir()
    game.checkpoint()
    assert not locations.why_unsafe(data / "stores")


def test_it_begins_no_history_if_it_has_a_private_copy(private, from_store, game):
    private.mkdir()
    with pytest.raises(FlagpostError, match="private copy"):
        game.checkpoint()


def test_it_makes_no_start_menu_entry_that_nobody_would_see(from_store, home):
    with pytest.raises(FlagpostError, match="installer"):
        Desktop().install(home)


def test_another_python_takes_over_the_private_copy(earlier, private, game):
    game.restore(earlier)
    assert game.read("a.gd") == "old" and not private.exists()


def test_private_copy_beside_a_shared_folder_is_named_with_a_way_out(earlier, data, private, game):
    (data / "stores").mkdir(parents=True)
    (advice,) = locations.left_behind()
    assert str(private) in advice and str(data / "stores") in advice
    for store in (private / "stores").iterdir():
        store.rename(data / "stores" / store.name)
    game.restore(earlier)
    assert game.read("a.gd") == "old" and not locations.left_behind()
