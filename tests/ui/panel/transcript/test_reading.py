"""What a reply looks like, and how it is read: one panel, shown replies of each kind."""

import os

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QTextTable
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ui_driver as ui
from flagpost.base.values import Choice, Part, ProposedEdit
from flagpost_ui.panel.transcript.feed import Feed
from flagpost_ui.panel.transcript.proposed_edits import diff_lines, without_edits
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.markdown_blocks import split_blocks
from flagpost_ui.widgets.project_links import linked_file
from flagpost_ui.widgets.terminal import Terminal

CODE = "func _ready():\n\tvar speed = 200  # " + "fast " * 30
REPLY = f"""See `player.gd:3`, cave.tscn and [this](../secret.txt).

1. Add this:
   ```gdscript
   {CODE.replace(chr(10), chr(10) + "   ")}
   ```
   Then save.
2. Play.

| | Property | Before | After | Reason |
|---|---|---|---|--:|
| Player | `floor_snap_length_in_pixels` | 200 | 350 | acceleration_multiplier |
"""


@pytest.fixture
def row(panel):
    row = ui.send(panel, "A note")
    panel.findChild(Feed).blockSignals(True)  # or a refresh would bring the stored reply back
    return row


def show(row, *parts, outcome="finished"):
    row.show_message(replace(row.message, kind="prompt", reply=list(parts), outcome=outcome))
    for _ in range(8):  # a layout settles over several events
        ui.pump()


def colours(view):
    block, found = view.document().firstBlock(), set()
    while block.isValid():
        found |= {each.format.foreground().color().name() for each in block.layout().formats()}
        block = block.next()
    return found


def in_view(panel, widget):
    viewport = ui.named(panel, "Conversation")[0].viewport()
    return viewport.rect().contains(widget.mapTo(viewport, widget.rect().center()))


def check_code_and_table(panel, row):
    show(row, Part("text", REPLY))
    (code,), (table,) = ui.named(row, "Code"), ui.named(row, "Table")
    assert code.toPlainText() == CODE and len(colours(code)) > 2
    assert code.document().lastBlock().layout().lineCount() == 1
    for view in (code, table):
        assert view.horizontalScrollBar().maximum() > 0 == view.verticalScrollBar().maximum()
        assert view.horizontalScrollBar().value() == 0
    (grid,) = table.document().rootFrame().childFrames()
    assert isinstance(grid, QTextTable)
    cells = [grid.cellAt(y, x).firstCursorPosition().block() for y in (0, 1) for x in range(5)]
    assert [cell.text() for cell in cells[:5]] == ["", "Property", "Before", "After", "Reason"]
    assert {cell.layout().lineCount() for cell in cells} == {1}
    ui.click(row, "Copy code")
    assert QApplication.clipboard().text() == CODE
    QTest.mouseMove(panel.windowHandle(), QPoint(2, 2))
    ui.until(lambda: not ui.named(row, "Copy the assistant's text"))
    place = code.mapTo(panel, QPoint(5, 5))
    QTest.mouseMove(panel.windowHandle(), place)
    ui.click(row, "Copy the assistant's text")
    assert QApplication.clipboard().text() == REPLY.strip()
    ui.pump()
    assert code.mapTo(panel, QPoint(5, 5)) == place


def check_focus_rings(panel, row):
    def ringed(view):
        accent = theme.color(view.palette(), "accent")
        return view.viewport().grab().toImage().pixelColor(20, 0).rgb() == accent.rgb()

    views = [*ui.named(row, "Table"), *ui.named(row, "Code")]
    panel.activateWindow()
    ui.composer(panel).setFocus()
    ui.until(ui.composer(panel).hasFocus)
    for view in views:
        ui.until(lambda view=view: ui.press(Qt.Key.Key_Backtab) or view.hasFocus())
        assert list(filter(ringed, views)) == [view]


def check_links(panel, row):
    opened = []
    panel.file_activated.connect(opened.append)
    view = ui.named(row, "Reply")[0]
    for word in ("player", "cave", "this"):
        place = view.cursorRect(view.document().find(word)).center() - QPoint(8, 0)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert opened == ["player.gd", "cave.tscn"]


def check_permission(row, root):
    edit = ProposedEdit(str(root / "player.gd"), "a\nspeed = 200\n", "a\nspeed = 350\n")
    choices = (Choice("yes", "Allow", True),)
    asked = Part("permission", f"{edit.path}\n{edit.new}", "1", "Edit", "pending", choices, (edit,))
    for part in (asked, replace(asked, status="allowed", edits=())):
        show(row, part, outcome="running")
        (request,) = ui.named(row, "Permission request")
        assert request.toPlainText() == "Edit\nplayer.gd\n  a\n- speed = 200\n+ speed = 350"


def check_colours(row):
    show(row, Part("output", "\x1b[31mError\x1b[0m here\n 10%\r 50%"))
    show(row, Part("output", "\x1b[31mError\x1b[0m here\n 10%\r 50%\r100%\n"))
    (output,) = ui.named(row, "Output")
    assert output.toPlainText() == "Error here\n100%" and "#bf3530" in colours(output)
    long = "".join(f"\x1b[32mtest {n}\x1b[m\n" for n in range(300))
    output.show_output(long)
    assert "test 299" not in output.toPlainText()
    output.show_output(f"{long}last")
    output.highlight(["last"])
    ui.until(lambda: output.toPlainText().endswith("test 299\nlast"))
    assert output.blockCount() == 301 and len(output.extraSelections()) == 1


