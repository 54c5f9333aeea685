"""Each reason to keep a snapshot, on a catalog with nothing else that would keep it."""

import pytest

from flagpost.machine.preferences import Retention
from flagpost.timeline import archive, messages, retention, snapshots

DAY = 24 * 60 * 60
NOW = 100 * DAY


def snapshot(catalog, snapshot_id, kind, created=0):
    snapshots.add(catalog, snapshot_id, kind, b"", created, "", None, "")


def turn(catalog, message_id, created=0, conversation="talk", running=False):
    """Add a message and its checkpoint and, unless it is `running`, its result."""
    snapshot(catalog, message_id, "checkpoint", created)
    options = {"checkpoint": message_id, "outcome": "running"}
    messages.add(catalog, message_id, conversation, "prompt", "", created, **options)
    if not running:
        snapshot(catalog, f"{message_id} result", "result", created)
        messages.end_turn(catalog, message_id, "finished", [], f"{message_id} result")


def go_back(catalog, message_id, conversation="talk"):
    marker, safety = f"{message_id} marker", f"{message_id} safety"
    snapshot(catalog, safety, "safety")
    messages.add(catalog, marker, conversation, "restore", "", 0)
    target = messages.get(catalog, message_id)
    archive.record_restore(catalog, marker, conversation, target, "both", safety, b"")


def expired(catalog, leaving=(), **preferences):
    """Return the IDs of what expires, once another snapshot is the newest."""
    if not snapshots.get(catalog, "newest"):
        snapshot(catalog, "newest", "first")
    dates = dict(catalog.rows("select id, created from snapshots"))
    found = retention.expired(catalog, Retention(**preferences), dates, NOW, leaving)
    return [each.id for each in found]


def test_only_the_newest_and_the_pinned_outlast_their_age(catalog):
    for snapshot_id in ("z", "pinned", "a"):
        snapshot(catalog, snapshot_id, "safety")
    snapshots.pin(catalog, "pinned", True)
    assert expired(catalog) == ["z", "a"]


@pytest.mark.parametrize("kind", ["safety", "restored"])
def test_snapshot_of_a_restore_lasts_to_the_end_of_its_last_day(catalog, kind):
    snapshot(catalog, "over", kind, NOW - 2 * DAY - 0.5)
    snapshot(catalog, "just in time", kind, NOW - 2 * DAY)
    assert expired(catalog, days=2) == ["over"]
    assert expired(catalog, days=0) == []


def test_recent_snapshot_that_nothing_refers_to_expires(catalog):
    for kind in ("first", "checkpoint", "result"):
        snapshot(catalog, kind, kind, NOW)
    assert expired(catalog) == ["first", "checkpoint", "result"]


def test_both_ends_of_an_unfinished_restore_are_kept(catalog):
    for snapshot_id in ("from", "to", "other"):
        snapshot(catalog, snapshot_id, "safety")
    catalog.insert("journal", id="j", safety="from", source="to", steps=b"")
    assert expired(catalog) == ["other"]


def test_what_undo_would_bring_back_is_kept_until_undo_is_over(catalog):
    turn(catalog, "a")
    turn(catalog, "b")
    go_back(catalog, "b")
    assert expired(catalog) == ["a", "a result"]
    archive.make_permanent(catalog, "talk")
    assert expired(catalog) == ["a", "a result", "b", "b result", "b safety"]


def test_checkpoint_of_a_running_turn_is_kept(catalog):
    turn(catalog, "ended")
    turn(catalog, "running", running=True)
    assert expired(catalog) == ["ended", "ended result"]


def test_results_last_as_long_as_their_checkpoint(catalog):
    for message_id, created in (("old", 0), ("recent", NOW)):
        turn(catalog, message_id, created, running=True)
        snapshot(catalog, f"{message_id} early result", "result")
        snapshot(catalog, f"{message_id} save", "safety")
        messages.end_turn(catalog, message_id, "finished", [], f"{message_id} result")
        snapshot(catalog, f"{message_id} result", "result")
    assert expired(catalog) == ["old", "old early result", "old save", "old result", "recent save"]


def test_count_keeps_the_newest_checkpoints_of_each_conversation(catalog):
    turn(catalog, "x", NOW, "other")
    for message_id in "abc":
        turn(catalog, message_id, NOW)
    messages.add(catalog, "no checkpoint", "talk", "note", "", NOW)
    assert expired(catalog, max_checkpoints=2) == ["a", "a result"]
    assert expired(catalog, max_checkpoints=0) == []


def test_archived_checkpoints_do_not_crowd_out_those_that_can_be_restored(catalog):
    for message_id in "abc":
        turn(catalog, message_id, NOW)
    go_back(catalog, "b")
    archive.make_permanent(catalog, "talk")
    assert expired(catalog, max_checkpoints=2) == ["b", "b result", "b safety"]


def test_conversation_that_is_being_deleted_keeps_only_what_a_fork_shares(catalog):
    turn(catalog, "shared", NOW)
    turn(catalog, "own", NOW)
    messages.add(catalog, "copy", "fork", "prompt", "", NOW, checkpoint="shared")
    assert expired(catalog, leaving=["talk"]) == ["own", "own result"]
