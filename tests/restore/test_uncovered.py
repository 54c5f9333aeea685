"""What a turn does to paths that are not covered is put back where it can be, and else named."""

import os
import shutil
import time

import pytest

from flagpost import api
from projects import posix_only, write


@pytest.fixture
def turn(game):
    """Runs a function as a turn, on the real clock. Gives the turn's message."""
    game.now = time.time()  # or a checkpoint before the turn would be long before it

    def run(work):
        game.now = time.time()
        begun = game.call(api.BeginTurn("a prompt", "test", pid=os.getpid()))
        time.sleep(0.02)  # a file's time may lag the clock by a tick
        work()
        game.call(api.EndTurn("test", id=begun.id))
        return game.log()[-1]

    return run


@pytest.fixture
def shared(game, tmp_path):
    """A folder outside the project, to which `addons` is a link."""
    write(tmp_path / "shared", {"fsm/state.gd": "good"})
    (game.root / "addons").symlink_to(tmp_path / "shared")
    time.sleep(0.02)
    return tmp_path / "shared"


def reasons(restored):
    return {each.path: each.reason for each in restored.left_alone}


@posix_only
def test_link_out_of_the_project_is_told_once_and_stays_in_coverage_and_status(game, shared):
    game.write({"art/a.png": "1"})
    (game.root / "inside").symlink_to("art")
    (game.root / "dangling").symlink_to("nowhere")
    [told] = game.call(api.Checkpoint()).mentions
    assert "addons" in told and "inside" not in told
    assert game.call(api.Checkpoint()).mentions == []
    [link] = game.call(api.Status()).links_out
    assert link.path == "addons" and str(shared) in link.reason
    assert game.call(api.Coverage()).left_out == [link]


@posix_only
def test_link_into_an_excluded_folder_is_not_covered_either(game):
    game.write({".flagpostignore": "raw/\n", "raw/a.wav": "1"})
    (game.root / "take.wav").symlink_to("raw/a.wav")
    assert "take.wav" in game.call(api.Checkpoint()).mentions[0]
    assert [each.path for each in game.call(api.Coverage()).left_out] == ["raw", "take.wav"]


@posix_only
@pytest.mark.parametrize("harm", ["edit", "delete"])
def test_change_through_a_link_is_named_on_the_turn_and_in_the_confirmation(
    game, shared, turn, harm
):
    game.checkpoint()
    quiet = turn(lambda: game.write({"a": "1"}))
    assert quiet.mentions == [] and reasons(game.restore(quiet.id, dry_run=True)) == {}
    file = game.root / "addons/fsm/state.gd"
    message = turn(file.unlink if harm == "delete" else lambda: file.write_text("bad"))
    assert message.mentions[0].startswith("Files changed behind the link addons.")
    assert "has changed since then" in reasons(game.restore(message.id, dry_run=True))["addons"]


@pytest.mark.parametrize("keep_my_edits", [False, True])
def test_source_folder_cleared_for_a_venv_comes_back_and_the_flag_goes_out(
    game, turn, keep_my_edits
):
    game.write({"tools/pack.py": "only copy", "tools/lib/zip.py": "mine", "tools/bin/run": "mine"})

    def make_venv():
        shutil.rmtree(game.root / "tools")
        game.write({"tools/pyvenv.cfg": "", "tools/bin/run": "the venv's"})

    message = turn(make_venv)
    uncovered, deleted = message.mentions
    assert uncovered.startswith("No longer covered") and "tools" in uncovered
    assert "tools/lib/zip.py, tools/pack.py. The flag brings that back" in deleted
    assert message.flag == "available"
    restored = game.restore(message.id, "files", keep_my_edits=keep_my_edits)
    assert [game.read(f"tools/{name}") for name in ("pack.py", "lib/zip.py", "bin/run")] == [
        "only copy",
        "mine",
        "the venv's",
    ]
    assert "move it away" in reasons(restored)["tools/bin/run"]
    assert game.flags() == ["unchanged"]


def test_folder_that_was_excluded_and_then_deleted_comes_back_and_undo_takes_it_away(game):
    game.write({"raw/deep/a.wav": "take 1", "raw.meta": "guid"})
    before, message = game.tree(), game.checkpoint()
    game.write({".flagpostignore": "raw/\n"})
    shutil.rmtree(game.root / "raw")
    (game.root / "raw.meta").unlink()
    after = game.tree()
    assert reasons(game.restore(message)) == {}
    assert game.tree() == before
    game.undo()
    assert game.tree() == after


