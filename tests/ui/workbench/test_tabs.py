import errno
import os
import sys

import pytest
from PySide6.QtGui import QColor, QImage, QTextCursor
from PySide6.QtWidgets import QTabBar

from flagpost import disk
from flagpost_ui.workbench import files
from flagpost_ui.workbench.pages import UnshownPage

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links and names")


def paint(path, colour, side=4):
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(QColor(colour))
    assert image.save(str(path))


def test_unsaved_mark_follows_the_text(desk):
    page = desk.open("R&D.gd", b"a\n")
    desk.type(page, "x")
    assert (desk.tabs.tabText(0), desk.tabs.unsaved().unsaved) == ("R&&D.gd •", ["R&D.gd"])
    desk.type(page, "\b")
    assert (desk.tabs.tabText(0), desk.tabs.unsaved().unsaved) == ("R&&D.gd", [])


@posix
def test_names_stay_plain_text(desk):
    desk.open("<b>\n.gd", b"a\n")
    assert desk.tabs.tabText(0) == "<b>\\n.gd"
    assert "&lt;b&gt;" in desk.tabs.tabToolTip(0)


@pytest.mark.parametrize(
    ("button", "tabs", "data"), [("Cancel", 1, b"a"), ("Discard", 0, b"a"), ("Save", 0, b"xa")]
)
def test_closing_an_unsaved_tab_asks(desk, root, button, tabs, data):
    desk.type(desk.open("a.gd", b"a"), "x")
    desk.tabs.tabBar().tabButton(0, QTabBar.ButtonPosition.RightSide).click()
    assert "a.gd" in desk.answer(button)
    assert (desk.tabs.count(), (root / "a.gd").read_bytes()) == (tabs, data)


@pytest.mark.parametrize(("button", "data"), [("Cancel", b"theirs"), ("Save", b"xa")])
def test_saving_over_another_programs_change_asks(desk, root, button, data):
    page = desk.open("a.gd", b"a")
    desk.type(page, "x")
    (root / "a.gd").write_bytes(b"theirs")
    desk.save(page)
    assert "changed" in desk.answer(button)
    assert (root / "a.gd").read_bytes() == data


def test_typing_during_a_save_stays_unsaved(desk, root, qapp):
    page = desk.open("a.gd", b"a")
    desk.type(page, "x")
    desk.tabs.save([page])
    qapp.sendPostedEvents(desk.tabs.jobs)
    page.edit.insertPlainText("y")
    desk.settle()
    assert page.edit.body() == "xya"
    assert page.unsaved == ((root / "a.gd").read_bytes() != b"xya")


