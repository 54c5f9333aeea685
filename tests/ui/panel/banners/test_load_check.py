import os

import pytest

import stand_in_godot
from flagpost import api
from ui_driver import click, dialog, send, texts, until

OFFER, RUNNING = "Godot can load a copy", "Checking that the game still loads"


@pytest.fixture
def godot(root, tmp_path, monkeypatch):
    (root / "project.godot").write_text("config_version=5\n")
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return stand_in_godot.install(tmp_path / "bin")


def offered(panel):
    click(panel, "No thanks")  # to the add-on, which is offered first
    send(panel, "!echo 'bad idea' > player.gd")
    until(lambda: OFFER in texts(panel))


@pytest.mark.slow
def test_accepting_the_offer_checks_that_turn_and_later_ones(godot, open_panel):
    panel = open_panel()
    offered(panel)
    click(panel, "Turn on…")
    click(dialog(panel), "Allow")
    until(lambda: "1 new problem" in texts(panel))
    send(panel, "!echo hang > player.gd")
    until(lambda: len(stand_in_godot.runs(godot)) == 3 and RUNNING in texts(panel))
    click(panel, "Cancel")
    until(lambda: RUNNING not in texts(panel))
    send(panel, "!echo crash > player.gd")
    until(lambda: "Godot stopped while loading res://player.gd" in texts(panel))


@pytest.mark.slow
def test_the_offer_is_made_once(godot, open_panel, service):
    offered(open_panel())
    panel = open_panel()
    send(panel, "!echo more >> player.gd")
    send(panel, "!exit 0")
    assert OFFER not in texts(panel)
    assert not service.call(api.GetGodot()).consent
    assert not stand_in_godot.runs(godot)