def test_one_file_can_be_reverted_into_a_folder_that_is_excluded_now(game):
    game.write({"raw/a.wav": "1", "raw/b.wav": "2"})
    message = game.checkpoint()
    game.write({".flagpostignore": "raw/\n"})
    for name in "ab":
        (game.root / f"raw/{name}.wav").unlink()
    game.restore(message, paths=["raw/a.wav"])
    assert os.listdir(game.root / "raw") == ["a.wav"]


def test_keep_my_edits_does_not_bring_back_what_i_excluded_and_removed(game, turn):
    game.write({"raw/a.wav": "1"})
    message = turn(lambda: game.write({"a": "the turn's"}))
    game.write({".flagpostignore": "raw/\n"})
    shutil.rmtree(game.root / "raw")
    game.restore(message.id, keep_my_edits=True)
    assert set(game.tree()) == {".flagpostignore"}


def test_deleting_what_the_user_excluded_is_named_but_deleting_a_cache_is_not(game, turn):
    game.write({".flagpostignore": "raw/\n", "raw/a.wav": "1", "node_modules/a": "1"})
    message = turn(lambda: [shutil.rmtree(game.root / name) for name in ("raw", "node_modules")])
    assert message.mentions == ["Deleted, and in no checkpoint since it is excluded: raw."]
    assert list(reasons(game.restore(message.id, dry_run=True))) == ["raw"]


def test_changing_a_file_that_the_user_excluded_is_named_but_a_log_is_not(game, turn):
    rules = {".flagpostignore": "*.cfg\n*.log\n", "a.blend": "1"}
    game.write(rules | dict.fromkeys(["keys.cfg", "same.cfg", "run.log", "a.blend1"], "1"))
    time.sleep(0.02)
    message = turn(lambda: game.write(dict.fromkeys(["keys.cfg", "run.log", "a.blend1"], "2")))
    assert message.mentions == ["Changed, and in no checkpoint since it is excluded: keys.cfg."]
    assert list(reasons(game.restore(message.id, dry_run=True))) == ["keys.cfg"]


def test_export_credentials_come_back_after_a_turn_clears_godots_cache(game, turn):
    keys = ".godot/export_credentials.cfg"
    game.write({"project.godot": "", keys: "password", ".godot/imported/a.ctex": "1"})
    message = turn(lambda: shutil.rmtree(game.root / ".godot"))
    [told] = message.mentions
    assert told.startswith("Deleted") and keys in told
    game.restore(message.id)
    assert game.read(keys) == "password" and not (game.root / ".godot/imported").exists()


def test_deleting_an_editors_backups_is_named(game, turn):
    game.write({"G.uproject": "", "Saved/Autosaves/a.umap": "1", "Saved/Logs/a.log": "1"})
    message = turn(lambda: shutil.rmtree(game.root / "Saved"))
    assert message.mentions[0].endswith("excluded: Saved/Autosaves.")


@posix_only
def test_link_that_a_turn_makes_and_writes_through_is_named(game, turn, tmp_path):
    write(tmp_path, {"lib/a.gd": "good"})

    def link_and_write():
        (game.root / "lib").symlink_to(tmp_path / "lib")
        game.write({"lib/a.gd": "bad"})

    message = turn(link_and_write)
    assert message.mentions[0].startswith("Files changed behind the link lib.")
    assert reasons(game.restore(message.id)) == {}


@posix_only
def test_change_to_a_file_with_a_hard_link_outside_is_named(game, turn, tmp_path):
    game.write({"out.png": "1", "in.png": "1"})
    os.link(game.root / "out.png", tmp_path / "art.png")
    os.link(game.root / "in.png", game.root / "twin.png")
    message = turn(lambda: game.write({"out.png": "2", "in.png": "2"}))
    assert message.mentions[0].startswith("Changed, and hard-linked elsewhere: out.png.")


@posix_only
def test_shared_folder_that_comes_back_warns_that_its_group_was_not_recorded(game):
    game.write({"art/hero/a.png": "1"})
    for folder in ("art", "art/hero"):
        (game.root / folder).chmod(0o2770)
    message = game.checkpoint()
    shutil.rmtree(game.root / "art/hero")
    assert game.restore(message, dry_run=True).warnings == []
    shutil.rmtree(game.root / "art")
    assert game.restore(message).warnings[0].startswith("Was shared with a group: art.")
