from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog

from flagpost.api import GetPreferences, SetPreferences, Status
from flagpost.base.values import Flag
from ui_driver import (
    choose,
    click,
    click_flag,
    composer,
    dialog,
    menu_of,
    named,
    plan_lines,
    rows,
    send,
    texts,
    until,
    visible,
    wait_for_flag,
)

TURN = "!echo 350 > player.gd; rm cave.tscn; echo x > boss.gd"
BEFORE = {"player.gd": "speed = 200\n", "cave.tscn": "[cave]\n"}
AFTER = {"player.gd": "350\n", "boss.gd": "x\n"}


def files(root):
    return {path.name: path.read_text() for path in root.iterdir() if path.is_file()}


def restored(panel):
    until(lambda: named(panel, "Undo restore") and not panel.busy)


def test_cancel_then_restore_then_restart_then_undo(panel, open_panel, root, service):
    row = send(panel, TURN)
    send(panel, "a later note")
    confirmation = click_flag(panel, row)
    assert plan_lines(confirmation) == [
        *("Go to the trash (1)", "boss.gd"),
        *("Change (1)", "player.gd"),
        *("Come back (1)", "cave.tscn"),
    ]
    assert "2 messages will be archived" in texts(confirmation)
    assert named(confirmation, "Cancel")[0].isDefault()
    click(confirmation, "Don't ask again")
    click(confirmation, "Cancel")
    assert files(root) == AFTER

    composer(panel).setPlainText("typed meanwhile")
    click(click_flag(panel, row), "Restore")
    restored(panel)
    assert files(root) == BEFORE
    assert service.call(GetPreferences()).values["restore.confirm"] is True
    assert composer(panel).toPlainText() == f"typed meanwhile\n\n{TURN}"
    assert rows(panel) == []

    panel = open_panel()
    click(panel, "2 archived messages")
    archived = until(lambda: rows(panel))[0]
    assert archived.flag.state == "archived" and not archived.flag.isEnabled()
    assert all(title.startswith(("Copy", "Review", "Play")) for title in menu_of(archived))
    choose(archived, "Copy message")
    assert QApplication.clipboard().text() == TURN

    click(panel, "Undo restore")
    until(lambda: visible(panel, QDialog) or "Restore undone" in texts(panel))
    for confirmation in visible(panel, QDialog):
        click(confirmation, "Undo restore")
    until(lambda: "Restore undone" in texts(panel) and not panel.busy)
    assert files(root) == AFTER
    assert [row.message.archived for row in rows(panel)] == [False, False]
    assert not named(panel, "Undo restore")


def test_a_plan_that_grows_while_it_is_shown_is_confirmed_again(panel, root):
    confirmation = click_flag(panel, send(panel, TURN))
    (root / "late.gd").write_text("mine")
    click(confirmation, "Restore")
    again = dialog(panel)
    assert "late.gd — your edits" in plan_lines(again) and "changed meanwhile" in texts(again)
    assert files(root) == {**AFTER, "late.gd": "mine"}
    click(again, "Restore")
    restored(panel)
    assert files(root) == BEFORE


def test_dont_ask_again_skips_the_next_confirmation(panel, root, service):
    row = send(panel, TURN)
    wait_for_flag(row, "available")
    choose(row, "Restore files only")
    click(dialog(panel), "Don't ask again")
    click(dialog(panel), "Restore")
    restored(panel)
    assert rows(panel) == [row] and composer(panel).toPlainText() == ""
    until(lambda: service.call(GetPreferences()).values["restore.confirm"] is False)
    wait_for_flag(row, "unchanged")
    (root / "player.gd").write_text("again")
    wait_for_flag(row, "available")
    row.flag.click()
    until(lambda: named(panel, "1 archived message") and not panel.busy)
    assert files(root) == BEFORE


def test_the_conversation_can_be_restored_when_no_file_has_changed(panel):
    row = send(panel, "just a thought")
    wait_for_flag(row, "unchanged")
    menu = menu_of(row)
    assert not menu["Restore files and conversation"] and not menu["Restore files only"]
    choose(row, "Restore conversation only")
    assert "No file will change" in texts(dialog(panel))
    click(dialog(panel), "Restore")
    restored(panel)
    assert composer(panel).toPlainText() == "just a thought"


def test_review_of_an_expired_turn_is_disabled_and_says_why(panel):
    row = send(panel, TURN)
    row.show_flag(Flag.EXPIRED)
    (review,) = named(row, "Review")
    assert not review.isEnabled() and "expired" in review.toolTip()


def test_own_edits_are_counted_and_marked_and_the_marker_follows_undo(panel, root):
    row = send(panel, TURN)
    (root / "notes.txt").write_text("mine")
    confirmation = click_flag(panel, row)
    assert plan_lines(confirmation)[1:3] == ["notes.txt — your edits", "boss.gd"]
    assert "1 of these files holds your own edits. Tick Keep my edits" in texts(confirmation)
    click(confirmation, "Restore")
    restored(panel)
    until(lambda: "took 1 file with your edits (notes.txt)" in texts(panel))
    assert "2 deleted" in texts(panel)

    (root / "player.gd").write_text("later")
    click(panel, "Undo restore")
    click(dialog(panel), "Undo restore")
    until(lambda: "Undo replaced 1 file with your edits (player.gd)" in texts(panel))
    assert "2 deleted" not in texts(panel) and "took 1 file" not in texts(panel)


def test_damaged_file_is_listed_as_left_alone_and_the_rest_is_restored(panel, root, service):
    service.call(SetPreferences({"restore.confirm": False}))
    row = send(panel, TURN)
    (pack,) = Path(service.call(Status()).store, "packs").iterdir()
    pack.write_bytes(pack.read_bytes().replace(b"[cave]", b"[cove]"))
    confirmation = click_flag(panel, row)
    assert plan_lines(confirmation)[-2:] == [
        "Left alone (1)",
        "cave.tscn — its stored copy is damaged",
    ]
    assert "The history is damaged" in texts(confirmation)
    click(confirmation, "Restore")
    restored(panel)
    assert files(root) == {"player.gd": BEFORE["player.gd"]}


def test_open_confirmation_gains_what_only_its_walk_finds(panel, root, tmp_path):
    row = send(panel, "!echo 350 > player.gd")
    (tmp_path / "outside").hardlink_to(root / "cave.tscn")
    (tmp_path / "outside").write_text("written with no event")
    confirmation = click_flag(panel, row)
    walked = ["Change (2)", "cave.tscn — your edits", "player.gd"]
    until(lambda: plan_lines(confirmation) == walked)
    click(confirmation, "Restore")
    restored(panel)
    assert files(root) == BEFORE