def test_full_disk_keeps_the_file_the_edits_and_the_tab(desk, root, monkeypatch):
    def full(file, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = desk.open("a.gd", b"a")
    desk.type(page, "x")
    monkeypatch.setattr(disk, "write", full)
    desk.tabs.close_page(page)
    desk.answer("Save")
    assert desk.answer("Ok") == "a.gd was not saved: No space left on device."
    assert desk.tabs.unsaved().unsaved == ["a.gd"]
    assert [(file.name, file.read_bytes()) for file in root.iterdir()] == [("a.gd", b"a")]


@posix
def test_saving_keeps_the_mode_and_spares_a_hard_link(desk, root, tmp_path):
    page = desk.open("run.sh", b"a")
    (root / "run.sh").chmod(0o750)
    os.link(root / "run.sh", tmp_path / "outside")
    desk.type(page, "x")
    desk.save(page)
    assert (root / "run.sh").stat().st_mode & 0o777 == 0o750
    assert ((root / "run.sh").read_bytes(), (tmp_path / "outside").read_bytes()) == (b"xa", b"a")


@posix
def test_no_link_is_followed_out_of_the_project(desk, root, tmp_path):
    page = desk.open("scripts/a.gd", b"a")
    desk.type(page, "x")
    (root / "scripts").rename(tmp_path / "outside")
    (root / "scripts").symlink_to(tmp_path / "outside")
    with pytest.raises(files.NotSaved, match="link"):
        desk.result(desk.tabs.save_all([]))
    assert (tmp_path / "outside/a.gd").read_bytes() == b"a"
    assert isinstance(desk.open("../outside/a.gd"), UnshownPage)


@posix
def test_link_inside_the_project_opens_its_target(desk, root):
    page = desk.open("a.gd", b"a")
    (root / "b.gd").symlink_to("a.gd")
    assert desk.open("b.gd") is page


def test_read_only_file_can_be_edited_once_it_is_writable(desk, root):
    (root / "a.gd").write_bytes(b"a")
    (root / "a.gd").chmod(0o444)
    page = desk.open("a.gd")
    assert page.edit.isReadOnly()
    (root / "a.gd").chmod(0o644)
    desk.tabs.check_current()
    desk.settle()
    assert not page.edit.isReadOnly()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.bin", bytes(range(256)), "not a text file"),
        ("a.txt", b"a" * (files.TEXT_LIMIT_MB * 2**20 + 1), "over 4 MB"),
        ("a.png", b"no image", "image cannot be shown"),
    ],
    ids=["binary", "large", "broken image"],
)
def test_placeholder_gives_its_reason(desk, name, data, reason):
    assert reason in desk.open(name, data).content.reason


def test_clean_tab_follows_the_disk_when_activated(desk, root):
    page = desk.open("a.gd", b"a")
    desk.open("b.gd", b"b")
    (root / "a.gd").write_bytes(b"new")
    desk.tabs.setCurrentWidget(page)
    desk.settle()
    assert (page.edit.body(), page.unsaved) == ("new", False)


def test_save_all_writes_only_unsaved_tabs_that_are_not_skipped(desk, root):
    desk.open("clean.gd", b"a")
    desk.type(desk.open("skipped.gd", b"a"), "x")
    desk.type(desk.open("saved.gd", b"a"), "x")
    (root / "clean.gd").write_bytes(b"newer")
    desk.result(desk.tabs.save_all(["skipped.gd"]))
    on_disk = {file.stem: file.read_bytes() for file in root.iterdir()}
    assert on_disk == {"clean": b"newer", "skipped": b"a", "saved": b"xa"}


def test_reload_keeps_cursor_and_scroll_but_no_way_to_undo_it(desk, root):
    page = desk.open("a.gd", b"old line\n" * 500)
    cursor = QTextCursor(page.edit.document().findBlockByNumber(300))
    cursor.setPosition(cursor.position() + 3)
    page.edit.setTextCursor(cursor)
    page.edit.verticalScrollBar().setValue(200)
    (root / "a.gd").write_bytes(b"a newer line\n" * 500)
    assert desk.result(desk.tabs.reload(["a.gd"], [])) == []
    assert page.details().startswith("Line 301, column 4")
    assert page.edit.verticalScrollBar().value() == 200
    page.edit.undo()
    assert page.edit.body() == "a newer line\n" * 500


@pytest.mark.parametrize(
    ("on_disk", "conflicts", "unsaved"),
    [(b"theirs", ["d/a.gd"], True), (None, ["d/a.gd"], True), (b"a", [], True), (b"xa", [], False)],
    ids=["changed", "removed", "as loaded", "as typed"],
)
def test_reload_never_drops_unsaved_edits(desk, root, on_disk, conflicts, unsaved):
    page = desk.open("d/a.gd", b"a")
    desk.type(page, "x")
    if on_disk is None:
        disk.remove_tree(root / "d")
        answer = desk.tabs.reload([], ["d"])
    else:
        (root / "d/a.gd").write_bytes(on_disk)
        answer = desk.tabs.reload(["d/a.gd"], [])
    assert desk.result(answer) == conflicts
    assert (page.edit.body(), page.unsaved) == ("xa", unsaved)
    desk.result(desk.tabs.save_all([]))
    assert (root / "d/a.gd").read_bytes() == b"xa"


