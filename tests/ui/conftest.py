"""A UI test fails if it leaves a thread or a window behind."""

import gc
import threading

import pytest
from PySide6.QtWidgets import QApplication

import ui_driver
from flagpost.service.remote import Remote
from flagpost_ui import Panel


@pytest.fixture(autouse=True)
def started_fork_server(fork_server):
    """A panel starts its service in the background, while the test waits with a deadline."""
    if fork_server:
        fork_server.start()


@pytest.fixture(autouse=True)
def no_leaks(qapp, home):
    threads, windows = set(threading.enumerate()), set(QApplication.topLevelWidgets())
    yield
    ui_driver.pump()
    gc.collect()
    assert [w for w in QApplication.topLevelWidgets() if w not in windows] == []
    for thread in set(threading.enumerate()) - threads:
        if thread.name == "flagpost-reaper":  # lasts as long as the service, which `home` ends
            continue
        thread.join(5)
        assert not thread.is_alive(), f"{thread.name} is still running"


@pytest.fixture
def open_panel(root, qtbot):
    """Opens a panel on the project. A second call closes the first, as a restart would."""
    panels = []

    def reopen(**options):
        if panels:
            ui_driver.close(panels.pop())
        panels.append(panel := Panel(root, **options))
        panel.resize(360, 640)
        panel.show()
        return panel

    yield reopen
    if panels:
        ui_driver.close(panels.pop())


@pytest.fixture
def panel(root, open_panel):
    (root / "player.gd").write_text("speed = 200\n")
    (root / "cave.tscn").write_text("[cave]\n")
    return open_panel()


@pytest.fixture
def service(root):
    """Another client of the project's service."""
    return Remote(root)
