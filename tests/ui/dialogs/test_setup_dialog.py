"""The screen that sets up engines and assistants."""

import contextlib
import os

import pytest

import ui_driver as ui
from flagpost import api
from projects import write
from scripted_agent import use_scripted_agent
from stand_in_editor import StandIn


@pytest.fixture
def setup_screen(root, open_panel, tmp_path_factory, monkeypatch):
    """Opens it on a Godot project, with Gemini CLI found and never run."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / ("gemini.cmd" if os.name == "nt" else "gemini")).touch(0o755)
    monkeypatch.setenv("PATH", str(folder))
    write(root, {"project.godot": "config_version=5\n"})

    def show():
        ui.pick_from_panel_menu(panel := open_panel(), "Set up engine and assistants…")
        return ui.dialog(panel)

    return show


def reads(dialog, text):
    ui.until(lambda: text in ui.texts(dialog))


def test_one_click_sets_up_all_and_each_shows_when_it_connects(setup_screen, root, service):
    dialog = setup_screen()
    ui.until(lambda: ui.named(dialog, "Set up Godot") and ui.named(dialog, "Set up Gemini CLI"))
    ui.click(dialog, "Set up all")
    reads(dialog, "Start Gemini CLI anew")
    reads(dialog, "close it and open it again")
    assert "is connected" not in ui.texts(dialog)
    assert [service.call(api.Setup(name)).changed for name in ("godot", "gemini")] == [[], []]
    with contextlib.closing(StandIn(root, "Godot")):
        reads(dialog, "Godot is connected.")
    service.call(api.BeginTurn("jump higher", assistant="gemini", session="one"))
    reads(dialog, "Gemini CLI is connected.")


@pytest.mark.slow
def test_refusal_is_shown_and_the_button_stays(setup_screen, root):
    write(root, {".gemini/settings.json": "not JSON"})
    ui.click(dialog := setup_screen(), "Set up Gemini CLI")
    reads(dialog, "settings.json")
    ui.until(lambda: ui.named(dialog, "Set up Gemini CLI")[0].isEnabled())
    assert (root / ".gemini/settings.json").read_text() == "not JSON"


@pytest.mark.slow
def test_assistant_for_the_panel_is_started_and_shown_as_connected(setup_screen):
    use_scripted_agent()
    ui.click(dialog := setup_screen(), "Use Custom")
    reads(dialog, "Custom is connected here.")
