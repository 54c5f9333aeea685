import threading

import psutil
import pytest

from flagpost import FlagpostError, api
from flagpost.assistants import reply
from flagpost.base.values import Change, Part
from flagpost.errors import Busy, Cancelled, NotSent
from flagpost.machine import preferences
from projects import eventually, posix_only


@posix_only
def test_turn_streams_and_records_what_it_changed(game):
    events = []
    sent = game.call(api.Send("!echo héllo; echo oops >&2; touch a; exit 3"), events.append)
    assert (sent.outcome, sent.changes) == ("failed", [Change("a", "added")])
    streamed = [event.part for event in events if isinstance(event, api.ReplyGrew)]
    assert "".join(part.text for part in streamed[:-1]) == "héllo\noops\n"
    game.restart()
    assert game.log()[0].reply == [
        Part("output", "héllo\noops\n"),
        Part("error", "The command ended with status 3."),
    ]


@posix_only
def test_stop_ends_the_commands_children_and_keeps_its_changes(game):
    cancel, results = threading.Event(), []
    request = api.Send("!sleep 99 & echo $! > pid.tmp; mv pid.tmp pid; wait")
    turn = threading.Thread(target=lambda: results.append(game.call(request, None, cancel)))
    turn.start()
    eventually((game.root / "pid").exists)
    child = psutil.Process(int(game.read("pid")))
    with pytest.raises(Busy, match="a turn is running"):
        game.restore(game.log()[0].id)
    cancel.set()
    turn.join()
    assert (results[0].outcome, results[0].changes) == ("stopped", [Change("pid", "added")])
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


@posix_only
def test_long_output_is_cut_in_the_middle(game):
    game.send("!seq 500000")
    text = game.log()[0].reply[0].text
    assert text.startswith("1\n2\n")
    assert text.endswith("\n500000\n")
    assert "characters cut" in text
    assert len(text) < reply.HEAD + reply.TAIL + 100


def test_prompt_with_no_assistant_is_kept_as_a_note(game):
    sent = game.send("make it jump")
    assert (sent.outcome, game.log()[0].kind) == (None, "note")
    assert "No assistant" in sent.mentions[0]


def test_failed_save_holds_the_prompt_back_until_sent_anyway(game, editor):
    editor.type("a", "typed")
    editor.broken.add("save_all")
    with pytest.raises(NotSent, match="Notepad could not save: its disk is on fire"):
        game.send("hello")
    assert game.log() == []
    assert "without saving" in game.send("hello", anyway=True).mentions[0]


def test_with_checkpoints_off_a_prompt_saves_nothing(game, editor):
    preferences.change({"checkpoints.enabled": False})
    editor.type("a", "typed")
    game.send("hello")
    assert (game.tree(), game.flags()) == ({}, ["none"])


def test_cancelled_checkpoint_adds_no_message(game):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        game.call(api.Checkpoint(), None, cancel)
    assert game.log() == []


def test_empty_prompt_is_refused(game):
    with pytest.raises(FlagpostError, match="nothing to send"):
        game.send(" ! ")
