"""The panel's offer to update an add-on."""

import contextlib

import pytest

import ui_driver as ui
from flagpost import api
from projects import write
from stand_in_editor import StandIn

UPDATE = "Update the Godot add-on"


@pytest.fixture(autouse=True)
def godot_project(root):
    write(root, {"project.godot": "config_version=5\n"})


def install_old(root, service):
    service.call(api.Setup("godot"))
    write(root, {"addons/flagpost/plugin.gd": "old"})


def test_update_is_offered_despite_an_earlier_no_and_after_not_now(root, open_panel, service):
    ui.click(open_panel(), "No thanks")
    install_old(root, service)
    ui.click(panel := open_panel(), "Not now")
    ui.send(panel, "a note")
    ui.until(lambda: "1 checkpoint" in ui.texts(panel))
    assert not ui.named(panel, UPDATE)
    ui.pick_from_panel_menu(panel, "Set up engine and assistants…")
    ui.until(lambda: ui.named(ui.dialog(panel), UPDATE))
    ui.click(panel := open_panel(), UPDATE)
    ui.until(lambda: "The Godot add-on is updated." in ui.texts(panel))
    assert service.call(api.Setup("godot")).changed == []


def test_open_editor_is_to_be_reopened_until_it_has_been(root, open_panel, service):
    install_old(root, service)
    with contextlib.closing(StandIn(root, "Godot")):
        ui.click(panel := open_panel(), UPDATE)
        ui.until(lambda: "Godot is still running the old add-on" in ui.texts(panel))
    with contextlib.closing(StandIn(root, "Godot")):
        ui.until(lambda: "Stand-in" in ui.texts(panel) and "add-on" not in ui.texts(panel))


def test_newer_add_on_is_not_offered_a_downgrade(root, open_panel, service):
    service.call(api.Setup("godot"))
    write(root, {"addons/flagpost/plugin.cfg": 'version="100"\n'})
    panel = open_panel()
    ui.until(lambda: "is from a newer Flagpost" in ui.texts(panel))
    assert not ui.named(panel, UPDATE)
