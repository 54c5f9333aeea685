import threading

from flagpost import api
from flagpost.machine import preferences
from flagpost.store.store import Store
from projects import eventually, posix_only


def test_flag_follows_the_bytes_and_not_the_history(game):
    game.write({"a": "1"})
    game.checkpoint()
    assert game.flags() == ["unchanged"]
    game.write({"a": "2"})
    assert game.flags() == ["available"]
    game.write({"a": "1", "__pycache__/x": ""})
    assert game.flags() == ["unchanged"]


def test_unsaved_edits_light_the_flag_unless_they_are_excluded(game, editor):
    game.write({"a": "1", "b.log": "1", ".flagpostignore": "*.log"})
    game.checkpoint()
    editor.type("b.log", "2")
    assert game.flags() == ["unchanged"]
    editor.type("a", "2")
    assert game.flags() == ["available"]


def test_expired_none_and_archived(game):
    game.checkpoint()
    game.checkpoint()
    preferences.change({"retention.max_checkpoints": 1, "checkpoints.enabled": False})
    game.call(api.Cleanup())
    game.send("without a checkpoint")
    game.restore(game.send("undone").id, "conversation")
    assert game.flags() == ["expired", "unchanged", "none", "archived"]


@posix_only
def test_flags_are_busy_during_a_turn(game):
    game.checkpoint()
    turn = threading.Thread(target=game.send, args=["!touch started; sleep 60"])
    turn.start()
    eventually((game.root / "started").exists)
    assert game.flags() == ["busy", "busy"]
    game.call(api.Stop())
    turn.join()
    assert game.flags() == ["available", "available"]


def test_log_comes_in_pages(game):
    for number in range(7):
        game.checkpoint(str(number))

    def page(**where):
        found = game.call(api.Log(limit=3, **where))
        return "".join(message.text for message in found.messages), found.earlier, found.later

    position = game.log()[3].position
    assert page() == ("456", True, False)
    assert page(before=position) == ("012", False, True)
    assert page(after=position - 1) == ("345", True, True)


def test_flags_follow_a_file_that_goes_back_and_forth_between_its_versions(game):
    for text in "123":
        game.write({"a": text})
        game.checkpoint()
    for text in "41232":
        game.write({"a": text})
        assert game.flags() == ["unchanged" if each == text else "available" for each in "123"]


def test_asking_again_reads_no_snapshot_that_still_differs_by_the_same_file(game, monkeypatch):
    for text in "123":
        game.write({"z": text, "a": "1"})
        game.checkpoint()
    game.write({"z": "4"})
    assert game.flags() == ["available"] * 3
    game.write({"a": "2"})
    read, view = [], Store.view
    monkeypatch.setattr(Store, "view", lambda *both: read.append(both) or view(*both))
    assert game.flags() == ["available"] * 3
    assert not read
