"""The service's private wire: JSON lines on loopback, one connection for each call.

The client sends a Call, and the service answers Accepted, then events, then a result or a Failure.
The client cancels by closing its sending half, or by going away. A call's `op` keeps its meaning in
every version, so that any Flagpost can stop any other's service. Only "dock" is public, as
docs/godot-dock.md specifies it.
"""

import contextlib
import functools
import operator
import socket
import threading
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from flagpost import api, errors
from flagpost.base import codec
from flagpost.base.values import Event

# The longest request is a consent, with a path for each change of a restore.
MAX_REQUEST = 64 * 2**20
_POLL = 0.05


class Call(Struct):
    """The first line of a connection: what the client wants, and its right to ask."""

    token: str
    version: str
    op: Literal["request", "watch", "ping", "stop", "summon", "dock"]
    request: Any = None
    ticket: str = ""  # by which the client can ask another service how this call ended


class Accepted(Struct, tag=True):
    """The service's first answer. A call that does not get it was not run."""


class Failure(Struct, tag=True):
    """A FlagpostError on the wire. `kind` is the name of its class."""

    kind: str
    message: str
    code: str

    def error(self) -> errors.FlagpostError:
        """Return the error to raise in the client."""
        kind: type[errors.FlagpostError] = getattr(errors, self.kind, errors.FlagpostError)
        if kind is errors.CatalogDamaged:  # only the process that met it can rebuild it
            kind = errors.StoreError
        error = kind(self.message)
        error.code = self.code
        return error


def _any_of(*types: type) -> object:
    return functools.reduce(operator.or_, types)


REQUEST = _any_of(*api.Request.__subclasses__())
ANSWER = _any_of(Accepted, Failure, *api.Result.__subclasses__(), *Event.__subclasses__())


def line(value: object) -> bytes:
    """Encode a value as one line of the wire."""
    return codec.dumps(value) + b"\n"


def answers(connection: socket.socket, cancel: threading.Event | None) -> Iterator[object]:
    """Yield the service's answers until it hangs up.

    A cancellation is passed on, and the reading continues.
    """
    connection.settimeout(_POLL)
    pending = bytearray()
    cancel_sent = False
    while True:
        if cancel and cancel.is_set() and not cancel_sent:
            cancel_sent = True
            with contextlib.suppress(OSError):  # the service has hung up already
                connection.shutdown(socket.SHUT_WR)
        try:
            piece = connection.recv(2**20)
        except TimeoutError:  # only to check for a cancellation
            continue
        if not piece:
            return
        pending += piece
        if b"\n" in piece:
            *lines, pending = pending.split(b"\n")
            yield from (_decode(each) for each in lines)


def _decode(answer: bytearray) -> object:
    """Decode an answer in one pass, as a window stands still while a large one is decoded."""
    try:
        return msgspec.json.decode(answer, type=ANSWER)
    except msgspec.DecodeError:  # it refuses the surrogates of odd file names
        return codec.loads(bytes(answer), ANSWER)
