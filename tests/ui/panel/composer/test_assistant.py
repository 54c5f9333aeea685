"""The panel with the scripted agent, and with a terminal agent's turns."""

import os

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QObject, QPoint, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QMenu

import ui_driver as ui
from flagpost import api
from flagpost.base.values import Part
from flagpost_ui.widgets.markdown import MarkdownView
from scripted_agent import use_scripted_agent


@pytest.fixture
def chat(root, open_panel):
    use_scripted_agent()
    (root / "player.gd").write_text("speed = 200\n")
    panel = open_panel()
    ui.until(lambda: ui.composer(panel).placeholderText().startswith("Ask"))
    return panel


@pytest.fixture
def only_gemini(tmp_path_factory, monkeypatch):
    """It is found, and never run."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / ("gemini.cmd" if os.name == "nt" else "gemini")).touch(0o755)
    monkeypatch.setenv("PATH", str(folder))


def reads(widget, text):
    ui.until(lambda: text in ui.texts(widget))


def test_reply_streams_folds_asks_and_stops(chat, root):
    script = "think Hmm\nplan Look,Leap\nsay **Bold** move\nwrite a.gd 1\nask b.gd\nask c.gd\nwait"
    ui.submit(chat, script)
    allow = ui.until(lambda: ui.named(chat, "Allow"))[0]
    (row,) = ui.rows(chat)
    assert ui.named(row, "Reply")[0].toPlainText() == "Bold move"
    assert {"Thinking", "1 of 2 done", "Write a.gd", "Done"} <= set(ui.texts(row).splitlines())
    assert not ui.named(row, "Details") and not allow.hasFocus()
    ui.click(row, "Plan")
    assert ui.named(row, "Details")[0].toPlainText() == "✓ Look\n○ Leap"
    allow.click()
    ui.until(lambda: len(ui.named(row, "Reject")) == 2)
    ui.click(row, "Reject")
    reads(row, "Refused")
    ui.click(chat, "Stop")
    reads(row, "Stopped")
    assert (root / "b.gd").exists() and not (root / "c.gd").exists()
    assert "Allowed" in ui.texts(row) and not ui.named(row, "Allow")

    ui.submit(chat, "ask d.gd")
    reads(chat, "Waiting for your answer")
    QTest.keyClick(ui.composer(chat), Qt.Key.Key_Escape)
    ui.until(lambda: ui.rows(chat)[-1].message.outcome == "stopped")
    assert not any(button.isEnabled() for button in ui.named(chat, "Allow"))
    assert not (root / "d.gd").exists()


def test_request_is_answered_from_the_keyboard_and_calls_the_user_back(chat, root, monkeypatch):
    alerts = []
    monkeypatch.setattr(QApplication, "alert", alerts.append)
    chat.activateWindow()
    ui.composer(chat).setFocus()
    ui.submit(chat, "ask a.gd")
    reads(chat, "Waiting for your answer")
    assert alerts == [chat]
    ui.press(Qt.Key.Key_Backtab)
    assert QApplication.focusWidget().accessibleName() == "Reject"
    ui.press(Qt.Key.Key_Space)
    assert ui.composer(chat).hasFocus()
    ui.until(lambda: len(alerts) == 2 and not chat.busy)
    assert ui.composer(chat).hasFocus()
    assert not (root / "a.gd").exists()


def test_hooks_are_not_offered_to_who_prompts_in_the_panel(only_gemini, chat):
    ui.send(chat, "say Hello")
    assert not ui.named(chat, "Set up Gemini CLI")
    ui.pick_from_panel_menu(chat, "Set up engine and assistants…")
    ui.until(lambda: ui.named(ui.dialog(chat), "Set up Gemini CLI"))


def test_long_reply_reopens_on_its_last_steps(chat, open_panel):
    ui.send(chat, "\n".join(f"write f.gd {n}\nsay Step {n}." for n in range(150)))
    panel = open_panel()
    row = ui.until(lambda: ui.rows(panel))[0]
    assert [each.toPlainText() for each in ui.named(row, "Reply")][-1] == "Step 149."
    assert len(ui.named(row, "Reply")) == 20
    ui.click(row, "Show earlier steps (260)")
    assert len(ui.named(row, "Reply")) == 40


def test_burst_of_parts_lays_out_only_the_last(chat):
    row = ui.send(chat, "say First.")
    burst = [Part(kind, f"Step {n}.") for n in range(200) for kind in ("thought", "text")]
    row.show_message(replace(row.message, reply=[*row.message.reply, *burst]))
    shown = ui.until(lambda: ui.named(row, "Reply"))
    assert [each.toPlainText() for each in shown] == [f"Step {n}." for n in range(180, 200)]


def test_markdown_loads_nothing_and_opens_only_web_links(qtbot, tmp_path):
    class Browser(QObject):
        @Slot(QUrl)
        def visit(self, url):
            opened.append(url.toString())

    picture, opened, browser = tmp_path / "red.png", [], Browser()
    red = QImage(60, 60, QImage.Format.Format_RGB32)
    red.fill(Qt.GlobalColor.red)
    red.save(str(picture))
    tag = f"<img src='{picture}'>"
    view = MarkdownView("Reply")
    view.grow_to(
        f'[web](http://127.0.0.1/a "{tag}") [local]({picture.as_uri()} "{tag}") '
        f"![map]({picture.as_uri()}) ![]({picture})![]({picture})\n\n{tag}\n\n"
        f"| a |\n|---|\n| ![cell]({picture}) |"
    )
    view.resize(340, 300)
    view.show()
    for scheme in ("http", "file"):
        QDesktopServices.setUrlHandler(scheme, browser, "visit")
    try:
        for word in ("local", "web"):
            cursor = view.document().find(word)
            assert "img" not in cursor.charFormat().toolTip()
            place = view.cursorRect(cursor).center() - QPoint(8, 0)
            QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    finally:
        for scheme in ("http", "file"):
            QDesktopServices.unsetUrlHandler(scheme)
    assert opened == ["http://127.0.0.1/a"]
    assert "http://127.0.0.1/a" in cursor.charFormat().toolTip()
    assert all(each in view.toPlainText() for each in ("[Image: map]", "[Image: cell]", tag))
    assert "<img" not in view.toHtml()
    shot = view.grab().toImage()
    assert all(shot.pixel(x, y) != 0xFFFF0000 for x in range(0, 340, 9) for y in range(0, 300, 9))
    view.deleteLater()


def test_picker_and_preferences_choose_the_assistant_and_its_mode(only_gemini, chat):
    ui.click(chat, "Mode")
    ui.pick(chat, "Never ask")
    reads(chat, "Mode: Never ask")
    assert ui.named(ui.send(chat, "mode"), "Reply")[0].toPlainText() == "auto"

    assert ui.composer(chat).placeholderText().startswith("Ask your assistant.")
    ui.click(chat, "Custom")
    missing = ui.menu_items(chat)["Codex (not found)"]
    assert not missing.isEnabled() and "install" in missing.toolTip().lower()
    assert ui.menu_items(chat)["Gemini CLI"].isEnabled()
    ui.pick(chat, "No assistant")
    ui.until(lambda: "note" in ui.composer(chat).placeholderText())
    assert ui.send(chat, "mode").message.kind == "note"

    ui.click(chat, "Choose an assistant")
    ui.pick(chat, "Custom command…")
    dialog = ui.dialog(chat)
    ui.until(lambda: "scripted_agent" in ui.named(dialog, "Custom command", QLineEdit)[0].text())
    ui.named(dialog, "Assistant", QComboBox)[0].setCurrentText("The custom command")
    ui.click(dialog, "Save")
    ui.until(lambda: ui.named(chat, "Custom"))


def test_dropped_and_mentioned_files_are_kept_until_sent(chat, root, service):
    service.call(api.Checkpoint())
    edit, data = ui.composer(chat), QMimeData()
    for name in ("map.png", "wrong.png"):
        (root / name).touch()
    data.setUrls([QUrl.fromLocalFile(root / name) for name in ("map.png", "wrong.png")])
    for kind in (QDragEnterEvent, QDropEvent):
        how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton
        event = kind(QPoint(5, 5), *how, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(edit.viewport(), event)
    ui.click(chat, "Remove wrong.png")
    QTest.keyClicks(edit, "see @pla")
    ui.until(lambda: ui.named(chat, "Files to attach"))
    QTest.keyClick(edit, Qt.Key.Key_Return)
    assert edit.toPlainText() == "see player.gd "

    ui.until(lambda: ui.rows(chat))
    service.call(api.BeginTurn("Busy", "script", conversation="new", pid=os.getpid()))
    ui.submit(chat, "recall")
    ui.until(lambda: ui.named(chat, "Error"))
    assert ui.named(chat, "Remove player.gd") and ui.named(chat, "Remove map.png")
    service.call(api.Stop())
    seen = ui.named(ui.send(chat, "recall"), "Reply")[0].toPlainText()
    assert "/map.png" in seen and "/player.gd" in seen and "wrong" not in seen
    assert not ui.named(chat, "Remove map.png")


def test_terminal_agent_is_set_up_followed_and_overruled(only_gemini, panel, root, service):
    ui.send(panel, "A note")
    ui.click(panel, "Set up Gemini CLI")
    reads(panel, "is set up.")
    assert (root / ".gemini/settings.json").exists()

    service.call(api.BeginTurn("Speed up", "gemini", "one"))
    reads(panel, "From Gemini CLI, in a terminal")
    (root / "player.gd").write_text("speed = 900\n")
    (row,) = ui.until(lambda: ui.rows(panel))
    ui.click(row, "Restore to before this message")
    assert ui.visible(row, QMenu)
    ui.pick(row, "I stopped it: restore")
    ui.click(ui.dialog(panel), "Restore")
    ui.until(lambda: ui.composer(panel).toPlainText() == "Speed up")
    assert (root / "player.gd").read_text() == "speed = 200\n"

    service.call(api.BeginTurn("Dig a cave", "gemini", "two"))
    reads(panel, "Gemini CLI has a new prompt in another conversation.")
    assert ui.composer(panel).toPlainText() == "Speed up"
    ui.click(panel, "Show it")
    ui.until(lambda: [row.message.text for row in ui.rows(panel)] == ["Dig a cave"])
