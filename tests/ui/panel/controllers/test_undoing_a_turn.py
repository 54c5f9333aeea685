from ui_driver import choose, click, dialog, menu_of, named, plan_lines, rows, send, texts, until

UNDO = "Undo only this turn…"


def test_a_turn_is_undone_from_its_menu_after_a_side_is_picked(panel, root):
    bad = send(panel, "!echo 350 > player.gd; echo x > boss.gd")
    send(panel, "!echo 400 > player.gd; echo y > door.gd")
    assert UNDO not in menu_of(send(panel, "a note"))
    choose(bad, UNDO)
    confirmation = dialog(panel)
    assert "Later turns and your own edits stay. 1 message will be archived." in texts(confirmation)
    assert not named(confirmation, "Keep my edits")
    assert not named(confirmation, "Undo turn")[0].isEnabled()
    click(confirmation, "All as now")
    until(named(confirmation, "Undo turn")[0].isEnabled)
    assert plan_lines(confirmation) == ["Go to the trash (1)", "boss.gd"]
    click(confirmation, "Undo turn")
    until(lambda: "Turn undone" in texts(panel) and len(rows(panel)) == 2)
    assert "1 archived message" in texts(panel)
    assert {path.name for path in root.glob("*.gd")} == {"player.gd", "door.gd"}
    assert (root / "player.gd").read_text() == "400\n"
    click(panel, "Undo restore")
    click(dialog(panel), "Undo restore")
    until(lambda: len(rows(panel)) == 3)
    assert (root / "boss.gd").exists()
