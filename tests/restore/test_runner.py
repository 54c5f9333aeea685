import errno
import threading

import pytest

from flagpost import FlagpostError, api, disk
from flagpost.base.task import Task
from flagpost.editors.client import Editor
from flagpost.editors.protocol import Unsaved
from flagpost.errors import Busy, Damaged
from flagpost.machine import home
from flagpost.runtime.access import marking_busy
from flagpost.timeline import conversations, messages, snapshots
from flagpost.workspace import reading
from restoring import before_call, corrupt, raising


@pytest.fixture
def message(game):
    """A message, since which the file "a" has changed."""
    game.write({"a": "as it was"})
    first = game.checkpoint()
    game.write({"a": "as it is"})
    return first


class DeafWatcher:
    """A watcher that is trusted and reports nothing, as for writes through a memory map."""

    def watch(self, _location, _folder):
        pass

    def catch_up(self):
        return True

    def why_untrusted(self):
        return None


def kinds(game):
    return game.store.catalog.column("select kind from snapshots order by position")


def baseline(game):
    return conversations.baseline(game.store.catalog, game.log()[0].conversation).snapshot


def test_restore_lies_between_two_snapshots_and_the_conversation_knows_the_last(game, message):
    restored = game.restore(message)
    assert (restored.done, game.read("a")) == (True, "as it was")
    assert kinds(game) == ["checkpoint", "safety", "restored"]
    assert snapshots.get(game.store.catalog, restored.safety).kind == "safety"
    assert baseline(game) == snapshots.newest(game.store.catalog).id


def test_restore_that_changes_no_file_takes_no_snapshot_afterwards(game):
    message = game.checkpoint()
    game.checkpoint()
    restored = game.restore(message)
    assert restored.done
    assert (kinds(game)[-1], baseline(game)) == ("safety", restored.safety)


def test_rewinding_only_the_conversation_takes_no_snapshot(game, message):
    assert game.restore(message, "conversation").done
    assert (game.flags(), kinds(game), game.read("a")) == (["archived"], ["checkpoint"], "as it is")


def test_editors_save_then_hold_then_reload(game, message, editor):
    editor.type("a", "typed")
    assert game.restore(message, dry_run=True).unsaved == ["a"]
    game.restore(message)
    assert (editor.calls, editor.buffers) == (["save_all", "hold", "reload"], {"a": "as it was"})


def test_preview_trusts_neither_the_watcher_nor_an_editors_quick_answer(
    game, message, editor, monkeypatch
):
    game.local.project.dirty_paths.follow(DeafWatcher())
    game.checkpoint()
    game.write({"unheard": ""})

    def unsaved(_editor, _task, _seconds=None, *, thorough=False):
        return Unsaved(["edited with no undo"] if thorough else [])

    monkeypatch.setattr(Editor, "unsaved", unsaved)
    preview = game.restore(message, dry_run=True)
    assert [change.path for change in preview.changes] == ["a", "unheard"]
    assert preview.unsaved == ["edited with no undo"]


def test_edit_that_the_watcher_missed_is_saved_by_the_second_try(game, message):
    game.local.project.dirty_paths.follow(DeafWatcher())
    game.checkpoint()
    game.write({"a": "unheard"})
    game.restore(message)
    assert game.read("a") == "as it was"
    game.local.project.dirty_paths.mark_all_dirty()
    game.undo()
    assert game.read("a") == "unheard"


def test_restore_within_consent_is_done(game, message):
    assert game.restore(message, consent=game.restore(message, dry_run=True).consent()).done


def test_restore_beyond_consent_leaves_no_trace_and_ends_the_hold(game, message, editor):
    refused = game.restore(message, consent=api.Consent([], [], []))
    assert (refused.done, refused.ask, game.read("a")) == (False, True, "as it is")
    assert (kinds(game), editor.calls) == (["checkpoint"], ["hold", "reload"])


def test_failure_to_reload_is_a_warning_on_the_marker_of_a_restore_that_happened(
    game, message, editor
):
    editor.broken.add("reload")
    assert game.restore(message, consent=api.Consent([], [], [])).warnings == []
    [warning] = game.restore(message).warnings
    edits_taken, *others = game.log()[-1].mentions
    assert "Do not save there" in warning and others == [warning]
    assert edits_taken.startswith("This restore took 1 file with your edits (a).")


@pytest.mark.parametrize("cause", ["preferences", "checkpoint"])
def test_restore_that_cannot_work_fails_before_editors_are_disturbed(game, message, editor, cause):
    if cause == "preferences":
        home.preferences_file().write_text("[broken")
    else:
        game.store.catalog.run("update snapshots set manifest = x'00'")
    with pytest.raises(FlagpostError):
        game.restore(message)
    assert editor.calls == []


