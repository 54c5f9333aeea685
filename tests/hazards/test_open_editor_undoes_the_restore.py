import subprocess
import sys
import threading

import pytest

from flagpost import api
from flagpost.base.values import Conflict
from flagpost.errors import EditorError, NotSent
from projects import eventually, posix_only

KILLED_BEFORE_THE_RELOAD = """
import os, sys
import flagpost
from flagpost import disk

disk.trash = lambda paths: os._exit(9)  # the last step before the editors reload
with flagpost.open(sys.argv[1]) as project:
    project.restore(sys.argv[2])
"""


@pytest.fixture
def message(game, editor):
    """Since this message three documents were changed and one was added. All are open."""
    game.write({"front": "old", "behind": "old", "settings": "old"})
    game.original = game.tree()
    message = game.checkpoint()
    for name in ("front", "behind", "settings", "added"):
        game.write({name: "new"})
        editor.open(name)
    return message


def write_every_buffer(editor):
    """As an engine does on Save All or on quitting, whether or not a document was edited."""
    editor.dirty.update(editor.buffers)
    editor.save_all([])


def test_saving_every_tab_after_a_restore_changes_nothing(game, editor, message):
    game.restore(message)
    write_every_buffer(editor)
    assert game.tree() == game.original


def test_prompt_right_after_a_restore_waits_for_the_reload(game, editor, message, monkeypatch):
    real, events, sent = editor.reload, [], []
    prompt = threading.Thread(target=lambda: sent.append(game.call(api.Send("go"), events.append)))

    def slow_reload(changed, removed):
        prompt.start()
        eventually(lambda: events or sent)
        return real(changed, removed)

    monkeypatch.setattr(editor, "reload", slow_reload)
    game.restore(message)
    prompt.join()
    assert (events[0].stage, editor.calls[-1]) == ("waiting", "reload")
    assert game.call(api.Diff(message, sent[0].id)).changes == []


def test_editor_whose_reload_failed_is_not_asked_to_save(game, editor, message):
    editor.broken.add("reload")
    assert "Do not save" in game.restore(message).warnings[0]
    editor.type("front", "new, and more")
    with pytest.raises(NotSent):
        game.send("go")
    assert "save_all" not in editor.calls
    assert game.tree() == game.original


def test_reload_cut_off_by_a_kill_comes_before_the_next_save(game, editor, message):
    script = [sys.executable, "-c", KILLED_BEFORE_THE_RELOAD, game.root, message]
    assert subprocess.run(script, timeout=120).returncode == 9
    assert (game.read("front"), editor.buffers["front"]) == ("old", "new")
    editor.calls.clear()
    editor.type("other", "typed")
    game.checkpoint()
    assert editor.calls == ["reload", "save_all"]
    assert (game.read("front"), editor.buffers["front"]) == ("old", "old")


def test_unsaved_typing_gives_way_to_a_restore_and_returns_with_undo(game, editor, message):
    editor.type("front", "typed")
    game.restore(message)
    assert (editor.buffers["front"], editor.dirty) == ("old", set())
    game.undo()
    assert (editor.buffers["front"], game.read("front")) == ("typed", "typed")


def test_removed_document_closes_and_no_save_brings_it_back(game, editor, message):
    editor.type("added", "typed")
    game.restore(message)
    assert "added" not in editor.buffers
    editor.type("front", "typed")
    game.checkpoint()
    assert not (game.root / "added").exists()


@posix_only
def test_clean_tab_is_not_saved_over_what_a_turn_wrote(game, editor, message):
    game.send("!printf turn > front")
    editor.type("behind", "typed")
    game.send("next")
    assert (game.read("front"), editor.buffers["front"]) == ("turn", "turn")


@posix_only
@pytest.mark.parametrize(("keep", "wins"), [("editor", "typed"), ("disk", "turn")])
def test_turn_and_typing_in_one_file_are_both_recoverable(
    game, editor, message, exported, keep, wins
):
    def type_meanwhile(event):
        if isinstance(event, api.TurnStarted):
            editor.type("front", "typed")

    game.call(api.Send("!printf turn > front"), type_meanwhile)
    assert game.call(api.Status()).conflicts == [Conflict("Notepad", "front")]
    with pytest.raises(EditorError, match="Pick a side"):
        game.checkpoint()
    game.call(api.PickSide("front", keep))
    history = game.call(api.History()).snapshots
    kept = {(exported(each.id) / "front").read_text() for each in history}
    assert game.read("front") == wins
    assert {"typed", "turn"} - {wins} <= kept
