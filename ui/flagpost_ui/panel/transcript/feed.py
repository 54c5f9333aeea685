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
FIRST, STEP = 4, 2
MOST_ROWS = 80
# Archived messages fold into one row, so far more of them are needed to fill the view.
_ARCHIVE_PAGE = 500
_STREAM_MILLISECONDS = 50

LoadKind: TypeAlias = Literal["newest", "refresh", "earlier", "later", "around"]
# It yields each request, is sent its page, and changes the window only after the last one.
_Loader: TypeAlias = Generator[Log, Page, None]


class Fold(NamedTuple):
    """A run of archived messages. Only its ends' positions and its size are kept."""

    conversation: str
    first: int
    last: int
    users: int  # how many are the user's
    total: int


Entry: TypeAlias = Message | Fold


def span(entry: Entry) -> tuple[int, int]:
    """Return an entry's first and last position."""
    if isinstance(entry, Fold):
        return entry.first, entry.last
    return entry.position, entry.position


def _fold_archived(entries: Iterable[Entry]) -> list[Entry]:
    """Merge each run of archived messages and folds into one fold."""
    rows: list[Entry] = []
    for each in entries:
        row = each
        if isinstance(row, Message) and row.archived:
            row = Fold(row.conversation, *span(row), int(row.kind in USER_KINDS), 1)
        if isinstance(row, Fold) and rows and isinstance(run := rows[-1], Fold):
            users = run.users + row.users
            total = run.total + row.total
            rows[-1] = run._replace(last=row.last, users=users, total=total)
        else:
            rows.append(row)
    return rows


def _limit_beside(entry: Entry, usual: int = STEP) -> int:
    """Return how many messages to ask for next to this entry. An archive may go on for long."""
    if not isinstance(entry, Fold):
        return usual
    return _ARCHIVE_PAGE if entry.total >= PAGE // 2 else PAGE