@pytest.mark.parametrize("dry_run", [True, False])
def test_restore_is_refused_while_an_assistant_works_outside(game, message, dry_run):
    game.call(api.BeginTurn("prompt", "Someone"))
    with pytest.raises(Busy, match="Someone is working"):
        game.restore(message, dry_run=dry_run)


def test_preview_is_refused_while_the_project_is_busy(game, message):
    with marking_busy(game.local.project, "testing", Task()), pytest.raises(Busy):
        game.restore(message, dry_run=True)


@pytest.mark.parametrize("late_edits", [1, 2])
def test_file_is_restored_after_one_late_edit_and_left_alone_after_two(
    game, message, monkeypatch, late_edits
):
    def edit():
        game.write({"a": game.read("a") + "!"})

    before_call(monkeypatch, "make_folder", "new", edit, times=late_edits)
    restored = game.restore(message)
    assert [each.path for each in restored.left_alone] == ([] if late_edits == 1 else ["a"])
    if late_edits == 1:
        assert "as it is" not in game.read("a")
        game.restore(restored.safety)
    assert game.read("a") == "as it is" + "!" * late_edits


@pytest.mark.parametrize("lost", ["file", "tree"])
def test_damaged_copy_of_the_present_is_stored_again_before_it_is_needed(
    game, message, monkeypatch, lost
):
    monkeypatch.setattr(reading, "MARGIN_NS", -(10**9))  # or a new file is read again anyway
    game.checkpoint()
    manifest = snapshots.newest(game.store.catalog).manifest
    tree = game.store.manifest(manifest).tree
    if lost == "file":
        corrupt(game.store, b"as it is")
    else:
        game.store.catalog.run("update objects set start = 0 where digest = ?", tree)
    game.restore(message)
    assert kinds(game).count("safety") <= 2  # one more try is enough
    game.restart()
    game.undo()
    assert game.read("a") == "as it is"


def test_damaged_checkpoint_changes_nothing(game, message):
    corrupt(game.store, b"as it was")
    with pytest.raises(Damaged):
        game.restore(message)
    assert (game.read("a"), game.flags()) == ("as it is", ["available"])


def test_merged_file_is_stored_before_it_is_placed(game):
    game.write({"a": "1\n\n2\n"})
    turn = game.call(api.BeginTurn("prompt", "test"))
    game.write({"a": "T\n\n2\n"})
    game.call(api.EndTurn("test", id=turn.id))
    game.write({"a": "T\n\nU\n"})
    assert game.restore(turn.id, keep_my_edits=True).merged == ["a"]
    assert (game.read("a"), kinds(game).count("safety")) == ("1\n\nU\n", 1)


def test_conflict_with_no_side_changes_nothing(game):
    turn = game.call(api.BeginTurn("prompt", "test"))
    game.write({"a": "turn", "b": "turn"})
    game.call(api.EndTurn("test", id=turn.id))
    game.write({"a": "user"})
    assert not game.restore(turn.id, keep_my_edits=True).done
    assert game.read("b") == "turn"


def test_other_conversation_is_told_that_its_work_was_undone(game, message):
    turn = game.call(api.BeginTurn("prompt", "test", conversation="new"))
    game.write({"b": "theirs"})
    game.call(api.EndTurn("test", id=turn.id))
    game.restore(message)
    other = messages.get(game.store.catalog, turn.id).conversation
    assert "undid this conversation's changes to b" in game.log(other)[-1].text


def test_hooks_that_a_restore_took_away_are_set_up_again(game, message):
    game.call(api.Setup("claude"))
    [warning] = game.restore(message).warnings
    assert "set up again" in warning and "flagpost" in game.read(".claude/settings.local.json")


def test_cancelling_after_the_commit_does_not_lose_the_last_snapshot(game, message, monkeypatch):
    cancel = threading.Event()
    before_call(monkeypatch, "remove", "0", cancel.set)
    assert game.call(api.Restore(message), None, cancel).done
    assert cancel.is_set() and kinds(game)[-1] == "restored"


def test_failure_of_the_last_snapshot_does_not_fail_the_restore(game, message, monkeypatch):
    def break_scanning():
        monkeypatch.setattr(disk, "list_folder", raising(errno.EIO))

    before_call(monkeypatch, "remove", "0", break_scanning)
    assert game.restore(message).done
    assert (game.read("a"), kinds(game)[-1]) == ("as it was", "safety")
