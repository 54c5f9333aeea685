"""A server on the loopback interface that uses no time while nobody calls."""

import selectors
import socket
import socketserver
import threading


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Listens on a free port, and from `start` to `stop` serves each connection on a thread.

    The standard loop polls, only to notice `shutdown`. This one sleeps until a client or `stop`
    wakes it. That takes a pair of sockets, since Windows cannot wait on a pipe with a socket.
    """

    daemon_threads = True
    timeout = 0  # so that `handle_request` never waits

    def __init__(self, handler: type[socketserver.BaseRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)

    def start(self) -> None:
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._thread = threading.Thread(target=self._serve_forever, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Return once no more connections are accepted. It may be called again."""
        if self._thread.is_alive():
            self._wake_writer.send(b"!")
            self._thread.join()
        self._wake_reader.close()
        self._wake_writer.close()

    def _serve_forever(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._wake_reader, selectors.EVENT_READ)
            while all(key.fileobj is self.socket for key, _ in selector.select()):
                self.handle_request()
