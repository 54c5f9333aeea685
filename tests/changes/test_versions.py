import os
import sys

import pytest

import flagpost
from damaging import flip_a_byte_of
from flagpost import api
from flagpost.errors import FlagpostError

SCRIPT = "".join(f"func step_{n}():\n\treturn {n}\n" for n in range(20))


def turn(game, text, files, moves=()):
    begun = game.call(api.BeginTurn(text, "A script"))
    for old, new in moves:
        (game.root / new).parent.mkdir(exist_ok=True)
        os.replace(game.root / old, game.root / new)
    for path, content in files.items():
        if content is None:
            (game.root / path).unlink()
        else:
            game.write({path: content})
    game.call(api.EndTurn("A script", id=begun.id))
    return begun.id


def versions(game, path):
    return game.call(api.Versions(path)).versions


def rows(game, path):
    return [(each.path, each.kind, each.origin) for each in versions(game, path)]


def test_each_change_is_one_row_and_its_id_gives_that_version(game, tmp_path):
    game.write({"a": "1", "other": "x"})
    first = turn(game, "two", {"a": "2"})
    turn(game, "elsewhere", {"other": "y"})
    game.write({"a": "3"})
    turn(game, "four", {"a": "4"})
    game.restore(first)  # archives every message
    found = versions(game, "a")
    assert [(each.kind, each.origin, each.prompt) for each in found] == [
        ("added", "unknown", ""),
        ("modified", "turn", "two"),
        ("modified", "user", ""),
        ("modified", "turn", "four"),
        ("modified", "restore", ""),
    ]
    for number, (version, content) in enumerate(zip(found, "12341", strict=True)):
        game.call(api.Export(version.id[:8], str(tmp_path / f"out{number}")))
        assert (tmp_path / f"out{number}" / "a").read_text() == content
        if number:
            game.restore(version.id, paths=["a"])
        assert (game.read("a"), game.read("other")) == (content, "x")
        assert "a" not in [change.path for change in game.call(api.Diff(version.id)).changes]
    with pytest.raises(FlagpostError, match="is archived"):
        game.restore(first, paths=["a"])


def test_a_file_is_followed_through_moves_by_any_of_its_names(game):
    game.write({"a.gd": SCRIPT})
    turn(game, "move", {}, [("a.gd", "src/b.gd")])
    turn(game, "edit", {"src/b.gd": "all new"})
    os.rename(game.root / "src", game.root / "code")
    game.checkpoint()
    for name in ("a.gd", "src/b.gd", "code/b.gd"):
        assert rows(game, name) == [
            ("a.gd", "added", "unknown"),
            ("src/b.gd", "moved", "turn"),
            ("src/b.gd", "modified", "turn"),
            ("code/b.gd", "moved", "user"),
        ]


def test_a_new_file_does_not_inherit_the_past_of_one_that_moved_away(game):
    game.write({"a.gd": SCRIPT})
    turn(game, "move", {}, [("a.gd", "b.gd")])
    turn(game, "new", {"a.gd": "another"})
    assert rows(game, "a.gd") == [("a.gd", "added", "turn")]
    assert rows(game, "b.gd") == [("a.gd", "added", "unknown"), ("b.gd", "moved", "turn")]


def test_a_file_that_is_moved_and_edited_at_once_keeps_its_past(game):
    game.write({"a.gd": SCRIPT})
    turn(game, "both", {"b.gd": SCRIPT + "var speed\n"}, [("a.gd", "b.gd")])
    assert rows(game, "b.gd") == [("a.gd", "added", "unknown"), ("b.gd", "moved", "turn")]
    assert game.call(api.DeletedFiles()).versions == []


def test_a_file_is_followed_through_names_that_others_use(game):
    game.write({"a.gd": SCRIPT, "c.gd": "var replaced = true\n"})
    turn(game, "move", {}, [("a.gd", "b.gd")])
    turn(game, "shift", {"b.gd": "var newcomer = true\n"}, [("b.gd", "c.gd")])
    for name in ("a.gd", "c.gd"):
        assert [each.path for each in versions(game, name)] == ["a.gd", "b.gd", "c.gd"]
    assert rows(game, "b.gd") == [("b.gd", "added", "turn")]


