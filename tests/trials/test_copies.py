import os
import subprocess
import sys
import threading
import time

import pytest

from flagpost import api, disk
from flagpost.base.processes import is_alive
from flagpost.base.task import Task
from flagpost.errors import Busy, Cancelled, FlagpostError
from flagpost.machine import preferences
from flagpost.timeline import snapshots
from flagpost.trials import copies, godot
from flagpost.trials.running import run
from projects import eventually, posix_only, tree, write

SETTINGS = {"project.godot": "config_version=5\n"}


def lend(game, checkpoint, purpose="play", **options):
    view = game.store.view(snapshots.get(game.store.catalog, checkpoint).manifest)
    return copies.lend(game.local.project, view, Task(), purpose, **options)


def contents(folder):
    return {path: found[2] for path, found in tree(folder).items() if found[0] == "file"}


def test_switching_rewrites_only_what_differs_and_keeps_the_import_cache(game):
    game.write({**SETTINGS, "same": "s", "edited": "1", "spoiled": "ok", "gone/a": "", "kind": ""})
    first = game.checkpoint()
    for name in ("gone/a", "kind"):
        (game.root / name).unlink()
    game.write({"edited": "2", "kind/é": "folder"})
    second = game.checkpoint()
    with lend(game, first) as copy:
        before = {name: (copy.folder / name).stat().st_mtime for name in ("same", "edited")}
        write(copy.folder, {".godot/cache": "c", "spoiled": "no", "litter/b": ""})
        write(copy.user_data, {"save": ""})
    with lend(game, second) as copy:
        assert contents(copy.folder) == contents(game.root) | {".godot/cache": b"c"}
        assert (copy.folder / "same").stat().st_mtime == before["same"]
        assert int((copy.folder / "edited").stat().st_mtime) > int(before["edited"])
        assert (copy.folder / "same").stat().st_nlink == 1
        assert list(copy.user_data.iterdir()) == []


@posix_only
def test_no_link_in_a_copy_leads_out_of_it(game, tmp_path):
    game.write({"art/a": "real"})
    write(tmp_path, {"outside/b": "real"})
    links = {"near": "art", "full": game.root / "art", "out": tmp_path / "outside"}
    for name, target in (links | {"here": ".", "through": "here/.."}).items():
        (game.root / name).symlink_to(target)
    checkpoint = game.checkpoint()
    with lend(game, checkpoint) as copy:
        assert [each.path for each in copy.left_out] == ["out", "through"]
        write(copy.folder, {"full/a": "copy", "out/b": "copy"})
        assert (copy.folder / "near/a").read_text() == "copy"
        (copy.folder / "art").rename(copy.folder / "moved")
        (copy.folder / "art").symlink_to(tmp_path / "outside")
    with lend(game, checkpoint) as copy:
        assert (copy.folder / "near/a").read_text() == "real"
    assert (game.read("art/a"), contents(tmp_path / "outside")) == ("real", {"b": b"real"})


def test_the_add_on_and_hooks_stay_out_of_a_copy(game):
    enabled = '[editor_plugins]\nenabled=PackedStringArray("res://addons/flagpost/plugin.cfg")\n'
    game.write({"hop/project.godot": enabled, "hop/addons/flagpost/plugin.cfg": ""})
    game.write({".codex/hooks.json": "{}"})
    with lend(game, game.checkpoint()) as copy:
        assert contents(copy.folder) == {
            "hop/project.godot": b"[editor_plugins]\nenabled=PackedStringArray()\n"
        }


def test_a_copy_names_what_the_user_excluded_and_no_cache(game):
    game.write({**SETTINGS, ".flagpostignore": "/music/\n", "music/a": "", ".godot/b": ""})
    with lend(game, game.checkpoint()) as copy:
        assert [each.path for each in copy.left_out] == ["music"]


def test_copies_keep_to_their_limit_and_go_when_unused_or_forgotten(game):
    def size():
        return game.call(api.Projects()).projects[0].copies // 100_000

    game.write({"big": bytes(100_000)})
    checkpoint = game.checkpoint()
    preferences.change({"copies.max_gb": 250_000 / 2**30})
    folders = []
    for purpose in ("play", "search", "background"):
        with lend(game, checkpoint, purpose) as copy:
            folders.append(copy.folder)
        then = time.time() - 100 + len(folders)
        os.utime(copy.folder.parent / "index", (then, then))
    assert ([folder.exists() for folder in folders], size()) == ([False, True, True], 2)
    os.utime(folders[1].parent / "index", (1e9, 1e9))
    game.call(api.Sweep())
    assert [folder.exists() for folder in folders] == [False, False, True]
    with lend(game, checkpoint) as copy:
        with pytest.raises(Busy), lend(game, checkpoint, wait=0):
            pass
        game.call(api.RemoveCopies())
        assert [folder.exists() for folder in folders] == [True, False, False]
    preferences.change({"copies.max_gb": 1e-6})
    with pytest.raises(FlagpostError, match=r"copies\.max_gb"), lend(game, checkpoint):
        pass
    game.call(api.Forget(str(game.root)))
    assert not copy.folder.exists()


