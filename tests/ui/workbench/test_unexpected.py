import logging
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import ui_driver as ui
from flagpost.machine import logs
from flagpost_ui.workbench.unexpected import Unexpected


@pytest.mark.qt_no_exception_capture
def test_unexpected_error_shows_one_dialog_keeps_typing_and_logs_no_text(window, monkeypatch):
    def boxes():
        return [
            w
            for w in QApplication.topLevelWidgets()
            if isinstance(w, QMessageBox) and w.isVisible()
        ]

    def fail():
        raise KeyError(ui.composer(window.panel).toPlainText())

    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    logs.keep_log("window")
    monkeypatch.setattr(sys, "excepthook", Unexpected(window).hook)
    ui.composer(window.panel).setPlainText("my secret prompt")
    for _ in range(2):
        QTimer.singleShot(0, fail)
    ui.until(boxes)
    ui.pump()
    (box,) = boxes()
    assert "KeyError" in box.text()
    box.accept()
    assert ui.composer(window.panel).toPlainText() == "my secret prompt"
    logging.getLogger().handlers[0].close()
    log = logs.log_file("window").read_text()
    assert ("in fail" in log, "secret" in log) == (True, False)
