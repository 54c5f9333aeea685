import threading

import psutil
import pytest

import stand_in_godot
from flagpost import api
from flagpost.base.values import Problem
from flagpost.errors import FlagpostError
from flagpost.machine import preferences
from flagpost.service.loads import Loads
from flagpost.trials import godot_errors, loading
from projects import eventually


@pytest.fixture
def godot(game, tmp_path):
    program = stand_in_godot.install(tmp_path)
    game.write({"project.godot": "config_version=5\n", "a.gd": "bad old\n"})
    game.checkpoint()
    game.call(api.AllowGodot(str(program)))
    return program


def turn(game, files):
    game.now += 1
    begun = game.call(api.BeginTurn("change it", "test"))
    game.write(files)
    game.call(api.EndTurn("test", id=begun.id))
    return begun.id


def load_turns(game):
    loads = Loads(game.local.project)
    loads.run(loads.claim())
    assert loads.claim() is None


def test_an_error_is_told_only_on_the_turn_that_brought_it(game, godot):
    moved = turn(game, {"a.gd": "fine\nbad old\n"})
    broke = turn(game, {"b.gd": "bad new"})
    assert game.call(api.TurnProblems(broke)).ok
    load_turns(game)
    game.restart()
    load_turns(game)
    assert game.call(api.TurnProblems(moved)).ok
    assert game.call(api.TurnProblems(broke)).problems == [Problem("b.gd", 1, "bad new")]
    assert len(stand_in_godot.runs(godot)) == 3


def test_nothing_runs_without_consent(game, godot):
    preferences.change({"godot.consent": False}, game.root)
    turn(game, {"b.gd": "bad"})
    assert Loads(game.local.project).claim() is None
    with pytest.raises(FlagpostError, match="consent"):
        game.call(api.CheckLoad())
    assert not stand_in_godot.runs(godot)


@pytest.mark.parametrize("how", ["stop", "consent"])
def test_a_load_holds_up_no_turn_and_is_cancelled(game, godot, how):
    turn(game, {"a.gd": "hang"})
    loads = Loads(game.local.project)
    worker = threading.Thread(target=loads.run, args=(loads.claim(),))
    worker.start()
    try:
        [pid] = eventually(lambda: stand_in_godot.runs(godot))
        game.checkpoint()
        assert game.call(api.GetLoading()).running
        if how == "stop":
            game.call(api.Stop())
        else:
            preferences.change({"godot.consent": False}, game.root)
            loads.claim()
        eventually(lambda: game.call(api.GetLoading()) == api.Loading(False, ""))
    finally:
        game.call(api.StopLoading())
        worker.join()
    assert not psutil.pid_exists(pid)
    assert loads.claim() is None


@pytest.mark.parametrize(
    ("files", "sentence"),
    [
        ({"a.gd": "hang"}, "still .* after 0.2 seconds"),
        ({"a.gd": "crash"}, "stopped while loading res://a.gd"),
        ({"project.godot": "config_version=4\n"}, "is for Godot 3"),
        ({"Game.csproj": ""}, "C# project"),
    ],
)
def test_no_verdict_is_not_a_pass(game, godot, monkeypatch, files, sentence):
    if "seconds" in sentence:
        monkeypatch.setattr(loading, "LOAD_SECONDS", 0.2)
    game.write(files)
    with pytest.raises(FlagpostError, match=sentence):
        game.call(api.CheckLoad())


def test_an_excluded_file_is_not_missing(game, godot):
    lines = "bad 'res://big art/a.png'\nbad 'res://gone.png'\n"
    game.write({".flagpostignore": "big art/\n", "big art/a.png": "", "a.gd": lines})
    assert [each.line for each in game.call(api.CheckLoad()).problems] == [2]


def test_errors_are_read_without_what_differs_between_runs():
    output = (
        "ERROR: No audio device.\n   at: init (audio.cpp:1)\n"
        "flagpost-load:res://é b.gdshader\n"
        "\x1b[1;31mSHADER ERROR:\x1b[0m Unknown: 'x'.\n   at: (null) (:3)\n"
        "flagpost-load:res://a.tscn\n"
        "ERROR: res://b.tscn:4 - Parse Error: Odd.\n   at: _printerr (text.cpp:40)\n"
        "WARNING: Old.\n   at: load (text.cpp:9)\n"
        "SCRIPT ERROR: Inner.\n   at: f (res://a.tscn::GDScript_x:7)\n"
        "flagpost-load:run\n"
        "SCRIPT ERROR: _ready: No <Node#123>.\n   At: res://c.gd:2.\n"
        "flagpost-load:end\n"
        "ERROR: Leaked.\n   at: f (res://c.gd:9)\n"
    )
    assert godot_errors.errors(output) == [
        Problem("a.tscn", 0, "Inner."),
        Problem("b.tscn", 4, "Parse Error: Odd."),
        Problem("c.gd", 2, "No <Node>."),
        Problem("é b.gdshader", 3, "Unknown: 'x'."),
    ]


def test_bisect_counts_godots_errors_and_skips_what_it_cannot_load(game, godot):
    turn(game, {"c.gd": "crash"})
    turn(game, {"c.gd": "mended", "d.gd": "fine"})
    broke = turn(game, {"b.gd": "bad new"})
    turn(game, {"d.gd": "fine\nmore"})
    assert game.call(api.Bisect()).culprit.id == broke


def test_bisect_says_when_godot_could_not_help(game, godot):
    turn(game, {"Game.csproj": ""})
    result = game.call(api.Bisect())
    assert (result.outcome, "C# project" in result.output) == ("not_broken", True)


def test_one_fault_is_told_once():
    reference = Problem("wall.tscn", 13, "Does not parse.")
    again = Problem("wall.tscn", 14, "Parse Error: Parse error.")
    follows = Problem("main.tscn", 6, "[ext_resource] referenced non-existent resource at: wall")
    assert loading.combined([reference], [again, follows]) == [reference]
    assert loading.combined([], [follows]) == [follows]
