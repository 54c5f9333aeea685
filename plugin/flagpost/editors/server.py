"""The editor's half of the editor protocol, for editors that run Python with Flagpost installed."""

import contextlib
import hmac
import os
import secrets
import socketserver
import uuid
from pathlib import Path
from typing import Any, Protocol

import msgspec

from flagpost import disk
from flagpost.base import codec
from flagpost.base.loopback import LoopbackServer
from flagpost.editors.protocol import MAX_LINE, PROTOCOL, Announcement, Unsaved
from flagpost.errors import cause
from flagpost.machine import home


class OpenDocuments(Protocol):
    """An editor's open documents. Paths are relative to its root, with "/".

    These are called on the server's thread. An exception becomes the error that the user sees.
    """

    def unsaved(self) -> Unsaved: ...

    def save_all(self, skip: list[str]) -> list[str] | None:
        """Save each titled document with unsaved edits, except these. Write no other.

        Return the files in which that replaced another program's change, if that is known.
        """

    def hold(self) -> None:
        """Neither save nor react to the disk until `reload`, since a restore begins."""

    def reload(self, changed: list[str], removed: list[str]) -> list[str]:
        """Reload and close documents, and end a hold. Return those kept for their unsaved edits."""


class _Call(msgspec.Struct):
    """A call of any op, with the fields of them all."""

    token: str
    op: str
    skip: list[str] = []
    changed: list[str] = []
    removed: list[str] = []


class _Handler(socketserver.StreamRequestHandler):
    """Answers the one call of a connection."""

    server: "EditorServer"
    timeout = 10

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # the caller has given up
            answer = self.server.answer(self.rfile.readline(MAX_LINE))
            self.wfile.write(codec.dumps(answer) + b"\n")


class EditorServer(LoopbackServer):
    """Serves an editor's documents. It listens and is announced from construction until `close`."""

    def __init__(self, name: str, root: Path, documents: OpenDocuments) -> None:
        super().__init__(_Handler)
        self._documents = documents
        self._token = secrets.token_hex(16)
        self._file = home.private_folder("editors") / f"{uuid.uuid4()}.json"
        port = self.server_address[1]
        announcement = Announcement(name, str(root), port, self._token, os.getpid(), PROTOCOL)
        disk.write_atomically(self._file, codec.dumps(announcement))
        self.start()

    def close(self) -> None:
        with contextlib.suppress(FileNotFoundError):  # it may be closed twice
            disk.remove(self._file)  # which waits for a reader on Windows
        self.stop()
        self.server_close()

    def answer(self, line: bytes) -> dict[str, Any]:
        """Run the call on one line, and return its answer, which may be an error."""
        try:
            call = codec.loads(line, _Call)
            if not hmac.compare_digest(call.token.encode(), self._token.encode()):
                raise ValueError("wrong token")
            return {"ok": True, **self._run(call)}
        except Exception as error:
            return {"ok": False, "error": cause(error)}

    def _run(self, call: _Call) -> dict[str, Any]:
        match call.op:
            case "unsaved":
                return msgspec.structs.asdict(self._documents.unsaved())
            case "save_all":
                return {"overwrote": self._documents.save_all(call.skip) or []}
            case "hold":
                self._documents.hold()
            case "reload":
                return {"conflicts": self._documents.reload(call.changed, call.removed)}
            case _:
                raise ValueError(f"unknown op {call.op!r}")
        return {}
