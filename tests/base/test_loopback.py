import contextlib
import selectors
import socket
import socketserver
import threading

from flagpost.base.loopback import LoopbackServer
from projects import eventually


class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(self.rfile.readline())


def test_idle_server_sleeps_until_a_call_or_stop_wakes_it(monkeypatch):
    waits = []

    class Recording(selectors.DefaultSelector):
        def select(self, timeout=None):
            waits.append((timeout, threading.current_thread()))
            return super().select(timeout)

    monkeypatch.setattr(selectors, "DefaultSelector", Recording)
    with LoopbackServer(Echo) as server, contextlib.ExitStack() as cleanup:
        server.start()
        cleanup.callback(server.stop)  # a second time
        with socket.create_connection(server.server_address) as connection:
            connection.sendall(b"hello\n")
            assert connection.recv(100) == b"hello\n"
        eventually(lambda: len(waits) == 2)
        server.stop()
        assert [(timeout, thread.is_alive()) for timeout, thread in waits] == [(None, False)] * 2
