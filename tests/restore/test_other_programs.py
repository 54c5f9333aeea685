"""A restore keeps away from what other programs are using, or keep inside the project."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from flagpost import api, disk
from flagpost.base.values import Change
from flagpost.errors import FlagpostError
from flagpost.workspace import reading
from programs import program
from projects import tree

LITTER = [".DS_Store", "art/Thumbs.db", "art/._a.png", ".idea/.idea.Hop/.idea/workspace.xml"]


def connect(folder, mode="wal"):
    database = sqlite3.connect(folder / "save.db", isolation_level=None)
    database.execute(f"pragma journal_mode = {mode}")
    database.execute("create table if not exists loot (item)")
    return closing(database)


def loot(folder):
    with closing(sqlite3.connect(folder / "save.db")) as database:
        assert database.execute("pragma integrity_check").fetchone() == ("ok",)
        return [item for (item,) in database.execute("select item from loot")]


def crash_with(game, tmp_path, *items):
    """Leave the files as a game does that is killed with these rows in its write-ahead log."""
    with connect(tmp_path) as database:
        database.executemany("insert into loot values (?)", [(item,) for item in items])
        for file in tmp_path.glob("save.db*"):
            shutil.copyfile(file, game.root / file.name)


def reasons(restored):
    return {each.path: each.reason for each in restored.left_alone}


def safety_snapshots(game):
    return [each for each in game.call(api.History()).snapshots if each.kind == "safety"]


@pytest.fixture
def before_each(monkeypatch):
    """Runs a function before each call of a `disk` function."""

    def install(name, action):
        real = getattr(disk, name)
        monkeypatch.setattr(disk, name, lambda *args: (action(*args), real(*args))[1])

    return install


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_open_database_stays_whole_and_the_rest_is_restored(game, mode):
    game.write({"hero.gd": "good"})
    with connect(game.root, mode) as database:
        database.execute("insert into loot values ('rope')")
        message = game.checkpoint()
        game.write({"hero.gd": "bad"})
        database.execute("insert into loot values ('junk')")
        preview = game.restore(message, dry_run=True)
        assert preview.changes == [Change("hero.gd", "modified")]
        assert preview.warnings[0].startswith("save.db stays as it is, since a program has")
        assert game.restore(message, consent=preview.consent()).done
        database.execute("insert into loot values ('later')")
    assert (game.read("hero.gd"), loot(game.root)) == ("good", ["rope", "junk", "later"])


@pytest.mark.parametrize("asked", ["save.db", "save.db-wal"])
def test_reverting_one_file_of_a_crashed_database_reverts_them_all(game, tmp_path, asked):
    crash_with(game, tmp_path, "rope")
    message = game.checkpoint()
    crash_with(game, tmp_path, "junk")
    game.restore(message, paths=[asked])
    assert loot(game.root) == ["rope"]


def test_undo_takes_away_a_log_that_was_written_since_the_restore(game, tmp_path):
    with connect(game.root) as database:
        database.execute("insert into loot values ('rope')")
    message = game.checkpoint()
    with connect(game.root) as database:
        database.execute("insert into loot values ('sword')")
    game.restore(message)
    shutil.copyfile(game.root / "save.db", tmp_path / "save.db")
    crash_with(game, tmp_path, "junk")
    game.undo()
    assert loot(game.root) == ["rope", "sword"]


def test_database_whose_log_is_excluded_is_not_restored_by_halves(game, tmp_path):
    game.write({".flagpostignore": "*-wal\n"})
    crash_with(game, tmp_path, "rope")
    message = game.checkpoint()
    crash_with(game, tmp_path, "junk")
    assert "part of this database is not covered" in game.restore(message).warnings[0]
    assert loot(game.root) == ["rope", "junk"]


def test_keep_my_edits_does_not_pair_my_log_with_the_checkpoints_database(game):
    game.write({"save.db": "first"})
    begun = game.call(api.BeginTurn("a prompt", "test"))
    game.write({"save.db": "the turn's"})
    game.call(api.EndTurn("test", id=begun.id))
    game.write({"save.db-wal": "mine"})
    before = game.tree()
    restored = game.restore(begun.id, keep_my_edits=True)
    assert "both changed this database" in restored.warnings[0] and game.tree() == before


def test_checkpoint_holds_a_database_and_a_log_that_fit_together(game, tmp_path, monkeypatch):
    game.write({"save.db": "old", "save.db-wal": "for the old"})
    real, read = reading.read_file, []

    def read_while_the_game_writes(location, *rest):
        read.append(location)
        if len(read) == 2:
            game.write({"save.db": "new", "save.db-wal": "for the new"})
        return real(location, *rest)

    monkeypatch.setattr(reading, "read_file", read_while_the_game_writes)
    game.call(api.Export(game.checkpoint(), str(tmp_path / "out")))
    assert tree(tmp_path / "out") == game.tree()


def test_log_that_a_game_holds_open_is_left_alone_without_a_warning(game):
    game.write({"hero.gd": "good", "logs/run.txt": "1"})
    message = game.checkpoint()
    game.write({"hero.gd": "bad", "logs/run.txt": "12"})
    with (game.root / "logs/run.txt").open("a"):
        restored = game.restore(message)
    assert (game.read("hero.gd"), game.read("logs/run.txt")) == ("good", "12")
    assert (list(reasons(restored)), restored.warnings) == (["logs/run.txt"], [])


def test_files_that_keep_changing_block_nothing_and_leave_one_safety_snapshot(game, before_each):
    game.write({"hero.gd": "good", "state.bin": "0"})
    message, frames = game.checkpoint(), iter(range(1, 1000))

    def play(*_):
        frame = str(next(frames))
        game.write({"state.bin": frame, "out/trace": frame})

    play()
    game.write({"hero.gd": "bad"})
    before_each("create", play)
    restored = game.restore(message)
    assert game.read("hero.gd") == "good"
    assert list(reasons(restored)) == ["out/trace", "state.bin"]
    assert "keeps writing it: out/trace, state.bin" in restored.warnings[0]
    assert [each.id for each in safety_snapshots(game)] == [restored.safety]


def test_restore_that_is_refused_again_and_again_leaves_no_safety_snapshot(game, before_each):
    message = game.checkpoint()
    game.write({"a": "1"})

    def refuse(*_):
        raise PermissionError(13, "it is locked")

    before_each("move", refuse)
    for _ in range(2):
        with pytest.raises(FlagpostError, match="it is locked"):
            game.restore(message)
    assert safety_snapshots(game) == []


def test_litter_lights_no_flag_and_stays_through_a_restore(game):
    game.write({"art/a.png": "1", ".DS_Store": "earlier"})
    message = game.checkpoint()
    game.write(dict.fromkeys([*LITTER, ".vs/Hop/v17/.suo"], "litter"))
    assert (game.flags(), game.call(api.Diff(message)).changes) == (["unchanged"], [])
    expected = game.tree()
    game.write({"art/a.png": "2"})
    restored = game.restore(message)
    assert (game.tree(), reasons(restored)) == (expected, {})


@pytest.mark.parametrize("keep_my_edits", [False, True])
def test_litter_goes_with_a_new_folder_and_comes_back_with_undo(game, keep_my_edits):
    begun = game.call(api.BeginTurn("a prompt", "test"))
    game.write({"art/a.png": "1"})
    game.call(api.EndTurn("test", id=begun.id))
    game.write({"art/.DS_Store": "litter"})
    before = game.tree()
    restored = game.restore(begun.id, keep_my_edits=keep_my_edits)
    assert (restored.changes, game.tree()) == ([Change("art/a.png", "deleted")], {})
    game.undo()
    assert game.tree() == before


def test_work_shelved_in_an_ide_is_no_litter(game):
    game.write({".idea/shelf/jump.patch": "only copy", ".idea/workspace.xml": "1"})
    message = game.checkpoint()
    shutil.rmtree(game.root / ".idea")
    assert game.flags() == ["available"]
    game.restore(message)
    assert game.read(".idea/shelf/jump.patch") == "only copy"


def test_sync_tools_files_and_conflict_copies_are_not_removed(game):
    message = game.checkpoint()
    copies = ["art/a (conflicted copy 2026-01-01).png", "b.sync-conflict-20260101-1-X.gd"]
    theirs = [".stfolder/id", ".stversions/a~1.gd", ".dropbox.cache/a", *copies]
    game.write(dict.fromkeys([*theirs, "art/new.png"], "1"))
    restored = game.restore(message)
    assert {path for path, (kind, *_) in game.tree().items() if kind == "file"} == set(theirs)
    assert set(copies) <= reasons(restored).keys()


def test_new_worktree_is_left_alone_and_changing_an_older_one_is_a_warning(game):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        command = [program("git", "apt install git"), *identity, *arguments]
        subprocess.run(command, cwd=game.root, check=True, capture_output=True)

    game.write({"src/a.gd": "1"})
    for step in ("init", "add -A", "commit -m first"):
        git(*step.split())
    first = game.checkpoint()
    git("worktree", "add", "trees/boss")
    second = game.checkpoint()
    game.write({"trees/boss/src/a.gd": "their work", "src/a.gd": "2"})
    warnings = game.restore(second, dry_run=True).warnings
    assert "This also changes files in another Git checkout: trees/boss." in warnings
    restored = game.restore(first)
    assert (game.read("src/a.gd"), game.read("trees/boss/src/a.gd")) == ("1", "their work")
    assert "another Git checkout" in reasons(restored)["trees/boss"]


def test_placeholder_of_a_file_that_only_icloud_holds_is_not_removed(game):
    message = game.checkpoint()
    game.write({"art/.hero.psd.icloud": "a stub", "art/new.png": "1"})
    assert "only iCloud holds" in reasons(game.restore(message))["art/.hero.psd.icloud"]
    assert set(game.tree()) == {"art", "art/.hero.psd.icloud"}
