from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QTreeWidget,
)

from flagpost import api
from shell_scripts import for_each_n
from ui_driver import (
    choose,
    click,
    composer,
    dialog,
    named,
    pick_from_panel_menu,
    rows,
    send,
    texts,
    until,
    visible,
)


def shown(panel):
    return [row.message.text for row in rows(panel)]


def titles(listing):
    view = listing.findChild(QTreeWidget)
    return [view.topLevelItem(row).text(0) for row in range(view.topLevelItemCount())]


def test_conversations_are_started_resumed_renamed_saved_and_deleted(panel, service, tmp_path):
    send(panel, "<b>boss</b> fight")
    composer(panel).setPlainText("boss draft")
    click(panel, "Start a new conversation")
    assert shown(panel) == [] and composer(panel).toPlainText() == ""
    send(panel, "cave lights")
    composer(panel).setPlainText("cave draft")

    click(panel, "cave lights")
    listing = dialog(panel)
    until(lambda: titles(listing) == ["cave lights", "<b>boss</b> fight"])
    QTest.keyClicks(named(listing, "Filter")[0], "BOSS")
    QTest.keyClick(named(listing, "Filter")[0], Qt.Key.Key_Return)
    until(lambda: shown(panel) == ["<b>boss</b> fight"])
    assert composer(panel).toPlainText() == "boss draft"
    service.call(api.Checkpoint("elsewhere"))
    send(panel, "still here")
    assert shown(panel) == ["<b>boss</b> fight", "still here"]

    click(panel, "<b>boss</b> fight")
    click(listing, "Rename")
    (question,) = visible(listing, QInputDialog)
    question.setTextValue("Boss")
    question.accept()
    until(lambda: named(panel, "Boss") and "Boss" in titles(listing))
    click(listing, "Save as Markdown")
    (chooser,) = visible(listing, QFileDialog)
    chooser.findChild(QLineEdit).setText(str(tmp_path / "boss"))
    chooser.accept()
    until(lambda: "Saved as" in texts(listing))
    assert "still here" in (tmp_path / "boss.md").read_text()

    for answer in ("Cancel", "Delete"):
        assert len(service.call(api.Conversations()).conversations) == 2
        click(listing, "Delete")
        (box,) = visible(listing, QMessageBox)
        assert "pinned checkpoints" in texts(box) and box.defaultButton().text() == "Cancel"
        click(box, answer)
    until(
        lambda: shown(panel) == ["cave lights", "elsewhere"] and titles(listing) == ["cave lights"]
    )
    assert composer(panel).toPlainText() == "cave draft"


def test_a_fork_restores_what_it_inherited_and_the_original_gets_a_notice(panel, root, service):
    first = send(panel, "first")
    second = send(panel, "!echo 350 > player.gd")
    original = first.message.conversation
    choose(first, "Pin checkpoint")
    until(lambda: named(first, "Pinned"))
    assert "pinned" in [kept.kind for kept in service.call(api.History()).snapshots]
    choose(first, "Unpin checkpoint")
    until(lambda: not named(first, "Pinned"))

    choose(second, "Fork from here")
    until(lambda: shown(panel) == ["first"] and "No file has changed" in texts(panel))
    assert composer(panel).toPlainText() == "!echo 350 > player.gd"
    assert (root / "player.gd").read_text() == "350\n"
    service.call(api.Restore(rows(panel)[0].message.id, "files"))
    until(lambda: named(panel, "Undo restore"))
    service.call(api.DeleteConversation(rows(panel)[0].message.conversation))
    notice = service.call(api.Log(original)).messages[-1]
    assert notice.kind == "notice"
    until(lambda: notice.text in texts(panel))
    assert composer(panel).toPlainText() == "!echo 350 > player.gd"


def test_drift_is_shown_on_opening_until_the_next_message(root, service, open_panel):
    (root / ".git").mkdir()
    (root / ".git/HEAD").write_text("ref: refs/heads/main\n")
    service.call(api.Checkpoint("before the weekend"))
    (root / ".git/HEAD").write_text("ref: refs/heads/lava\n")
    (root / "lava.gd").write_text("hot")
    panel = open_panel()
    (drift,) = until(lambda: named(panel, "Drift"))
    assert "Files changed" in drift.toPlainText() and "lava" in drift.toPlainText()
    click(panel, "1 file")
    assert named(panel, "lava.gd")
    send(panel, "back again")
    assert not named(panel, "Drift")


def test_an_archived_turn_shows_and_copies_its_output_and_every_changed_file(service, open_panel):
    sent = service.call(api.Send("!echo made; " + for_each_n(100, 299, 'echo $n > "${n}.txt"')))
    service.call(api.Restore(sent.id, "conversation"))
    panel = open_panel()
    click(panel, "1 archived message")
    click(panel, "200 files")
    assert named(panel, "Output")[0].toPlainText() == "made"
    (files,) = until(
        lambda: [v for v in named(panel, "Changed files") if v.model().rowCount() == 200]
    )
    assert files.height() < panel.height() / 3
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        QTest.keyClick(files, key, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().split() == [f"{n}.txt" for n in range(100, 300)]


def test_history_restores_into_a_conversation_that_has_not_begun(panel, root, service):
    service.call(api.Checkpoint("good", pin=True))
    (root / "player.gd").write_text("broken")
    until(lambda: rows(panel))
    click(panel, "Start a new conversation")
    pick_from_panel_menu(panel, "History…")
    history = dialog(panel)
    until(lambda: [name for name in texts(history).splitlines() if name.startswith("Restore")])
    click(history, next(n for n in texts(history).splitlines() if n.startswith("Restore")))
    until(lambda: not history.isVisible())
    click(dialog(panel), "Restore")
    until(lambda: named(panel, "Undo restore") and not panel.busy)
    assert (root / "player.gd").read_text() == "speed = 200\n"
    pick_from_panel_menu(panel, "Coverage…")
    assert dialog(panel).windowTitle() == "Coverage"


def test_the_size_notice_offers_cleanup_and_stays_dismissed(panel, service):
    send(panel, "a note")
    service.call(api.SetPreferences({"retention.warn_gb": 1e-9}))
    until(lambda: named(panel, "Size notice"))
    click(panel, "Clean up now")
    until(lambda: "nothing to clean up" in texts(panel) or visible(panel, QMessageBox))
    for box in visible(panel, QMessageBox):
        click(box, "Cancel")
    click(panel, "Dismiss")
    send(panel, "another")
    until(lambda: "2 checkpoints" in texts(panel))
    assert not named(panel, "Size notice")


def test_unsent_text_comes_back_once_after_a_restart(open_panel):
    panel = open_panel()
    boss = send(panel, "boss fight").message.conversation
    composer(panel).setPlainText('a "boss", 世界\n[draft]')
    click(panel, "Start a new conversation")
    composer(panel).setPlainText("cave draft")
    panel = open_panel()
    assert composer(panel).toPlainText() == "cave draft"  # it reopens where it was left
    panel._switching.switch(boss)
    until(partial(rows, panel))
    for _ in range(2):
        panel = open_panel()
        assert until(composer(panel).toPlainText) == 'a "boss", 世界\n[draft]'
    composer(panel).clear()
    panel = open_panel()
    until(lambda: rows(panel))
    assert composer(panel).toPlainText() == ""
