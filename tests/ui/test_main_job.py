"""The main job, from the window to the disk and back."""

import sys

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

import ui_driver as ui
from flagpost.editors.client import open_editors
from flagpost.service import control
from flagpost_ui.workbench.window import Workbench
from projects import tree, write


def open_window(root):
    window = Workbench(root)
    window.show()
    ui.until(lambda: open_editors(root))
    window.tabs.open("player.gd")
    return window, ui.until(lambda: window.tabs.jobs.idle and window.tabs.current())


@pytest.mark.fresh_processes
def test_save_checkpoint_flag_confirm_restore_archive_and_undo(root, trash):
    write(root, {"player.gd": "speed = 200\n", "levels/cave.tscn": b"\x00cave\xff"})
    window, tab = open_window(root)
    panel = window.panel
    QTest.keyClicks(tab.edit, "var ")
    assert (root / "player.gd").read_text() == "speed = 200\n"
    earlier = tree(root)
    earlier["player.gd"] = (*earlier["player.gd"][:2], b"var speed = 200\n")

    prompt = "!echo jump >> player.gd; echo boo > ghost.gd; rm levels/cave.tscn"
    row = ui.send(panel, prompt)
    ui.send(panel, "a later note")
    later = tree(root)
    assert (tab.unsaved, tab.edit.body()) == (False, "var speed = 200\njump\n")

    confirmation = ui.click_flag(panel, row)
    listed = "\n".join(ui.plan_lines(confirmation))
    assert all(name in listed for name in ("player.gd", "ghost.gd", "levels/cave.tscn"))
    ui.click(confirmation, "Cancel")
    ui.until(lambda: not panel.busy)
    assert tree(root) == later
    assert not any(each.message.archived for each in ui.rows(panel))

    ui.click(ui.click_flag(panel, row), "Restore")
    ui.until(lambda: not panel.busy and not ui.rows(panel))
    assert tree(root) == earlier
    assert tab.edit.body() == "var speed = 200\n"
    assert ui.composer(panel).toPlainText() == prompt
    if sys.platform == "linux":
        assert (trash / "ghost.gd").read_text() == "boo\n"

    (fold,) = [b for b in ui.visible(panel, QAbstractButton) if "archived" in b.accessibleName()]
    fold.click()
    archived = ui.until(lambda: ui.rows(panel))
    assert [each.message.text for each in archived] == [prompt, "a later note"]
    for each in archived:
        ui.wait_for_flag(each, "archived")
        assert not each.flag.isEnabled()
        assert all(
            title.startswith(("Copy", "Review", "Play"))
            for title, on in ui.menu_of(each).items()
            if on
        )

    ui.close(window)
    assert control.stop(root)
    window, tab = open_window(root)
    panel = window.panel
    ui.click(panel, "Undo restore")
    ui.click(ui.dialog(panel), "Undo restore")
    ui.until(lambda: not panel.busy and len(ui.rows(panel)) == 2)
    assert tree(root) == later
    assert tab.edit.body() == "var speed = 200\njump\n"
    assert not any(each.message.archived for each in ui.rows(panel))
    ui.wait_for_flag(ui.rows(panel)[0], "available")
    ui.close(window)
    control.stop(root)
