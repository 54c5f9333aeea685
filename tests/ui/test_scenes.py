"""A scene that a turn and the user both changed: its summary, its review and its conflicts."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractButton, QTreeWidgetItemIterator

import ui_driver as ui
from dialog_driver import click_cell, conflict_rows
from flagpost import api
from flagpost.base.values import Field, Flag, ObjectChange
from flagpost_ui.panel.transcript.summaries import SummaryLine
from flagpost_ui.review.previews.scene import ObjectsView
from projects import write

TRAP = '\n[node name="Trap" type="Node" parent="."]\n'


def scene(speed=200, lives=3, jump=1, color="1, 0, 0, 1", more=""):
    return (
        '[gd_scene format=3]\n\n[node name="Level" type="Node"]\n\n'
        f'[node name="Player" type="Node2D" parent="."]\nmodulate = Color({color})\n'
        f"speed = {speed}\nlives = {lives}\njump = {jump}\n{more}"
    )


def turn(service, root, files):
    begun = service.call(api.BeginTurn("make it harder", "test"))
    write(root, files)
    service.call(api.EndTurn("test", id=begun.id))


def colors_in(view, place):
    """The pixels across the middle of a cell."""
    image = view.viewport().grab(place).toImage()
    return [image.pixelColor(x, image.height() // 2) for x in range(image.width())]


def test_each_clash_takes_its_side_and_the_rest_of_the_scene_merges(root, service, open_panel):
    write(root, {"a.tscn": scene()})
    turn(service, root, {"a.tscn": scene(350, 2, more=TRAP)})
    write(root, {"a.tscn": scene(500, 9, jump=7, more=TRAP)})
    panel = open_panel()
    confirmation = ui.click_flag(panel, ui.until(lambda: ui.rows(panel))[0])
    ui.click(confirmation, "Keep my edits")
    assert conflict_rows(confirmation)[1:] == [
        ("Player: speed", "500", "200"),
        ("Player: lives", "9", "3"),
    ]
    assert ui.plan_lines(confirmation) == ["Change (1)", "a.tscn"]  # and not yet as merged
    ui.until(ui.named(confirmation, "Conflicts")[0].hasFocus)
    ui.press(Qt.Key.Key_Left)
    ui.until(lambda: "Working out" not in ui.texts(confirmation))
    assert not ui.named(confirmation, "Restore", QAbstractButton)[0].isEnabled()
    click_cell(confirmation, 2, 2)
    ui.click(confirmation, "Restore")
    ui.until(lambda: ui.named(panel, "Undo restore") and not panel.busy)
    assert (root / "a.tscn").read_text() == scene(500, 3, jump=7)


def test_a_clash_of_colours_shows_both(root, service, open_panel):
    write(root, {"a.tscn": scene()})
    turn(service, root, {"a.tscn": scene(color="0, 0, 1, 1")})
    write(root, {"a.tscn": scene(color="0, 1, 0, 1")})
    panel = open_panel()
    confirmation = ui.click_flag(panel, ui.until(lambda: ui.rows(panel))[0])
    ui.click(confirmation, "Keep my edits")
    (table,) = ui.until(lambda: ui.named(confirmation, "Conflicts"))
    ui.pump()
    for column, color in ((1, "#00ff00"), (2, "#ff0000")):
        assert QColor(color) in colors_in(table, table.visualRect(table.model().index(1, column)))


def test_only_scenes_on_screen_are_summarized_and_nothing_moves(root, service, open_panel):
    write(root, {"a.tscn": scene(0), "a.gd": "0"})
    for speed in range(1, 5):
        turn(service, root, {"a.tscn": scene(speed), "a.gd": str(speed)})
    panel = open_panel()
    panel.resize(360, 330)
    first, *_, last = rows = ui.until(lambda: ui.rows(panel))
    (line,) = last.findChildren(SummaryLine)
    ui.pump()
    heights = [row.height() for row in rows]
    assert ui.until(line.text) == "Player: speed 3 → 4" and line.text() in line.toolTip()
    assert [row.height() for row in rows] == heights
    assert first.findChild(SummaryLine).text() == ""
    last.show_flag(Flag.EXPIRED)
    assert not line.isVisible()


def test_a_long_list_has_its_summaries_after_the_names(root, service, open_panel):
    write(root, {"a.tscn": scene()})
    turn(service, root, {"a.tscn": scene(more=TRAP)} | {f"b{n}.gd": "" for n in range(9)})
    panel = open_panel()
    ui.click(panel, "10 files")
    ui.until(
        lambda: any(
            "Added Trap" in each.model().index(0).data(Qt.ItemDataRole.ToolTipRole)
            for each in ui.named(panel, "Changed files")
        )
    )


def test_the_review_shows_both_colours(root, service, open_panel):
    write(root, {"a.tscn": scene()})
    turn(service, root, {"a.tscn": scene(color="0, 1, 0, 1")})
    panel = open_panel()
    ui.click(panel, "Review")
    (tree,) = ui.until(lambda: ui.named(panel, "Changed objects"))
    *_, field = [each.value() for each in QTreeWidgetItemIterator(tree)]
    across = colors_in(tree, tree.visualItemRect(field))
    assert across.index(QColor("#ff0000")) < across.index(QColor("#00ff00"))


def test_the_review_tells_a_rename_from_a_move(root, service, open_panel):
    write(root, {"a.tscn": scene(more=TRAP)})
    below_hero = TRAP.replace('"."', '"Hero"')
    turn(service, root, {"a.tscn": scene(more=below_hero).replace("Player", "Hero")})
    panel = open_panel()
    ui.click(panel, "Review")
    (tree,) = ui.until(lambda: ui.named(panel, "Changed objects"))
    assert [each.value().text(1) for each in QTreeWidgetItemIterator(tree)][1:] == [
        "renamed from Level/Player · Node2D",
        "moved from Level/Trap · Node",
    ]


def test_a_long_list_of_objects_grows_as_it_is_scrolled_and_is_picked_whole(root, open_panel):
    field = [Field(name="speed", old="1", new="2", edit=f"speed{n}") for n in range(130)]
    nodes = [
        ObjectChange(name=f"N{n}", type="Node", kind="added", fields=[each], edit=str(n))
        for n, each in enumerate(field)
    ]
    tree = ObjectsView()
    tree.setParent(open_panel())
    tree.resize(300, 200)
    tree.show_objects([ObjectChange(name="Level", type="Node", kind="unchanged", children=nodes)])
    tree.show()
    level = tree.topLevelItem(0)
    rows = [level.child(n) for n in range(level.childCount())]
    assert len(rows) == 31 and rows[-1].text(0) == "100 more…"
    assert len(level.pickable.ids) == 260
    assert frozenset().union(*(row.pickable.ids for row in rows)) == level.pickable.ids
    tree.setCurrentItem(rows[-1])
    ui.until(lambda: tree.currentItem().text(0) == "N30")
    ui.until(lambda: tree.scrollToBottom() or level.childCount() == 130)
    assert [level.child(n).text(0) for n in range(130)] == [each.name for each in nodes]
