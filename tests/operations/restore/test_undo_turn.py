import os

import pytest

from flagpost import FlagpostError, api
from flagpost.errors import Busy
from scripted_agent import use_scripted_agent

LINES = "".join(f"line {number}\n" for number in range(12))


def begin(game, text, **options):
    game.now += 1
    return game.call(api.BeginTurn(text, "test", pid=os.getpid(), **options))


def turn(game, text, files, **options):
    begun = begin(game, text, **options)
    game.write(files)
    game.call(api.EndTurn("test", id=begun.id))
    return begun.id


def with_changed(*numbers):
    return "".join(f"{'changed' if n in numbers else 'line'} {n}\n" for n in range(12))


def archived(game, conversation=None):
    return [m.text for m in game.log(conversation) if m.archived and m.kind != "restore"]


@pytest.fixture
def three(game):
    """Three turns that each change a line of one script, and add a file."""
    game.write({"a.gd": LINES})
    return [
        turn(game, text, {"a.gd": with_changed(*lines), f"{text}.gd": text})
        for text, lines in [("one", [0]), ("two", [0, 4]), ("three", [0, 4, 8])]
    ]


def test_one_turn_goes_and_comes_back_with_undo_restore(game, three):
    game.write({"a.gd": with_changed(0, 4, 8, 11)})
    before = game.tree()
    plan = game.call(api.UndoTurn(three[1], dry_run=True))
    assert (plan.done, plan.messages, plan.merged, plan.edited) == (False, 1, ["a.gd"], [])
    assert game.tree() == before
    done = game.call(api.UndoTurn(three[1], consent=plan.consent()))
    assert (done.done, done.text) == (True, "two")
    assert game.read("a.gd") == with_changed(0, 8, 11)
    assert set(game.tree()) == {"a.gd", "one.gd", "three.gd"}
    assert archived(game) == ["two"]
    assert game.log()[-1].marker.one_turn
    assert game.call(api.Drift()).changes == []
    assert "## Undid the turn" in game.call(api.Markdown()).text
    assert game.undo().messages == 1
    assert (game.tree(), archived(game)) == (before, [])


def test_chosen_paths_archive_nothing_and_the_rest_can_follow(game, three):
    assert game.call(api.UndoTurn(three[1], ["a.gd"])).messages == 0
    assert (game.read("a.gd"), game.read("two.gd")) == (with_changed(0, 8), "two")
    assert archived(game) == []
    assert "## Undid part of the turn" in game.call(api.Markdown()).text
    assert [each.path for each in game.call(api.UndoTurn(three[1])).changes] == ["two.gd"]


def test_a_path_that_the_turn_did_not_change_is_refused(game, three):
    with pytest.raises(FlagpostError, match=r"did not change one\.gd"):
        game.call(api.UndoTurn(three[1], ["a.gd", "one.gd"]))


def test_two_turns_are_undone_and_brought_back_in_order(game, three):
    game.call(api.UndoTurn(three[0]))
    game.call(api.UndoTurn(three[2]))
    assert (game.read("a.gd"), archived(game)) == (with_changed(4), ["one", "three"])
    game.undo()
    assert (game.read("a.gd"), archived(game)) == (with_changed(4, 8), ["one"])


def test_a_turn_that_was_taken_back_by_hand_is_only_archived(game, three):
    game.write({"a.gd": with_changed(0, 8)})
    (game.root / "two.gd").unlink()
    assert game.call(api.UndoTurn(three[1])).changes == []
    assert (archived(game), game.call(api.Drift()).changes) == (["two"], [])


def test_a_conflict_waits_for_a_side(game, three):
    game.write({"two.gd": "mine"})
    waiting = game.call(api.UndoTurn(three[1]))
    assert (waiting.done, [each.path for each in waiting.conflicts]) == (False, ["two.gd"])
    assert (game.read("a.gd"), archived(game)) == (with_changed(0, 4, 8), [])
    done = game.call(api.UndoTurn(three[1], sides={"two.gd": "checkpoint"}))
    assert (done.done, done.edited) == (True, ["two.gd"])


def test_a_later_flag_says_that_it_brings_the_undone_turn_back(game, three):
    game.call(api.UndoTurn(three[1]))
    after = turn(game, "four", {"a.gd": "four"})
    for message in (three[0], after):
        assert game.restore(message, dry_run=True).warnings == []
    [warning] = game.restore(three[2]).warnings
    assert "restores changes of the turn “two”" in warning
    assert game.read("a.gd") == with_changed(0, 4)
    assert "brought back the changes" in begin(game, "five").briefing


@pytest.mark.parametrize("options", [{"mode": "conversation"}, {"keep_my_edits": True}])
def test_a_later_flag_still_says_so_once_the_marker_is_archived(game, three, options):
    four = turn(game, "four", {"four.gd": "four"})
    game.call(api.UndoTurn(three[1]))
    assert game.restore(four, **options).done
    assert "two.gd" not in game.tree()
    [warning] = game.restore(three[2], dry_run=True).warnings
    assert "the turn “two”" in warning


