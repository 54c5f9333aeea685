"""The View and Help menus."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QApplication

import ui_driver as ui
from flagpost_ui import saved_state
from flagpost_ui.widgets import theme
from flagpost_ui.workbench import appearance

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture(autouse=True)
def reset_look(qapp):
    font = qapp.font()

    def reset():
        qapp.setFont(font)
        qapp.styleHints().unsetColorScheme()
        qapp.setPalette(QPalette())

    yield reset
    reset()


def choose(window, title):
    (action,) = [each for each in window.findChildren(QAction) if each.text() == title]
    action.trigger()
    ui.pump()


@pytest.mark.slow
def test_choices_apply_at_once_and_are_remembered(window, reset_look):
    system = window.palette().window().color()
    parts = ui.composer(window.panel), ui.named(window, "Checkpoint now")[0]
    sizes = [part.font().pointSizeF() for part in parts]
    window.activateWindow()
    ui.until(window.isActiveWindow)
    ui.press(Qt.Key.Key_Equal, Qt.Key.Key_Equal, modifier=CONTROL)
    ui.pump()
    assert [part.font().pointSizeF() for part in parts] == pytest.approx([1.25 * s for s in sizes])

    ui.press(Qt.Key.Key_F1)
    keys = ui.dialog(window)
    assert {"New Conversation", "Keep on Top", "Send"} <= set(ui.texts(keys).splitlines())
    keys.reject()

    choose(window, "&Dark")
    assert theme.is_dark(window.panel.palette())
    reset_look()
    appearance.apply_saved()
    assert theme.is_dark(QApplication.palette())
    assert QApplication.font().pointSizeF() == pytest.approx(1.25 * sizes[0])
    choose(window, "&System")
    assert window.palette().window().color() == system

    choose(window, "Keep on T&op")
    assert window.isVisible() and window.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    assert saved_state.view_choice("on-top") == "yes"


def test_choices_edited_by_hand_are_passed_over(qapp):
    font, palette = qapp.font(), qapp.palette()
    saved_state.save_view_choice("text-size", "huge")
    saved_state.save_view_choice("scheme", "pink")
    appearance.apply_saved()
    assert (qapp.font(), qapp.palette()) == (font, palette)
