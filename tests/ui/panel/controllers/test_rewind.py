from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from flagpost.api import Log, SetPreferences
from ui_driver import (
    choose,
    click,
    composer,
    dialog,
    named,
    press,
    rows,
    send,
    submit,
    texts,
    until,
)

Key = Qt.Key


def test_the_rewind_menu_works_from_the_keyboard_alone(panel, root, service):
    send(panel, "first")
    (root / "player.gd").write_text("speed = 350\n")
    send(panel, "second")
    (root / "boss.gd").write_text("x")
    composer(panel).setFocus()
    press(Key.Key_Escape, Key.Key_Escape)
    menu = dialog(panel)
    until(lambda: "1 file would change" in texts(menu))
    press(Key.Key_Down, Key.Key_Up, Key.Key_Down)
    until(lambda: "2 files would change" in texts(menu))
    press(Key.Key_Right)
    assert named(menu, "Files only")[0].isChecked()
    press(Key.Key_Return)
    go = named(dialog(panel), "Restore")[0]
    until(dialog(panel).isActiveWindow)
    until(lambda: go.hasFocus() or press(Key.Key_Tab))
    press(Key.Key_Return)
    until(lambda: named(panel, "Undo restore") and not panel.busy)
    assert (root / "player.gd").read_text() == "speed = 200\n" and not (root / "boss.gd").exists()
    assert not any(message.archived for message in service.call(Log()).messages)

    choose(rows(panel)[0], "Rewind…")
    until(lambda: "No file would change" in texts(menu))
    assert named(menu, "Messages")[0].currentItem().text(0) == "first"


def test_with_checkpoints_off_only_the_conversation_can_be_rewound(panel, service):
    service.call(SetPreferences({"checkpoints.enabled": False}))
    send(panel, "a thought")
    submit(panel, "/rewind")
    menu = dialog(panel)
    until(lambda: "no checkpoint" in texts(menu).lower())
    for mode in ("Files and conversation", "Files only"):
        (radio,) = named(menu, mode)
        assert not radio.isEnabled() and "no checkpoint" in radio.toolTip().lower()
    click(menu, "Rewind")
    click(dialog(panel), "Restore")
    until(lambda: named(panel, "1 archived message") and not panel.busy)
    assert composer(panel).toPlainText() == "a thought"
    for _ in range(2):
        QTest.keyClick(composer(panel), Key.Key_Escape)
    assert not menu.isVisible()
