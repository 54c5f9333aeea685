"""Queueing, recalling, resending, pasting and slash commands."""

import os
import random

import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTreeWidget

import ui_driver as ui
from configurable_agent import use_configurable_agent
from flagpost import api
from flagpost.machine.home import data_folder
from flagpost_ui.saved_drafts import Draft, DraftStore, save_picture
from shell_scripts import wait_until_exists

WAIT = f"!{wait_until_exists('go')}; "


def typed(panel):
    return ui.composer(panel).toPlainText()


def key(panel, *keys):
    for each in keys:
        QTest.keyClick(ui.composer(panel), each)


def queue(panel, text):
    ui.until(lambda: ui.rows(panel))
    ui.composer(panel).setPlainText(text)
    ui.until(lambda: ui.named(panel, "Queue"))
    key(panel, Qt.Key.Key_Return)
    assert typed(panel) == ""


def paste(panel, data):
    ui.composer(panel).insertFromMimeData(data)


def picture():
    image = QImage(40, 30, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    return image


def sent(service):
    return [each.text for each in service.call(api.Log()).messages if not each.marker]


@pytest.mark.slow
def test_queued_prompts_are_edited_removed_and_get_their_own_checkpoints(panel, root):
    ui.submit(panel, WAIT + "echo 1 > a.gd")
    queue(panel, "!echo 2 > b")
    ui.click(panel, "Edit")
    queue(panel, typed(panel) + ".gd")
    queue(panel, "!rm a.gd")
    ui.click(panel, "Remove from the queue")
    ui.composer(panel).setPlainText("!echo 2 > b.gd and more")
    (root / "go").touch()
    ui.until(lambda: [row.message.outcome for row in ui.rows(panel)] == ["finished"] * 2)
    assert [change.path for change in ui.rows(panel)[1].message.changes] == ["b.gd"]
    assert (root / "a.gd").exists() and not ui.named(panel, "Queued prompts")
    assert typed(panel) == "!echo 2 > b.gd and more"


@pytest.mark.slow
def test_a_queue_says_where_it_goes_and_stop_is_acknowledged_at_once(panel):
    ui.submit(panel, WAIT + "true")
    queue(panel, "!echo one")
    assert "For another" not in ui.texts(panel)
    panel.new_conversation()
    ui.until(lambda: "For another conversation\nQueued\n!echo one" in ui.texts(panel))
    ui.click(panel, "Show it")
    ui.until(lambda: ui.rows(panel) and "For another" not in ui.texts(panel))
    key(panel, Qt.Key.Key_Escape)
    assert "Stopping…" in ui.texts(panel)
    ui.until(lambda: not panel.busy and "Stopping…" not in ui.texts(panel))


@pytest.mark.slow
@pytest.mark.parametrize("how", ["stopped", "failed"])
def test_the_queue_is_held_after_a_turn_that_did_not_finish(panel, root, service, open_panel, how):
    ui.submit(panel, WAIT + "exit 3")
    queue(panel, "!echo one")
    queue(panel, "!echo two")
    if how == "stopped":
        ui.click(panel, "Stop")
    else:
        (root / "go").touch()
    ui.until(lambda: not panel.busy and len(ui.named(panel, "Send it")) == 2)
    assert len(sent(service)) == 1
    ui.named(panel, "Send it")[0].click()
    ui.until(lambda: not panel.busy)
    assert sent(service)[1:] == ["!echo one"]
    panel = open_panel()
    ui.until(lambda: typed(panel) == "!echo two")


@pytest.mark.slow
def test_up_recalls_prompts_and_never_replaces_typing(service, open_panel):
    for text in ("first", "two\r\nlines", "", "/rewind", "/rewind"):
        service.call(api.Checkpoint(text))
    panel = open_panel()
    key(panel, Qt.Key.Key_Up)
    ui.until(lambda: typed(panel) == "/rewind")
    key(panel, *[Qt.Key.Key_Up] * 3)
    assert typed(panel) == "first"
    key(panel, *[Qt.Key.Key_Down] * 3)
    assert typed(panel) == ""
    key(panel, Qt.Key.Key_X, Qt.Key.Key_Up, Qt.Key.Key_Down)
    assert typed(panel) == "x"


@pytest.mark.slow
def test_retry_restores_first_and_a_cancelled_one_sends_nothing(panel, root, service):
    prompt = "!echo more >> player.gd"
    row = ui.send(panel, prompt)
    ui.composer(panel).setPlainText("a draft")
    ui.wait_for_flag(row, "available")
    ui.choose(row, "Retry")
    ui.click(ui.dialog(panel), "Restore")
    ui.until(lambda: sent(service) == [prompt] * 2 and not panel.busy)
    assert (root / "player.gd").read_text() == "speed = 200\nmore\n"
    assert typed(panel) == "a draft"

    (row,) = ui.until(lambda: [each for each in ui.rows(panel) if each is not row])
    ui.wait_for_flag(row, "available")
    ui.choose(row, "Retry")
    ui.click(ui.dialog(panel), "Cancel")
    ui.choose(row, "Edit and resend")
    ui.click(ui.dialog(panel), "Restore")
    ui.until(lambda: typed(panel) == f"a draft\n\n{prompt}")
    assert (root / "player.gd").read_text() == "speed = 200\n" and len(sent(service)) == 2


@pytest.mark.slow
def test_commands_complete_and_a_pasted_picture_is_sent_and_comes_back(root, open_panel):
    use_configurable_agent()
    (root / "player.gd").touch()
    panel = open_panel()
    ui.until(lambda: ui.composer(panel).placeholderText().startswith("Ask"))
    QTest.keyClicks(ui.composer(panel), "/rev")
    (commands,) = ui.until(lambda: ui.named(panel, "Commands"))
    assert commands.item(0).text() == "/review path — Review a file"
    key(panel, Qt.Key.Key_Tab)
    assert typed(panel) == "/review " and not ui.named(panel, "Commands")

    QApplication.clipboard().setImage(picture())
    QTest.keyClick(ui.composer(panel), Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    QApplication.clipboard().clear()
    (file,) = (data_folder() / "pasted").iterdir()
    row = ui.send(panel, "images")
    assert ui.named(row, "Reply")[0].toPlainText() == "image/png"
    assert not list(root.rglob("*.png")) and not ui.named(panel, f"Remove {file.name}")

    panel = open_panel()
    (row,) = ui.until(lambda: ui.rows(panel))
    ui.wait_for_flag(row, "unchanged")
    ui.choose(row, "Edit and resend")
    ui.click(ui.dialog(panel), "Restore")
    ui.until(lambda: typed(panel) == "images" and ui.named(panel, f"Remove {file.name}"))


def test_each_draft_comes_back_in_its_conversation_with_its_attachments(root, service, open_panel):
    use_configurable_agent()
    service.call(api.Checkpoint("boss"))
    panel = open_panel()
    ui.until(lambda: ui.rows(panel) and ui.composer(panel).placeholderText().startswith("Ask"))
    files, cells = QMimeData(), QMimeData()
    files.setUrls([QUrl.fromLocalFile(root / "map 世界.png")])
    cells.setText("cells")
    cells.setImageData(picture())
    paste(panel, files)
    paste(panel, cells)
    ui.click(panel, "Start a new conversation")
    assert not ui.named(panel, "Remove map 世界.png")
    ui.composer(panel).setPlainText("cave draft")
    panel = open_panel()
    ui.until(lambda: typed(panel) == "cave draft")
    assert not ui.named(panel, "Remove map 世界.png")
    ui.click(panel, "New conversation")
    listing = ui.dialog(panel)
    ui.until(listing.findChild(QTreeWidget).topLevelItemCount)
    QTest.keyClick(ui.named(listing, "Filter")[0], Qt.Key.Key_Return)
    ui.until(lambda: typed(panel) == "cells" and ui.named(panel, "Remove map 世界.png"))


def test_drafts_of_earlier_versions_and_of_deleted_conversations_are_shown(root, open_panel):
    store = DraftStore(root)
    store.close(["only text", Draft("orphan", ("/odd\udcff.png",), "deleted")])
    panel = open_panel()
    ui.until(lambda: typed(panel) == "only text\n\norphan")


@pytest.mark.slow
def test_a_large_picture_is_made_small_enough_and_old_unused_ones_go(root, qapp):
    used, unused = save_picture(picture()), save_picture(picture())
    DraftStore(root).save([Draft("", (str(used),))])
    for file in (used, unused):
        os.utime(file, (0, 0))
    noise = random.Random(1).randbytes(1100 * 1000 * 3)
    large = save_picture(QImage(noise, 1100, 1000, QImage.Format.Format_RGB888))
    assert large.stat().st_size < 3_000_000
    assert set(large.parent.iterdir()) == {used, large}
