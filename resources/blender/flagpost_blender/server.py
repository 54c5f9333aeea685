"""The editor's half of the editor protocol, on sockets that never block. It knows no Blender."""

import contextlib
import hmac
import json
import os
import secrets
import socket
import sys
import time
from pathlib import Path

_MAX_LINE = 64 * 2**20
_MAX_CALLS = 16
_PATIENCE = 10  # seconds in which a caller must send its line, and again to take the answer


def data_folder():
    if moved := os.environ.get("FLAGPOST_HOME"):
        return Path(moved).expanduser().absolute()
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "flagpost")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/flagpost"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "flagpost")


def _private_mode():
    """Return the mode that makes a new folder of the data folder private.

    In a Windows profile a folder is so by inheritance, which 0o700 would cut off: if Blender ran
    as an administrator, its own user would then be locked out.
    """
    inherits = sys.platform == "win32" and data_folder().is_relative_to(Path.home())
    return 0o777 if inherits else 0o700


class _Call:
    def __init__(self, connection):
        connection.setblocking(False)
        self.connection = connection
        self.deadline = time.monotonic() + _PATIENCE
        self.line = bytearray()
        self.reply = None

    def receive(self):
        """Returns with a whole line, and raises BlockingIOError while more is to come."""
        while True:
            piece = self.connection.recv(2**20)
            self.line += piece
            if not piece or len(self.line) > _MAX_LINE:
                raise ConnectionError
            if b"\n" in piece:
                return

    def send(self):
        while self.reply:
            self.reply = self.reply[self.connection.send(self.reply) :]


class Server:
    def __init__(self, name, answer):
        self._name = name
        self._answer = answer
        self._calls = []
        self._root = None
        self._token = secrets.token_hex(16)
        # One name for the life of the process, since Flagpost keeps owed reloads under it.
        self._file = data_folder() / "editors" / f"blender-{os.getpid()}.json"
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)

    def announce(self, root):
        """With no root, Blender is in no project."""
        if root == self._root:
            return
        # A call whose paths are relative to the old root must not be served.
        self._token = secrets.token_hex(16)
        if root is None:
            self._file.unlink(missing_ok=True)
        else:
            announcement = {
                "protocol": 1,
                "name": self._name,
                "engine": "Blender",
                "root": root,
                "port": self._listener.getsockname()[1],
                "token": self._token,
                "pid": os.getpid(),
            }
            self._file.parent.mkdir(mode=_private_mode(), parents=True, exist_ok=True)
            draft = self._file.with_suffix(".tmp")
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
                out.write(json.dumps(announcement).encode())
            draft.replace(self._file)
        self._root = root

    def poll(self):
        """Serves one call at most: Blender updates its own state only between timers."""
        with contextlib.suppress(BlockingIOError, ConnectionError):
            for _ in range(_MAX_CALLS):
                self._calls.append(_Call(self._listener.accept()[0]))
        for call in self._calls[:-_MAX_CALLS]:
            self._end(call)
        served = False
        for call in list(self._calls):
            try:
                if call.reply is None:
                    if served:
                        continue
                    call.receive()
                    served = True
                    call.reply = json.dumps(self._serve(call.line)).encode() + b"\n"
                    call.deadline = time.monotonic() + _PATIENCE
                call.send()
            except BlockingIOError:
                if time.monotonic() < call.deadline:
                    continue
            except OSError:
                pass  # the caller has gone
            self._end(call)

    def _serve(self, line):
        try:
            call = json.loads(line.partition(b"\n")[0])
            if not hmac.compare_digest(call["token"], self._token):
                raise ValueError("it has opened another file, or the token is wrong")
            return {"ok": True, **self._answer(call)}
        except Exception as error:
            return {"ok": False, "error": str(error).strip()}

    def _end(self, call):
        call.connection.close()
        self._calls.remove(call)

    def close(self):
        for call in list(self._calls):
            self._end(call)
        self._listener.close()
        self._file.unlink(missing_ok=True)
