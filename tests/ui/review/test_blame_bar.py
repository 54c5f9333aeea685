import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

import ui_driver as ui
from flagpost import api
from projects import write
from small_scenes import level


def turn(service, root, prompt, files, conversation=None):
    begun = service.call(api.BeginTurn(prompt, "test", conversation=conversation))
    write(root, files)
    service.call(api.EndTurn("test", id=begun.id))
    return begun.id


def marked(panel):
    return [row.message.id for row in ui.rows(panel) if row.marked]


def test_a_line_leads_to_its_message_in_another_conversation(root, service, open_panel):
    write(root, {"a.gd": "extends Node\n"})
    first = turn(service, root, "<b>add</b> speed", {"a.gd": "extends Node\nvar speed\n"})
    turn(service, root, "add jump", {"a.gd": "extends Node\nvar speed\nvar jump\n"}, "new")
    panel = open_panel()
    ui.click(panel, "Review")
    review = ui.dialog(panel)
    lines = ui.until(lambda: ui.named(review, "Changed lines"))[0]
    assert "Select a line" in ui.texts(review) and not ui.named(review, "Show message")
    lines.setCurrentIndex(lines.model().index(0, 0))
    QTest.keyClick(lines, Qt.Key.Key_Down)
    ui.until(lambda: "Last changed by “<b>add</b> speed”" in ui.texts(review))
    ui.click(review, "Show message")
    ui.until(lambda: marked(panel) == [first])
    assert not ui.visible(panel, QDialog)


@pytest.mark.slow
def test_a_field_leads_to_its_archived_message(root, service, open_panel):
    write(root, {"a.tscn": level()})
    turn(service, root, "look around", {"notes.txt": "a"})
    faster = turn(service, root, "faster " * 20, {"a.tscn": level(350)})
    service.call(api.Restore(faster, "conversation"))
    panel = open_panel()
    ui.until(lambda: ui.rows(panel))
    panel._dialogs.show_review(api.Span(ui.rows(panel)[0].message.id))
    review = ui.dialog(panel)
    objects = ui.until(lambda: ui.named(review, "Changed objects"))[0]
    objects.setCurrentItem(objects.findItems("speed", Qt.MatchFlag.MatchRecursive)[0])
    ui.until(lambda: "faster f…” · just now · archived" in ui.texts(review))
    ui.click(review, "Show message")
    ui.until(lambda: marked(panel) == [faster])
