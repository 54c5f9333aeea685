"""After a crash: who is told, what becomes of the user's repairs, and what the exit status says."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import flagpost
from flagpost import api, disk
from flagpost.base.task import Task
from flagpost.cli.main import run
from flagpost.hook import client
from flagpost.runtime import access
from flagpost.service import control
from flagpost.workspace.apply import PlanApplier, is_dated
from flagpost.workspace.staging import Staging
from projects import eventually, posix_only
from restoring import before_call, raising

pytestmark = pytest.mark.usefixtures("small")

WANTED = {"b": "old", "c": "old", "d": "old", "e/f": "old"}
EARLIER = dict.fromkeys("abcd", "new")
PUT_BACK = "A restore was interrupted, so the files were put back as they were."


def texts(game):
    return {path: found[2].decode() for path, found in game.tree().items() if found[0] == "file"}


def make(game, files):
    """Write these files and delete all others, as a checkout would."""
    for name in texts(game).keys() - files.keys():
        (game.root / name).unlink()
    if "e/f" not in files:
        shutil.rmtree(game.root / "e", ignore_errors=True)
    game.write(files)


@pytest.fixture
def first(game):
    game.write(WANTED)
    message = game.checkpoint("first")
    make(game, EARLIER)
    return message


def crash(game, request, moves=4):
    """Stop a restore dead. After four moves "a" is gone, "b" is restored, and "c" is out."""
    move, made = disk.move, []

    def counted(source, target):
        if not os.path.basename(source).startswith(".flagpost-"):
            made.append(source)
        if len(made) > moves:
            raise SystemExit
        move(source, target)

    def die(*_arguments, **_options):
        raise SystemExit

    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(disk, "move", counted)
        patch.setattr(PlanApplier, "_verify", die)
        patch.setattr(PlanApplier, "roll_back", die)
        game.call(request)


def told(game):
    events = []
    game.call(api.Status(), events.append)
    assert not list(game.root.glob(".flagpost/restore-*"))
    return " ".join(event.text for event in events if isinstance(event, api.Recovered))


@pytest.mark.parametrize("staging", ["kept", "cleaned", "of the release"])
@pytest.mark.parametrize("moves", [0, 4, 99])
@pytest.mark.parametrize("files", [WANTED, EARLIER], ids=["wanted", "earlier"])
def test_tree_that_the_user_made_whole_stays(game, first, files, moves, staging):
    crash(game, api.Restore(first), moves)
    if staging != "kept":
        shutil.rmtree(game.root / ".flagpost")
    if staging == "of the release":
        game.store.catalog.run("delete from state where key like 'restore %'")
    make(game, files)
    for name in files:  # later than the restore, however coarse the clock
        os.utime(game.root / name, ns=(1, (game.root / name).stat().st_mtime_ns + 10**8 + 100))
    repaired = game.tree()
    notice = told(game)
    assert (texts(game), game.tree().keys()) == (files, repaired.keys())
    assert ("interrupted" in notice, "edited" in notice, "Not restored" in notice) == (1, 0, 0)
    assert not any(message.archived for message in game.log())


def test_restore_that_the_release_left_is_rolled_back(game, first):
    crash(game, api.Restore(first))
    game.store.catalog.run("delete from state where key like 'restore %'")
    assert (told(game), texts(game)) == (PUT_BACK, EARLIER)


def test_repair_that_was_begun_is_finished_around_new_edits(game, first):
    crash(game, api.Restore(first))
    game.write({"d": "old", "b": "mine"})
    notice = told(game)
    assert texts(game) == WANTED | {"b": "mine"}
    assert "the rest were restored too. b was edited since" in notice
    safety = next(each for each in game.call(api.History()).snapshots if each.id[:8] in notice)
    game.restore(safety.id, "files")
    assert texts(game) == EARLIER


def test_repairs_in_both_directions_stay_and_the_unrestored_files_are_named(game, first):
    crash(game, api.Restore(first))
    game.write({"b": "new", "d": "old"})
    assert "Not restored: b, e/f. Restore again" in told(game)
    assert texts(game) == {"b": "new", "c": "old", "d": "old"}


def test_files_deleted_or_renamed_since_do_not_come_back(game, first):
    crash(game, api.Restore(first))
    (game.root / "b").rename(game.root / "renamed")
    (game.root / "d").unlink()
    assert told(game) == f"{PUT_BACK} b, d were edited since, and stay as they are."
    assert texts(game) == {"a": "new", "c": "new", "renamed": "old"}


def test_editor_opened_since_the_crash_has_a_reload_pending(game, first, request):
    crash(game, api.Restore(first))
    request.getfixturevalue("editor")
    told(game)
    assert game.store.catalog.column("select path from reloads order by path") == [b"a", b"b", b"c"]


@pytest.mark.parametrize(
    ("repair", "ending"),
    [({"d": "old"}, "so the rest were restored too."), (WANTED, "so they stay.")],
)
def test_recovery_says_whether_it_had_anything_left_to_restore(game, first, repair, ending):
    crash(game, api.Restore(first))
    game.write(repair)
    assert ending in told(game)
    assert texts(game) == WANTED
    assert game.store.catalog.rows("select key from state where key like 'restore %'") == []


def test_editor_reloads_just_the_files_that_recovery_finishes(game, first, request):
    crash(game, api.Restore(first), moves=0)
    game.write({"d": "old"})
    request.getfixturevalue("editor")
    told(game)
    pending = game.store.catalog.column("select path from reloads order by path")
    assert pending == [b"a", b"b", b"c", b"e/f"]


def test_file_that_is_in_the_way_of_finishing_stays_and_is_named(game, first, monkeypatch):
    crash(game, api.Restore(first))
    game.write({"d": "old"})
    before_call(monkeypatch, "move", "f", lambda: game.write({"e/f": "mine"}))
    assert "e/f was edited since, and stays as it is." in told(game)
    assert texts(game) == WANTED | {"e/f": "mine"}


@posix_only
@pytest.mark.parametrize("since", [{"e/mine": "1"}, {"d": "old"}, {"a": "new", "e/f": "old"}])
def test_folder_that_a_crash_left_private_gets_its_own_mode_if_it_stays(game, first, since):
    crash(game, api.Restore(first), moves=99 if "e/mine" in since else 7)
    (game.root / "e").mkdir(exist_ok=True)
    (game.root / "e").chmod(disk.UNFINISHED_FOLDER)
    game.write(since)
    told(game)
    assert game.tree()["e"] == ("folder", 0o777 & ~current_umask())


@posix_only
def test_mode_that_the_user_gave_a_new_folder_since_the_crash_stays(game, first):
    crash(game, api.Restore(first), moves=99)
    game.write({"e/mine": "1"})
    (game.root / "e").chmod(0o750)
    told(game)
    assert game.tree()["e"] == ("folder", 0o750)


def test_recovery_that_is_cut_off_after_the_staging_was_lost_still_rolls_back(game, first):
    crash(game, api.Restore(first), moves=99)
    shutil.rmtree(game.root / ".flagpost")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        before_call(patch, "move", "c", raising(SystemExit()))
        game.call(api.Status())
    assert told(game).startswith(PUT_BACK)
    assert texts(game) == EARLIER


def test_restore_that_was_cut_off_while_tidying_is_said_to_be_complete(game, first):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Staging, "dispose", raising(SystemExit()))
        game.restore(first)
    assert told(game) == "A restore was interrupted only while tidying up, and is complete."
    assert texts(game) == WANTED


@pytest.mark.parametrize("edited", [False, True])
def test_failed_restore_keeps_its_safety_snapshot_only_if_that_is_the_only_copy(
    game, first, monkeypatch, edited
):
    def fail():
        if edited:
            game.write({"b": "typed over the restored one"})
        raise PermissionError(13, "it is locked")

    before_call(monkeypatch, "move", "d", fail)
    with pytest.raises(flagpost.FlagpostError, match="it is locked"):
        game.restore(first)
    kinds = game.store.catalog.column("select kind from snapshots order by position")
    assert kinds == (["checkpoint", "safety"] if edited else ["checkpoint"])
    assert not list(game.root.glob(".flagpost/*-*"))


@pytest.mark.parametrize(
    ("seconds", "is_ours"), [(100.25, True), (100.5, False), (104, True), (105, False), (97, True)]
)
def test_a_restores_date_is_known_also_after_rounding_to_seconds(seconds, is_ours):
    assert is_dated(int(seconds * 10**9), int(100.25 * 10**9)) == is_ours


def current_umask():
    os.umask(mask := os.umask(0))
    return mask


def test_recovery_in_the_background_is_told_once_even_with_no_conversation(game):
    game.write(WANTED)
    game.call(api.Prepare())
    (snapshot,) = game.call(api.History()).snapshots
    make(game, EARLIER)
    crash(game, api.Restore(snapshot.id, "files"))
    with access.writing(game.local.project, "storing ahead", Task()):
        assert texts(game) == EARLIER
    game.restart()
    game.call(api.Status(probe=True), lambda _event: None)
    assert (game.log(), told(game), told(game)) == ([], PUT_BACK, "")


def test_command_says_what_it_recovered_in_words_and_in_json(game, first, capsys):
    crash(game, api.Restore(first))
    assert run(["--json", "-C", str(game.root), "checkpoint"]) == 0
    printed = capsys.readouterr()
    assert (PUT_BACK in printed.err, json.loads(printed.out)["recovered"]) == (True, [PUT_BACK])
    assert run(["--json", "-C", str(game.root), "checkpoint"]) == 0
    assert "recovered" not in json.loads(capsys.readouterr().out)


def test_command_that_recovers_and_then_fails_does_not_claim_that_nothing_changed(game, first):
    crash(game, api.Restore(first))
    command = ["-C", str(game.root), "restore", "ffffffff", "--yes"]
    assert (run(command), run(command)) == (4, 1)


def test_python_call_warns_of_what_it_recovered(game, first):
    crash(game, api.Restore(first))
    with flagpost.open(game.root) as project, pytest.warns(RuntimeWarning, match=PUT_BACK):
        project.log()


@pytest.mark.slow
def test_hook_that_starts_the_service_is_told_of_its_recovery(game, first):
    crash(game, api.Restore(first))
    begun = client.call(str(game.root), {"type": "BeginTurn", "text": "go", "assistant": "claude"})
    assert (begun["mentions"][0], texts(game)) == (PUT_BACK, EARLIER)


DYING_SERVICE = """
import os, runpy
from flagpost import disk
from flagpost.machine import home
home.private_folder("services")
real = disk.{function}
def dying(path, *more):
    if str(path).endswith({ending!r}):
        os._exit(9)
    return real(path, *more)
