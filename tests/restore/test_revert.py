import os

import pytest

from flagpost import FlagpostError, api
from flagpost.base.values import Change
from projects import posix_only


@pytest.mark.parametrize("asked", ["new/hero.png", "old/hero.png", "new/hero.png.meta", "new"])
def test_moved_image_reverted_by_itself_takes_its_sidecar_back(game, asked):
    game.write({"old/hero.png": "pixels", "old/hero.png.meta": "guid: 1", "old.meta": "guid: 2"})
    game.write({"other": "1"})
    before, message = game.tree(), game.checkpoint()
    (game.root / "old").rename(game.root / "new")
    (game.root / "old.meta").rename(game.root / "new.meta")
    game.write({"new/hero.png": "repainted", "other": "2"})
    after = game.tree()
    items = game.call(api.Review(api.Span(message))).items
    (hero,) = [item for item in items if item.path == "new/hero.png"]
    assert (hero.kind, hero.moved_from, len(hero.sidecars)) == ("moved", "old/hero.png", 1)

    assert game.restore(message, paths=[asked]).safety
    assert game.tree() == before | {"other": after["other"]}
    assert game.flags() == ["available"]
    game.undo()
    assert game.tree() == after


def test_reverting_one_file_leaves_its_neighbours_and_refuses_an_unchanged_path(game):
    game.write({"same": "1"})
    message = game.checkpoint()
    game.write({"d/a": "1", "d/b": "2"})
    assert game.restore(message, paths=["d/a"]).changes == [Change("d/a", "deleted")]
    with pytest.raises(FlagpostError, match="same is no different"):
        game.restore(message, paths=["d/b", "same"])
    assert game.tree().keys() == {"same", "d", "d/b"}


@pytest.mark.parametrize(("asked", "left"), [("d/e/a", {"d", "d/e"}), ("d/e", {"d"}), ("d", set())])
def test_new_folder_that_is_left_empty_stays_unless_it_was_asked_for(game, asked, left):
    message = game.checkpoint()
    game.write({"d/e/a": "1"})
    assert game.restore(message, paths=[asked]).changes == [Change("d/e/a", "deleted")]
    assert game.tree().keys() == left


def test_file_that_was_moved_into_a_new_folder_goes_back_and_leaves_the_folder(game):
    game.write({"a": "1"})
    message = game.checkpoint()
    game.write({"d": None, "d.meta": "guid: 1"})
    (game.root / "a").rename(game.root / "d/a")
    game.restore(message, paths=["d/a"])
    assert game.tree().keys() == {"a", "d", "d.meta"}


@posix_only
def test_moved_folder_goes_back_whole_with_what_was_edited_or_empty(game):
    game.write({"old/same": "1", "old/deep/edited": "2", "old/empty": "", "old/bare": None})
    os.symlink("same", game.root / "old/link")
    before, message = game.tree(), game.checkpoint()
    (game.root / "old").rename(game.root / "new")
    game.write({"new/deep/edited": "3"})
    game.restore(message, paths=["new"])
    assert game.tree() == before


@pytest.mark.parametrize("asked", ["hero.png", "art"])
def test_sidecar_goes_along_when_its_asset_is_no_different(game, asked):
    game.write({"hero.png": "pixels", "art/a": "1", f"{asked}.meta": "guid: 1"})
    before, message = game.tree(), game.checkpoint()
    game.write({f"{asked}.meta": "guid: 2"})
    game.restore(message, paths=[asked])
    assert game.tree() == before


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ({"x/a": "moved"}, {"x": "in the way", "b": "moved"}, "b"),
        ({"x": "moved"}, {"x/a": "moved"}, "x/a"),
        ({"x": "moved"}, {"x/a": "other", "b": "moved"}, "b"),
    ],
)
def test_moved_file_goes_back_where_a_file_and_a_folder_changed_places(game, old, new, asked):
    game.write(old)
    before, message = game.tree(), game.checkpoint()
    (game.root / "x").rename(game.root.parent / "gone")
    game.write(new)
    after = game.tree()
    game.restore(message, paths=[asked])
    assert game.tree() == before
    game.undo()
    assert game.tree() == after


def test_what_is_left_alone_inside_a_reverted_folder_is_named(game):
    game.write({"d/a": "1", "d/raw": "1", "raw": "1"})
    message = game.checkpoint()
    with pytest.raises(FlagpostError, match=r"^The project is no different"):
        game.restore(message, paths=[""])
    game.write({"d/a": "2", "d/raw": "2", ".flagpostignore": "raw"})
    assert [each.path for each in game.restore(message, paths=["d"]).left_alone] == ["d/raw"]


@pytest.mark.parametrize("asked", ["a.png", "b.png"])
def test_file_that_was_moved_and_later_repainted_goes_back_by_either_name(game, asked):
    game.write({"a.png": "\0one"})
    before, message = game.tree(), game.checkpoint()
    (game.root / "a.png").rename(game.root / "b.png")
    game.checkpoint()
    game.write({"b.png": "\0two"})
    game.restore(message, paths=[asked])
    assert game.tree() == before
