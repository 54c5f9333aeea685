"""The part of a conversation that is loaded: a bounded window that slides and stays current."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from flagpost.api import Log, Page, ReplyGrew
from flagpost.base.values import USER_KINDS, Message
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge

NEW = "new"  # the conversation that the next message starts
PAGE = 20
# A row takes milliseconds to build, so opening and scrolling add only a few at a time.
STEP = 4
MOST_ROWS = 80
# Archived messages fold into one row, so far more of them are needed to fill the view.
_ARCHIVE_PAGE = 500
_STREAM_MILLISECONDS = 50

Want: TypeAlias = Literal["newest", "refresh", "earlier", "later", "around"]
# It yields each request, is sent its page, and changes the window only after the last one.
_Reading: TypeAlias = Generator[Log, Page, None]


class Fold(NamedTuple):
    """A run of archived messages. Only its ends' positions and its size are kept."""

    conversation: str
    first: int
    last: int
    users: int  # how many are the user's
    total: int


Entry: TypeAlias = Message | Fold


def span(entry: Entry) -> tuple[int, int]:
    """The first and the last position."""
    return (entry.first, entry.last) if isinstance(entry, Fold) else (entry.position,) * 2


def _folded(entries: Iterable[Entry]) -> list[Entry]:
    rows: list[Entry] = []
    for each in entries:
        row = each
        if isinstance(row, Message) and row.archived:
            row = Fold(row.conversation, *span(row), int(row.kind in USER_KINDS), 1)
        if isinstance(row, Fold) and rows and isinstance(run := rows[-1], Fold):
            users, total = run.users + row.users, run.total + row.total
            rows[-1] = run._replace(last=row.last, users=users, total=total)
        else:
            rows.append(row)
    return rows


def _page_beside(entry: Entry) -> int:
    return _ARCHIVE_PAGE if isinstance(entry, Fold) and entry.total >= PAGE // 2 else PAGE


