import threading

import pytest

from flagpost import api, checks
from flagpost.base.task import Task
from flagpost.checks import cache
from flagpost.runtime.access import marking_busy, writing
from flagpost.runtime.tree_reader import TreeReader

SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://a.gd" id="1"]
[ext_resource type="Texture2D" uid="uid://bb" path="res://stale.png" id="2"]
[node name="A" type="Node"]
script = ExtResource("1")
[connection signal="ready" from="." to="." method="_on_ready"]
"""
FILES = {
    "project.godot": "config_version=5\n",
    "a.tscn": SCENE,
    "a.gd": 'extends "base.gd"\n',
    "base.gd": "extends Node\nfunc _on_ready(): pass\n",
    "a.png": "",
    "a.png.import": '[remap]\nuid="uid://bb"\n',
    "old.gd": 'preload("res://gone.gd")\n',
    "drafts/.gdignore": "",
    "drafts/b.tscn": "",
}


def turn(game, written, removed=()):
    begun = game.call(api.BeginTurn("A prompt", "A script"))
    game.write(written)
    for path in removed:
        (game.root / path).unlink()
    game.call(api.EndTurn("A script", id=begun.id))
    return begun.id


def places(game, message):
    return [(each.path, each.line) for each in game.call(api.TurnProblems(message)).problems]


@pytest.mark.parametrize(
    ("written", "removed", "expected"),
    [
        ({"old.gd": "\n" + FILES["old.gd"]}, [], []),
        ({"x/old.gd": FILES["old.gd"]}, ["old.gd"], []),
        ({"drafts/c.tscn": ""}, [], []),
        ({"old.gd": FILES["old.gd"] * 2}, [], [("old.gd", 2)]),
        ({"new/b.gd": 'preload("c.gd")'}, [], [("new/b.gd", 1)]),
        ({}, ["a.png"], [("a.tscn", 3)]),
        ({"a.png.import": '[remap]\nuid="uid://cc"\n'}, [], [("a.tscn", 3)]),
        ({"base.gd": "extends Node\n"}, [], [("a.tscn", 6)]),
        ({"a.gd": "extends Node\n"}, [], [("a.tscn", 6)]),
        ({}, ["drafts/.gdignore"], [("drafts/b.tscn", 1)]),
    ],
)
def test_a_turn_has_what_two_whole_checks_differ_by(game, written, removed, expected):
    game.write(FILES)
    message = turn(game, written, removed)
    assert places(game, message) == expected
    before, after = game.call(api.Check(message)), game.call(api.Check())
    assert [
        (p.path, p.line) for p in checks.new_problems(before.problems, after.problems)
    ] == expected


def test_an_add_ons_connection_counts_only_when_a_turn_kills_it(game):
    game.write(FILES)
    assert places(game, turn(game, {"addons/b.tscn": SCENE.replace("_on_ready", "_dead")})) == []
    game.write({"addons/a.tscn": SCENE})
    message = turn(game, {"base.gd": "extends Node\n"})
    assert places(game, message) == [("a.tscn", 6), ("addons/a.tscn", 6)]


def test_only_what_changed_is_read_also_after_a_restart(game, monkeypatch):
    read, pieces = [], TreeReader.pieces
    monkeypatch.setattr(TreeReader, "pieces", lambda *a: read.append(a[1]) or pieces(*a))
    game.write(FILES)
    message = turn(game, {"a.gd": FILES["a.gd"] + "func more(): pass\n"})
    read.clear()
    assert (places(game, message), read) == ([], ["a.gd", "a.gd"])
    game.call(api.Check())
    message = turn(game, {}, ["a.png"])
    game.restart()
    read.clear()
    assert (places(game, message), read) == ([("a.tscn", 3)], [])


def test_a_damaged_or_overgrown_cache_starts_again(game, monkeypatch):
    game.write(FILES)
    message = turn(game, {}, ["a.png"])
    expected, file = places(game, message), cache.cache_file(game.store)
    file.write_bytes(b"no database" * 1000)
    assert places(game, message) == places(game, message) == expected == [("a.tscn", 3)]
    assert file.read_bytes().startswith(b"SQLite")
    monkeypatch.setattr(cache, "MAX_SIZE", 1)
    assert (places(game, message), file.exists()) == (expected, False)


def test_a_check_needs_neither_lock(game):
    game.write(FILES)
    message, found, project = turn(game, {}, ["a.png"]), [], game.local.project
    with marking_busy(project, "busy", Task()), writing(project, "writing", Task()):
        thread = threading.Thread(target=lambda: found.extend(places(game, message)))
        thread.start()
        thread.join(20)
        assert found == [("a.tscn", 3)]


def test_a_path_in_a_string_is_a_problem_once_its_file_has_gone(game):
    loads = [
        'load("res://b.ogg")',
        "const B = 'res://b.ogg'",
        'load("uid://bb")',
        'load("res://never.ogg")',
        '# load("res://b.ogg")',
        'var renamed = {"res://b.ogg": 1}',
        'var is_it = c == "res://b.ogg"',
        'load("res://b.ogg" + c)',
    ]
    game.write(FILES | {"b.ogg": "", "loads.gd": "\ufeff" + "\r\n".join(loads)})
    game.write(
        {
            "asks.gd": 'if ResourceLoader.exists("res://b.ogg"):\n\tload("res://b.ogg")',
            "writes.gd": 'const B = "res://b.ogg"\nFileAccess.open(B, FileAccess.WRITE)',
            "door.tscn": '[gd_scene]\n\n[node name="A"]\nb = 1\nsound = "res://b.ogg"\n',
        }
    )
    moved = turn(game, {"sounds/b.ogg": ""}, ["b.ogg"])
    broken = [("door.tscn", 5), ("loads.gd", 1), ("loads.gd", 2)]
    assert places(game, moved) == broken
    assert places(game, turn(game, {}, ["sounds/b.ogg"])) == []
    now = [(each.path, each.line) for each in game.call(api.Check()).problems]
    assert now == [*broken, ("old.gd", 1)]
    assert game.call(api.Bisect()).culprit.id == moved
    assert places(game, turn(game, {}, ["a.png"])) == [("a.tscn", 3), ("loads.gd", 3)]
