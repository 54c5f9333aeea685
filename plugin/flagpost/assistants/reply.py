"""A reply as it grows, within a bound, and what an assistant must offer the turn runner."""

import threading
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from flagpost.api import ReplyGrew
from flagpost.base.values import Event, Part

# Characters of a reply that are kept: its beginning, and its end, where a build's errors are.
HEAD = 500_000
TAIL = 20_000
MAX_PARTS = 2000


class Reply:
    """An assistant's reply, whose every change is emitted as an event. It is thread-safe."""

    def __init__(self, message_id: str, emit: Callable[[Event], None]) -> None:
        self.id = message_id
        self._emit = emit
        self._lock = threading.RLock()
        self._parts: list[Part] = []
        self._room = HEAD  # characters that can still be kept
        self._cut = 0  # characters that did not fit
        self._tail = ""  # the last of those
        self._index_by_id: dict[str, int] = {}
        self._closed = False

    def parts(self) -> list[Part]:
        return list(self._parts)

    def write(self, part: Part) -> None:
        """Append text, continuing the last part if that is of the same kind."""
        with self._lock:
            if self._closed:
                return
            if len(self._parts) >= MAX_PARTS:
                self._room = 0
            kept, rest = part.text[: self._room], part.text[self._room :]
            self._room -= len(kept)
            self._append(Part(part.kind, kept))
            self._cut += len(rest)
            self._tail = (self._tail + rest)[-TAIL:]

    def find(self, part_id: str) -> Part | None:
        return self._parts[self._index_by_id[part_id]] if part_id in self._index_by_id else None

    def put(self, part: Part) -> bool:
        """Add a part that has an id, or replace the one with that id. False if there is no room."""
        with self._lock:
            index = self._index_by_id.get(part.id, len(self._parts))
            if self._closed or (index == len(self._parts) and index >= MAX_PARTS):
                self._cut += len(part.text) + 1
                return False
            self._index_by_id[part.id] = index
            self._parts[index : index + 1] = [part]
            self._emit(ReplyGrew(self.id, index, 0, part))
            return True

    def close(self, error: str | None = None) -> None:
        """End the reply: add the end of what was cut and the error, and ignore later writes."""
        with self._lock:
            for part in self._parts:
                if part.status in ("pending", "in_progress"):  # nobody is waiting any more
                    self.put(replace(part, status="failed" if part.kind == "tool" else "refused"))
            self._closed = True
            if self._cut:
                lost = self._cut - len(self._tail)
                mark = f"\n[… {lost:,} characters cut …]\n" if lost else ""
                kind = self._parts[-1].kind
                self._append(Part(kind if kind == "output" else "text", mark + self._tail))
            if error:
                self._append(Part("error", error))

    def _append(self, part: Part) -> None:
        if not part.text:
            return
        if not self._parts or self._parts[-1].kind != part.kind:
            self._parts.append(Part(part.kind, ""))
        before = self._parts[-1].text
        self._parts[-1] = Part(part.kind, before + part.text)
        self._emit(ReplyGrew(self.id, len(self._parts) - 1, len(before), part))


class Assistant(Protocol):
    """Whatever answers a prompt in a turn."""

    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        """Work until done, or until `stop` is set. Raises FlagpostError if the turn fails."""
