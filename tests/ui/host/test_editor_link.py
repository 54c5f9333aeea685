import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from flagpost.editors.protocol import Unsaved
from flagpost.machine.home import data_folder
from flagpost_ui.host import editor_link
from flagpost_ui.host.editor_link import EditorLink


class Host:
    """A host application's documents, which answer at once."""

    def __init__(self):
        self.threads = []

    def unsaved(self):
        self.threads.append(threading.current_thread())
        return Unsaved(["a.gd"])

    def save_all(self, skip):
        raise OSError("the disk is full")


def announcements():
    return list((data_folder() / "editors").glob("*.json"))


def dial(op):
    announced = json.loads(announcements()[0].read_bytes())
    with socket.create_connection(("127.0.0.1", announced["port"])) as connection:
        connection.sendall(json.dumps({"token": announced["token"], "op": op}).encode() + b"\n")
        with connection.makefile("rb") as answer:
            return json.loads(answer.readline())


@pytest.fixture
def host(qtbot, root):
    host = Host()
    link = EditorLink("Host", root, host)
    qtbot.waitUntil(lambda: bool(announcements()))
    yield host
    link.close()
    assert not announcements()


def test_calls_run_on_the_ui_thread_and_errors_go_back(qtbot, host):
    with ThreadPoolExecutor(1) as pool:
        unsaved, saved = pool.submit(dial, "unsaved"), pool.submit(dial, "save_all")
        qtbot.waitUntil(saved.done)
    assert unsaved.result()["unsaved"] == ["a.gd"]
    assert host.threads == [threading.main_thread()]
    assert saved.result() == {"ok": False, "error": "the disk is full"}


def test_call_to_a_frozen_window_fails_and_never_runs_late(qapp, host, monkeypatch):
    monkeypatch.setattr(editor_link, "BEGIN_SECONDS", 0)
    assert "not responding" in dial("unsaved")["error"]
    qapp.processEvents()
    assert host.threads == []


def test_failure_to_announce_is_reported(qtbot, root):
    data_folder().write_bytes(b"a file where the folder should be")
    link = EditorLink("Host", root, Host())
    with qtbot.waitSignal(link.failed) as failure:
        pass
    link.close()
    assert failure.args[0]
