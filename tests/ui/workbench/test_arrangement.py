"""The panel alone, and moving between the window's parts by keyboard."""

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

import ui_driver as ui
from flagpost.base.values import Part
from flagpost_ui.panel.transcript.feed import Feed
from flagpost_ui.review.files import FileList
from flagpost_ui.workbench.window import Workbench

CONTROL = Qt.KeyboardModifier.ControlModifier


def check_link_shows_versions(window, row):
    window.findChild(Feed).blockSignals(True)  # or a refresh would bring the stored reply back
    row.show_message(replace(row.message, reply=[Part("text", "See `b.gd:1` now")]))
    (view,) = ui.until(lambda: ui.named(row, "Reply"))
    ui.pump()
    place = view.cursorRect(view.document().find("b.g")).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    versions = ui.dialog(window)
    ui.until(lambda: "Versions of b.gd" in ui.texts(versions))
    versions.close()


def test_panel_only_is_remembered_and_stays_put_to_show_a_diff(window, root):
    (root / "a.gd").write_text("a")
    ui.pump()
    width = window.panel.width()
    window.arrangement.panel_only.trigger()
    ui.until(lambda: window.width() == window.panel.width() == width)
    window.shutdown()
    again = Workbench(root)
    try:
        again.show()
        ui.until(lambda: again.width() == again.panel.width() == width)
        row = ui.send(again.panel, "!echo 1 > a.gd; echo 2 > b.gd")
        place = again.geometry()
        ui.click(row, "b.gd")
        files = (review := ui.dialog(again)).findChild(FileList)
        assert ui.until(files.current).path == "b.gd"
        assert again.geometry() == place and not again.tabs.pages()
        review.close()
        check_link_shows_versions(again, row)
        assert again.geometry() == place and not again.tabs.pages()
        again.arrangement.panel_only.trigger()
        ui.click(row, "b.gd")
        ui.until(lambda: again.tabs.isVisible() and again.tree.isVisible())
        assert not ui.visible(again, QDialog)
        assert again.width() > width
    finally:
        ui.close(again)


def test_keys_lead_out_of_a_text_tab_which_keeps_tab_for_itself(window, window_desk):
    page = window_desk.open("a.gd", b"a")
    window.activateWindow()
    ui.until(window.isActiveWindow)
    for key, target in (
        (Qt.Key.Key_3, ui.composer(window.panel)),
        (Qt.Key.Key_1, window.tree),
        (Qt.Key.Key_2, page.edit),
    ):
        ui.press(key, modifier=CONTROL)
        assert target.hasFocus()
