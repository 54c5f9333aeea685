import os
import sys
import threading
from pathlib import Path

import pytest

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from projects import posix_only

SCENE = '[gd_scene format=3]\n\n[ext_resource type="Script" path="res://{}" id="1"]\n\n[node name="A" type="Node"]\n'  # noqa: E501


def turn(game, files, **options):
    begun = game.call(api.BeginTurn("a prompt", "A script", pid=os.getpid(), **options))
    game.write(files)
    game.call(api.EndTurn("A script", id=begun.id))
    return begun.id


def judged(game, **options):
    """Search as a user who looks for the word "bug" in the copy, or for "skip"."""

    def on_event(event):
        if isinstance(event, api.VerdictWanted):
            text = "".join(path.read_text() for path in Path(event.folder).glob("*.gd"))
            seen.append(text)
            verdict = "skip" if "skip" in text else "bad" if "bug" in text else "good"
            game.call(api.GiveVerdict(event.question, verdict))

    seen = []
    found = game.call(api.Bisect(ask=True, **options), on_event)
    assert found.runs == len(seen)
    return found


def named(*suspects):
    return [(each.id, each.origin) for each in suspects]


def changed(game, suspect):
    return [item.path for item in game.call(api.Review(suspect.changes)).items]


def test_a_turn_is_found_and_its_span_holds_its_changes_alone(game):
    turns = [turn(game, {f"{n}.gd": "bug" if n == 2 else "fine"}) for n in range(5)]
    found = judged(game)
    assert named(found.culprit) == [(turns[2], "turn")]
    assert found.culprit.can_undo
    assert changed(game, found.culprit) == ["2.gd"]
    assert judged(game, good=turns[2][:8]).culprit == found.culprit
    assert judged(game, good=turns[3]).outcome == "always_broken"


def test_my_edits_are_told_from_turns_also_when_no_checkpoint_has_them(game):
    turn(game, {"a.gd": "fine"})
    assert (judged(game).outcome, judged(game).runs) == ("not_broken", 1)
    game.write({"mine.gd": "bug"})
    found = judged(game).culprit
    assert (named(found), changed(game, found)) == ([(None, "user")], ["mine.gd"])
    later = turn(game, {"b.gd": "fine"})
    found = judged(game).culprit
    assert (named(found), changed(game, found)) == ([(later, "user")], ["mine.gd"])
    assert not found.can_undo


@pytest.mark.parametrize("way", ["both", "files", "turn"])
def test_a_fault_that_was_taken_back_is_not_blamed(game, way):
    first = turn(game, {"a.gd": "bug"})
    for number in range(3):
        turn(game, {"b.gd": str(number)})
    game.call(api.UndoTurn(first) if way == "turn" else api.Restore(first, way))
    second = turn(game, {"c.gd": "bug"})
    assert named(judged(game).culprit) == [(second, "turn")]


def test_a_turn_is_found_behind_an_undone_restore_or_a_rewind(game):
    first = turn(game, {"a.gd": "fine"})
    bad = turn(game, {"b.gd": "bug"})
    game.restore(first)
    game.undo()
    assert named(judged(game).culprit) == [(bad, "turn")]
    game.restore(bad, "conversation")
    found = judged(game).culprit
    assert (named(found), found.can_undo) == ([(bad, "turn")], False)


def test_a_partial_restore_can_be_the_culprit(game):
    game.write({"a.gd": "bug"})
    mending = turn(game, {"a.gd": "fine", "b.gd": "fine"})
    good = game.checkpoint()
    game.restore(mending, "files", paths=["a.gd"])
    found = judged(game, good=good).culprit
    assert (found.origin, changed(game, found)) == ("restore", ["a.gd"])


def test_another_conversations_turn_is_not_taken_for_my_edit(game):
    mine = game.call(api.Checkpoint()).conversation
    other = turn(game, {"a.gd": "bug"}, conversation="new")
    later = turn(game, {"b.gd": "fine"}, conversation=mine)
    assert named(judged(game, conversation=mine).culprit) == [(other, "turn")]
    fork = game.call(api.Fork(later)).conversation
    assert named(judged(game, conversation=fork).culprit) == [(other, "turn")]