def test_content_from_before_a_move_goes_under_the_new_name_and_is_undone(game):
    game.write({"a.gd": SCRIPT, "a.gd.uid": "uid://abc"})
    turn(game, "move", {"b.gd": "new"}, [("a.gd", "b.gd"), ("a.gd.uid", "b.gd.uid")])
    game.write({"a.gd": "another"})
    first = versions(game, "b.gd")[0]
    game.restore(first.id, paths=["b.gd"], old_path=first.path)
    assert [game.read(name) for name in ("b.gd", "b.gd.uid", "a.gd")] == [
        SCRIPT,
        "uid://abc",
        "another",
    ]
    for paths, old_path, why in (
        (["b.gd"], "a.gd", "no different"),
        (["b.gd"], "never", "no readable file"),
        (["gone"], "a.gd", "is gone"),
        (["a.gd", "b.gd"], "a.gd", "exactly one"),
    ):
        with pytest.raises(FlagpostError, match=why):
            game.restore(first.id, paths=paths, old_path=old_path)
    game.undo()
    assert game.read("b.gd") == "new"


def test_a_deleted_file_is_found_by_name_and_brought_back(game):
    game.write({"art/Boss.png": "boss", "art/Boss.png.import": "x", "m": "moves", "back": "b"})
    gone = dict.fromkeys(["art/Boss.png", "art/Boss.png.import", "back"])
    turn(game, "tidy", gone, [("m", "n")])
    turn(game, "again", {"back": "b"})
    assert [each.path for each in game.call(api.DeletedFiles()).versions] == ["art/Boss.png"]
    assert game.call(api.DeletedFiles("hero")).versions == []
    (found,) = game.call(api.DeletedFiles("boss ART")).versions
    assert (found, found.prompt) == (versions(game, found.path)[-1], "tidy")
    game.restore(found.previous, paths=[found.path])
    assert (game.read("art/Boss.png"), game.read("art/Boss.png.import")) == ("boss", "x")
    assert [each.kind for each in versions(game, found.path)] == ["added", "deleted", "added"]
    assert game.call(api.DeletedFiles()).versions == []


def test_a_file_that_gave_way_to_a_folder_is_deleted_and_one_that_came_back_is_not(game):
    game.write({"deep/down/a": "first", "art/b": "second"})
    turn(game, "swap", {"deep/down/a": None, "deep/down/a/inner": "third"})
    turn(game, "remove", {"art/b": None})
    turn(game, "again", {"art/b": "fourth"})
    game.write({".flagpostignore": "art/\n"})
    game.checkpoint()
    assert [each.path for each in game.call(api.DeletedFiles()).versions] == ["deep/down/a"]


def test_a_damaged_folder_hides_only_its_own_version(game, monkeypatch):
    monkeypatch.setattr("flagpost.changes.versions._BATCH", 3)
    game.write({"src/a": "1"})
    for number in "234":
        turn(game, number, {"src/a": number})
    lost = versions(game, "src/a")[2]
    flip_a_byte_of(game.store, lost.id, "src")
    game.restart()
    assert [(each.origin, each.prompt) for each in versions(game, "src/a")] == [
        ("unknown", ""),
        ("turn", "2"),
        ("unknown", "4"),
    ]
    assert game.call(api.DeletedFiles()).versions == []


def test_being_excluded_is_no_deletion(game):
    game.write({"art/a": "1"})
    game.checkpoint()
    game.write({".flagpostignore": "art/\n"})
    turn(game, "unseen", {"art/a": "2"})
    assert game.call(api.DeletedFiles()).versions == []
    game.write({".flagpostignore": ""})
    game.checkpoint()
    assert rows(game, "art/a") == [("art/a", "added", "unknown"), ("art/a", "modified", "unknown")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
def test_odd_names_have_versions_and_so_do_their_neighbours(game):
    names = ["plain", 'quo"te\\\n', "été", os.fsdecode(b"raw/\xff"), "raw/beside"]
    game.write(dict.fromkeys(names, "1"))
    turn(game, "all", {name: f"2{number}" for number, name in enumerate(names)})
    for name in names:
        assert rows(game, name) == [(name, "added", "unknown"), (name, "modified", "turn")]


def test_what_has_no_versions_says_why(root):
    (root / "art").mkdir()
    with flagpost.open(root) as project:
        with pytest.raises(FlagpostError, match="No snapshot has a file"):
            project.versions("a")
        project.checkpoint()
        (root / "new").write_text("new")
        for path, why in (("art", "a folder"), (".", "a folder"), ("new", "newer than the last")):
            with pytest.raises(FlagpostError, match=why):
                project.versions(path)