class Feed(QObject):
    """The loaded window of a conversation.

    Asks for one page at a time, each worked out from the window that the last one left.
    """

    changed = Signal()  # there may be other rows
    grew = Signal()  # only a reply has changed
    failed = Signal(object)

    def __init__(self, bridge: Bridge, parent: QObject) -> None:
        super().__init__(parent)
        self.conversation: str | None = None  # None until the latest is known
        self.rows: list[Entry] = []
        self.earlier = self.later = False
        self._bridge = bridge
        self._queue: list[LoadKind] = []
        self._loading: LoadKind | None = None
        self._loader: _Loader | None = None
        self._centre = 0
        self._missing_id = ""
        self._pieces_during_load: list[ReplyGrew] = []
        self._streaming = QTimer(self, singleShot=True, interval=_STREAM_MILLISECONDS)
        self._streaming.timeout.connect(self.grew)

    @property
    def running(self) -> list[Message]:
        return [row for row in self.rows if isinstance(row, Message) and row.outcome == "running"]

    @property
    def jumping(self) -> bool:
        """Whether the window is about to be replaced by one around a position."""
        return "around" in (self._loading, *self._queue)

    def show(self, conversation: str | None) -> None:
        """Load another conversation's newest messages.

        Pages of the former conversation that are on their way are dropped.
        """
        self.conversation = conversation
        self.rows = []
        self.earlier = self.later = False
        self._queue = []
        self._pieces_during_load = []
        self._loading = None
        self._loader = None
        self.load("newest")

    def load(self, kind: LoadKind) -> None:
        """Queue a load, unless the same one is waiting already."""
        sliding_already = kind == self._loading and kind in ("earlier", "later")
        if kind not in self._queue and not sliding_already:
            self._queue.append(kind)
        self._start_next()

    def load_around(self, position: int) -> None:
        self._centre = position
        self.load("around")

    def grow(self, event: ReplyGrew) -> None:
        """Add a streamed piece to its reply, or load the reply again if a piece was missed."""
        if self._loading:  # the page on its way may be older than this
            self._pieces_during_load.append(event)
        if self._apply(event):
            if not self._streaming.isActive():
                self._streaming.start()
        elif not self._loading and not self.later:
            self._missing_id = event.id
            self.load("refresh")

    def _apply(self, event: ReplyGrew) -> bool:
        """Add a piece to its reply. Return False if there is a gap before the piece."""
        for place in reversed(range(len(self.rows))):
            if isinstance(message := self.rows[place], Message) and message.id == event.id:
                break
        else:
            return event.id == self._missing_id  # looked for already: it is another conversation's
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

    def _start_next(self) -> None:
        if self._loading or not self._queue:
            return
        if self.conversation == NEW:
            self._queue = []
            self.changed.emit()
            return
        kind = self._queue.pop(0)
        if not self.rows:
            kind = "newest"
        self._loading = kind
        loaders: dict[LoadKind, Callable[[], _Loader]] = {
            "newest": self._load_newest,
            "refresh": self._reload,
            "earlier": self._load_earlier,
            "later": self._load_later,
            "around": self._load_around,
        }
        self._loader = loaders[kind]()
        self._ask(self._loader, next(self._loader))

    def _ask(self, loader: _Loader, request: Log) -> None:
        request = replace(request, conversation=self.conversation)
        self._bridge.call(request, partial(self._on_page, loader), partial(self._on_error, loader))

    def _on_page(self, loader: _Loader, page: Page) -> None:
        if loader is not self._loader:
            return
        self.conversation = page.conversation
        try:
            self._ask(loader, loader.send(page))
        except StopIteration:
            self._finish()

    def _finish(self) -> None:
        pieces = self._pieces_during_load
        self._pieces_during_load = []
        self._loading = None
        gaps = [event for event in pieces if not self._apply(event)]
        if gaps and not self.later:
            self._missing_id = gaps[-1].id
            self.load("refresh")
        self.changed.emit()
        self._start_next()

    def _on_error(self, loader: _Loader, error: FlagpostError) -> None:
        if loader is self._loader:
            self._pieces_during_load = []
            self._loading = None
            self.failed.emit(error)
            self._start_next()

    def _load_newest(self) -> _Loader:
        page = yield Log(limit=FIRST)
        self._keep_end(page.messages, page.earlier, page.later)

    def _load_around(self) -> _Loader:
        centre = self._centre
        before = yield Log(before=centre, limit=PAGE // 2)
        rest = yield Log(after=centre - 1, limit=PAGE)
        self._keep_end(before.messages + rest.messages, before.earlier, rest.later)

    def _load_earlier(self) -> _Loader:
        page = yield Log(before=span(self.rows[0])[0], limit=_limit_beside(self.rows[0]))
        found = _fold_archived(page.messages)
        rows = _fold_archived(found[-STEP:] + self.rows)
        self.rows = rows[:MOST_ROWS]
        self.earlier = page.earlier or len(found) > STEP
        self.later = self.later or len(rows) > MOST_ROWS

    def _load_later(self) -> _Loader:
        page = yield Log(after=span(self.rows[-1])[1], limit=_limit_beside(self.rows[-1]))
        found = _fold_archived(page.messages)
        self._keep_end(self.rows + found[:STEP], self.earlier, page.later or len(found) > STEP)

    def _reload(self) -> _Loader:
        """Load the window again.

        It steps over a fold whose two ends are still archived: an undo always frees one of them.
        """
        known = {row.first: row for row in self.rows if isinstance(row, Fold)}
        end = span(self.rows[-1])[1]
        most = len(self.rows) + PAGE
        page = yield Log(after=span(self.rows[0])[0] - 1, limit=most)
        rows = _fold_archived(page.messages)
        earlier = page.earlier
        while rows and page.later:
            tail = rows[-1]
            fold = known.pop(tail.first, None) if isinstance(tail, Fold) else None
            if fold and fold.last > span(tail)[1]:
                far_end = yield Log(after=fold.last - 1, limit=1)
                if any(message.archived for message in far_end.messages):
                    rows[-1] = fold
            if span(rows[-1])[1] >= end and (self.later or len(rows) >= most):
                break
            limit = most if fold else _limit_beside(tail, PAGE)
            page = yield Log(after=span(rows[-1])[1], limit=limit)
            rows = _fold_archived([*rows, *page.messages])
        kept = [row for row in rows[:most] if not self.later or span(row)[0] <= end]
        self._keep_end(kept, earlier, page.later or len(kept) < len(rows))

    def _keep_end(self, entries: Iterable[Entry], earlier: bool, later: bool) -> None:
        """Make the last `MOST_ROWS` of these entries the window."""
        rows = _fold_archived(entries)
        self.rows = rows[-MOST_ROWS:]
        self.earlier = earlier or len(rows) > MOST_ROWS
        self.later = later
