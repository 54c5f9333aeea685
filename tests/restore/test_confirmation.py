import pytest

from flagpost import api
from flagpost.base.values import Change
from flagpost.machine import preferences
from flagpost.restore.confirmation import is_covered_by


def outcome(changes=(), warnings=()):
    return api.Restored(
        done=False,
        changes=list(changes),
        left_alone=[],
        warnings=list(warnings),
        unsaved=[],
        messages=0,
        ask=True,
    )


@pytest.mark.parametrize("agreed", ["added", "modified", "deleted"])
@pytest.mark.parametrize("now", ["added", "modified", "deleted"])
def test_consent_covers_the_same_change_or_one_that_overwrites_nothing(agreed, now):
    consent = api.Consent([Change("a", agreed)], [], [])
    assert is_covered_by(consent, outcome([Change("a", now)])) == (now in (agreed, "added"))
    assert not is_covered_by(consent, outcome([Change("a", agreed), Change("b", now)]))


def test_consent_covers_less_than_was_shown_and_the_documents_that_were_to_be_saved():
    consent = api.Consent([Change("a", "deleted")], ["unsaved"], ["one", "two"])
    assert is_covered_by(consent, outcome([Change("unsaved", "modified")], ["two"]))
    assert is_covered_by(consent, outcome([], ["two", "one"]))


def test_consent_does_not_cover_a_new_warning():
    assert not is_covered_by(api.Consent([], [], ["one"]), outcome([], ["one", "two"]))


@pytest.mark.parametrize("mode", ["both", "conversation"])
def test_preference_decides_whether_a_plain_restore_asks(game, mode):
    message = game.checkpoint()
    game.write({"a": "1"})
    for confirm in (True, False):
        preferences.change({"restore.confirm": confirm})
        preview = game.restore(message, mode, dry_run=True)
        assert (preview.ask, preview.done, preview.warnings) == (confirm, False, [])


@pytest.mark.parametrize("cause", ["Git's branch has moved", "folder was moved", "undoes work"])
def test_warning_forces_the_question_but_only_if_files_would_change(game, cause):
    preferences.change({"restore.confirm": False})
    game.write({".git/HEAD": "ref: refs/heads/main"})
    message = game.checkpoint()
    if cause == "Git's branch has moved":
        game.write({".git/HEAD": "ref: refs/heads/other"})
    elif cause == "folder was moved":
        game.store.catalog.run("update snapshots set folder = 'another'")
    assert not game.restore(message, dry_run=True).ask
    conversation = "new" if cause == "undoes work" else None
    turn = game.call(api.BeginTurn("prompt", "test", conversation=conversation))
    game.write({"a": "1"})
    game.call(api.EndTurn("test", id=turn.id))
    preview = game.restore(message, dry_run=True)
    [warning] = preview.warnings
    assert preview.ask and cause in warning


def test_engine_with_no_add_on_forces_the_question_only_if_it_is_seen_open(game):
    preferences.change({"restore.confirm": False})
    game.write({"ProjectSettings/ProjectVersion.txt": ""})
    message = game.checkpoint()
    assert game.restore(message, dry_run=True).warnings == []
    game.write({"a": "1"})
    preview = game.restore(message, dry_run=True)
    assert not preview.ask and "not connected to Unity" in preview.warnings[0]
    preferences.change({"restore.confirm": True})
    assert game.restore(message, dry_run=True).ask
    preferences.change({"restore.confirm": False})
    game.write({"Temp/UnityLockfile": ""})
    assert game.restore(message, dry_run=True).ask
    assert not game.restore(message).ask


def test_conflict_with_no_side_forces_the_question(game):
    preferences.change({"restore.confirm": False})
    turn = game.call(api.BeginTurn("prompt", "test"))
    game.write({"a": "turn"})
    game.call(api.EndTurn("test", id=turn.id))
    game.write({"a": "user"})
    assert game.restore(turn.id, keep_my_edits=True, dry_run=True).ask
    assert not game.restore(turn.id, keep_my_edits=True, dry_run=True, sides={"a": "mine"}).ask
