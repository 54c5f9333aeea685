import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QWidget

import ui_driver as ui
from dialog_driver import click_cell, conflict_rows
from flagpost.api import Restore, Restored
from flagpost.base.values import Change, Clash, Skipped
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs.confirm import ConfirmDialog
from flagpost_ui.dialogs.conflict_rows import SideWords
from flagpost_ui.dialogs.conflicts import ConflictChooser
from flagpost_ui.widgets.controls import Remark

SCENE, SCRIPT = Skipped("a.tscn", "same objects"), Skipped("a.gd", "same lines")
SPEED = Clash("1", "Level/Player", "speed", "200", "350", name="Player")
TRAP = Clash("2", "Level/<b>Trap", "", "holds Spike", None, name="<b>Trap")
WORDS = {
    "mine": SideWords("Here", "All here", "ours"),
    "checkpoint": SideWords("There", "All there", "theirs"),
}


@pytest.fixture
def chooser():
    made = ConflictChooser(WORDS)
    made.show_conflicts([SCRIPT, SCENE], {"a.tscn": [SPEED, TRAP]})
    made.show()
    yield made
    made.deleteLater()
    ui.pump()


def test_sides_are_picked_by_mouse_by_key_for_a_file_and_for_all(chooser):
    assert conflict_rows(chooser) == [
        ("a.gd", "ours", "theirs"),
        ("a.tscn", "All in this file", "All in this file"),
        ("Player: speed", "200", "350"),
        ("<b>Trap", "holds Spike", "(removed)"),
    ]
    assert "Why: same lines." in ui.texts(chooser)
    click_cell(chooser, 2, 2)
    assert conflict_rows(chooser)[2] == ("Player: speed", "200", "✓350")
    assert "Level/Player: speed\n200\n350" in ui.texts(chooser)
    ui.click(chooser, "2 still open")
    QTest.keyClick(ui.named(chooser, "Conflicts")[0], Qt.Key.Key_Left)
    assert chooser.picks() == {"a.tscn": {"1": "checkpoint", "2": "mine"}}
    click_cell(chooser, 1, 1)
    assert chooser.picks() == {"a.tscn": {"1": "mine", "2": "mine"}}
    assert chooser.sides() == {} and chooser.undecided()
    ui.click(chooser, "All there")
    assert chooser.picks() == {"a.tscn": {"1": "checkpoint", "2": "checkpoint"}}
    assert chooser.sides() == {"a.gd": "checkpoint"}
    assert not chooser.undecided() and "All picked" in ui.texts(chooser)


def test_a_clash_that_a_pick_brings_up_is_open_and_current(chooser):
    ui.click(chooser, "All here")
    shared = "x" * 90
    late = Clash("3", "Level/Sign", "text", shared + "mine", shared + "theirs", name="Sign")
    chooser.show_conflicts([SCRIPT, SCENE], {"a.tscn": [SPEED, TRAP, late]})
    assert chooser.undecided() and "1 still open" in ui.texts(chooser)
    assert conflict_rows(chooser)[-1] == ("Sign: text", "…xxxxxxxxmine", "…xxxxxxxxtheirs")
    assert f"{shared}mine\n{shared}theirs" in ui.texts(chooser)


def test_long_values_are_cut_between_numbers_and_given_in_full_below(chooser):
    mine, theirs = (f"(-21.925076, 0.3466103, 1.5132568, {z})" for z in ("9.25", "9.2712345"))
    chooser.show_conflicts([SCENE], {"a.tscn": [Clash("4", "Box", "size", mine, theirs)]})
    assert conflict_rows(chooser)[-1] == ("Box: size", "…9.25)", "…9.271)")
    assert f"{mine}\n{theirs}" in ui.texts(chooser)


def test_picks_that_would_break_a_file_can_be_changed_or_the_file_taken_whole(chooser):
    click_cell(chooser, 1, 2)
    chooser.show_conflicts([Skipped("a.tscn", "it would break")], {})
    assert conflict_rows(chooser)[:2] == [
        ("a.tscn", "ours", "theirs"),
        ("Player: speed", "200", "✓350"),
    ]
    assert chooser.undecided() and "it would break" in ui.texts(chooser)
    click_cell(chooser, 0, 1)
    assert chooser.sides() == {"a.tscn": "mine"} and not chooser.undecided()
    assert conflict_rows(chooser)[1] == ("Player: speed", "200", "350")
    ui.click(chooser, "All here")
    assert chooser.sides() == {} and chooser.picks() == {"a.tscn": {"1": "mine", "2": "mine"}}


@pytest.mark.parametrize("count", [1, 5, 500])
def test_the_confirmation_fits_a_1080p_screen_at_200_percent(root, count):
    clashes = [Clash(str(n), "Deep/" * 50, "field", "a " * 200, "b" * 400) for n in range(count)]
    plan = Restored(
        done=False,
        changes=[Change(f"{number}.gd", "added") for number in range(40)],
        left_alone=[],
        warnings=["A long warning. " * 20] * 4,
        unsaved=[],
        messages=1,
        ask=True,
        conflicts=[SCENE],
        clashes={"a.tscn": clashes},
    )
    parent = QWidget()
    (bridge := Bridge(root, None, parent)).shutdown()  # the plan is made up, so nothing is asked
    confirmation = ConfirmDialog(bridge, Restore("id", keep_my_edits=True), plan, "", parent)
    confirmation.open()
    room = QRect(0, 0, 944, 452)  # less the task bar and the window's frame
    confirmation.resize(room.size())
    ui.pump()
    assert confirmation.size() == room.size()
    (table,) = ui.named(confirmation, "Conflicts")
    assert table.viewport().height() >= 6 * table.rowHeight(0)
    for remark in ui.visible(confirmation, Remark):
        assert remark.label.height() >= remark.label.heightForWidth(remark.label.width())
    for button in ui.visible(confirmation, QAbstractButton):
        assert room.contains(QRect(button.mapTo(confirmation, QPoint()), button.size()))
        assert button.visibleRegion().boundingRect() == button.rect()
    parent.deleteLater()
    ui.pump()
