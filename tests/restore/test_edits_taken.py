"""A restore says which of its files hold the user's own edits."""

import json

from flagpost import api
from flagpost.cli.main import run


def turn(game, files, **end):
    game.now += 1
    begun = game.call(api.BeginTurn("work", "claude", session="one"))
    game.write(files)
    game.call(api.EndTurn("claude", session="one", **end))
    return begun.id


def edits(game, message, **options):
    plan = game.restore(message, "files", dry_run=True, **options)
    return plan.edited, plan.maybe_edited


def test_edits_between_and_after_turns_and_unsaved_ones_count(game, editor):
    game.write({"both": "1", "turn": "1", "gone": "1", "typed": "1"})
    first = turn(game, {"both": "2", "turn": "2"})
    assert edits(game, first) == ([], [])
    game.write({"both": "3", "art/new": "mine"})
    turn(game, {"both": "4"})
    (game.root / "gone").unlink()
    editor.type("typed", "2")
    mine = ["art/new", "both", "gone", "typed"]
    assert edits(game, first) == (mine, [])
    assert edits(game, first, paths=["art", "turn"]) == (["art/new"], [])
    assert edits(game, first, keep_my_edits=True) == ([], [])
    assert edits(game, first, keep_my_edits=True, sides={"both": "checkpoint"}) == (["both"], [])
    assert game.restore(first).edited == mine


def test_my_new_file_still_counts_after_turns_have_moved_it(game):
    def move(**new_names):
        begun = game.call(api.BeginTurn("tidy", "claude", session="one"))
        for old, new in new_names.items():
            (game.root / old).rename(game.root / new)
        game.call(api.EndTurn("claude", session="one"))
        return begun.id

    first = turn(game, {"theirs": "the turn's"})
    game.write({"sketch": "mine"})
    second = move(sketch="draft", theirs="renamed")
    move(draft="final")
    assert edits(game, first) == (["final"], [])
    assert edits(game, second) == ([], [])


def test_my_new_file_still_counts_after_a_turn_has_moved_and_edited_it(game):
    first = turn(game, {"theirs": "the turn's"})
    game.write({"sketch.gd": "var speed = 1\nvar health = 2\n"})
    game.call(api.BeginTurn("tidy", "claude", session="one"))
    (game.root / "sketch.gd").rename(game.root / "hero.gd")
    game.write({"hero.gd": game.read("hero.gd") + "var more\n"})
    game.call(api.EndTurn("claude", session="one"))
    assert edits(game, first) == (["hero.gd"], [])


def test_edits_of_a_turn_that_ended_unseen_may_be_the_users(game):
    first = turn(game, {"a": "1"}, error="cut short")
    assert edits(game, first) == ([], ["a"])


def test_what_an_engine_does_to_sidecars_is_no_edit(game):
    game.write({"project.godot": "", "old.gd": "", "old.gd.uid": "uid://b1\n"})
    begun = game.call(api.BeginTurn("work", "claude", session="one"))
    (game.root / "old.gd").rename(game.root / "new.gd")
    game.call(api.EndTurn("claude", session="one"))
    (game.root / "old.gd.uid").rename(game.root / "new.gd.uid")
    assert edits(game, begun.id) == ([], [])


def test_edit_that_a_restore_took_back_counts_again_only_after_undo(game):
    first = turn(game, {"a": "1"})
    second = turn(game, {"a": "2"})
    game.write({"a": "mine"})
    game.restore(second, "files")
    assert edits(game, first) == ([], [])
    game.undo()
    assert edits(game, first) == (["a"], [])


def test_unasked_restore_says_so_on_its_marker_and_undo_says_what_it_replaced(game):
    game.call(api.SetPreferences({"restore.confirm": False}))
    game.write({"a": "1", "b": "1"})
    first = turn(game, {"a": "2"})
    game.write({"b": "mine"})
    assert not game.restore(first, "files", dry_run=True).ask
    game.restore(first, "files")
    assert game.log()[-1].mentions[0].startswith("This restore took 1 file with your edits (b).")
    game.write({"a": "later"})
    game.undo()
    (mention,) = game.log()[-1].mentions
    assert mention.startswith("Undo replaced 1 file with your edits (a).")


def test_command_line_counts_and_marks_them(game, capsys):
    first = turn(game, {"a": "1"})
    game.write({"z": "mine"})
    command = ["-C", str(game.root), "restore", first, "--dry-run"]
    run(command)
    printed = capsys.readouterr().out
    assert "  z  (your edits)\n  a\n" in printed
    assert "1 file with your edits. To undo only the turns, add --keep-my-edits." in printed
    run([*command, "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert (answer["edited"], answer["maybe_edited"]) == (["z"], [])
