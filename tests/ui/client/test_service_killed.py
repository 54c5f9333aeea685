"""The service is killed outright while the panel is open."""

import contextlib

import psutil
from PySide6.QtTest import QTest

import ui_driver as ui
from flagpost import api
from flagpost.service import control
from flagpost_ui.client.bridge import Bridge
from projects import tree
from shell_scripts import wait_until_exists
from stand_in_editor import StandIn


def kill_service(root):
    psutil.Process(pid := control.find_running(root).pid).kill()
    ui.until(lambda: not (service := control.find_running(root)) or service.pid != pid)


def restore(panel, row):
    ui.click(ui.click_flag(panel, row), "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)


def test_the_panel_restores_and_undoes_across_kills_of_an_idle_service(panel, root, service):
    earlier = tree(root)
    row = ui.send(panel, "!echo 350 > player.gd; rm cave.tscn")
    later = tree(root)
    kill_service(root)
    restore(panel, row)
    assert tree(root) == earlier
    kill_service(root)
    ui.click(panel, "Undo restore")
    ui.click(ui.dialog(panel), "Undo restore")
    ui.until(lambda: ui.rows(panel) and not panel.busy)
    assert tree(root) == later
    assert service.call(api.Verify()).problems == []


def test_a_turn_whose_service_is_killed_ends_and_can_be_restored(panel, root, service, tmp_path):
    earlier, over = tree(root), tmp_path / "over"
    ui.submit(panel, f"!rm cave.tscn; echo x > boss.gd; {wait_until_exists(over)}")
    try:
        ui.until((root / "boss.gd").exists)
        kill_service(root)
        ui.until(lambda: "ended unexpectedly" in ui.texts(panel))
    finally:
        over.touch()
    ui.until(lambda: not panel.busy and [r.message.outcome for r in ui.rows(panel)] == ["failed"])
    restore(panel, ui.rows(panel)[0])
    assert tree(root) == earlier
    assert service.call(api.Verify()).problems == []


def test_the_problem_goes_once_the_watch_is_back(root, open_panel):
    with contextlib.closing(StandIn(root)) as editor:
        panel = open_panel()
        ui.until(lambda: "Stand-in" in ui.texts(panel))
        editor.behave("hang", "unsaved")  # so the panel's next question is open at the kill
        panel.findChild(Bridge).pushed.emit(api.Invalidated("status"))
        QTest.qWait(300)
        psutil.Process(control.find_running(root).pid).kill()
        ui.until(lambda: "ended unexpectedly" in ui.texts(panel))
        ui.until(lambda: "ended unexpectedly" not in ui.texts(panel))


def test_a_window_says_what_was_recovered_before_it_opened(game, open_panel):
    game.checkpoint()
    row = {"id": "cut off", "safety": "0123456789", "source": "", "steps": b"?"}
    game.store.catalog.insert("journal", **row)
    game.call(api.Status())
    panel = open_panel()
    ui.until(lambda: "A restore was interrupted" in ui.texts(panel))
