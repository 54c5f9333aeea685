import time
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget

from flagpost import api
from flagpost.store.store import Store
from flagpost.timeline import ids, messages
from flagpost_ui.panel.transcript.feed import FIRST, MOST_ROWS, PAGE, Feed
from ui_driver import click, dialog, named, press, rows, search, submit, texts, until

COUNT = 5000
NEEDLES = (10, 2500, 4995)


@pytest.fixture
def notes(service):
    """The IDs of a long conversation's messages."""
    conversation = service.call(api.Checkpoint("start")).conversation
    store = Store(Path(service.call(api.Status()).store))
    made = [ids.new_id() for _ in range(COUNT)]
    with store.catalog.transaction():
        for number, each in enumerate(made):
            text = f"note {number}" + (' "needle" OR' if number in NEEDLES else "")
            messages.add(store.catalog, each, conversation, "note", text, time.time())
    store.close()
    return made


def match_in_view(panel, number):
    view = named(panel, "Conversation")[0]
    return [
        row
        for row in rows(panel)
        if row.marked
        and row.message.text.split()[1] == str(number)
        and 0 <= row.mapTo(view, QPoint()).y() < view.height()
    ]


@pytest.mark.slow
def test_search_reaches_far_pages_and_folded_archives_in_a_bounded_window(
    notes, service, open_panel
):
    panel = open_panel()
    panel.hide()  # or it would load as many steps as its height and the font call for
    opened = until(lambda: panel.findChild(Feed).rows)
    assert [message.id for message in opened] == notes[-FIRST:]
    panel.show()
    assert len(until(lambda: rows(panel))) <= PAGE
    search(panel, '"NEEDLE" OR')
    until(lambda: "1 of 3" in texts(panel) and match_in_view(panel, 4995))
    press(Qt.Key.Key_Return)
    until(lambda: match_in_view(panel, 2500))
    click(panel, "Earlier match")
    until(lambda: match_in_view(panel, 10))
    assert len(rows(panel)) <= MOST_ROWS
    press(Qt.Key.Key_Escape)
    assert not any(row.marked for row in rows(panel))

    service.call(api.Restore(notes[100], "conversation"))
    panel = open_panel()
    until(lambda: named(panel, "4900 archived messages") or named(panel, "4,900 archived messages"))
    assert len(panel.findChild(Feed).rows) <= 2 * PAGE + 2
    search(panel, "needle")
    until(lambda: match_in_view(panel, 4995))
    press(Qt.Key.Key_Return)
    (row,) = until(lambda: match_in_view(panel, 2500))
    assert row.message.archived
    assert len(rows(panel)) <= 3 * PAGE and len(panel.findChildren(QWidget)) < 1500
    press(Qt.Key.Key_Escape)

    service.call(api.UndoRestore())
    until(lambda: "archived messages" not in texts(panel))
    assert len(rows(panel)) <= MOST_ROWS


def test_the_rewind_menu_pages_past_thousands_of_archived_messages(notes, service, open_panel):
    service.call(api.Restore(notes[300], "conversation"))
    panel = open_panel()
    until(lambda: named(panel, "Undo restore"))
    submit(panel, "/rewind")
    (listing,) = named(dialog(panel), "Messages")
    assert until(listing.currentItem).text(0) == "note 299"
    assert listing.topLevelItemCount() < 200
    until(lambda: press(Qt.Key.Key_End) or listing.currentItem().text(0) == "start")