disk.{function} = dying
runpy.run_module("flagpost.service", run_name="__main__")
"""


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "ending", "status", "files"),
    [("move", "game/d", 1, EARLIER), ("remove", "old/1", 0, WANTED)],
    ids=["before the commit", "after it"],
)
def test_exit_status_is_true_when_the_service_dies_under_a_restore(
    game, first, capsys, function, ending, status, files
):
    script = DYING_SERVICE.format(function=function, ending=ending)
    with subprocess.Popen([sys.executable, "-c", script, game.root]) as service:
        try:
            eventually(lambda: control.find_running(game.root), 60)
            assert run(["--json", "-C", str(game.root), "restore", first, "--yes"]) == status
        finally:
            service.kill()
    assert (service.returncode, texts(game)) == (9, files)
    result = json.loads(capsys.readouterr().out)
    assert "interrupted" in result["recovered"][0]
    assert status or (result["done"], result["text"], len(result["changes"])) == (True, "first", 5)


@posix_only
def test_turn_whose_end_cannot_be_recorded_exits_with_4(game, monkeypatch):
    def refuse(*_arguments):
        raise flagpost.FlagpostError("The disk has gone.")

    game.checkpoint()
    monkeypatch.setattr("flagpost.operations.turns.send.end_turn", refuse)
    assert run(["-C", str(game.root), "send", "!touch made"]) == 4
    assert "was interrupted. What it changed stays" in told(game)
