"""Projects that are renamed, moved, deleted or replaced, and histories that outlive a reinstall."""

import shlex
import shutil
import sys
import time

import pytest

from flagpost import FlagpostError, api
from flagpost.cli.main import run
from flagpost.machine import home, registry
from flagpost.runtime import whereabouts
from flagpost.workspace.roots import folder_identity
from projects import Game, posix_only, tree, write


@pytest.fixture
def game(game):
    game.now = time.time()
    game.write({"a": "1", "levels/b": "2"})
    game.checkpoint("first")
    return game


@pytest.fixture
def open_game():
    games = []
    yield lambda root: games.append(Game(root)) or games[-1]
    for each in games:
        each.local.close()


def follow(sentence):
    """Runs the first command that a sentence names, and returns its words."""
    words = shlex.split(sentence.split("`")[1], posix=sys.platform != "win32")
    words = [word.strip('"') for word in words[1:]]
    assert run(words) == 0
    return words


def texts(game):
    return [message.text for message in game.log()]


def test_setup_follows_a_rename_and_relink_still_succeeds(game, open_game):
    moved = open_game(game.root.rename(game.root.with_name("renamed")))
    (told,) = moved.call(api.Setup("claude")).mentions
    assert "relinked" in told
    moved.call(api.Relink(str(game.root)))
    assert (texts(moved), moved.call(api.Checkpoint()).mentions) == (["first"], [])


def test_folder_that_replaced_another_is_followed_when_it_is_renamed(game, open_game):
    earlier = game.root.rename(game.root.with_name("earlier"))
    shutil.copytree(earlier, game.root)
    game.now = time.time()
    game.checkpoint("second")
    moved = open_game(game.root.rename(game.root.with_name("renamed")))
    moved.checkpoint("third")
    assert texts(moved) == ["first", "second", "third"]


def test_history_that_was_turned_down_is_not_followed(game, open_game):
    moved = open_game(game.root.rename(game.root.with_name("renamed")))
    moved.call(api.SetPreferences({"checkpoints.enabled": False}))
    moved.call(api.Prepare(new_history=True))
    assert (moved.call(api.Checkpoint("own")).mentions, texts(moved)) == ([], ["own"])


def test_inode_and_files_prove_no_rename_if_the_files_are_newer_than_the_snapshot(game):
    record = registry.find(game.root)
    assert whereabouts.likeness(record, game.root) == "same folder"
    game.now -= 3600
    game.checkpoint()
    assert whereabouts.likeness(record, game.root) == "alike"


def test_move_to_another_disk_is_offered_until_relinked_and_loses_neither_history(game, open_game):
    moved = open_game(shutil.copytree(game.root, game.root.with_name("it's elsewhere")))
    shutil.rmtree(game.root)
    (offer,) = moved.call(api.EndTurn("claude")).mentions
    assert moved.call(api.Checkpoint("meanwhile")).mentions == [offer]
    assert moved.call(api.Checkpoint("again")).mentions == []
    assert moved.call(api.Status()).lapses == [offer]
    follow(offer)
    assert (texts(moved), moved.call(api.Status()).lapses) == (["first"], [])
    (aside,) = (each for each in moved.call(api.Projects()).projects if each.missing)
    moved.call(api.Relink(aside.root))
    assert texts(moved) == ["meanwhile", "again"]


def test_deleted_project_comes_back_by_following_the_error(game):
    before = game.tree()
    shutil.rmtree(game.root)
    with pytest.raises(FlagpostError, match="history is kept") as refusal:
        game.log()
    follow(str(refusal.value))
    assert (game.tree(), game.call(api.Checkpoint()).mentions) == (before, [])


@posix_only
def test_project_that_a_turn_deletes_comes_back_by_following_the_message(game):
    before = game.tree()
    follow(game.send('!rm -rf "$PWD"').mentions[-1])
    assert game.tree() == before


@posix_only
def test_command_in_a_deleted_folder_names_the_way_back(game, monkeypatch, capsys):
    monkeypatch.chdir(game.root)
    monkeypatch.setenv("PWD", str(game.root))
    shutil.rmtree(game.root)
    assert run(["status"]) == 1
    assert "flagpost export" in capsys.readouterr().err


@pytest.mark.parametrize("in_a_turn", [False, True])
def test_replaced_folder_is_named_once_and_its_files_can_be_got_back(game, in_a_turn):
    before = game.tree()
    begun = in_a_turn and game.call(api.BeginTurn("go", "script"))
    write(game.root.with_name("other"), {"a": "another game"})
    shutil.rmtree(game.root)
    game.root.with_name("other").rename(game.root)
    (told,) = game.call(api.EndTurn("script", id=begun.id) if begun else api.Checkpoint()).mentions
    assert game.call(api.Checkpoint()).mentions == []
    game.now += 365 * 86400
    game.call(api.Cleanup())
    assert tree(follow(told)[2]) == before


def test_folder_deleted_and_made_again_is_not_taken_for_the_same(game):
    identity = folder_identity(game.root)
    shutil.rmtree(game.root)
    game.write({"c": "another game"})
    if folder_identity(game.root) == identity:
        pytest.skip("this file system uses inodes again, and has no generation numbers")
    assert "was replaced" in game.call(api.Checkpoint()).mentions[0]


@pytest.fixture
def on_another_disk(game, tmp_path):
    """Moves the history, then removes the data folder. Gives the request that finds it again."""
    request = api.SetPreferences({"store.location": str(tmp_path / "disk")})
    game.call(request)
    game.local.close()
    shutil.rmtree(home.data_folder())
    game.restart()
    home.private_folder("locks")
    return request


def test_setting_the_location_again_finds_the_history(game, on_another_disk):
    game.call(on_another_disk)
    assert texts(game) == ["first"]


def test_history_is_found_unasked_if_the_preferences_survive(game, on_another_disk):
    game.call(on_another_disk)
    shutil.rmtree(home.data_folder() / "projects")
    game.restart()
    assert texts(game) == ["first"]


def test_found_history_is_offered_to_a_folder_that_has_begun_another(game, on_another_disk):
    game.checkpoint("meanwhile")
    game.call(on_another_disk)
    (offer,) = game.call(api.Checkpoint()).mentions
    follow(offer)
    assert (texts(game), len(game.call(api.Projects()).projects)) == (["first"], 2)


def test_store_without_its_record_is_recognised_by_its_files(game, on_another_disk, tmp_path):
    (copy,) = tmp_path.glob("disk/stores/*/project.json")
    copy.write_bytes(b"\0")
    game.call(on_another_disk)
    (offer,) = game.call(api.Survey()).moved_from
    game.call(api.Relink(offer.root))
    assert texts(game) == ["first"]


@posix_only
@pytest.mark.parametrize("command", ["relink", "forget"])
def test_link_left_at_the_old_place_stands_for_the_old_history(game, open_game, command):
    moved = open_game(shutil.copytree(game.root, game.root.with_name("on a larger disk")))
    shutil.rmtree(game.root)
    game.root.symlink_to(moved.root)
    (offer,) = moved.call(api.Checkpoint("meanwhile")).mentions
    if command == "relink":
        follow(offer)
    else:
        assert run(["forget", str(game.root), "--yes"]) == 0
    assert texts(moved) == ["first" if command == "relink" else "meanwhile"]
    assert registry.find(game.root) is None
