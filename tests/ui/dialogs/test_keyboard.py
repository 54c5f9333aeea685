from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractButton, QDialog, QLabel, QTabWidget

from flagpost.api import Covered
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.first_snapshot import LargeProjectDialog
from flagpost_ui.panel.controllers.dialogs import DialogOpener
from ui_driver import click, click_flag, dialog, named, press, send, until, visible


def clashes(window):
    labels = [label for label in visible(window, QLabel) if label.buddy()]
    titles = [each.text() for each in visible(window, QAbstractButton) + labels]
    keys = Counter(QKeySequence.mnemonic(title).toString() for title in titles)
    return [key for key, count in keys.items() if key and count > 1]


def test_no_two_controls_share_a_mnemonic_and_escape_closes(panel, root):
    row = send(panel, "!echo turn > player.gd")
    (root / "player.gd").write_text("mine\n")
    windows = panel.findChild(DialogOpener)

    def conflicts():
        click(confirmation := click_flag(panel, row), "Keep my edits")
        until(lambda: named(confirmation, "Conflicts"))

    for show in (
        conflicts,
        windows.show_conversations,
        lambda: windows.show_rewind(None),
        panel.show_history,
        panel.show_preferences,
        lambda: click(panel, "Review"),
    ):
        show()
        opened = dialog(panel)
        assert clashes(opened) == []
        for pages in visible(opened, QTabWidget):
            for number in range(pages.count()):
                pages.setCurrentIndex(number)
                assert clashes(opened) == []
        until(opened.isActiveWindow)
        press(Qt.Key.Key_Escape)
        until(lambda: not visible(panel, QDialog))


def test_tab_leads_through_conflicts_that_came_later_before_the_last_buttons(panel, root):
    row = send(panel, "!echo turn > player.gd")
    (root / "player.gd").write_text("mine\n")
    click(confirmation := click_flag(panel, row), "Keep my edits")
    until(lambda: any(table.hasFocus() for table in named(confirmation, "Conflicts")))
    stops = []
    for _ in range(3):
        press(Qt.Key.Key_Tab)
        stops.append(confirmation.focusWidget().accessibleName())
    assert stops == ["All mine", "All the checkpoint's", "Don't ask again"]


@pytest.mark.parametrize(("free", "taken"), [(1, False), (10, True)])
def test_enter_takes_a_large_first_snapshot_only_if_it_fits(panel, free, taken):
    covered = Covered(files=1, size=5, free=free, biggest=[], left_out=[], skipped=[])
    notice = LargeProjectDialog(panel.findChild(Bridge), covered, panel)
    notice.open()
    until(notice.isActiveWindow)
    press(Qt.Key.Key_Return)
    assert notice.isHidden() and bool(notice.result()) == taken
