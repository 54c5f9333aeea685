import itertools

import pytest

from flagpost import disk
from flagpost.machine import preferences


@pytest.mark.parametrize(
    "after_moves",
    [
        pytest.param([1], id="between the two"),
        pytest.param([2], id="after both"),
        pytest.param(range(100), id="after every move"),
    ],
)
def test_importer_at_work_during_a_restore_does_not_change_the_guid(game, monkeypatch, after_moves):
    asset, sidecar, real = game.root / "hero.png", game.root / "hero.png.meta", disk.move
    game.write({"hero.png": "pixels", "hero.png.meta": "guid: original"})
    before, message = game.tree(), game.checkpoint()
    asset.unlink()
    sidecar.unlink()
    moves = itertools.count(1)

    def move_then_import(source, target):
        real(source, target)
        if next(moves) not in after_moves:
            return
        if not asset.exists():
            sidecar.unlink(missing_ok=True)
        elif not sidecar.exists():
            sidecar.write_text("guid: invented")

    monkeypatch.setattr(disk, "move", move_then_import)
    game.restore(message)
    assert game.tree() == before


def test_sidecars_are_covered_although_gitignore_lists_them(game):
    preferences.change({"coverage.respect_gitignore": True})
    game.write({".gitignore": "*.meta\n*.import\n*.log\n", "build.log": ""})
    assets = {"art/a.png", "art.meta", "art/a.png.meta", "art/a.png.import"}
    game.write(dict.fromkeys(assets, ""))
    assert game.covered() == {".gitignore", *assets}


def test_empty_folder_returns_with_its_sidecar(game):
    game.write({"Assets/Empty": None, "Assets/Empty.meta": "guid: 1"})
    before, message = game.tree(), game.checkpoint()
    (game.root / "Assets/Empty").rmdir()
    (game.root / "Assets/Empty.meta").unlink()
    game.restore(message)
    assert game.tree() == before


def test_restore_to_before_the_engine_made_an_id_keeps_that_id(game):
    game.write({"ProjectSettings/ProjectVersion.txt": "", "Assets/hero.png": "pixels", "a": "1"})
    message = game.checkpoint()
    game.write({"Assets.meta": "guid: 1", "Assets/hero.png.meta": "guid: 2"})
    imported = game.tree()
    game.write({"a": "2"})
    game.restore(message, "files")
    assert (game.tree(), game.flags()) == (imported, ["unchanged"])
