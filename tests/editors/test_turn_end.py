"""Edits that a turn leaves in an editor's memory."""

import contextlib
import os

import pytest

from engine_editor import EngineEditor
from flagpost import api
from flagpost.base.values import Change, Conflict
from flagpost.machine import preferences
from flagpost.timeline import messages
from projects import posix_only


@pytest.fixture(autouse=True)
def files(game):
    game.write({"project.godot": "config_version=5\n", "level": "1", "script": "1"})


def authors(game, message):
    items = game.call(api.Review(api.Span(message))).items
    return {each.path: each.by for item in items for each in (item, *item.sidecars)}


def undecided(game, message):
    return [each.path for each in game.restore(message, keep_my_edits=True, dry_run=True).conflicts]


def test_turn_that_only_edits_memory_has_a_change_and_a_flag(game, engine, turn):
    with turn() as message:
        engine.edit_without_undo("level", "a new node")
    assert (game.read("level"), game.flags()) == ("a new node", ["available"])
    assert (game.log()[0].changes, game.log()[0].mentions) == ([Change("level", "modified")], [])
    assert [i.path for i in game.call(api.Review(api.Span(message, turn=True))).items] == ["level"]
    assert game.call(api.Drift()).changes == []
    game.restore(message)
    assert engine.buffers["level"] == "1"


@posix_only
def test_sent_turn_reports_what_was_written_and_what_was_saved(game, engine):
    def edit(event):
        if isinstance(event, api.TurnStarted):
            engine.type("level", "a new node")

    sent = game.call(api.Send("!echo 2 > script"), edit)
    assert [change.path for change in sent.changes] == ["level", "script"]
    assert engine.calls == ["reload", "save_all"]


def test_keep_my_edits_asks_about_the_saved_edit_and_undoes_the_written_one(game, engine, turn):
    with turn() as message:
        game.write({"script": "2"})
        engine.type("level", "whose?")
    assert authors(game, message) == {"level": "unknown", "script": "turn"}
    assert not game.restore(message, keep_my_edits=True).done
    assert game.restore(message, keep_my_edits=True, sides={"level": "mine"}).done
    assert (game.read("level"), game.read("script")) == ("whose?", "1")


def test_undoing_the_turn_asks_about_the_saved_edit_too(game, engine, turn):
    with turn() as message:
        game.write({"script": "2"})
        engine.type("level", "whose?")
    assert [each.path for each in game.call(api.UndoTurn(message)).conflicts] == ["level"]
    assert game.call(api.UndoTurn(message, sides={"level": "mine"})).done
    assert (game.read("level"), game.read("script")) == ("whose?", "1")


def test_origins_outlast_a_cleanup(game, engine, turn):
    with turn() as message:
        game.write({"script": "2"})
        engine.type("level", "whose?")
    game.call(api.Cleanup())
    assert authors(game, message) == {"level": "unknown", "script": "turn"}


def test_both_results_expire_with_their_checkpoint(game, engine, turn):
    with turn():
        game.write({"script": "2"})
        engine.type("level", "whose?")
    game.checkpoint()
    preferences.change({"retention.max_checkpoints": 1})
    game.call(api.Cleanup())
    assert game.store.catalog.value("select count(*) from snapshots where kind = 'result'") == 0


@pytest.mark.parametrize("unsaved", [True, False])
def test_sidecar_made_by_the_reload_belongs_with_the_turns_new_file(game, engine, turn, unsaved):
    engine.on_reload = {"boss.png.import": "[remap]\n"}
    with turn() as message:
        game.write({"boss.png": "pixels"})
        if unsaved:
            engine.type("level", "whose?")
    assert {"boss.png": "turn", "boss.png.import": "turn"}.items() <= authors(game, message).items()
    assert Change("boss.png.import", "added") in game.log()[0].changes
    assert game.call(api.Drift()).changes == []
    assert undecided(game, message) == (["level"] if unsaved else [])
    assert ("save_all" in engine.calls) == unsaved


def test_file_that_the_turn_wrote_is_not_saved_over_and_the_others_are_saved(game, engine, turn):
    with turn():
        game.write({"script": "the turn's"})
        engine.type("script", "typed")
        engine.type("level", "typed")
    assert (game.read("script"), game.read("level")) == ("the turn's", "typed")
    assert game.call(api.Status()).conflicts == [Conflict("Engine", "script")]
    assert game.log()[0].mentions == ["script had unsaved edits in Engine, so it was not reloaded."]