def test_skipped_and_expired_states_leave_an_honest_range(game):
    turns = [turn(game, {"a.gd": text}) for text in ("fine", "skip", "bug", "bug too")]
    found = judged(game)
    assert (found.outcome, found.culprit) == ("unsure", None)
    assert named(*found.suspects) == [(turns[1], "turn"), (turns[2], "turn")]
    game.store.catalog.run("delete from snapshots where ? in (turn, id)", turns[2])
    assert named(*judged(game).suspects) == [
        *((turns[1], "turn"), (turns[2], "user"), (turns[2], "turn"), (turns[3], "user"))
    ]


def test_a_deleted_conversations_turn_is_not_taken_for_my_edit(game):
    mine = game.call(api.Checkpoint()).conversation
    other = turn(game, {"a.gd": "bug"}, conversation="new")
    game.call(api.DeleteConversation(game.call(api.FindMessage(other)).message.conversation))
    later = game.checkpoint(conversation=mine)
    assert named(judged(game).culprit) == [(other, "turn")]
    game.store.catalog.run("delete from snapshots where ? in (turn, id)", other)
    assert named(*judged(game).suspects) == [(None, "unknown"), (later, "user")]


def test_a_tree_is_judged_once(game):
    game.write({"a.gd": "fine"})
    turns = [turn(game, {"a.gd": text}) for text in ("bug", "fine", "bug")]
    found = judged(game)
    assert (named(found.culprit), found.runs) == ([(turns[2], "turn")], 2)


def test_a_search_that_waits_for_me_holds_up_no_prompt_and_can_be_cancelled(game):
    def on_event(event):
        if isinstance(event, api.VerdictWanted):
            questions.append(event.question)
            turn(game, {"b.gd": "meanwhile"})
            cancel.set()

    with pytest.raises(FlagpostError, match="no checkpoint"):
        game.call(api.Bisect())
    turn(game, {"a.gd": "bug"})
    cancel, questions = threading.Event(), []
    with pytest.raises(Cancelled):
        game.call(api.Bisect(ask=True), on_event, cancel)
    with pytest.raises(FlagpostError, match="no longer"):
        game.call(api.GiveVerdict(questions[0], "good"))


def test_the_checks_pass_over_old_and_mended_problems(game):
    game.write({"project.godot": "config_version=5\n", "old.tscn": SCENE.format("never.gd")})
    assert game.checkpoint()
    assert game.call(api.Bisect()).outcome == "always_broken"
    turn(game, {"a.tscn": SCENE.format("late.gd")})
    turn(game, {"b.gd": ""})
    turn(game, {"late.gd": ""})
    bad = turn(game, {"c.tscn": SCENE.format("gone.gd")})
    found = game.call(api.Bisect())
    assert named(found.culprit) == [(bad, "turn")]
    assert [problem.path for problem in found.problems] == ["c.tscn"]


def test_finding_nothing_says_so_if_godot_could_not_tell(game):
    turn(game, {"project.godot": "config_version=5\n", "Game.csproj": ""})
    game.call(api.AllowGodot(sys.executable))
    found = game.call(api.Bisect())
    assert found.outcome == "not_broken"
    assert "Only references were checked" in found.output


@posix_only
def test_a_command_runs_in_a_copy_and_has_gits_statuses(game):
    def search(script):
        return game.call(api.Bisect(run=script, environment={**os.environ, "WORD": "bug"}))

    game.write({"a.gd": "fine"})
    bad = turn(game, {"a.gd": "bug"})
    turn(game, {"b.gd": "fine"})
    before = game.tree()
    found = search("! grep $WORD a.gd; status=$?; echo bug | tee a.gd > litter; exit $status")
    assert (named(found.culprit), found.output) == ([(bad, "turn")], "bug")
    assert game.tree() == before
    assert search("exit 125").outcome == "all_skipped"
    assert "not found" in search("no-such-program").output
    for script in ("exit 128", "kill -9 $$"):
        with pytest.raises(FlagpostError, match="stops the search"):
            search(script)
    with pytest.raises(FlagpostError, match="empty"):
        search(" ")