def test_text_that_became_binary_gets_a_placeholder_in_the_same_place(desk, root):
    desk.open("b.gd", b"b")
    desk.open("a.gd", b"a")
    (root / "b.gd").write_bytes(bytes(range(256)))
    desk.result(desk.tabs.reload(["b.gd"], []))
    assert isinstance(desk.tabs.widget(0), UnshownPage)
    assert (desk.tabs.count(), desk.tabs.current().path) == (2, "a.gd")


def test_hold_ignores_typing_and_the_disk_until_reload(desk, root):
    page = desk.open("a.gd", b"a")
    desk.result(desk.tabs.hold())
    (root / "a.gd").write_bytes(b"restored")
    desk.type(page, "x")
    desk.tabs.check_current()
    assert desk.open("b.gd", b"b").edit.isReadOnly()
    assert page.edit.body() == "a"
    desk.result(desk.tabs.reload(["a.gd"], []))
    assert (page.edit.body(), page.edit.isReadOnly()) == ("restored", False)


def test_hold_lifts_by_itself_and_reads_the_disk(desk, root):
    page = desk.open("a.gd", b"a")
    (root / "a.gd").write_bytes(b"restored")
    desk.tabs.hold_timer.setInterval(1)
    desk.result(desk.tabs.hold())
    desk.qtbot.waitUntil(lambda: not desk.tabs.held)
    assert (page.edit.body(), page.edit.isReadOnly()) == ("restored", False)


def test_image_is_crisp_and_keeps_its_zoom_through_a_reload(desk, root):
    paint(root / "hero.png", "red")
    page = desk.open("hero.png")
    page.view.actual_size()
    page.view.zoom_in()
    paint(root / "hero.png", "blue", side=8)
    desk.result(desk.tabs.reload(["hero.png"], []))
    assert page.details() == "8 × 8 pixels  ·  200%"
    shot = page.view.viewport().grab().toImage()
    row = [shot.pixelColor(x, shot.height() // 2).name() for x in range(shot.width())]
    assert row.count("#0000ff") == 16


@pytest.mark.parametrize("name", ["a.gd", "a.cs", "a.tscn", "a.tres", "project.godot"])
def test_only_the_lines_in_view_are_coloured(desk, name):
    page = desk.open(name, 'x = "😀" + 12;\n'.encode() * 20_000)
    first, last = page.edit.document().firstBlock(), page.edit.document().lastBlock().previous()
    desk.qtbot.waitUntil(lambda: bool(first.layout().formats()))
    assert not last.layout().formats()
    page.edit.moveCursor(QTextCursor.MoveOperation.End)
    desk.qtbot.waitUntil(lambda: bool(last.layout().formats()))
    assert (11, 2) in [(span.start, span.length) for span in last.layout().formats()]
    assert not page.unsaved


def test_save_for_flagpost_says_which_changes_on_disk_it_replaced(desk, root):
    for name in ("a.gd", "b.gd"):
        desk.type(desk.open(name, b"1"), "x")
    (root / "a.gd").write_bytes(b"another program's")
    assert desk.result(desk.tabs.save_all([])) == ["a.gd"]
    assert (root / "a.gd").read_bytes() == (root / "b.gd").read_bytes() == b"x1"


def test_tab_that_a_reload_could_not_update_is_stale_until_it_is_saved_by_hand(desk, root):
    desk.type(page := desk.open("a.gd", b"1"), "x")
    (root / "a.gd").write_bytes(b"2")
    assert desk.result(desk.tabs.reload([], [])) == []
    state = desk.tabs.unsaved()
    assert (list(state.stale), state.user_only) == (["a.gd"], True)
    desk.save(page)
    desk.answer("Save")
    desk.type(page, "y")
    assert (desk.tabs.unsaved().unsaved, desk.tabs.unsaved().stale) == (["a.gd"], {})
