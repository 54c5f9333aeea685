"""Ctrl+F: finds messages anywhere in the conversation, and steps through them from the newest."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from flagpost.api import Log, Page
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.feed import NEW, Feed
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import ENTER_KEYS, Button
from flagpost_ui.widgets.labels import Label

_PAGE = 100
_TYPING_MILLISECONDS = 150


class SearchBar(QWidget):
    """The search field, with its count of matches and its arrows."""

    found = Signal(object, str)  # a message's position or None, and the words
    closed = Signal()

    def __init__(self, feed: Feed, row_actions: RowActions) -> None:
        super().__init__()
        self._feed, self._row_actions = feed, row_actions
        self._hits: list[int] = []  # the newest first
        self._current = 0
        self._more = False
        self._pending: Log | None = None
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._search)
        self._words = QLineEdit(placeholderText=self.tr("Search this conversation"))
        self._words.setAccessibleName(self.tr("Words to find"))
        self._words.textChanged.connect(lambda: self._typing.start())
        self._count = Label(tone="muted")
        self._count.setFont(theme.small(self.font()))
        self._earlier = Button(self.tr("Earlier match"), "up", labelled=False)
        self._earlier.clicked.connect(lambda: self._step(1))
        self._later = Button(self.tr("Later match"), "unfolded", labelled=False)
        self._later.clicked.connect(lambda: self._step(-1))
        close = Button(self.tr("Close search"), "close", labelled=False)
        close.clicked.connect(self.end)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 5, 6, 3)
        layout.setSpacing(2)
        layout.addWidget(self._words, 1)
        layout.addSpacing(4)
        for widget in (self._count, self._earlier, self._later, close):
            layout.addWidget(widget)
        self.hide()

    def begin(self) -> None:
        if self.isHidden():
            self.show()
            self._search()
        self._words.setFocus()
        self._words.selectAll()

    def end(self) -> None:
        if not self.isHidden():
            self._typing.stop()
            self._pending = None
            self.hide()
            self.found.emit(None, "")
            self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.end()
        elif event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif self._typing.isActive() or not self._hits:
            self._search()
        else:
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)

    def _search(self) -> None:
        self._typing.stop()
        self._hits = []
        self._current = 0
        self._more = False
        self._pending = None
        if self._words.text().strip() and self._feed.conversation != NEW:
            self._load_page(None)
        else:
            self._show()

    def _load_page(self, before: int | None) -> None:
        self._pending = Log(self._feed.conversation, before, limit=_PAGE, search=self._words.text())
        self._row_actions.send(self._pending, self, partial(self._on_page, self._pending))

    def _on_page(self, request: Log, page: Page) -> None:
        if request is self._pending:
            self._current = len(self._hits) if page.messages else 0
            self._hits += [message.position for message in reversed(page.messages)]
            self._more = page.earlier and len(page.messages) == _PAGE
            self._show()

    def _step(self, step: int) -> None:
        if self._more and self._current + step == len(self._hits):
            self._load_page(self._hits[-1])
        elif self._hits:
            wanted = self._current + step
            self._current = max(wanted, 0) if self._more else wanted % len(self._hits)
            self._show()

    def _show(self) -> None:
        hits = self._hits
        words = self._words.text().strip()
        count = self.tr("{number} of {all}+") if self._more else self.tr("{number} of {all}")
        nothing = self.tr("No matches") if words else ""
        self._count.setText(
            count.format(number=self._current + 1, all=len(hits)) if hits else nothing
        )
        for button, advice in (
            (self._earlier, self.tr("Earlier match (Enter)")),
            (self._later, self.tr("Later match (Shift+Enter)")),
        ):
            button.setEnabled(bool(hits))
            button.explain(advice if hits else nothing or self.tr("Type the words to find"))
        self.found.emit(hits[self._current] if hits else None, words)
