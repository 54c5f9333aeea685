"""Opening other projects, and what the window remembers."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget

import ui_driver
from dialog_driver import pick_folder
from flagpost_ui import saved_state
from ui_driver import until


def trigger(window, title):
    window.recent_menu.aboutToShow.emit()
    (action,) = [action for action in window.findChildren(QAction) if action.text() == title]
    action.trigger()


def test_switching_projects_asks_first_and_brings_back_tabs_and_layout(window, window_desk, root):
    (other := root.with_name("R&D")).mkdir()
    for name in ("gone.gd", "a.gd", "b.gd"):
        window_desk.open(name, b"x")
    window_desk.type(window_desk.open("a.gd"), "y")
    window.resize(780, 560)
    ui_driver.pump()
    window.resizeDocks([window.findChild(QDockWidget, "Tree")], [130], Qt.Orientation.Horizontal)
    ui_driver.pump()
    layout = (window.size(), window.tree.width(), window.panel.width())
    opened = []
    window.replaced.connect(opened.append)
    try:
        for answer in ("Cancel", "Save"):
            assert not opened
            trigger(window, "&Open Project…")
            pick_folder(window, other)
            until(window_desk.boxes)
            assert "a.gd" in window_desk.answer(answer)
        until(lambda: opened and not window.isVisible())
        assert (opened[0].root, (root / "a.gd").read_text()) == (other, "yx")

        (root / "gone.gd").unlink()
        opened[0].replaced.connect(opened.append)
        trigger(opened[0], str(root))
        again = until(lambda: opened[1:])[0]
        until(lambda: again.tabs.jobs.idle and not opened[0].isVisible())
        assert [page.path for page in again.tabs.pages()] == ["a.gd", "b.gd"]
        assert again.tabs.current().path == "a.gd"
        assert (again.size(), again.tree.width(), again.panel.width()) == layout
        assert saved_state.recent_projects() == [root, other]
    finally:
        while opened:
            ui_driver.close(opened.pop())


def test_a_missing_or_refused_folder_gets_its_sentence(window, window_desk, root, home):
    gone = root.with_name("gone")
    saved_state.save_recent([gone, home])
    trigger(window, str(gone))
    assert "There is no folder at" in window_desk.answer("Ok")
    trigger(window, str(home))
    until(window_desk.boxes)
    assert "home folder" in window_desk.answer("Ok")
    assert window.isVisible()