class Feed(QObject):
    """Asks for one page at a time, each worked out from the window that the last one left."""

    changed = Signal()  # there may be other rows
    grew = Signal()  # only a reply has changed
    failed = Signal(object)

    def __init__(self, bridge: Bridge, parent: QObject) -> None:
        super().__init__(parent)
        self.conversation: str | None = None  # None until the latest is known
        self.rows: list[Entry] = []
        self.earlier = self.later = False
        self._bridge = bridge
        self._wants: list[Want] = []
        self._loading: Want | None = None
        self._reading: _Reading | None = None
        self._centre = 0
        self._sought = ""
        self._overtaken: list[ReplyGrew] = []
        self._streaming = QTimer(self, singleShot=True, interval=_STREAM_MILLISECONDS)
        self._streaming.timeout.connect(self.grew)

    @property
    def running(self) -> list[Message]:
        return [row for row in self.rows if isinstance(row, Message) and row.outcome == "running"]

    @property
    def jumping(self) -> bool:
        """Whether the window is about to be replaced by one around a position."""
        return "around" in (self._loading, *self._wants)

    def show(self, conversation: str | None) -> None:
        """Pages of the former conversation that are on their way are dropped."""
        self.conversation, self.rows = conversation, []
        self.earlier = self.later = False
        self._wants, self._overtaken, self._loading, self._reading = [], [], None, None
        self.load("newest")

    def load(self, want: Want) -> None:
        sliding_already = want == self._loading and want in ("earlier", "later")
        if want not in self._wants and not sliding_already:
            self._wants.append(want)
        self._next()

    def load_around(self, position: int) -> None:
        self._centre = position
        self.load("around")

    def grow(self, event: ReplyGrew) -> None:
        if self._loading:  # the page on its way may be older than this
            self._overtaken.append(event)
        if self._apply(event):
            if not self._streaming.isActive():
                self._streaming.start()
        elif not self._loading and not self.later:
            self._sought = event.id
            self.load("refresh")

    def _apply(self, event: ReplyGrew) -> bool:
        """False where there is a gap between the reply so far and this piece."""
        for place in reversed(range(len(self.rows))):
            if isinstance(message := self.rows[place], Message) and message.id == event.id:
                break
        else:
            return event.id == self._sought  # looked for already: it is another conversation's
        if message.outcome != "running":
            return True
        reply = list(message.reply)
        known = reply[event.index].text if event.index < len(reply) else ""
        if event.index > len(reply) or event.offset > len(known):
            return False
        text = known[: event.offset] + event.part.text
        if event.offset and known.startswith(text):  # a page has brought this piece already
            text = known
        reply[event.index : event.index + 1] = [replace(event.part, text=text)]
        self.rows[place] = replace(message, reply=reply)
        return True

    def _next(self) -> None:
        if self._loading or not self._wants:
            return
        if self.conversation == NEW:
            self._wants = []
            self.changed.emit()
            return
        want = self._wants.pop(0)
        self._loading = want = want if self.rows else "newest"
        readings: dict[Want, Callable[[], _Reading]] = {
            "newest": self._newest,
            "refresh": self._refresh,
            "earlier": self._earlier,
            "later": self._later,
            "around": self._around,
        }
        self._reading = readings[want]()
        self._ask(self._reading, next(self._reading))

    def _ask(self, reading: _Reading, request: Log) -> None:
        request = replace(request, conversation=self.conversation)
        self._bridge.call(request, partial(self._loaded, reading), partial(self._failed, reading))

    def _loaded(self, reading: _Reading, page: Page) -> None:
        if reading is not self._reading:
            return
        self.conversation = page.conversation
        try:
            self._ask(reading, reading.send(page))
        except StopIteration:
            self._finish()

    def _finish(self) -> None:
        overtaken, self._overtaken, self._loading = self._overtaken, [], None
        gaps = [event for event in overtaken if not self._apply(event)]
        if gaps and not self.later:
            self._sought = gaps[-1].id
            self.load("refresh")
        self.changed.emit()
        self._next()

    def _failed(self, reading: _Reading, error: FlagpostError) -> None:
        if reading is self._reading:
            self._overtaken, self._loading = [], None
            self.failed.emit(error)
            self._next()

    def _newest(self) -> _Reading:
        page = yield Log(limit=PAGE)
        found = _folded(page.messages)
        self._keep_end(found[-STEP:], page.earlier or len(found) > STEP, page.later)

    def _around(self) -> _Reading:
        centre = self._centre
        before = yield Log(before=centre, limit=PAGE // 2)
        rest = yield Log(after=centre - 1, limit=PAGE)
        self._keep_end(before.messages + rest.messages, before.earlier, rest.later)

    def _earlier(self) -> _Reading:
        page = yield Log(before=span(self.rows[0])[0], limit=_page_beside(self.rows[0]))
        found = _folded(page.messages)
        rows = _folded(found[-STEP:] + self.rows)
        self.rows, self.earlier = rows[:MOST_ROWS], page.earlier or len(found) > STEP
        self.later = self.later or len(rows) > MOST_ROWS

    def _later(self) -> _Reading:
        page = yield Log(after=span(self.rows[-1])[1], limit=_page_beside(self.rows[-1]))
        found = _folded(page.messages)
        self._keep_end(self.rows + found[:STEP], self.earlier, page.later or len(found) > STEP)

    def _refresh(self) -> _Reading:
        """Steps over a fold whose two ends are still archived: an undo always frees one of them."""
        known = {row.first: row for row in self.rows if isinstance(row, Fold)}
        end, most = span(self.rows[-1])[1], len(self.rows) + PAGE
        page = yield Log(after=span(self.rows[0])[0] - 1, limit=most)
        rows, earlier = _folded(page.messages), page.earlier
        while rows and page.later:
            tail = rows[-1]
            fold = known.pop(tail.first, None) if isinstance(tail, Fold) else None
            if fold and fold.last > span(tail)[1]:
                far_end = yield Log(after=fold.last - 1, limit=1)
                if any(message.archived for message in far_end.messages):
                    rows[-1] = fold
            if span(rows[-1])[1] >= end and (self.later or len(rows) >= most):
                break
            limit = most if fold else _page_beside(tail)
            page = yield Log(after=span(rows[-1])[1], limit=limit)
            rows = _folded([*rows, *page.messages])
        kept = [row for row in rows[:most] if not self.later or span(row)[0] <= end]
        self._keep_end(kept, earlier, page.later or len(kept) < len(rows))

    def _keep_end(self, entries: Iterable[Entry], earlier: bool, later: bool) -> None:
        rows = _folded(entries)
        self.rows = rows[-MOST_ROWS:]
        self.earlier, self.later = earlier or len(rows) > MOST_ROWS, later
