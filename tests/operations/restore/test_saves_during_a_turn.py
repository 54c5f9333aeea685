"""What the user saves in Flagpost's tabs during a turn is theirs."""

import os

import pytest

from flagpost import api

SCRIPT = "src/a.gd"


def with_changed(*numbers):
    return "".join(f"{'changed' if n in numbers else 'line'} {n}\n" for n in range(12))


def save(game, path, text):
    before = (game.root / path).read_bytes()
    game.write({path: text})
    return api.RecordSave(path, before, (game.root / path).read_bytes())


def read(game, path):
    return (game.root / path).read_text()


@pytest.fixture
def running(game):
    game.write({SCRIPT: with_changed(), "notes.txt": "old"})
    return game.call(api.BeginTurn("jump", "test", pid=os.getpid())).id


@pytest.fixture
def shared(game, running):
    """A turn that writes a script before and after the user's save, faster than its report."""
    game.write({SCRIPT: with_changed(0), "new.gd": "new"})
    report = save(game, SCRIPT, with_changed(0, 4))
    game.write({SCRIPT: with_changed(0, 4, 8), "newer.gd": "newer"})
    game.call(report)
    game.call(save(game, "notes.txt", "mine"))
    game.call(api.EndTurn("test", id=running))
    return running


@pytest.mark.parametrize("keep_my_edits", [False, True])
def test_undoing_keeps_the_saves_after_a_cleanup(game, shared, keep_my_edits):
    game.call(api.Cleanup())
    game.call(api.Restore(shared, keep_my_edits=True) if keep_my_edits else api.UndoTurn(shared))
    assert (read(game, SCRIPT), read(game, "notes.txt")) == (with_changed(4), "mine")
    assert not list(game.root.glob("new*"))


def test_versions_name_the_user_and_can_be_read(game, shared):
    versions = game.call(api.Versions(SCRIPT)).versions
    assert [(each.origin, each.prompt) for each in versions[1:]] == [
        ("turn", "jump"),
        ("user", ""),
        ("turn", "jump"),
    ]
    game.call(api.Restore(versions[2].id, mode="files", paths=[SCRIPT]))
    assert read(game, SCRIPT) == with_changed(0, 4)


def test_plain_restore_warns_of_the_saves(game, shared):
    assert game.call(api.Restore(shared, dry_run=True)).edited == ["notes.txt", SCRIPT]


def test_save_over_the_turns_own_line_is_a_conflict(game, running):
    game.write({"notes.txt": "the turn's"})
    game.call(save(game, "notes.txt", "mine"))
    game.call(api.EndTurn("test", id=running))
    conflicts = game.call(api.UndoTurn(running, dry_run=True)).conflicts
    assert [each.path for each in conflicts] == ["notes.txt"]


def test_save_follows_a_file_that_the_turn_then_moves(game, running):
    game.call(save(game, SCRIPT, with_changed(4)))
    (game.root / SCRIPT).rename(game.root / "b.gd")
    game.call(api.EndTurn("test", id=running))
    game.call(api.UndoTurn(running, paths=["b.gd"]))
    assert read(game, SCRIPT) == with_changed(4)
    assert not (game.root / "b.gd").exists()


def test_marker_names_the_kept_edits_until_it_is_undone(game, shared):
    game.call(api.Restore(shared, keep_my_edits=True))
    (mention,) = game.log()[-1].mentions
    assert "Your edits were kept in notes.txt" in mention and SCRIPT in mention
    game.call(api.UndoRestore())
    assert not game.log()[-1].mentions


def test_blame_tells_the_saved_line_from_the_turns(game, shared):
    def blame(line):
        return game.call(api.Blame(api.Span(shared), SCRIPT, api.Spot("new", line))).by

    assert [blame(1), blame(5), blame(9)] == ["turn", "user", "turn"]
