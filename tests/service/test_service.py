import contextlib
import socket
import threading
from pathlib import Path

import psutil
import pytest

import flagpost
from flagpost import api
from flagpost.errors import NotSent
from flagpost.service import address, control
from flagpost.service.remote import Remote
from flagpost.service.server import Server
from projects import eventually, posix_only, write


@contextlib.contextmanager
def watching(remote):
    events, cancel = [], threading.Event()
    thread = threading.Thread(target=remote.watch, args=(events.append, cancel))
    thread.start()
    try:
        eventually(lambda: events)
        yield events
    finally:
        cancel.set()
        thread.join()


@pytest.mark.fresh_processes
def test_client_starts_the_service_and_again_after_it_dies(root):
    remote = Remote(root)
    message = remote.call(api.Checkpoint("kept")).id
    first = psutil.Process(control.find_running(root).pid)
    first.kill()
    eventually(lambda: not control.find_running(root))
    assert [each.id for each in remote.call(api.Log()).messages] == [message]
    assert control.stop(root)
    assert not control.find_running(root)
    assert not control.stop(root)


def test_errors_keep_their_type_across_the_wire(root):
    write(root, {".flagpostignore": "a\\b"})
    with pytest.raises(NotSent, match="line 1"):
        Remote(root).call(api.Send("hello"))


def test_watchers_hear_of_edits_and_of_other_processes(game):
    remote = Remote(game.root)
    message = game.checkpoint()
    with watching(remote) as events:

        def told(topic, change):
            while events:  # until the service has settled
                events.clear()
                threading.Event().wait(0.7)
            change()
            return eventually(lambda: api.Invalidated(topic) in events)

        assert told("flags", lambda: game.write({"a": "1"}))
        assert remote.call(api.Flags([message])).flags == {message: "available"}
        assert told("messages", game.checkpoint)


@posix_only
def test_turn_cut_off_by_a_crash_is_recorded_before_its_call_fails(root):
    remote, failures = Remote(root), []

    def send():
        with pytest.raises(flagpost.FlagpostError) as raised:
            remote.call(api.Send("!touch a; while [ ! -e b ]; do sleep 0.05; done"))
        failures.append(raised.value)

    turn = threading.Thread(target=send)
    turn.start()
    eventually((root / "a").exists)
    psutil.Process(control.find_running(root).pid).kill()
    turn.join()
    write(root, {"b": ""})
    (message,) = remote.call(api.Log(flags=True)).messages
    assert ("ended unexpectedly" in str(failures[0]), failures[0].code) == (True, "interrupted")
    assert (message.outcome, message.flag, message.counts.added) == ("failed", "available", 1)


def test_wrong_token_and_nonsense_leave_the_service_serving(root):
    service = control.start(root)
    assert control.dial(service._replace(token="wrong"), "stop") is None
    assert control.dial(service, "request", {"type": "Nonsense"}) is None
    for line in (b"\xff\n", b"[" * 100_000 + b"\n", b"{}\n"):
        with socket.create_connection(("127.0.0.1", service.port)) as connection:
            connection.sendall(line)
            assert connection.recv(1) == b""
    assert control.find_running(root) == service


def test_idle_service_exits(root):
    before = set(threading.enumerate())
    Path(address.file_for(root)).parent.mkdir(parents=True)
    with Server(root) as server:
        server.run(idle_exit=0.05)
        # On Windows, closing the socket under that thread is an error.
        eventually(
            lambda: all("serve_forever" not in t.name for t in set(threading.enumerate()) - before)
        )
    assert not Path(address.file_for(root)).exists()


@pytest.mark.parametrize("resident", [False, True])
def test_python_api_is_the_same_with_and_without_the_service(root, resident):
    if resident:
        control.start(root)
    write(root, {"a": "1"})
    with flagpost.open(root) as project:
        message = project.checkpoint("text").id
        write(root, {"a": "2"})
        assert [(change.path, change.kind) for change in project.diff(message)] == [
            ("a", "modified")
        ]
        assert project.restore(message, mode="files").safety
        assert (root / "a").read_text() == "1"
        assert [(each.text, each.flag) for each in project.log()] == [("text", "unchanged")]
        project.undo_restore()
        assert (root / "a").read_text() == "2"
        assert (project.status().files, project.verify().problems) == (1, [])
        assert project.cleanup().checkpoints == 0
    assert bool(control.find_running(root)) == resident
