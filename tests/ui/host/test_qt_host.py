"""The panel inside an application that is not Flagpost's."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

import ui_driver as ui
from flagpost.editors.client import open_editors
from flagpost.machine import home
from flagpost.service import control
from flagpost_ui import Documents, Panel
from projects import posix_only, write
from shell_scripts import wait_until_exists

EXAMPLE = Path(__file__).parents[3] / "examples/qt_host.py"
SHEET = """
QWidget { background: #2b2b2b; color: #dddddd; }
QPlainTextEdit { border: 2px solid #555555; padding: 6px; }
"""


@pytest.fixture
def host_program(tmp_path, monkeypatch):
    """`sys.executable` is the host, which must never be started again."""
    program = tmp_path / "FreeCAD"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/launched'\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    yield
    assert not (tmp_path / "launched").exists()


def test_the_example_is_saved_and_reloaded_in_a_host_with_its_own_style(root, qapp, host_program):
    write(root, {"notes.txt": "boss\n"})
    style, palette = qapp.style().objectName(), qapp.palette()
    window = runpy.run_path(str(EXAMPLE))["open_window"](root / "notes.txt")
    window.setStyleSheet(SHEET)
    panel, edit = window.findChild(Panel), window.centralWidget()
    QTest.keyClicks(edit, "big ")
    ui.until(lambda: "Notes (1 unsaved)" in ui.texts(panel))
    row = ui.send(panel, "!echo cave >> notes.txt; echo 1; echo 2; echo 3")
    assert edit.toPlainText() == "big boss\ncave\n"
    blocks = ui.visible(panel, QPlainTextEdit)
    ui.until(lambda: not any(block.verticalScrollBar().maximum() for block in blocks))
    ui.click(ui.click_flag(panel, row), "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    assert edit.toPlainText() == (root / "notes.txt").read_text() == "big boss\n"
    assert (qapp.style().objectName(), qapp.palette(), qapp.styleSheet()) == (style, palette, "")
    window.deleteLater()  # with no shutdown
    ui.pump()
    assert open_editors(root) == []


@pytest.mark.fresh_processes
def test_a_host_that_just_quits_ends_cleanly_and_is_withdrawn(root):
    script = """if True:
        import runpy, sys, pathlib
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication
        from flagpost.editors.client import open_editors
        application, root = QApplication(), pathlib.Path(sys.argv[2])
        window = runpy.run_path(sys.argv[1])["open_window"](root / "notes.txt")
        timer = QTimer(timeout=lambda: open_editors(root) and window.close())
        timer.start(20)
        sys.exit(application.exec())
    """
    control.start(root)
    ran = subprocess.run([sys.executable, "-c", script, EXAMPLE, root], capture_output=True)
    assert (ran.returncode, b"Traceback" in ran.stderr) == (0, False), ran.stderr
    assert list((home.data_folder() / "editors").iterdir()) == []


@posix_only
def test_a_host_whose_python_lacks_flagpost_is_told_so(
    tmp_path, monkeypatch, open_panel, host_program
):
    real = os.path.join(sys.prefix, "bin", "python3")
    (bare := tmp_path / "bare/bin").mkdir(parents=True)
    (bare / "python3").symlink_to(os.path.realpath(real))
    (bare.parent / "pyvenv.cfg").write_text(f"home = {os.path.dirname(os.path.realpath(real))}\n")
    monkeypatch.setattr(sys, "prefix", str(bare.parent))
    monkeypatch.setattr(control, "__file__", str(tmp_path / "control.py"))
    panel = open_panel()
    ui.until(lambda: "needs a Python that has this copy of Flagpost" in ui.texts(panel))

    write(home.data_folder(), {"launcher.json": f'{{"command": ["{real}"]}}'})
    assert ui.send(panel, "the one that setup ran in will do").message.kind == "note"


class Host(Documents):
    name = "Host"

    def __init__(self):
        self.dirty, self.saved, self.reloaded = [], [], []

    def unsaved(self):
        return self.dirty

    def save(self, paths):
        self.saved += paths
        self.dirty = [path for path in self.dirty if path not in paths]

    def reload(self, changed, removed):
        self.reloaded += changed + removed


def test_a_host_saves_only_what_a_snapshot_covers(root, tmp_path, open_panel):
    write(root, {".flagpostignore": ".env", ".env": "only copy", "a": "1"})
    host = Host()
    host.dirty = [str(root / "a"), str(root / ".env"), str(tmp_path / "elsewhere")]
    panel = open_panel(documents=host)
    ui.until(lambda: "Host (2 unsaved)" in ui.texts(panel))
    ui.send(panel, "a note")
    assert host.saved == [str(root / "a")]
    panel.shutdown()
    assert open_editors(root) == []


def test_a_host_is_never_asked_to_reload_over_unsaved_edits(root, tmp_path, open_panel, service):
    panel = open_panel(documents=(host := Host()))
    ui.until(lambda: "Host" in ui.texts(panel))
    ui.submit(panel, f"!echo x > a; echo x > b; {wait_until_exists(tmp_path / 'over')}")
    ui.until((root / "b").exists)
    host.dirty = ["a"]
    (tmp_path / "over").touch()
    ui.until(lambda: "a had unsaved edits in Host" in ui.texts(panel))
    assert host.reloaded == ["b"]


def test_a_host_that_does_not_save_holds_the_prompt_back(open_panel):
    documents = Documents()
    documents.unsaved = lambda: ["a"]
    panel = open_panel(documents=documents)
    ui.until(lambda: "1 unsaved" in ui.texts(panel))
    ui.submit(panel, "a note")
    ui.until(lambda: "save there yourself" in ui.texts(panel))
    assert ui.rows(panel) == []
