import re
import sys
from pathlib import Path

import pytest

from flagpost import FlagpostError, api
from flagpost.base.values import Change
from flagpost.machine import preferences
from projects import posix_only


@pytest.fixture
def edited(game):
    """Gives the first of two messages, after which one file each was changed, added and deleted."""
    game.write({"changed": "1", "old/deleted": "1", "empty": None})
    game.original = game.tree()
    message = game.checkpoint("first")
    game.write({"changed": "2", "new/added": "2"})
    (game.root / "old/deleted").unlink()
    (game.root / "empty").rmdir()
    game.checkpoint("second")
    return message


def test_dry_run_lists_the_plan_and_has_no_side_effects(game, edited):
    before, revision = game.tree(), game.store.catalog.revision()
    preview = game.restore(edited, dry_run=True)
    assert preview.changes == [
        Change("changed", "modified"),
        Change("empty", "added", folder=True),
        Change("new/added", "deleted"),
        Change("old/deleted", "added"),
    ]
    assert (preview.done, preview.messages, preview.ask) == (False, 2, True)
    assert (game.tree(), game.store.catalog.revision()) == (before, revision)


@pytest.mark.parametrize(
    ("mode", "files_back", "archived"),
    [("both", True, True), ("files", True, False), ("conversation", False, True)],
)
def test_mode_decides_what_goes_back_and_undo_reverses_it(game, edited, mode, files_back, archived):
    before = game.tree()
    restored = game.restore(edited[:6], mode)
    assert game.tree() == (game.original if files_back else before)
    assert [message.archived for message in game.log()] == [archived, archived, False]
    assert restored.text == ("first" if archived else "")

    game.restart()
    game.undo()
    assert game.tree() == before
    assert not any(message.archived for message in game.log())
    assert game.log()[-1].marker.undo == "undone"
    with pytest.raises(FlagpostError, match="no restore to undo"):
        game.undo()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the freedesktop trash")
def test_removed_files_go_to_the_trash_and_staging_is_cleared(game, edited, trash):
    game.restore(edited)
    assert (trash / "new/added").read_text() == "2"
    assert {path.name for path in (game.root / ".flagpost").iterdir()} == {
        ".gitignore",
        ".gdignore",
    }


def test_safety_snapshot_can_be_restored_by_its_id(game, edited):
    before = game.tree()
    game.restore(game.restore(edited).safety)
    assert game.tree() == before


def test_archived_message_cannot_be_restored(game, edited):
    game.restore(edited)
    with pytest.raises(FlagpostError, match="is archived"):
        game.restore(edited, "files")


def test_plan_that_has_grown_is_asked_about_again(game, edited):
    consent = game.restore(edited, dry_run=True).consent()
    game.write({"late": "work"})
    before = game.tree()
    again = game.restore(edited, consent=consent)
    assert (again.done, game.tree()) == (False, before)
    assert game.restore(edited, consent=again.consent()).done


def test_restores_are_undone_newest_first(game):
    messages = []
    for text in "123":
        messages.append(game.checkpoint())
        game.write({"a": text})
    game.restore(messages[2])
    game.restore(messages[1])
    assert [m.marker.undo for m in game.log() if m.marker] == ["waiting", "available"]
    game.undo()
    assert (game.read("a"), game.flags()[2]) == ("2", "archived")
    game.undo()
    assert (game.read("a"), game.flags()[2]) == ("3", "available")


def test_undo_warns_of_edits_since_even_with_confirmation_off(game, edited):
    preferences.change({"restore.confirm": False})
    game.restore(edited)
    assert not game.undo(dry_run=True).ask
    game.write({"changed": "by hand"})
    preview = game.undo(dry_run=True)
    assert preview.ask
    assert "changed" in preview.warnings[0]
    game.restore(game.undo().safety)
    assert game.read("changed") == "by hand"


@posix_only
def test_only_a_turn_that_changes_files_ends_undo(game, edited):
    game.restore(edited)
    game.checkpoint()
    game.send("!ls")
    assert game.undo(dry_run=True).changes
    game.send("!touch new")
    with pytest.raises(FlagpostError, match="no restore to undo"):
        game.undo()


def test_restored_file_gets_a_time_in_another_second(game, edited):
    game.write({"changed": "3"})
    replaced = int((game.root / "changed").stat().st_mtime)
    game.restore(edited)
    assert int((game.root / "changed").stat().st_mtime) > replaced


def test_unknown_and_ambiguous_ids_are_refused(game):
    firsts = [game.checkpoint()[0] for _ in range(17)]
    with pytest.raises(FlagpostError, match="ambiguous"):
        game.restore(max(firsts, key=firsts.count))
    for typed in ("zz", "", "%", "\udcff"):
        with pytest.raises(FlagpostError, match="No message"):
            game.call(api.Diff(typed))


def test_file_that_was_to_come_back_and_now_exists_is_asked_about_again(game, edited):
    consent = game.restore(edited, dry_run=True).consent()
    game.write({"old/deleted": "made again"})
    assert not game.restore(edited, consent=consent).done


@pytest.mark.skipif(sys.platform != "linux", reason="reads the freedesktop trash")
def test_file_put_back_from_the_trash_returns_to_its_place(game, edited, trash):
    game.restore(edited)
    origin = Path(re.search("Path=(.*)", (trash.parent / "info/new.trashinfo").read_text())[1])
    origin.parent.mkdir(parents=True)
    (trash / "new").rename(origin)
    game.log()
    assert game.read("new/added") == "2"