def check_wheel_and_jump(panel, row):
    long = "\n\n".join(["words"] * 60)
    show(row, Part("text", long), Part("output", long))
    (output,) = ui.named(row, "Output")
    page, box = ui.named(panel, "Conversation")[0].verticalScrollBar(), output.verticalScrollBar()
    page.setValue(page.maximum())
    box.setValue(20)
    place = output.mapTo(panel, output.rect().center())
    QTest.wheelEvent(panel.windowHandle(), QPointF(place), QPoint(0, 120))
    assert page.value() < page.maximum() and box.value() == 20
    assert not ui.named(panel, "Jump to latest")
    page.setValue(0)
    panel.activateWindow()
    ui.composer(panel).setFocus()
    ui.press(Qt.Key.Key_Backtab)
    assert QApplication.focusWidget().accessibleName() == "Jump to latest"
    ui.press(Qt.Key.Key_Space)
    assert ui.composer(panel).hasFocus()
    assert page.value() == page.maximum() and not ui.named(panel, "Jump to latest")


def check_search_unfolds(panel, row):
    steps = [Part("tool", f"result {n}.", str(n), "Read", "completed") for n in range(60)]
    show(row, *steps)
    for words in ("result 3.", "result 50."):
        ui.named(panel, "Conversation")[0].show_match(row.message.position, words)
        (details,) = ui.until(lambda: ui.named(row, "Details"))
        assert details.toPlainText() == words and details.extraSelections()
        ui.until(lambda details=details: details.height() < 100 and in_view(panel, details))


def check_search_scrolls_long_output(panel, row):
    text = "line\n" * 20 + "zebra\n" + "line\n" * 40
    show(row, Part("text", "Tested."), Part("tool", text, "1", "Test", "completed"))
    ui.named(panel, "Conversation")[0].show_match(row.message.position, "zebra")
    (details,) = ui.until(lambda: ui.named(row, "Details"))
    for _ in range(8):
        ui.pump()
    match = details.cursorRect(details.document().find("zebra"))
    assert details.viewport().rect().contains(match.center())


def check_waiting_ends_with_the_first_words(row):
    show(row, outcome="running")
    assert "Waiting for the assistant…" in ui.texts(row)
    show(row, Part("text", "First"), outcome="running")
    assert "Waiting" not in ui.texts(row) and "Running…" in ui.texts(row)


def test_each_kind_of_reply_can_be_read_copied_scrolled_and_searched(panel, row, root):
    (root.parent / "secret.txt").touch()
    check_code_and_table(panel, row)
    check_focus_rings(panel, row)
    check_links(panel, row)
    check_permission(row, root)
    check_colours(row)
    check_wheel_and_jump(panel, row)
    check_search_unfolds(panel, row)
    check_search_scrolls_long_output(panel, row)
    check_waiting_ends_with_the_first_words(row)


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("a 1%\nb 1%\n\x1b[2A\x1b[2Ka done\n\x1b[2Kb done\n", ["a done", "b done"]),
        ("loading...\r\x1b[Kok\r\n|\b/\b-", ["ok", "-"]),
        ("\x1b]0;title\x07\x1b[38;5;208m日本\x1b[m \u200dend", ["日本 end"]),
        ("\x1b[1;2;3Abad\nnext", ["␛[1;2;3Abad", "next"]),
        ("".join(f"\x1b[32m{n}\n" for n in range(120)), [str(n) for n in range(120)]),
    ],
    ids=["redrawn", "erased", "wide", "malformed", "scrolled"],
)
def test_output_ends_up_as_on_a_terminal(output, shown):
    for step in (len(output), 20):
        terminal = Terminal()
        while not terminal.advance(output, step):
            pass
        assert ["".join(text for text, _ in line) for line in terminal.lines()] == shown


def test_code_in_a_list_leaves_the_list_whole_and_an_open_fence_is_code():
    blocks = split_blocks("1. a\r\n    ```\r\n    x\r\n    ```\r\n    b\r\n2. c\r\n\r\n```py\r\ny")
    assert [block.text for block in blocks] == ["1. a", "x", "b", "2. c", "y"]
    assert blocks[-1] == ("code", "y", "py")


def test_only_the_projects_own_files_are_links(root):
    (root / "my level.gd").touch()
    (secret := root.parent / "secret.txt").touch()
    inside = root / "my level.gd"
    for name in ("res://my level.gd", ".\\my level.gd:4:2", str(inside), f"{inside.as_uri()}#L3"):
        assert linked_file(root, name) == "my level.gd"
    if os.name != "nt":
        (root / "link.txt").symlink_to(secret)
    for name in ("../secret.txt", str(secret), secret.as_uri(), "link.txt", "gone.gd", "", "a\0.b"):
        assert linked_file(root, name) is None


def test_a_proposed_edit_says_what_its_lines_cannot(root):
    def told(*edit):
        return [line[0][0] for line in diff_lines(ProposedEdit(*edit), root)]

    (root / "b.gd").touch()
    assert told("a.gd", None, "x\n") == ["a.gd (new file)", "+ x"]
    assert told("b.gd", None, "x\n")[0] == "b.gd (replaces the whole file)"
    assert told("../a.gd", "x", "") == ["../a.gd (outside the project)", "- x"]
    assert told("b.gd", "x\r\n", "x\n") == ["b.gd", "Only line endings change."]
    edits = (ProposedEdit("a.gd", "", "one\ntwo"),)
    cut = Part("permission", "command: run\na.gd\non\n[… 5 characters cut …]", edits=edits)
    assert without_edits(cut, root).text == "command: run\n"
