"""What the panel says about editors and engines."""

import contextlib

import pytest
from PySide6.QtWidgets import QDialog

import ui_driver as ui
from flagpost import api
from projects import write
from stand_in_editor import StandIn

GODOT = {"project.godot": "config_version=5\n"}
UNITY = {"ProjectSettings/ProjectVersion.txt": "m_EditorVersion: 2022.3.1f1\n"}
REMINDER = "reload it without saving"


def restored(panel):
    return ui.named(panel, "Undo restore") and not panel.busy


def change_after_a_note(panel, root):
    row = ui.send(panel, "a note")
    write(root, {"later": "1"})
    return row


def test_offer_sets_up_the_add_on_and_gives_the_next_step(root, open_panel, service):
    write(root, UNITY)
    panel = open_panel()
    ui.click(panel, "Set up Unity")
    ui.until(lambda: "Unity is set up." in ui.texts(panel))
    again = service.call(api.Setup("unity"))
    assert again.changed == []
    assert f"Unity is set up. {again.next_step}" in ui.texts(panel)
    assert not ui.named(panel, "Set up Unity")


def test_declined_offer_stays_away_and_is_in_the_menu(root, open_panel):
    write(root, GODOT)
    ui.click(open_panel(), "No thanks")
    panel = open_panel()
    ui.send(panel, "a note")
    ui.until(lambda: "1 checkpoint" in ui.texts(panel))
    assert not ui.named(panel, "Set up Godot")
    ui.pick_from_panel_menu(panel, "Set up engine and assistants…")
    ui.until(lambda: ui.named(ui.dialog(panel), "Set up Godot"))


def test_connected_engine_is_shown_in_place_of_the_offer_and_its_note_comes_once(root, open_panel):
    write(root, GODOT)
    panel = open_panel()
    ui.until(lambda: ui.named(panel, "Set up Godot"))
    assert "Not connected to Godot: only saved work is covered" in ui.texts(panel)
    with contextlib.closing(StandIn(root, "Godot", ["Shaders are <b>not</b> saved."])):
        ui.until(lambda: "Stand-in (1 unsaved)" in ui.texts(panel))
        assert "Not connected" not in ui.texts(panel)
        assert not ui.named(panel, "Set up Godot")
        ui.send(panel, "first")
        confirmation = ui.click_flag(panel, change_after_a_note(panel, root))
        assert REMINDER not in ui.texts(confirmation)
        assert ui.texts(panel).count("Stand-in: Shaders are <b>not</b> saved.") == 1
        ui.click(confirmation, "Restore")
        ui.until(lambda: restored(panel))
        assert ui.texts(panel).count("Shaders are") == 1


def test_problem_is_in_the_header(root, open_panel):
    with contextlib.closing(StandIn(root)) as editor:
        panel = open_panel()
        ui.until(lambda: "Stand-in (1 unsaved)" in ui.texts(panel))
        editor.behave("nonsense", "unsaved")
        ui.until(lambda: "its answer made no sense" in ui.texts(panel))
    ui.until(lambda: "Stand-in" not in ui.texts(panel))


def test_problem_goes_once_the_editor_answers_again(root, open_panel):
    with contextlib.closing(StandIn(root)) as editor:
        panel = open_panel()
        ui.send(panel, "a note, which leaves nothing unsaved")
        editor.behave("nonsense", "unsaved")
        panel = open_panel()
        ui.until(lambda: "its answer made no sense" in ui.texts(panel))
        editor.behave("well")
        ui.until(lambda: "its answer made no sense" not in ui.texts(panel))


def test_next_step_goes_once_the_engine_connects(root, open_panel):
    write(root, GODOT)
    ui.click(panel := open_panel(), "Set up Godot")
    ui.until(lambda: "Godot is set up." in ui.texts(panel))
    with contextlib.closing(StandIn(root, "Godot")):
        ui.until(lambda: "Godot is set up." not in ui.texts(panel))


@pytest.mark.parametrize(
    ("how", "choice", "text"),
    [("fail", "Retry", "typed"), ("nonsense", "Send anyway", "1"), ("crash", "Retry", "1")],
)
def test_editor_that_does_not_save_offers_a_way_on(root, open_panel, how, choice, text):
    write(root, {"a": "1"})
    with contextlib.closing(StandIn(root)) as editor:
        editor.behave(how)
        ui.submit(panel := open_panel(), "a note")
        ui.until(lambda: "Stand-in could not save" in ui.texts(panel))
        if choice == "Retry":
            editor.behave("well")
        ui.click(panel, choice)
        ui.until(lambda: ui.rows(panel) and not panel.busy)
        assert (root / "a").read_text() == text
        assert editor.file.exists() == (how != "crash")


def test_engine_with_no_add_on_is_named_in_the_confirmation_and_the_marker(root, open_panel):
    write(root, {"Hop.uproject": "{}"})
    panel = open_panel()
    confirmation = ui.click_flag(panel, change_after_a_note(panel, root))
    assert "not connected to Unreal" in ui.texts(confirmation)
    assert REMINDER in ui.texts(confirmation)
    ui.click(confirmation, "Restore")
    ui.until(lambda: restored(panel) and not ui.visible(panel, QDialog))
    ui.until(lambda: REMINDER in ui.texts(panel))


@pytest.mark.parametrize("seen_open", [False, True])
def test_reminder_overrides_dont_ask_again_only_for_an_engine_seen_open(
    root, open_panel, service, seen_open
):
    write(root, UNITY | ({"Temp/UnityLockfile": ""} if seen_open else {}))
    service.call(api.SetPreferences({"restore.confirm": False}))
    panel = open_panel()
    row = change_after_a_note(panel, root)
    ui.wait_for_flag(row, "available")
    row.flag.click()
    ui.until(lambda: restored(panel) or ui.visible(panel, QDialog))
    assert bool(ui.visible(panel, QDialog)) == (root / "later").exists() == seen_open
    ui.until(lambda: REMINDER in ui.texts(panel))
