import threading

from PySide6.QtCore import QPoint

from flagpost.api import Checkpoint, Log, Restore, Send
from flagpost.base.values import Flag
from flagpost.service.remote import Remote
from flagpost_ui.panel.transcript.feed import FIRST, MOST_ROWS, PAGE, Feed
from flagpost_ui.panel.transcript.flag import FlagButton
from shell_scripts import wait_until_exists
from ui_driver import click, named, rows, texts, until


def shown(panel):
    return [int(row.message.text) for row in rows(panel)]


def test_a_long_conversation_is_paged_in_a_bounded_window_that_keeps_its_place(service, open_panel):
    count = MOST_ROWS + 2 * PAGE
    ids = [service.call(Checkpoint(str(number))).id for number in range(count)]
    panel = open_panel()
    bar = named(panel, "Conversation")[0].verticalScrollBar()
    panel.hide()  # as in a host's dock that is behind another
    opened = until(lambda: panel.findChild(Feed).rows)
    assert [message.id for message in opened] == ids[-FIRST:]
    panel.show()
    until(lambda: bar.value() == bar.maximum() > 0)
    assert shown(panel) == list(range(count))[-len(shown(panel)) :]
    assert len(shown(panel)) <= PAGE

    while (top := rows(panel)[0]).message.text != "0":
        bar.setValue(0)
        place = top.mapTo(panel, QPoint())
        until(lambda: rows(panel)[0] is not top)
        assert top.mapTo(panel, QPoint()) == place
    assert shown(panel) == list(range(MOST_ROWS))

    until(lambda: bar.setValue(bar.maximum()) or shown(panel)[-1] == count - 1)
    assert shown(panel) == list(range(count - MOST_ROWS, count))

    service.call(Restore(ids[2], "conversation"))
    until(lambda: named(panel, f"{count - 2} archived messages") and shown(panel) == [0, 1])
    click(panel, f"{count - 2} archived messages")
    click(panel, "Later archived messages")
    until(lambda: shown(panel) == [0, 1, *range(22, 42)])


def test_each_step_adds_two_messages_and_fetches_no_others(service, open_panel, monkeypatch):
    for number in range(PAGE):
        service.call(Checkpoint(str(number)))
    fetched, call = [], Remote.call

    def record(remote, request, *rest):
        result = call(remote, request, *rest)
        if isinstance(request, Log) and request.before:
            fetched.extend(int(message.text) for message in result.messages)
        return result

    monkeypatch.setattr(Remote, "call", record)
    panel = open_panel()
    panel.hide()  # or it would load as many steps as its height and the font call for
    feed = panel.findChild(Feed)
    assert len(until(lambda: feed.rows)) == FIRST == 4
    for count in (6, 8):
        feed.load("earlier")
        until(lambda count=count: len(feed.rows) >= count)
        assert [int(message.text) for message in feed.rows] == list(range(PAGE - count, PAGE))
    assert sorted(fetched) == list(range(PAGE - 8, PAGE - 4))


def test_a_panel_opened_during_another_clients_turn_follows_and_stops_it(service, open_panel, root):
    command = f"!echo one; {wait_until_exists('go')}; echo two; sleep 100"
    turn = threading.Thread(target=service.call, args=(Send(command),))
    turn.start()
    panel = open_panel()
    (output,) = until(lambda: named(panel, "Output"))
    (root / "go").touch()
    until(lambda: output.toPlainText() == "one\ntwo")
    assert not panel.busy
    click(panel, "Stop")
    until(lambda: "Stopped" in texts(panel))
    turn.join()


def test_every_flag_state_has_its_own_shape_and_reason():
    flag = FlagButton()
    shapes, reasons = set(), set()
    for state in Flag:
        flag.show_state(state)
        assert flag.isEnabled() == (state == Flag.AVAILABLE)
        flag.setEnabled(False)  # the same colour for all
        shapes.add(bytes(flag.grab().toImage().constBits()))
        reasons.add(flag.toolTip())
    assert len(shapes) == len(reasons) == len(Flag)
