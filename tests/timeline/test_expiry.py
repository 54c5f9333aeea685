"""The daily sweep: absences, wrong clocks, and what lowering a limit costs."""

import pytest

from flagpost import api
from flagpost.machine import preferences
from flagpost.timeline import snapshots
from flagpost.timeline.dates import DAY, in_order

YEAR = 365 * DAY


def work(game, days=1, conversation=None):
    """Change a file, take a checkpoint and sweep, once a day. Return what the messages mention."""
    mentions = []
    for _ in range(days):
        game.now += DAY + 1
        game.write({"a": str(game.now)})
        mentions += game.call(api.Checkpoint("", conversation)).mentions
        game.call(api.Sweep())
    return mentions


def stored(game):
    return game.call(api.Status()).checkpoints


def test_daily_use_expires_on_time_and_removes_a_day_later_in_silence(game):
    preferences.change({"retention.days": 3})
    assert work(game, 7) == []
    assert game.flags() == ["expired"] * 4 + ["available"] * 2 + ["unchanged"]
    assert (stored(game), game.call(api.Status()).overdue) == (4, 0)


@pytest.mark.parametrize("limit", ["retention.days", "retention.max_checkpoints"])
def test_flag_shown_as_available_outlasts_the_next_sweep(game, limit):
    work(game, 3)
    preferences.change({limit: 1})
    game.now += DAY
    first = game.log()[0]
    game.call(api.Sweep())
    assert (first.flag, game.flags()[0]) == ("available", "expired")
    assert game.restore(first.id, "files").changes


def test_return_brings_one_notice_and_a_week_of_work(game):
    preferences.change({"conversations.cleanup": True})
    work(game, 3)
    old = game.call(api.Conversations()).conversations[0].id
    for _ in range(3):  # as when other projects are used
        game.now += 20 * DAY
        game.call(api.Sweep())
    (notice,) = work(game, 1, "new") + work(game, 6)
    assert "3 checkpoints and 1 idle conversation will expire" in notice
    assert (game.flags(old), game.call(api.Status()).overdue) == (["available"] * 3, 3)
    game.call(api.Pin(game.log(old)[0].id))
    assert work(game, 2) == []
    assert (stored(game), game.call(api.Status()).overdue) == (10, 0)
    assert len(game.call(api.Conversations()).conversations) == 1


def test_weekly_use_still_frees_space_and_is_told_once(game):
    preferences.change({"retention.days": 7})
    mentions = work(game, 2)
    for _ in range(10):
        game.now += 6 * DAY
        mentions += work(game)
    assert len(mentions) == 1 and stored(game) < 12


@pytest.mark.parametrize(("before", "error"), [(0, -YEAR), (3, -YEAR), (3, YEAR)])
def test_one_wrong_clock_costs_nothing_and_cleanup_goes_on(game, error, before):
    preferences.change(
        {"retention.days": 10, "conversations.cleanup": True, "conversations.days": 10}
    )
    work(game, before)
    game.now += error
    wrong = game.call(api.Checkpoint("", "new"))
    game.call(api.Sweep())
    game.now += DAY - error
    latest = game.call(api.Checkpoint("", "new")).conversation
    work(game, 5, latest)
    assert stored(game) == before + 7
    work(game, 3, latest)
    assert snapshots.get(game.store.catalog, wrong.id)
    work(game, 5, latest)
    assert not snapshots.get(game.store.catalog, wrong.id)
    assert len(game.call(api.Conversations()).conversations) == 1


def test_corrected_date_outlasts_the_checkpoint_that_showed_it_wrong(game):
    game.checkpoint()
    game.now -= YEAR
    wrong = game.checkpoint()
    game.now += YEAR + 20 * DAY
    game.checkpoint()
    game.now += 11 * DAY
    assert [game.call(api.Cleanup()).checkpoints for _ in range(2)] == [1, 0]
    assert snapshots.get(game.store.catalog, wrong)


def test_time_out_of_order_becomes_the_next_good_one():
    day = 1_800_000_000
    times = [0, day, day - 9, day + 99, day + 2, day + 99]
    assert in_order(times, day + 3) == [day, day, day + 2, day + 2, day + 2, day + 3]


def test_result_of_no_turn_expires(game):
    first = game.checkpoint()
    game.store.catalog.run("update snapshots set kind = 'result' where id = ?", first)
    game.now += 31 * DAY
    game.checkpoint()
    game.call(api.Cleanup())
    assert not snapshots.get(game.store.catalog, first)


def test_lower_limit_is_counted_and_can_be_tried_without_being_saved(game):
    work(game, 3)
    lower = {"retention.max_checkpoints": 1}
    assert game.call(api.PreviewPreferences(lower)) == api.Losses(2, projects=1)
    assert game.call(api.PreviewPreferences(lower, dict.fromkeys(lower, 0))) == api.Losses()
    game.now += YEAR  # they are past their age too, but a sweep would spare them
    assert game.call(api.PreviewPreferences(lower)) == api.Losses(2, projects=1)
    game.now -= YEAR
    assert game.call(api.Cleanup(values=lower)).checkpoints == 2
    assert preferences.load().retention.max_checkpoints == 0
