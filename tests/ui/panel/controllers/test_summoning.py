"""What the panel does for a flag that was clicked in an engine's dock."""

from PySide6.QtWidgets import QDialog

import ui_driver as ui
from flagpost import api
from flagpost.service import control
from projects import write


def summon(root, message):
    ui.until(lambda: control.summon(root, message))


def test_flag_asks_even_after_dont_ask_again_and_shows_its_conversation(panel, root, service):
    service.call(api.SetPreferences({"restore.confirm": False}))
    ui.send(panel, "in the panel")
    elsewhere = service.call(api.Checkpoint("in a terminal", "new"))
    write(root, {"later": "1"})
    summon(root, elsewhere.id)
    confirmation = ui.dialog(panel)
    assert "in a terminal" in ui.texts(confirmation)
    assert (root / "later").exists()
    ui.click(confirmation, "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    assert not (root / "later").exists()


def test_second_flag_takes_the_place_of_the_waiting_confirmation(panel, root):
    first, second = (ui.send(panel, text).message.id for text in ("first note", "second note"))
    write(root, {"later": "1"})
    summon(root, first)
    assert "first note" in ui.texts(ui.dialog(panel))
    summon(root, second)
    ui.until(lambda: "second note" in ui.texts(ui.dialog(panel)))
    assert len(ui.visible(panel, QDialog)) == 1


def test_message_that_has_gone_is_an_error_and_a_minimized_window_comes_back(panel, root):
    panel.showMinimized()
    summon(root, "0123")
    ui.until(lambda: "No message or snapshot has the ID" in ui.texts(panel))
    assert not panel.isMinimized()
