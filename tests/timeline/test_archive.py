import pytest

from flagpost.base.values import Marker
from flagpost.timeline import archive, messages


def say(catalog, *ids, conversation="talk", kind="prompt"):
    for message_id in ids:
        messages.add(catalog, message_id, conversation, kind, "", 0)


def go_back(catalog, marker, target, mode="both", conversation="talk"):
    say(catalog, marker, conversation=conversation, kind="restore")
    row = messages.get(catalog, target)
    archive.record_restore(catalog, marker, conversation, row, mode, f"before {marker}", b"steps")


def undo(catalog, now=0):
    archive.record_undo(catalog, archive.newest_undoable(catalog, "talk"), now)


def archived(catalog):
    return dict(catalog.rows("select id, archived_by from messages where archived_by is not null"))


def marker(catalog, marker_id):
    return archive.marker(catalog, messages.get(catalog, marker_id))


@pytest.fixture(autouse=True)
def two_conversations(catalog):
    say(catalog, "a", "b")
    say(catalog, "x", conversation="other")
    say(catalog, "notice", kind="notice")
    say(catalog, "c", kind="note")


@pytest.mark.parametrize("mode", ["both", "conversation"])
def test_restore_archives_its_message_and_the_later_ones_of_its_conversation(catalog, mode):
    go_back(catalog, "r", "b", mode)
    assert archived(catalog) == {"b": "r", "notice": "r", "c": "r"}
    assert marker(catalog, "r") == Marker(mode, 2, "available", "before r")
    assert archive.newest_undoable(catalog, "talk") == ("r", "talk", "before r", 2, b"steps")


@pytest.mark.parametrize(("target", "mode"), [("b", "files"), (None, "files"), (None, "both")])
def test_restore_of_files_or_from_history_archives_nothing(catalog, target, mode):
    go_back(catalog, "r", target, mode)
    assert (archived(catalog), marker(catalog, "r").messages) == ({}, 0)
    assert catalog.value("select target from restores") == target


def test_each_undo_brings_back_only_what_its_restore_archived(catalog):
    go_back(catalog, "first", "c")
    go_back(catalog, "second", "b")
    assert marker(catalog, "second").messages == 1
    assert [marker(catalog, each).undo for each in ("first", "second")] == ["waiting", "available"]
    undo(catalog)
    assert archived(catalog) == {"c": "first"}
    assert [marker(catalog, each).undo for each in ("first", "second")] == ["available", "undone"]
    undo(catalog)
    assert (archived(catalog), archive.newest_undoable(catalog, "talk")) == ({}, None)


def test_undo_leaves_other_conversations_as_they_are(catalog):
    go_back(catalog, "r", "b")
    go_back(catalog, "theirs", "x", conversation="other")
    assert marker(catalog, "r").undo == "available"
    undo(catalog, now=7)
    assert archived(catalog) == {"x": "theirs"}
    assert dict(catalog.rows("select id, updated from conversations")) == {"talk": 7, "other": 0}
    assert dict(catalog.rows("select id, steps from restores")) == {"r": None, "theirs": b"steps"}


def test_archive_becomes_permanent_in_one_conversation_and_undone_stays_undone(catalog):
    go_back(catalog, "undone", "c")
    undo(catalog)
    go_back(catalog, "r", "c")
    go_back(catalog, "theirs", "x", conversation="other")
    archive.make_permanent(catalog, "talk")
    states = [marker(catalog, each).undo for each in ("undone", "r", "theirs")]
    assert states == ["undone", "over", "available"]
    assert catalog.column("select id from restores where steps is not null") == ["theirs"]
    assert archive.newest_undoable(catalog, "talk") is None


def test_marker_whose_record_is_lost_has_no_undo(catalog):
    go_back(catalog, "r", "c")
    say(catalog, "lost", kind="restore")
    assert marker(catalog, "lost") is None
