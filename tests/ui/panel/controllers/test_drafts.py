"""Unsent text is saved as it is typed."""

import subprocess
import sys

from flagpost.machine.home import data_folder
from flagpost.service import control
from flagpost_ui import Panel
from ui_driver import close, composer, until

TYPE_AND_CRASH = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit
from flagpost.machine.home import data_folder
from flagpost_ui import Panel

application, panel = QApplication(), Panel(sys.argv[1])
edits = panel.findChildren(QPlainTextEdit)
(edit,) = [each for each in edits if each.accessibleName() == "Message to send"]
edit.insertPlainText(sys.argv[2])
file = data_folder() / "workbench.ini"
timer = QTimer(timeout=lambda: file.exists() and sys.argv[2] in file.read_text() and os._exit(9))
timer.start(20)
application.exec()
"""


def is_saved(text):
    file = data_folder() / "workbench.ini"
    return file.exists() and text in file.read_text()


def test_unsent_text_outlives_crashes_and_comes_back_once(root, open_panel):
    control.start(root)
    for typed in ("a boss", " fight", ""):  # the last one crashes right after opening
        crashed = subprocess.run([sys.executable, "-c", TYPE_AND_CRASH, root, typed], timeout=60)
        assert crashed.returncode == 9
    for _ in range(2):
        assert composer(open_panel()).toPlainText() == "a boss fight"


def test_an_open_panel_keeps_its_draft_to_itself_and_forgets_it_once_cleared(root, open_panel):
    panel = open_panel()
    composer(panel).setPlainText("cave draft")
    until(lambda: is_saved("cave draft"))
    second = Panel(root)
    second.show()
    taken = composer(second).toPlainText()
    close(second)
    assert taken == ""
    assert is_saved("cave draft")
    composer(panel).clear()
    until(lambda: not is_saved("cave draft"))
