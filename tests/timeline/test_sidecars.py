"""Sidecars that an engine makes for files that have not changed."""

import contextlib
import os
import subprocess
import wave

import pytest
from PIL import Image

import godot4
from flagpost import api
from flagpost.base.values import Change
from flagpost.timeline import snapshots

UID, OTHER_UID = "uid://cqccylr0jy1ga\n", "uid://vy7rfaoym3bc\n"
IMPORT = '[remap]\nimporter="texture"\n[deps]\n[params]\ncompress/mode=0\n'
LOSSY = IMPORT.replace("mode=0", "mode=1")
GENERATED = {"a.gd.uid": UID, "a.png.import": IMPORT, "unity/b.fbx.meta": "guid: 1\n"}


@pytest.fixture
def first(game):
    """A checkpoint from before any engine opened the project."""
    game.write({"project.godot": "config_version=5\n", "a.gd": "1", "a.png": "1", "level": "1"})
    game.write({"unity/ProjectSettings/ProjectVersion.txt": "", "unity/b.fbx": "1"})
    return game.checkpoint()


@contextlib.contextmanager
def turn(game):
    begun = game.call(api.BeginTurn("a prompt", "script", pid=os.getpid()))
    yield begun.id
    game.call(api.EndTurn("script", id=begun.id))


def changed(game, message):
    """The paths that differ from a checkpoint, on which every list and the flag must agree."""
    paths = [change.path for change in game.call(api.Diff(message)).changes]
    items = game.call(api.Review(api.Span(message))).items
    assert sorted(each.path for item in items for each in (item, *item.sidecars)) == paths
    assert [change.path for change in game.restore(message, dry_run=True).changes] == paths
    assert game.call(api.Flags([message])).flags[message] == ("available" if paths else "unchanged")
    return paths


def test_they_are_no_change_and_snapshots_still_store_them(game, first):
    game.write(GENERATED)
    assert (changed(game, first), game.call(api.Drift()).changes) == ([], [])
    assert game.call(api.Patch(api.Span(first))).text == ""
    assert GENERATED.keys() <= game.covered()
    second = game.log()[-1].id
    assert game.call(api.Diff(first, second)).changes == []
    assert game.call(api.Diff(second, first)).changes == []


def test_restore_leaves_them_and_its_flag_is_out(game, first):
    game.write({**GENERATED, "level": "2"})
    assert game.restore(first, "files").changes == [Change("level", "modified")]
    assert ({path: game.read(path) for path in GENERATED}, changed(game, first)) == (GENERATED, [])


def test_that_of_a_changed_file_goes_back_with_it_and_may_be_made_again(game, first):
    game.write({"a.gd": "2", "a.gd.uid": UID})
    assert changed(game, first) == ["a.gd", "a.gd.uid"]
    game.restore(first, "files")
    game.write({"a.gd.uid": OTHER_UID})
    assert changed(game, first) == []
    assert not any("Edited since" in warning for warning in game.undo().warnings)
    assert game.read("a.gd.uid") == UID


@pytest.mark.parametrize(
    ("path", "edited"),
    [("a.gd.uid", OTHER_UID), ("a.png.import", LOSSY), ("unity/b.fbx.meta", "guid: 2\n")],
)
def test_changed_setting_or_id_is_a_change_also_from_before_the_sidecar(game, first, path, edited):
    game.write(GENERATED)
    second = game.checkpoint()
    game.write({path: edited})
    assert changed(game, first) == changed(game, second) == [path]
    game.restore(first, "files")
    game.write({path: GENERATED[path]})
    assert changed(game, first) == []
    game.undo()
    assert (game.read(path), changed(game, first)) == (edited, [path])


@pytest.mark.parametrize("edited", [LOSSY, '[remap]\nimporter="keep"\n'])
def test_import_setting_is_a_change_although_no_snapshot_saw_the_default(game, first, edited):
    game.write({"a.png.import": edited})
    assert changed(game, first) == ["a.png.import"]


