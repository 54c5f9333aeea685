import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea, QTableView, QWidget

from flagpost.api import Restore, Restored
from flagpost.base.values import Change, Skipped
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.confirm import ConfirmDialog
from ui_driver import plan_lines, pump, texts


def test_a_huge_group_starts_folded_and_odd_names_stay_one_plain_line(root):
    changes = [Change(f"tiles/{number}.png", "added") for number in range(50_000)]
    plan = Restored(
        done=False,
        changes=[*changes, Change("<b>a\nb\udcff", "deleted")],
        left_alone=[Skipped("build", "ignored now")],
        warnings=["The branch has moved."],
        unsaved=["player.gd"],
        messages=1,
        ask=True,
    )
    parent = QWidget()
    (bridge := Bridge(root, None, parent)).shutdown()  # the plan is made up, so nothing is asked
    confirmation = ConfirmDialog(bridge, Restore("id"), plan, "", parent)
    confirmation.open()
    pump()
    assert confirmation.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    assert "The branch has moved." in texts(confirmation)
    assert plan_lines(confirmation) == [
        *("Go to the trash (1)", r"<b>a\nb\udcff"),
        f"Come back ({parent.locale().toString(50_000)})",
        *("Unsaved, kept in the safety snapshot (1)", "player.gd"),
        *("Left alone (1)", "build — ignored now"),
    ]
    view = confirmation.findChild(QTableView)
    view.setCurrentIndex(view.model().index(2))
    QTest.keyClick(view, Qt.Key.Key_Space)
    assert view.model().index(50_002).data() == "tiles/49999.png"

    confirmed = []
    confirmation.confirmed.connect(confirmed.append)
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert not confirmation.isVisible() and confirmed == []
    parent.deleteLater()
    pump()


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_short_plan_with_a_long_warning_needs_no_scrolling(root, count):
    changes = [Change(f"{number}.gd", "deleted") for number in range(count)]
    warnings = ["A warning that is long enough to take more than one line. " * 2]
    plan = Restored(
        done=False,
        changes=changes,
        left_alone=[],
        warnings=warnings,
        unsaved=[],
        messages=2,
        ask=True,
    )
    parent = QWidget()
    (bridge := Bridge(root, None, parent)).shutdown()
    confirmation = ConfirmDialog(bridge, Restore("id"), plan, "", parent)
    confirmation.open()
    for _ in range(4):
        pump()
    bar = confirmation.findChild(QScrollArea).verticalScrollBar()
    hidden = bar.maximum()
    confirmation.reject()
    parent.deleteLater()
    pump()
    assert hidden == 0
