"""The whole window, with the real service. Most are the ways an open editor undoes a restore."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtCore import Qt

import flagpost
from flagpost import api
from flagpost.machine.home import data_folder
from flagpost.service.remote import Remote
from shell_scripts import wait_until_exists
from ui_driver import send


def announcements():
    return list((data_folder() / "editors").glob("*.json"))


@pytest.fixture
def desk(window_desk):
    window_desk.qtbot.waitUntil(lambda: bool(announcements()))
    return window_desk


@pytest.fixture
def call(desk, root):
    """Run a verb of the Python API as another program would, while the window stays alive."""

    def run(verb, *args):
        with flagpost.open(root) as project:
            return getattr(project, verb)(*args)

    with ThreadPoolExecutor(1) as pool:
        yield lambda verb, *args: desk.result(pool.submit(run, verb, *args))


def save_all(window, desk):
    desk.save(*window.tabs.pages())
    assert not desk.boxes()


def test_save_all_after_a_restore_leaves_the_checkpoint_on_disk(window, desk, call, root):
    background, front = desk.open("a.tscn", b"a\n"), desk.open("b.tscn", b"b\n")
    turn = call("send", "!echo one > a.tscn; echo two > b.tscn")
    assert (background.edit.body(), front.edit.body()) == ("one\n", "two\n")
    call("restore", turn.id)
    save_all(window, desk)
    assert (background.edit.body(), front.edit.body()) == ("a\n", "b\n")
    assert ((root / "a.tscn").read_bytes(), (root / "b.tscn").read_bytes()) == (b"a\n", b"b\n")
    assert not front.edit.isReadOnly()


def test_undo_brings_back_typing_that_a_restore_replaced(desk, call):
    page = desk.open("a.gd", b"a\n")
    note = call("checkpoint", "before")
    desk.type(page, "typed ")
    call("restore", note.id)
    assert (page.edit.body(), page.unsaved) == ("a\n", False)
    call("undo_restore")
    assert (page.edit.body(), page.unsaved) == ("typed a\n", False)


def test_tab_of_a_removed_file_closes_and_the_tree_follows(window, desk, call, root):
    turn = call("send", "!mkdir new; echo a > new/a.gd")
    desk.qtbot.waitUntil(lambda: "new" in window.tree.rows)
    desk.type(desk.open("new/a.gd"), "x")
    call("restore", turn.id)
    call("checkpoint", "saves everything")
    assert desk.tabs.count() == 0
    assert not (root / "new").exists()
    desk.qtbot.waitUntil(lambda: "new" not in window.tree.rows)


def test_stale_clean_tab_is_not_saved_over_a_newer_file(desk, call, root):
    desk.open("a.gd", b"a\n")
    (root / "a.gd").write_bytes(b"newer\n")
    call("checkpoint", "saves everything")
    assert (root / "a.gd").read_bytes() == b"newer\n"


@pytest.mark.parametrize(("keep", "kept"), [("editor", "mine a\n"), ("disk", "theirs\n")])
def test_user_picks_a_side_when_a_turn_changes_an_unsaved_tab(desk, root, tmp_path, keep, kept):
    page = desk.open("a.gd", b"a\n")
    started, go = tmp_path / "started", tmp_path / "go"

    def turn():
        with flagpost.open(root) as project:
            wait = f"echo x > '{started}'; {wait_until_exists(go)}"
            project.send(f"!{wait}; echo theirs > a.gd")

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(turn)
        try:
            desk.qtbot.waitUntil(started.exists, timeout=60_000)
            desk.type(page, "mine ")
        finally:
            go.touch()
        desk.result(running)
        assert (page.edit.body(), page.unsaved) == ("mine a\n", True)
        assert (root / "a.gd").read_text() == "theirs\n"
        desk.result(pool.submit(Remote(root).call, api.PickSide("a.gd", keep)))
    assert (page.edit.body(), page.unsaved, (root / "a.gd").read_text()) == (kept, False, kept)


def test_shortcuts_save_and_close_the_tab(window, desk, root):
    page = desk.open("a.gd", b"a")
    window.activateWindow()
    desk.qtbot.waitUntil(window.isActiveWindow)
    desk.type(page, "x")
    assert window.isWindowModified()
    desk.qtbot.keyClick(page.edit, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    desk.settle()
    assert (root / "a.gd").read_bytes() == b"xa"
    desk.qtbot.keyClick(page.edit, Qt.Key.Key_W, Qt.KeyboardModifier.ControlModifier)
    assert not window.tabs.isVisible()


def test_closing_the_window_asks_about_unsaved_edits(window, desk, root):
    desk.type(desk.open("a.gd", b"a"), "x")
    desk.qtbot.waitUntil(lambda: not window.panel.busy, timeout=60_000)
    window.close()
    desk.answer("Cancel")
    assert window.isVisible()
    window.close()
    desk.answer("Save")
    desk.qtbot.waitUntil(lambda: not window.isVisible())
    assert (root / "a.gd").read_bytes() == b"xa"
    assert not announcements()


def test_closing_the_window_asks_while_the_panel_is_busy(window, desk):
    send(window.panel, "the project is open")
    window.panel.checkpoint_now()
    window.close()
    assert "still working" in desk.answer("Cancel")
    assert window.isVisible()


def test_edits_are_set_aside_when_nobody_can_be_asked(window, desk, root):
    desk.type(desk.open("scripts/a.gd", b"a\r\n"), "x")
    window.shutdown()
    assert (window.tabs.back_up_unsaved() / "scripts/a.gd").read_bytes() == b"xa\r\n"
    assert (root / "scripts/a.gd").read_bytes() == b"a\r\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_the_program_cleanly(qtbot, root, number):
    command = [sys.executable, "-m", "flagpost_ui", os.fspath(root), "--demo"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            qtbot.waitUntil(lambda: bool(announcements()), timeout=60_000)
            process.send_signal(number)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, announcements()) == (0, [])
    assert "Traceback" not in errors


@pytest.mark.slow
def test_folder_chosen_from_outside_gets_its_first_checkpoint(qtbot, root):
    (root / "a.gd").write_text("a")
    command = [sys.executable, "-m", "flagpost_ui", "--choose", os.path.join(root, ".")]
    with subprocess.Popen(command) as process:
        try:
            qtbot.waitUntil(lambda: bool(announcements()), timeout=120_000)
            qtbot.waitUntil(lambda: bool(Remote(root).call(api.Log()).messages), timeout=120_000)
        finally:
            process.kill()
    assert [message.kind for message in Remote(root).call(api.Log()).messages] == ["note"]


def test_undoing_a_turn_keeps_what_a_tab_saved_during_it(window, desk, call, root, qtbot):
    page = desk.open("a.gd", b"a\n")
    service = Remote(root)
    with ThreadPoolExecutor(1) as pool:

        def ask(request):
            return desk.result(pool.submit(service.call, request))

        turn = ask(api.BeginTurn("jump", "test", pid=os.getpid())).id
        (root / "b.gd").write_text("the turn's")
        desk.type(page, "mine ")
        desk.save(page)
        qtbot.waitUntil(lambda: ask(api.Versions("a.gd")).versions[-1].origin == "user")
        ask(api.EndTurn("test", id=turn))
    call("undo_turn", turn)
    assert (root / "a.gd").read_bytes() == b"mine a\n"
    assert not (root / "b.gd").exists()