@pytest.mark.parametrize("ending", ["limit", "cancel"])
def test_a_program_is_ended_with_its_children(game, ending, full_run):
    if ending == "limit" and not full_run:
        pytest.skip("waits for its time limit: run with --slow")
    script = (
        "import subprocess as s, sys, time;"
        "print(s.Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid, flush=True,"
        " file=open('pid', 'w')); time.sleep(99)"
    )
    command, task = [sys.executable, "-c", script], Task()
    with lend(game, game.checkpoint()) as copy:
        file = copy.folder / "pid"

        def cancel_once_started():
            eventually(lambda: file.exists() and file.read_text())
            task.cancel.set()

        if ending == "limit":
            assert run(command, copy, task, seconds=5).status is None
        else:
            threading.Thread(target=cancel_once_started).start()
            with pytest.raises(Cancelled):
                run(command, copy, task)
        assert not is_alive(int(file.read_text()), if_denied=True)


@pytest.mark.slow
def test_a_program_ends_when_the_process_that_runs_it_is_killed(tmp_path):
    game = "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(99)"
    service = (
        "import sys, pathlib; from flagpost.base.task import Task;"
        "from flagpost.trials import copies, running; here = pathlib.Path.cwd();"
        f"running.run([sys.executable, '-c', {game!r}], copies.Copy(here, here, []), Task())"
    )
    file = tmp_path / "pid"
    with subprocess.Popen([sys.executable, "-c", service], cwd=tmp_path) as process:
        try:
            eventually(lambda: file.exists() and file.read_text())
        finally:
            process.kill()
    eventually(lambda: not is_alive(int(file.read_text()), if_denied=True))


def test_cleanup_removes_the_copies_that_are_not_in_use(game):
    game.write({"big": bytes(100_000)})
    checkpoint = game.checkpoint()
    with lend(game, checkpoint, "search") as idle:
        pass
    with lend(game, checkpoint) as playing:
        plan = game.call(api.Cleanup(dry_run=True, copies=True))
        assert (plan.copies // 100_000, idle.folder.exists()) == (1, True)
        assert game.call(api.Cleanup(copies=True)).freed == plan.copies
        assert (idle.folder.exists(), playing.folder.exists()) == (False, True)


def test_consent_is_for_one_project_and_needs_a_real_program(game):
    game.write(SETTINGS)
    with pytest.raises(FlagpostError, match="consent"):
        game.call(api.Play(game.checkpoint()))
    with pytest.raises(FlagpostError, match="one project at a time"):
        game.call(api.SetPreferences({"godot.consent": True}))
    with pytest.raises(FlagpostError, match="not a program"):
        game.call(api.AllowGodot("project.godot"))
    assert not game.call(api.GetGodot()).consent
    assert game.call(api.AllowGodot(f'"{sys.executable}"')).consent
    assert not preferences.load(game.root.parent / "other").godot.consent


def test_the_folder_that_godot_was_unpacked_into_stands_for_it(game, tmp_path):
    folder = tmp_path / "Godot_v4.6-stable_win64.exe"
    write(folder, {folder.name: ""})
    (folder / folder.name).chmod(0o755)
    assert godot.find_program(f"{folder}{os.sep}") == str(folder / folder.name)


def test_a_new_copy_lists_a_folder_no_more_often_for_having_many_files(game, monkeypatch):
    def counting(path, *arguments, **options):
        listed.append(path)
        return list_some(path, *arguments, **options)

    game.write({f"art/{number}": "" for number in range(5)})
    checkpoint, listed, list_some = game.checkpoint(), [], disk.list_some
    monkeypatch.setattr(disk, "list_some", counting)
    with lend(game, checkpoint) as copy:
        assert listed.count(disk.extended(copy.folder / "art")) == 1


def test_a_program_is_given_none_of_the_users_folders(game, tmp_path):
    names = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", *(["APPDATA"] if os.name == "nt" else [])]
    command = [sys.executable, "-S", "-c", f"import os\nfor n in {names}: print(os.environ[n])"]
    mine = {**os.environ, **dict.fromkeys(names, str(tmp_path))}
    with lend(game, game.checkpoint()) as copy:
        folders = run(command, copy, Task(), environment=mine).output.splitlines()
        assert folders == [str(copy.user_data / name.lower()) for name in names]


def test_play_says_what_to_do_with_no_game_or_several(game):
    with pytest.raises(FlagpostError, match="flagpost export"):
        game.call(api.Play(game.checkpoint()))
    game.write({"a/project.godot": "", "b/project.godot": ""})
    with pytest.raises(FlagpostError, match="--game: a, b"):
        game.call(api.Play(game.checkpoint()))