def test_projects_own_import_defaults_are_no_change(game, first):
    defaults = '[importer_defaults]\ntexture={\n&"compress/mode": 1,\n"x": 0\n}\n'
    game.write({"project.godot": f"config_version=5\n{defaults}"})
    second = game.checkpoint()
    game.write({"a.png.import": LOSSY})
    assert changed(game, second) == []


def test_turn_that_runs_the_engine_lists_only_its_own_work(game, first):
    with turn(game):
        game.write({"a.gd.uid": UID, "a.png.import": IMPORT, "level": "2"})
    assert game.log()[-1].changes == [Change("level", "modified")]


def test_sidecar_that_a_turn_wrote_by_hand_is_its_change(game, first):
    written = {"a.gd.uid": "uid://mine\n", "a.png.import": LOSSY, "unity/b.fbx.meta": "guid: 2\n"}
    with turn(game) as message:
        game.write(written)
    assert [each.path for each in game.log()[-1].changes] == changed(game, first) == list(written)
    assert game.restore(message, keep_my_edits=True).done
    assert not any((game.root / path).exists() for path in written)


def test_sidecar_that_a_turn_deleted_comes_back_over_the_regenerated_one(game, first):
    game.write({"a.png.import": LOSSY})
    with turn(game) as message:
        (game.root / "a.png.import").unlink()
    assert game.log()[-1].changes == [Change("a.png.import", "deleted")]
    game.write({"a.png.import": IMPORT})
    assert [item.by for item in game.call(api.Review(api.Span(message))).items] == ["turn"]
    assert game.restore(message, keep_my_edits=True).done
    assert game.read("a.png.import") == LOSSY


def test_they_are_not_the_users_edit(game, first):
    with turn(game) as message:
        game.write({"new.gd": "1"})
    game.write({**GENERATED, "new.gd.uid": OTHER_UID})
    (item,) = game.call(api.Review(api.Span(message))).items
    assert (item.by, [each.by for each in item.sidecars]) == ("turn", ["turn"])
    restored = game.restore(message, keep_my_edits=True)
    assert [change.path for change in restored.changes] == ["new.gd", "new.gd.uid"]


def test_one_that_is_named_can_still_be_reverted(game, first):
    game.write(GENERATED)
    assert game.restore(first, paths=["a.gd.uid"]).changes == [Change("a.gd.uid", "deleted")]


@pytest.mark.parametrize("path", ["a.png.meta", "no asset.uid"])
def test_file_that_no_engine_would_make_is_a_change(game, first, path):
    game.write({path: UID})
    assert changed(game, first) == [path]


def test_damaged_snapshot_in_between_does_not_stop_a_restore(game, first):
    game.write({**GENERATED, "level": "2"})
    between = snapshots.get(game.store.catalog, game.checkpoint())
    game.store.catalog.run("update snapshots set manifest = ? where id = ?", b"?" * 32, between.id)
    assert game.restore(first).done
    assert game.read("level") == "1"


@pytest.mark.slow
def test_real_godot_imports_a_project_and_changes_nothing(game):
    command = [godot4.godot_program(), "--headless", "--import", "--path", game.root]

    def run_godot():
        subprocess.run(command, env=godot4.environment(), check=True, capture_output=True)

    game.write({"project.godot": "config_version=5\n", "a.gd": "extends Node\n"})
    game.write({"a.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'})
    game.write({"a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"})
    game.write({"a.gltf": '{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{}]}'})
    Image.new("RGB", (4, 4)).save(game.root / "a.png")
    with wave.open(str(game.root / "a.wav"), "w") as sound:
        sound.setparams((1, 2, 22050, 0, "NONE", ""))
        sound.writeframes(bytes(1000))
    with turn(game) as message:
        run_godot()
    assert len([*game.root.glob("*.import"), *game.root.glob("*.uid")]) == 6
    assert (game.log()[0].changes, changed(game, message)) == ([], [])

    mipmaps = game.read("a.png.import").replace("generate=false", "generate=true")
    game.write({"a.png.import": mipmaps})
    assert changed(game, message) == ["a.png.import"]
    game.restore(message, "files")
    run_godot()
    assert ("generate=false" in game.read("a.png.import"), changed(game, message)) == (True, [])
