"""Connecting to a port on this machine, with nothing that is slow to import."""

import socket
import sys

# Windows takes two seconds to refuse a connection, while a listener's system accepts one at once.
_WINDOWS_ACCEPTS_WITHIN = 0.2


def connect(port: int, seconds: float) -> socket.socket:
    """Return a connection with this timeout. Raises ConnectionRefusedError if nobody listens."""
    connection = socket.socket()
    try:
        connection.settimeout(_WINDOWS_ACCEPTS_WITHIN if sys.platform == "win32" else seconds)
        connection.connect(("127.0.0.1", port))
    except BaseException as error:
        connection.close()
        if sys.platform == "win32" and isinstance(error, TimeoutError):
            raise ConnectionRefusedError("nobody is listening") from error
        raise
    connection.settimeout(seconds)
    return connection
