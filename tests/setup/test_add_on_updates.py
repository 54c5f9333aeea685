"""Noticing an add-on that is not this Flagpost's, and updating it."""

import contextlib
import os
import time

import pytest

from flagpost import api
from flagpost.machine import home
from projects import tree
from stand_in_editor import StandIn

GODOT = "addons/flagpost"
# The target, its marker, its folder as seen from the project, and its scripts' ending.
KINDS = {
    "Godot 3": ("godot", {"project.godot": "config_version=4\n"}, GODOT, ".gd"),
    "Godot 4": ("godot", {"project.godot": "config_version=5\n"}, GODOT, ".gd"),
    "Unity": (
        "unity",
        {"ProjectSettings/ProjectVersion.txt": ""},
        "Packages/dev.flagpost.editor",
        ".cs",
    ),
    "Blender": ("blender", {"a.blend": ""}, "../scripts/startup/flagpost_blender", ".py"),
}


class Installed:
    def __init__(self, game, kind):
        self.game = game
        self.target, marker, folder, self.ending = KINDS[kind]
        game.write(marker)
        self.update()
        self.folder = (game.root / folder).resolve()
        self.script = max(self.folder.rglob(f"*{self.ending}"))

    def update(self):
        return self.game.call(api.Setup(self.target)).changed

    def state(self):
        (engine,) = self.game.call(api.Status()).engines
        return engine.add_on


@pytest.fixture(autouse=True)
def blender_scripts(root, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(root.parent / "scripts"))
    monkeypatch.setenv("PATH", "")


@pytest.fixture(params=KINDS)
def add_on(game, request):
    return Installed(game, request.param)


@pytest.fixture
def godot(game):
    return Installed(game, "Godot 4")


@pytest.mark.parametrize("how", ["edited", "missing", "retired"])
def test_differing_script_is_noticed_and_one_update_settles_it(add_on, how):
    shipped = tree(add_on.folder)
    assert add_on.state() == "current"
    if how == "missing":
        add_on.script.unlink()
    else:
        (add_on.script if how == "edited" else add_on.script.with_stem("old")).write_text("old")
    assert add_on.state() == "outdated"
    assert len(add_on.update()) == 1
    assert (add_on.state(), tree(add_on.folder), add_on.update()) == ("current", shipped, [])


def test_generated_files_and_converted_line_ends_are_no_difference(add_on):
    for file in list(add_on.folder.rglob("*.*")):
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        file.with_name(f"{file.name}.uid").write_text("uid://b1")
    (add_on.folder / f"._attributes{add_on.ending}").write_text("")
    assert (add_on.state(), add_on.update()) == ("current", [])


def test_meta_file_that_unity_rewrote_is_no_difference(game):
    unity = Installed(game, "Unity")
    (unity.folder / "Editor.meta").write_text("fileFormatVersion: 3\n")
    assert unity.state() == "current"


def test_update_removes_only_retired_scripts_and_keeps_a_copy_of_what_it_takes(godot):
    staying = {"plugin.gd.uid": "uid://b1", "notes.txt": "mine"}
    going = {"retired.gd": "old", "retired.gd.uid": "uid://b2"}
    taken = going | {"plugin.gd": "my own edit"}
    for name, text in (staying | taken).items():
        (godot.folder / name).write_text(text)
    godot.update()
    godot.update()
    assert {name: (godot.folder / name).read_text() for name in staying} == staying
    assert not any((godot.folder / name).exists() for name in going)
    (kept,) = (home.data_folder() / "replaced").iterdir()
    assert {file.name: file.read_text() for file in kept.iterdir()} == taken


@pytest.mark.parametrize(
    ("kind", "manifest", "text"),
    [
        ("Godot 4", "plugin.cfg", '[plugin]\nversion="{}"\n'),
        ("Unity", "package.json", '{{\n  "version": "{}.0.0"\n}}\n'),
        ("Blender", "__init__.py", '__version__ = "{}"\n'),
    ],
)
def test_add_on_that_declares_a_higher_version_is_newer(game, kind, manifest, text):
    add_on = Installed(game, kind)
    (add_on.folder / manifest).write_text(text.format(100))
    assert add_on.state() == "newer"
    (add_on.folder / manifest).write_text("no version")
    assert add_on.state() == "outdated"


def test_editor_that_was_open_during_the_update_must_be_reopened(godot, root):
    godot.script.write_text("old")
    with contextlib.closing(StandIn(root, "Godot")):
        assert godot.state() == "outdated"
        godot.update()
        assert godot.state() == "not loaded"
    with contextlib.closing(StandIn(root, "Godot")):
        assert godot.state() == "current"


def test_script_dated_in_the_future_asks_for_no_reopening(godot, root):
    os.utime(godot.script, (time.time() + 3600,) * 2)
    with contextlib.closing(StandIn(root, "Godot")):
        assert godot.state() == "current"


def test_restore_that_switches_the_add_on_back_on_leaves_its_files_alone(game):
    game.write(KINDS["Godot 4"][1])
    before_setup = game.checkpoint()
    godot = Installed(game, "Godot 4")
    (godot.folder / "plugin.cfg").write_text('version="100"\n')
    (godot.folder / "later.gd").write_text("a teammate's")
    newer = tree(godot.folder)
    game.restore(before_setup)
    assert "addons/flagpost/plugin.cfg" in game.read("project.godot")
    assert tree(godot.folder) == newer
