"""What the panel shows of stale documents, and of files that a save overwrote."""

import contextlib

import pytest

import ui_driver as ui
from engine_editor import EngineEditor
from flagpost_ui import Documents
from flagpost_ui.review.files import FileList
from projects import write


@pytest.fixture
def engine(root):
    with contextlib.closing((editor := EngineEditor(root)).server):
        yield editor


def test_stale_document_is_in_the_header_while_it_lasts(engine, panel):
    ui.until(lambda: "Connected: Engine" in ui.texts(panel))
    engine.stale = {"<b>a</b>.gdshader": "Close it and open it again.", "b.tscn": "Reopen it."}
    line = "Out of date in Engine: <b>a</b>.gdshader and 1 more. Close it and open it again."
    ui.until(lambda: line in ui.texts(panel))
    engine.stale = {}
    ui.until(lambda: "Out of date" not in ui.texts(panel))


def test_earlier_version_is_one_click_away(root, engine, panel):
    engine.type("cave.tscn", "[typed]\n")
    engine.on_save = {"player.gd": "speed = 1\n"}
    ui.send(panel, "a note")
    ui.until(lambda: "player.gd was changed by a save in Engine" in ui.texts(panel))
    ui.click(panel, "Show earlier version")
    files = (review := ui.dialog(panel)).findChild(FileList)
    ui.until(files.current)
    assert [item.path for item in files.chosen()] == ["player.gd"]
    review.close()


class NoReload(Documents):
    name = "Host"

    def __init__(self):
        self.dirty, self.saved = [], []

    def unsaved(self):
        return self.dirty

    def save(self, paths):
        self.saved += paths
        self.dirty = []


def test_host_that_cannot_reload_says_so_and_is_not_saved_through(root, open_panel):
    write(root, {"a": "1", "b": "1"})
    panel = open_panel(documents=(host := NoReload()))
    ui.until(lambda: "Connected: Host" in ui.texts(panel))
    ui.send(panel, "!echo 2 > a")
    ui.until(lambda: "Host: It cannot reload" in ui.texts(panel))
    host.dirty = ["b"]
    ui.send(panel, "b has not changed, so it is saved")
    host.dirty = ["a"]
    ui.submit(panel, "held back")
    ui.until(lambda: "could not be saved. Out of date in Host: a." in ui.texts(panel))
    assert host.saved == ["b"]
    ui.until(lambda: "1 unsaved" in ui.texts(panel))
    host.dirty = []
    ui.until(lambda: "1 unsaved" not in ui.texts(panel))
    host.dirty = ["a"]
    ui.click(panel, "Retry")
    ui.until(lambda: host.saved == ["b", "a"] and not panel.busy)
