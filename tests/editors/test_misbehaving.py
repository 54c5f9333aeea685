import contextlib

import pytest

from flagpost import api
from flagpost.editors import client
from flagpost.errors import NotSent
from stand_in_editor import StandIn

FAULTS = [
    ("hang", "unsaved", "could not list its documents: it did not answer within 1 second"),
    ("hang", "save_all", "could not save: it did not answer within 1 second"),
    ("nonsense", "save_all", "could not save: its answer made no sense"),
    ("misshapen", "unsaved", "could not list its documents: its answer made no sense"),
    ("fail", "save_all", "could not save: the disk is full"),
]


@pytest.fixture
def stand_in(game, monkeypatch):
    monkeypatch.setattr(client, "ANSWER_TIMEOUT", 1.0)
    monkeypatch.setattr(client, "WORK_TIMEOUT", 1.0)
    game.write({"a": "on disk"})
    with contextlib.closing(StandIn(game.root)) as editor:
        yield editor


@pytest.mark.parametrize(("how", "op", "sentence"), FAULTS)
def test_fault_is_named_and_the_prompt_can_be_sent_anyway_or_again(
    game, stand_in, how, op, sentence
):
    stand_in.behave(how, op)
    with pytest.raises(NotSent, match=f"Stand-in {sentence}"):
        game.send("first")
    assert game.log() == []
    game.send("anyway", anyway=True)
    assert game.read("a") == "on disk"
    stand_in.behave("well")
    game.send("again")
    assert game.read("a") == "typed"
    assert [message.text for message in game.log()] == ["anyway", "again"]


@pytest.mark.parametrize("op", ["unsaved", "save_all"])
def test_crash_in_a_call_is_named_and_its_announcement_cleared(game, stand_in, op):
    stand_in.behave("crash", op)
    with pytest.raises(NotSent, match="Stand-in could not"):
        game.send("first")
    stand_in.process.wait()
    game.send("again")
    assert (stand_in.file.exists(), game.call(api.Status()).editors) == (False, [])
    assert game.flags() == ["unchanged"]


def test_hang_in_a_reload_is_told_and_the_restore_stands(game, stand_in):
    message = game.checkpoint()
    game.write({"a": "later"})
    stand_in.behave("hang", "reload")
    assert game.restore(message).done
    assert game.read("a") == "typed"
    assert "Stand-in could not reload" in " ".join(game.log()[-1].mentions)


def test_editor_that_drops_the_connection_while_reloading_scripts_is_asked_again(game, stand_in):
    stand_in.behave("drop-once", "unsaved")
    game.checkpoint()
    assert game.read("a") == "typed"
