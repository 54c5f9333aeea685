"""Documents that an editor could not bring up to date."""

import contextlib

import pytest

from engine_editor import EngineEditor
from flagpost import api
from flagpost.base.values import Skipped
from flagpost.errors import EditorError, NotSent

REASON = "Close the shader and open it again."
NAMED = f"Out of date in Engine: shader. {REASON}"


@pytest.fixture(autouse=True)
def files(game):
    game.write({"shader": "1", "level": "1"})


def test_stale_document_is_skipped_while_others_are_saved(game, engine):
    engine.stale = {"shader": REASON}
    engine.type("level", "typed")
    assert game.call(api.Checkpoint()).mentions == []
    assert (engine.skipped(), game.read("level")) == ([["shader"]], "typed")


def test_stale_document_outside_the_project_is_skipped_too(game, tmp_path):
    with contextlib.closing((wide := EngineEditor(tmp_path)).server):
        wide.stale = {"other/shader": REASON}
        wide.type("game/level", "typed")
        game.checkpoint()
        assert game.call(api.Status()).editors[0].stale == []
    assert wide.skipped() == [["other/shader"]]


def test_unsaved_edits_in_it_hold_back_a_prompt_and_a_restore_while_it_lasts(game, engine):
    message = game.checkpoint()
    game.write({"shader": "2"})
    engine.stale = {"shader": REASON}
    engine.type("shader", "1, edited")
    with pytest.raises(NotSent, match=NAMED):
        game.send("go")
    with pytest.raises(EditorError, match=NAMED):
        game.restore(message)
    assert game.read("shader") == "2"
    assert game.call(api.Status()).editors[0].stale == [Skipped("shader", REASON)]
    engine.stale = {}
    game.send("go")
    assert (game.read("shader"), game.call(api.Status()).editors[0].stale) == ("1, edited", [])


def test_it_is_named_after_a_turn_and_not_saved_at_its_end(game, engine, turn):
    with turn():
        game.write({"level": "2"})
        engine.stale = {"shader": REASON}
        engine.type("shader", "typed")
    assert (game.log()[0].mentions, game.read("shader")) == ([NAMED], "1")


def test_it_is_named_on_a_restores_marker(game, engine):
    message = game.checkpoint()
    game.write({"shader": "2"})
    engine.stale = {"shader": REASON}
    assert NAMED in game.restore(message).warnings
    assert NAMED in game.log()[-1].mentions


def test_conflict_is_not_settled_by_saving_a_stale_document(game, engine, turn):
    with turn():
        game.write({"shader": "2"})
        engine.type("shader", "typed")
    engine.stale = {"shader": REASON}
    with pytest.raises(EditorError, match=NAMED):
        game.call(api.PickSide("shader", "editor"))
    assert game.read("shader") == "2"
