import sys

import pytest
from PySide6.QtCore import Qt

import ui_driver as ui
from dialog_driver import pick_folder
from flagpost.machine import registry
from flagpost_ui.workbench.start import StartPage
from projects import tree, write


@pytest.fixture
def start(qtbot, home, monkeypatch):
    """Shows a start page. The list gets each window that it gives way to."""
    monkeypatch.setenv("APPDATA", str(home / ".config"))
    pages, windows = [], []

    def show():
        pages.append(page := StartPage())
        page.replaced.connect(windows.append)
        page.show()
        page.activateWindow()
        return page

    yield show, windows
    for held in (pages, windows):
        while held:
            ui.close(held.pop())


def test_a_folder_leads_to_its_first_checkpoint_and_later_opens_with_enter(start, root, home):
    show, windows = start
    write(root, {"project.godot": "", "player.gd": "speed = 200"})
    before, page = tree(root), show()
    ui.click(page, "Choose your game's folder")
    pick_folder(page, home)
    ui.until(lambda: "name the game's own folder" in ui.texts(page))
    ui.click(page, "Choose your game's folder")
    pick_folder(page, root)
    (row,) = ui.until(lambda: windows and ui.rows(windows[0].panel))
    ui.wait_for_flag(row, "unchanged")
    assert (page.isVisible(), tree(root)) == (False, before)
    ui.close(windows.pop())

    page = show()
    ui.until(page.isActiveWindow)
    ui.press(Qt.Key.Key_Return)
    ui.until(lambda: windows and ui.rows(windows[0].panel))
    assert (windows[0].root, windows[0].panel.busy, len(ui.rows(windows[0].panel))) == (
        root,
        False,
        1,
    )


@pytest.mark.skipif(sys.platform == "darwin", reason="its list is elsewhere")
def test_a_listed_game_is_untouched_until_opened_and_then_offers_its_engine(start, root, home):
    show, windows = start
    write(root, {"project.godot": "config_version=5\n"})
    write(home, {".config/godot/projects.cfg": f"[{root.as_posix()}]\n"})
    page = show()
    ui.until(lambda: ui.named(page, "Open"))
    assert not registry.records()
    ui.click(page, "Open")
    ui.click(ui.dialog(ui.until(lambda: windows)[0].panel), "Set up Godot")
    ui.until((root / "addons/flagpost/plugin.cfg").exists)
    ui.until(lambda: ui.rows(windows[0].panel))


def test_the_sample_game_opens_with_its_buttons(start):
    show, windows = start
    ui.click(show(), "Try the sample game")
    ui.click(ui.until(lambda: windows)[0], "Delete the last level")
    ui.until(lambda: len(list(windows[0].root.glob("levels/*"))) == 2)


def test_a_notice_from_the_download_is_shown_as_typed(qtbot):
    page = StartPage(notice := "The hooks in <b>a game</b> now run this Flagpost.")
    page.show()
    assert notice in ui.texts(page)
    ui.close(page)