def test_edit_that_the_reload_missed_is_not_saved_over_the_turn_either(game, engine, turn):
    with turn():
        game.write({"script": "the turn's"})
        engine.edit_without_undo("script", "typed")
    assert (game.read("script"), engine.skipped()) == ("the turn's", [])
    assert "since this turn changed the file: script" in game.log()[0].mentions[0]


def test_edit_on_top_of_what_the_editor_saved_during_the_turn_is_saved(game, engine, turn):
    engine.reload = lambda changed, removed: []  # it knows the change on disk for its own save
    with turn():
        game.write({"script": "saved"})
        engine.type("script", "saved, and more")
    assert (game.read("script"), game.log()[0].mentions) == ("saved, and more", [])


def test_typing_that_can_only_be_the_users_stays_theirs(game, engine, turn):
    engine.user_only = True
    with turn() as message:
        game.write({"script": "2"})
        engine.type("level", "mine")
    assert (game.log()[0].changes, engine.dirty) == ([Change("script", "modified")], {"level"})
    assert game.restore(message, keep_my_edits=True).done
    assert (game.read("level"), game.read("script")) == ("mine", "1")


@pytest.mark.parametrize("op", ["reload", "unsaved", "save_all"])
def test_failing_editor_does_not_cost_the_turn_its_record(game, engine, turn, op):
    with turn():
        game.write({"script": "2"})
        engine.type("level", "typed")
        engine.broken.add(op)
    (message,) = game.log()
    assert (message.outcome, message.changes) == ("finished", [Change("script", "modified")])
    assert "Engine could not" in message.mentions[0]
    assert game.read("level") == "1"


def test_turn_is_recorded_before_any_editor_is_called(game, engine, turn, monkeypatch):
    seen = []
    monkeypatch.setattr(
        engine,
        "reload",
        lambda *_: seen.extend(messages.changes(game.store.catalog, message)) or [],
    )
    with turn() as message:
        game.write({"script": "2"})
    assert seen == [Change("script", "modified")]


def test_second_editor_with_the_same_document_does_not_save_over_the_first(game, engine, turn):
    with contextlib.closing((other := EngineEditor(game.root, "Other")).server):
        with turn():
            engine.type("level", "one")
            other.type("level", "two")
        (loser,) = [editor for editor in (engine, other) if editor.dirty]
        assert game.read("level") in {"one", "two"} - {loser.buffers["level"]}
        assert [each.path for each in game.call(api.Status()).conflicts] == ["level"]


def test_late_end_saves_nothing_and_the_edit_is_kept_as_the_users(game, engine):
    message = game.call(api.BeginTurn("a prompt", "script", pid=os.getpid())).id
    engine.type("level", "hours of work")
    game.call(api.Stop())
    assert engine.skipped() == []
    assert game.restore(message, keep_my_edits=True).done
    assert game.read("level") == "hours of work"


def test_turn_sent_anyway_does_not_save_at_its_end_either(game, engine, turn):
    engine.type("level", "from before")
    with turn(anyway=True):
        game.write({"script": "2"})
    assert (engine.calls, game.read("level")) == (["reload"], "1")


def test_nothing_is_saved_with_checkpoints_off(game, engine, turn):
    preferences.change({"checkpoints.enabled": False})
    with turn():
        engine.type("level", "typed")
    assert (engine.skipped(), game.read("level")) == ([], "1")


def test_turn_that_changes_nothing_takes_no_extra_snapshot(game, engine, turn):
    with turn():
        pass
    assert game.store.catalog.column("select kind from snapshots order by position") == [
        "checkpoint",
        "result",
    ]
    assert (game.flags(), game.log()[0].mentions, engine.calls) == (["unchanged"], [], [])


def test_only_saves_turn_ends_and_previews_ask_thoroughly(game, engine):
    message = game.checkpoint()
    engine.edit_without_undo("level", "typed")
    engine.received.clear()
    assert (game.flags(), game.call(api.Status()).editors[0].unsaved) == (["unchanged"], [])
    assert not any("thorough" in call for call in engine.received)
    assert game.restore(message, dry_run=True).unsaved == ["level"]
    engine.edit_without_undo("script", "typed")
    game.checkpoint()
    assert game.read("script") == "typed"