@pytest.mark.parametrize(("flag", "kept"), [(0, [11]), (2, [0, 11])])
def test_keep_my_edits_leaves_an_undone_turn_undone(game, three, flag, kept):
    game.call(api.UndoTurn(three[1]))
    game.write({"a.gd": with_changed(0, 8, 11)})
    assert game.restore(three[flag], keep_my_edits=True).done
    assert game.read("a.gd") == with_changed(*kept)
    assert "two.gd" not in game.tree()


def test_an_earlier_flag_and_its_undo_leave_the_turn_archived(game, three):
    game.call(api.UndoTurn(three[1]))
    assert game.restore(three[0]).messages == 2
    game.undo()
    assert (game.read("a.gd"), archived(game)) == (with_changed(0, 8), ["two"])


def test_another_conversations_later_work_stays_and_is_not_warned_of(game, three):
    turn(game, "other", {"a.gd": with_changed(0, 4, 8, 11)}, conversation="new")
    other = game.log()[0].conversation
    assert game.call(api.UndoTurn(three[1])).warnings == []
    assert [message.kind for message in game.log(other)] == ["prompt"]


def test_undoing_a_forks_copy_tells_the_conversation_that_ran_it(game, three):
    first = game.log()[0].conversation
    fork = game.call(api.Fork(three[2])).conversation
    [warning] = game.call(api.UndoTurn(game.log(fork)[1].id)).warnings
    assert "a.gd, two.gd" in warning.replace(" and ", ", ")
    assert (archived(game, fork), game.log(first)[-1].kind) == (["two"], "notice")


def test_what_has_no_turn_to_undo_is_refused_with_the_reason(game, three):
    safety = game.call(api.UndoTurn(three[1])).safety
    reasons = {
        three[1]: "is archived",
        safety: "is a snapshot",
        game.checkpoint("a note"): "is a note",
        turn(game, "a question", {}): "changed no file",
    }
    for message, reason in reasons.items():
        with pytest.raises(FlagpostError, match=reason):
            game.call(api.UndoTurn(message))
    with pytest.raises(Busy):
        game.call(api.UndoTurn(begin(game, "running").id))


def test_a_turn_can_be_undone_for_as_long_as_its_checkpoint_lasts(game, three):
    game.call(api.SetPreferences({"retention.max_checkpoints": 2}))
    game.call(api.Cleanup())
    with pytest.raises(FlagpostError, match="has expired"):
        game.call(api.UndoTurn(three[0]))
    assert game.call(api.UndoTurn(three[1])).done


def test_an_outside_agent_is_told_once_without_the_archived_text(game, three):
    game.call(api.UndoTurn(three[0]))
    begun = begin(game, "four")
    assert "undid your turn for prompt 1 of the 3" in begun.briefing
    assert "one.gd (deleted)" in begun.briefing
    game.call(api.EndTurn("test", id=begun.id))
    assert begin(game, "five").briefing == ""


@pytest.mark.slow
def test_the_assistant_keeps_its_session_until_a_flag_goes_past_the_turn(game):
    use_scripted_agent("fork resume")

    def recall():
        game.send("recall")
        reply = game.log()[-1].reply
        return [part.text for part in reply if part.kind == "notice"], reply[-1].text

    sent = [
        game.send(f"write {name}.gd {name}").id for name in ("first", "second", "third", "last")
    ]
    game.call(api.UndoTurn(sent[2]))
    notices, remembered = recall()
    assert notices == []
    assert "write third.gd" in remembered
    assert "undid your turn for prompt 3" in remembered
    game.restore(sent[1])
    notices, remembered = recall()
    assert "remembers the conversation" in notices[0]
    assert "write first.gd" in remembered
    assert "write third.gd" not in remembered


def test_a_file_that_is_needed_again_but_was_deleted_since_is_warned_of(game):
    game.write({"a.gd": 'preload("res://hit.wav")\n', "hit.wav": "sound"})
    silenced = turn(game, "no sound", {"a.gd": "pass\n"})
    (game.root / "hit.wav").unlink()
    plan = game.call(api.UndoTurn(silenced, dry_run=True))
    assert plan.warnings == ["Deleted or moved since, but needed again by a.gd: hit.wav."]


def test_a_sidecar_goes_with_the_turns_asset_but_not_for_being_made_during_the_turn(game):
    game.write({"project.godot": "config_version=5\n", "old.gd": "old"})
    added = turn(game, "add", {"new.gd": "new", "old.gd.uid": "uid://b1c2d3e4f5g6h\n"})
    game.write({"new.gd.uid": "uid://c1c2d3e4f5g6h\n"})
    assert game.call(api.UndoTurn(added)).done
    assert {path for path in game.tree() if ".gd" in path} == {"old.gd", "old.gd.uid"}


def test_a_backup_copy_is_not_taken_for_the_file_that_was_rewritten_later(game):
    game.write({"a.gd": LINES})
    first = turn(game, "one", {"a.gd": with_changed(0)})
    game.write({"backup.gd": with_changed(0)})
    turn(game, "two", {"a.gd": "something else entirely\n" * 9})
    plan = game.call(api.UndoTurn(first, dry_run=True))
    assert ([each.path for each in plan.conflicts], plan.changes) == (["a.gd"], [])
