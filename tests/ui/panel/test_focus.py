"""Where the keyboard is, and where Tab takes it."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ui_driver as ui
from flagpost_ui.panel.banners.turn_elsewhere import TurnElsewhere


def start_typing(panel):
    panel.activateWindow()
    ui.composer(panel).setFocus()
    ui.until(ui.composer(panel).hasFocus)


def test_tab_goes_back_through_a_message_as_it_is_read(panel, root):
    row = ui.send(panel, "!echo 1 > new.gd")
    ui.wait_for_flag(row, "available")
    start_typing(panel)
    names = []
    for _ in range(20):
        ui.press(Qt.Key.Key_Backtab)
        if row.isAncestorOf(focused := QApplication.focusWidget()):
            names.append(focused.accessibleName())
        if row.flag.hasFocus():
            break
    assert names == ["new.gd", "Review", "1 file", "Message menu", "Restore to before this message"]


def test_a_click_in_the_conversation_does_not_end_the_typing(panel):
    row = ui.send(panel, "!echo 1 > new.gd")
    start_typing(panel)
    fold = ui.named(row, "1 file")[0]
    QTest.mouseClick(
        panel.windowHandle(), Qt.MouseButton.LeftButton, pos=fold.mapTo(panel, fold.rect().center())
    )
    assert not fold.isChecked() and ui.composer(panel).hasFocus()


def test_the_keyboard_returns_to_the_message_when_its_control_goes(panel):
    ui.send(panel, "a note")  # so that the service is running
    start_typing(panel)
    banner = panel.findChild(TurnElsewhere)
    banner.say("A remark", [("Fine", lambda: None), ("Also fine", lambda: None)])
    for button in (*ui.named(panel, "Fine"), *ui.named(panel, "Checkpoint now")):
        ui.until(button.isEnabled)
        button.setFocus()
        ui.press(Qt.Key.Key_Space)
        ui.until(ui.composer(panel).hasFocus, 5)


def test_typing_never_shifts_the_message_sideways(panel):
    edit = ui.composer(panel)
    QTest.keyClicks(edit, "wide" + " " * 200 + "words")
    assert edit.horizontalScrollBar().value() == 0
