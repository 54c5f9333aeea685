import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QPlainTextEdit

from flagpost.api import Log
from flagpost.editors.protocol import Unsaved
from flagpost.editors.server import EditorServer
from shell_scripts import wait_until_exists
from ui_driver import (
    click,
    composer,
    named,
    rows,
    send,
    submit,
    texts,
    until,
    visible,
    wait_for_flag,
)


class Editor:
    """A third-party editor with unsaved edits to player.gd."""

    def __init__(self):
        self.dirty, self.can_save = ["player.gd"], True

    def unsaved(self):
        return Unsaved(self.dirty)

    def save_all(self, skip):
        if not self.can_save:
            raise OSError("the disk is <b>full</b>")
        self.dirty = [path for path in self.dirty if path in skip]

    def hold(self):
        pass

    def reload(self, changed, removed):
        return [path for path in self.dirty if path in changed]


@pytest.fixture
def editor(root):
    server = EditorServer("Engine", root, documents := Editor())
    yield documents
    server.close()


def test_a_shell_turn_shows_its_output_and_changed_files(panel, qtbot):
    until(lambda: "No messages yet" in texts(panel))
    row = send(panel, "!echo '<b>hi</b>'; echo 350 > player.gd; rm cave.tscn; echo x > boss.gd")
    assert named(row, "Output")[0].toPlainText() == "<b>hi</b>"
    assert {"3 files", "1 added", "1 changed", "1 deleted"} <= set(texts(row).splitlines())
    assert composer(panel).toPlainText() == ""
    assert "No messages yet" not in texts(panel)
    with qtbot.waitSignal(panel.file_activated) as activated:
        click(row, "boss.gd")
    assert activated.args == ["boss.gd"]
    controls = visible(panel, QAbstractButton) + visible(panel, QPlainTextEdit)
    assert all(control.accessibleName() for control in controls)


def test_output_streams_and_stop_ends_the_turn(panel):
    submit(panel, "!echo started; sleep 100")
    until(lambda: [edit for edit in named(panel, "Output") if edit.toPlainText() == "started"])
    (row,) = rows(panel)
    wait_for_flag(row, "busy")
    assert panel.busy
    composer(panel).setPlainText("next")
    click(panel, "Stop")
    until(lambda: "Stopped" in texts(row) and not panel.busy)
    assert composer(panel).toPlainText() == "next"


def test_shift_enter_is_a_new_line_and_a_plain_prompt_is_kept_as_a_note(panel):
    QTest.keyClicks(composer(panel), "one")
    QTest.keyClick(composer(panel), Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(composer(panel), "two")
    QTest.keyClick(composer(panel), Qt.Key.Key_Return)
    (row,) = until(lambda: rows(panel))
    assert row.message.text == "one\ntwo"
    assert "assistant" in texts(row)
    until(lambda: composer(panel).toPlainText() == "")


def test_checkpoint_now_keeps_the_draft_and_its_flag_follows_the_disk(panel, root):
    composer(panel).setPlainText("Before the boss")
    click(panel, "Checkpoint now")
    (row,) = until(lambda: rows(panel))
    assert row.message.text == "" and composer(panel).toPlainText() == "Before the boss"
    note = send(panel, "/note Lights work")
    assert note.message.text == "Lights work" and "Note" in texts(note).splitlines()
    wait_for_flag(row, "unchanged")
    assert not row.flag.isEnabled() and "Nothing to restore" in row.flag.toolTip()
    (root / "player.gd").write_text("speed = 1\n")
    wait_for_flag(row, "available")
    assert row.flag.isEnabled()
    (root / "player.gd").write_text("speed = 200\n")
    wait_for_flag(row, "unchanged")


def test_a_suggestion_sends_its_prompt_and_leaves_the_composer(panel, root):
    panel.suggest([("Delete a level", "!rm cave.tscn")])
    composer(panel).setPlainText("half a thought")
    click(panel, "Delete a level")
    until(lambda: rows(panel) and not panel.busy)
    assert not (root / "cave.tscn").exists()
    assert composer(panel).toPlainText() == "half a thought"


def test_a_prompt_that_was_not_sent_is_kept_until_sent_anyway(editor, panel, root, service):
    editor.can_save = False
    submit(panel, "!rm cave.tscn")
    until(lambda: "the disk is <b>full</b>" in texts(panel))
    click(panel, "Retry")
    click(panel, "Cancel")
    assert composer(panel).toPlainText() == "!rm cave.tscn"
    assert service.call(Log()).messages == []
    click(panel, "Send")
    click(panel, "Send anyway")
    until(lambda: rows(panel) and not panel.busy)
    assert not (root / "cave.tscn").exists()
    assert composer(panel).toPlainText() == ""


def test_a_conflict_is_settled_in_its_banner(editor, panel, root):
    submit(panel, f"!echo ready; {wait_until_exists('go')}; echo 350 > player.gd")
    until(lambda: named(panel, "Output"))
    editor.dirty = ["player.gd"]
    (root / "go").touch()
    until(lambda: "player.gd changed on disk, and has unsaved edits in Engine" in texts(panel))
    click(panel, "Keep my edits")
    until(lambda: not editor.dirty)
    assert not named(panel, "Conflict")


def test_a_service_that_cannot_start_is_reported_and_the_text_is_kept(open_panel, tmp_path):
    panel = open_panel(python=str(tmp_path / "no-python"))
    until(lambda: named(panel, "Try again"))
    submit(panel, "keep me")
    until(lambda: named(panel, "Error"))
    assert composer(panel).toPlainText() == "keep me"
    assert not panel.busy


def test_cancel_on_the_progress_bar_keeps_the_text_and_adds_nothing(panel, root, service):
    saved = threading.Event()

    class SlowEditor:
        def unsaved(self):
            return Unsaved([] if saved.is_set() else ["player.gd"])

        def save_all(self, skip):
            saved.wait(20)

    send(panel, "first")
    server = EditorServer("Engine", root, SlowEditor())
    try:
        submit(panel, "!rm cave.tscn")
        until(lambda: "Saving documents" in texts(panel))
        assert not named(panel, "Start a new conversation")[0].isEnabled()
        click(panel, "Cancel")
        until(lambda: not panel.busy, 10)
    finally:
        saved.set()
        server.close()
    assert composer(panel).toPlainText() == "!rm cave.tscn" and not named(panel, "Error")
    assert (root / "cave.tscn").exists() and len(service.call(Log()).messages) == 1
