"""A reply as it grows, within a bound, and what an assistant must offer the turn runner."""

import threading
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from flagpost.api import ReplyGrew
from flagpost.base.values import Event, Part

# Characters of a reply that are kept: its beginning, and its end, where a build's errors are.
HEAD, TAIL = 500_000, 20_000
MOST_PARTS = 2000


class Reply:
    """Thread-safe. Closing it adds the end of what was cut, and ignores all that comes later."""

    def __init__(self, message_id: str, emit: Callable[[Event], None]) -> None:
        self.id = message_id
        self._emit = emit
        self._lock = threading.RLock()
        self._parts: list[Part] = []
        self._room, self._cut, self._tail = HEAD, 0, ""
        self._places: dict[str, int] = {}
        self._closed = False

    def parts(self) -> list[Part]:
        return list(self._parts)

    def write(self, part: Part) -> None:
        """Continues the last part if that is of the same kind."""
        with self._lock:
            if self._closed:
                return
            self._room *= len(self._parts) < MOST_PARTS
            kept, rest = part.text[: self._room], part.text[self._room :]
            self._room -= len(kept)
            self._append(Part(part.kind, kept))
            self._cut += len(rest)
            self._tail = (self._tail + rest)[-TAIL:]

    def find(self, part_id: str) -> Part | None:
        return self._parts[self._places[part_id]] if part_id in self._places else None

    def put(self, part: Part) -> bool:
        """Add a part that has an id, or replace the one with that id. False if there is no room."""
        with self._lock:
            index = self._places.get(part.id, len(self._parts))
            if self._closed or (index == len(self._parts) and index >= MOST_PARTS):
                self._cut += len(part.text) + 1
                return False
            self._places[part.id] = index
            self._parts[index : index + 1] = [part]
            self._emit(ReplyGrew(self.id, index, 0, part))
            return True

    def close(self, error: str | None = None) -> None:
        with self._lock:
            for part in self._parts:
                if part.status in ("pending", "in_progress"):  # nobody is waiting any more
                    self.put(replace(part, status="failed" if part.kind == "tool" else "refused"))
            self._closed = True
            if self._cut:
                lost = self._cut - len(self._tail)
                mark = f"\n[… {lost:,} characters cut …]\n" if lost else ""
                self._append(
                    Part(
                        "output" if self._parts[-1].kind == "output" else "text", mark + self._tail
                    )
                )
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
    def answer(self, prompt: str, reply: Reply, stop: threading.Event) -> None:
        """Work until done, or until `stop` is set. Raises FlagpostError if the turn fails."""
