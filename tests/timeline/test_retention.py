import pytest

from flagpost import FlagpostError, api
from flagpost.machine import home, preferences
from flagpost.timeline.dates import DAY


def test_checkpoint_expires_just_after_its_last_day(game):
    game.checkpoint()
    taken = game.now
    game.checkpoint()
    game.now = taken + 30 * DAY
    assert game.call(api.Cleanup()).checkpoints == 0
    game.now += 0.5
    assert game.call(api.Cleanup()).checkpoints == 1
    assert game.flags() == ["expired", "unchanged"]
    with pytest.raises(FlagpostError, match="has expired"):
        game.restore(game.log()[0].id)


def test_zero_days_keeps_forever(game):
    preferences.change({"retention.days": 0})
    game.checkpoint()
    game.checkpoint()
    game.now += 9999 * DAY
    assert game.call(api.Cleanup()).checkpoints == 0


def test_count_is_per_conversation(game):
    preferences.change({"retention.max_checkpoints": 2})
    first = game.call(api.Checkpoint()).conversation
    game.checkpoint(conversation="new")
    game.checkpoint()
    game.checkpoint()
    game.call(api.Cleanup())
    assert game.flags(first) == ["unchanged"]
    assert game.flags() == ["expired", "unchanged", "unchanged"]


def test_what_an_undo_needs_outlasts_retention(game):
    message = game.checkpoint()
    game.write({"a": "only copy"})
    game.restore(message)
    game.checkpoint()
    game.now += 999 * DAY
    game.call(api.Cleanup())
    game.undo()
    assert game.read("a") == "only copy"
    assert game.flags()[0] == "available"


def test_broken_preferences_delete_nothing(game):
    game.checkpoint()
    game.checkpoint()
    game.now += 999 * DAY
    home.preferences_file().write_text("[retention]\nday = 0\n")
    with pytest.raises(FlagpostError, match=r"line 2.*did you mean retention\.days"):
        game.call(api.Cleanup())
    home.preferences_file().unlink()
    assert game.flags() == ["unchanged", "unchanged"]
