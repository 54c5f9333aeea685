import contextlib
import json
import os

import pytest

from flagpost import api
from flagpost.base.values import Conflict
from flagpost.errors import EditorError
from flagpost.machine import home
from flagpost.timeline import snapshots
from flagpost.workspace.watch_other import WINE
from projects import TextEditor, posix_only


def recoverable(game, path):
    """Every version of a file that a safety snapshot gives back."""
    versions = set()
    for snapshot in snapshots.select(game.store.catalog, "where kind = 'safety'"):
        game.restore(snapshot.id)
        versions.add(game.read(path))
    return versions


def test_checkpoint_holds_the_typing_and_a_safety_snapshot_what_it_replaced(game, editor):
    game.write({"a": "on disk"})
    editor.type("a", "typed")
    editor.untitled = ["Untitled 1"]
    assert "Untitled 1" in game.call(api.Checkpoint()).mentions[0]
    assert (game.read("a"), game.flags()) == ("typed", ["unchanged"])
    assert recoverable(game, "a") == {"on disk"}


def test_document_that_no_snapshot_covers_is_not_saved_over(game, editor):
    game.write({".flagpostignore": ".env", ".env": "only copy"})
    editor.type(".env", "typed")
    assert ".env" in game.call(api.Checkpoint()).mentions[0]
    assert (game.read(".env"), editor.dirty) == ("only copy", {".env"})


def test_restore_stops_when_an_editor_cannot_save(game, editor):
    message = game.checkpoint()
    game.write({"a": "2"})
    editor.type("a", "3")
    editor.broken.add("save_all")
    with pytest.raises(EditorError):
        game.restore(message)
    assert (game.read("a"), game.flags()) == ("2", ["available"])


@posix_only
@pytest.mark.parametrize(("keep", "wins"), [("editor", "typed"), ("disk", "turn\n")])
def test_conflict_blocks_saving_until_a_side_is_picked(game, editor, keep, wins):
    game.write({"a": "1"})

    def type_meanwhile(event):
        if isinstance(event, api.TurnStarted):
            editor.type("a", "typed")

    game.call(api.Send("!echo turn > a"), type_meanwhile)
    assert game.call(api.Status()).conflicts == [Conflict("Notepad", "a")]
    with pytest.raises(EditorError, match="Pick a side"):
        game.checkpoint()
    game.call(api.PickSide("a", keep))
    assert (game.read("a"), editor.buffers["a"]) == (wins, wins)
    assert game.call(api.Status()).conflicts == []
    assert {"typed", "turn\n"} - {wins} <= recoverable(game, "a")


def test_editor_with_a_wider_root_saves_only_this_project(game, tmp_path):
    with contextlib.closing((wide := TextEditor(tmp_path)).server):
        wide.type("game/a", "inside")
        wide.type("other/b", "outside")
        game.checkpoint()
    assert (game.read("a"), wide.dirty) == ("inside", {"other/b"})


def test_announcement_of_an_editor_that_has_gone_is_cleared(game):
    stale = home.private_folder("editors") / "stale.json"
    fields = {"name": "Gone", "root": str(game.root), "port": 1, "token": "", "pid": 2**22 + 4}
    stale.write_text(json.dumps(fields))
    game.checkpoint()
    assert not stale.exists()


@pytest.mark.skipif(WINE, reason="Wine does not say which process owns a socket")
def test_editor_outlives_a_change_of_the_clock_and_a_reused_process_id_does_not(game, editor):
    (own,) = home.private_folder("editors").glob("*.json")
    stale = own.with_name("stale.json")
    stale.write_text(json.dumps(json.loads(own.read_text()) | {"port": 1}))
    for file in (own, stale):
        os.utime(file, (0, 0))
    assert [each.name for each in game.call(api.Status()).editors] == ["Notepad"]
    assert (own.exists(), stale.exists()) == (True, False)


def test_damaged_copy_is_stored_afresh_before_an_editor_saves_over_it(game, editor):
    game.write({"a": "only on disk"})
    game.checkpoint()
    pack = game.store.packs.path(1)
    pack.write_bytes(pack.read_bytes().replace(b"only on disk", b"ONLY ON DISK"))
    editor.type("a", "typed")
    game.checkpoint()
    assert recoverable(game, "a") == {"only on disk"}
