import io

import pytest
from PIL import Image
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import ui_driver as ui
from flagpost import api
from flagpost.service import control
from flagpost_ui.dialogs.confirm import ConfirmDialog
from flagpost_ui.review.files import FileList
from flagpost_ui.versions.deleted import DeletedFilesDialog
from flagpost_ui.versions.strip import Strip
from flagpost_ui.versions.window import VersionsDialog
from flagpost_ui.widgets.lists import Table
from flagpost_ui.workbench.window import Workbench
from projects import write


def turn(service, prompt, change):
    begun = service.call(api.BeginTurn(prompt, "test"))
    change()
    service.call(api.EndTurn("test", id=begun.id))


def picture(colour):
    data = io.BytesIO()
    Image.new("RGB", (64, 64), colour).save(data, "PNG")
    return data.getvalue()


def opened(panel, kind):
    return ui.until(lambda: ui.visible(panel, kind))[0]


def listed(dialog):
    table = dialog.findChild(Table)
    return [table.topLevelItem(row).text(0) for row in range(table.topLevelItemCount())]


def ask_for_versions(panel, surface, position):
    """Right-clicks, and returns the dialog once it lists something."""
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(
        surface, QContextMenuEvent(reason, position, surface.mapToGlobal(position))
    )
    ui.pick(surface.window(), "Versions of this file…")
    dialog = opened(panel, VersionsDialog)
    ui.until(lambda: listed(dialog))
    return dialog


def confirm(panel):
    ui.click(opened(panel, ConfirmDialog), "Restore")
    ui.until(lambda: not panel.busy and ui.named(panel, "Undo restore"))


def test_a_version_from_before_a_move_is_restored_under_todays_name(root, service, open_panel):
    write(root, {"a.gd": "speed = 200\n", "other": "1"})
    turn(service, "<b>faster</b>", lambda: write(root, {"a.gd": "speed = 350\n", "other": "2"}))
    turn(service, "rename", lambda: (root / "a.gd").rename(root / "b.gd"))
    panel = open_panel()
    ui.until(lambda: len(ui.named(panel, "Review")) == 2)
    ui.click(ui.rows(panel)[-1], "Review")
    review = ui.dialog(panel)
    files = review.findChild(FileList)
    ui.until(files.current)
    position = files.visualRect(files.currentIndex()).center()
    dialog = ask_for_versions(panel, files.viewport(), position)
    assert listed(dialog) == ["rename", "<b>faster</b>", "The oldest version"]

    dialog.findChild(Table).choose(2)
    ui.until(lambda: "12 bytes" in ui.texts(dialog))
    ui.click(dialog, "Restore this version")
    confirm(panel)
    assert not review.isVisible()
    assert ((root / "b.gd").read_text(), (root / "other").read_text()) == ("speed = 200\n", "2")
    assert not (root / "a.gd").exists()


@pytest.mark.slow
def test_a_deleted_image_is_found_seen_as_thumbnails_and_brought_back(root, service, open_panel):
    write(root, {"art/Boss.png": picture("red"), "notes": "n"})
    turn(service, "blue", lambda: write(root, {"art/Boss.png": picture("blue")}))
    turn(service, "tidy", lambda: [(root / name).unlink() for name in ("art/Boss.png", "notes")])
    panel = open_panel()
    ui.pick_from_panel_menu(panel, "Deleted files…")
    deleted = opened(panel, DeletedFilesDialog)
    ui.until(lambda: listed(deleted) == ["art/Boss.png", "notes"])
    QTest.keyClicks(deleted.findChild(QLineEdit), "boss")
    ui.until(lambda: listed(deleted) == ["art/Boss.png"])

    ui.click(deleted, "Versions")
    dialog = opened(panel, VersionsDialog)
    strip = dialog.findChild(Strip)

    def colours():
        images = [strip.item(row).icon().pixmap(72).toImage() for row in range(strip.count())]
        return [image.pixelColor(image.rect().center()).name() for image in images]

    ui.until(lambda: colours()[1:] == ["#0000ff", "#ff0000"])
    strip.setCurrentRow(2)
    assert dialog.findChild(Table).row() == 2
    ui.click(dialog, "Close")
    ui.click(deleted, "Bring it back")
    confirm(panel)
    assert (root / "art/Boss.png").read_bytes() == picture("blue")
    assert not (root / "notes").exists()


@pytest.mark.slow
def test_the_tree_a_tab_and_a_turns_changes_each_offer_the_versions(root, service, qtbot):
    write(root, {"a.gd": "1"})
    turn(service, "two", lambda: write(root, {"a.gd": "2"}))
    window = Workbench(root)
    qtbot.addWidget(window, before_close_func=Workbench.shutdown)
    window.show()
    window.tabs.open("a.gd")
    tree, bar, panel = window.tree, window.tabs.tabBar(), window.panel
    ui.until(lambda: bar.count() and tree.topLevelItemCount())
    (change,) = ui.until(lambda: ui.named(panel, "a.gd"))
    for surface, area in (
        (tree.viewport(), tree.visualItemRect(tree.topLevelItem(0))),
        (bar, bar.tabRect(0)),
        (change, change.rect()),
    ):
        dialog = ask_for_versions(panel, surface, area.center())
        assert listed(dialog) == ["two", "The oldest version"]
        ui.click(dialog, "Close")
    control.stop(root)
