"""The picker with an agent that has options, and wants a sign-in."""

import pytest
from PySide6.QtWidgets import QMenu

import ui_driver as ui
from configurable_agent import use_configurable_agent


def submenu_item(panel, title, item):
    submenu = ui.until(lambda: ui.menu_items(panel).get(title)).menu()
    return next(action for action in submenu.actions() if action.text() == item)


@pytest.mark.slow
def test_user_signs_in_and_picks_a_model_and_a_switch(root, open_panel):
    use_configurable_agent("locked")
    panel = open_panel()
    ui.until(lambda: ui.composer(panel).placeholderText().startswith("Ask"))
    ui.click(panel, "Mode")
    ui.until(lambda: "choose Sign in" in ui.texts(panel))
    ui.click(panel, "Custom")
    submenu_item(panel, "Sign in", "With a browser").trigger()
    ui.visible(panel, QMenu)[-1].close()
    ui.until(lambda: "Mode: Careful" in ui.texts(panel))
    assert "choose Sign in" not in ui.texts(panel)

    ui.click(panel, "Mode: Careful")
    submenu_item(panel, "Model: Small", "Large").trigger()
    ui.pick(panel, "Fast")
    ui.click(panel, "Mode: Careful")
    ui.until(lambda: ui.menu_items(panel)["Fast"].isChecked())
    ui.pick(panel, "Bold")
    ui.until(lambda: "Mode: Bold" in ui.texts(panel))
    assert ui.named(ui.send(panel, "options"), "Reply")[0].toPlainText() == "bold large True"
