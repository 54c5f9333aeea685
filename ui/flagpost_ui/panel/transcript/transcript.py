"""Shows the feed's window, asks for more near its ends, and keeps the reader's place."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from flagpost.base.values import Flag
from flagpost_ui.panel.transcript.actions import Intents
from flagpost_ui.panel.transcript.archive import ArchiveGroup
from flagpost_ui.panel.transcript.feed import Entry, Feed, Fold, span
from flagpost_ui.panel.transcript.rows import MessageRow, Row, make_row
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Glyph, discard
from flagpost_ui.widgets.labels import Label

_LEFT, _RIGHT, _GAP, _MARGIN = 4, 8, 10, 32
_NEAR_END = 200  # pixels


class _EmptyState(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        title = Label(self.tr("No messages yet"), wrap=True)
        title.setFont(theme.scaled(self.font(), 1.1, bold=True))
        advice = self.tr(
            "Before each message, Flagpost saves your documents and takes a checkpoint. "
            "The flag beside the message puts the project back.\n\n"
            "Write a message below to begin."
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        layout.setSpacing(_GAP)
        layout.addStretch(2)
        self._flag, self._advice = (
            Glyph("flag-available", "accent", 32),
            Label(advice, "muted", wrap=True),
        )
        layout.addWidget(self._flag, 0, Qt.AlignmentFlag.AlignHCenter)
        for label in (title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            layout.addWidget(label)
        layout.addStretch(3)
        self.hide()

    def fit(self, room: QRect) -> None:
        """In a low window the picture goes, then the advice."""
        self.setGeometry(room)
        spare = room.height() - self._advice.heightForWidth(room.width() - 2 * _MARGIN)
        title = self.fontMetrics().height() + 2 * _GAP
        self._advice.setVisible(spare >= title)
        self._flag.setVisible(spare >= title + self._flag.height() + _GAP)


class Transcript(QScrollArea):
    """It places its rows itself: a layout settles over several events, and the view would jump."""

    rows_changed = Signal()

    def __init__(self, feed: Feed, intents: Intents) -> None:
        super().__init__()
        self._feed, self._intents = feed, intents
        self._rows: list[Row | ArchiveGroup] = []
        self._following = True
        self._match: int | None = None
        self._words = ""
        self._seeking = False
        self._arranging = self._busy = False
        self._outside: str | None = None
        self._content = QWidget()
        self._empty = _EmptyState(self._content)
        self.setWidget(self._content)
        self.setAccessibleName(self.tr("Conversation"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or a click on a flag would end the typing
        self.setMinimumHeight(2 * _GAP)  # in a low window it gives way, since it can scroll
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.verticalScrollBar().sliderReleased.connect(self._load_near_ends)
        feed.changed.connect(self._show_window)
        intents.unfolding.connect(self._stay)
        feed.grew.connect(self._show_growth)

    def flagged(self) -> list[MessageRow]:
        """The rows whose flags follow the disk."""
        return [row for row in self._rows if isinstance(row, MessageRow)]

    def show_flags(self, flags: dict[str, Flag]) -> None:
        for row in self.flagged():
            if row.message.id in flags:
                row.flag.outside = self._outside
                row.show_flag(flags[row.message.id])

    def show_outside(self, agent: str | None) -> None:
        """The terminal agent whose turn is running."""
        self._outside = agent
        for row in self.flagged():
            row.flag.show_outside(agent)

    def show_busy(self, busy: bool) -> None:
        self._busy = busy
        for row in self._rows:
            if isinstance(row, Row):
                row.show_busy(busy)

    def show_newest(self) -> None:
        self._following, self._seeking = True, False
        self._feed.load("newest" if self._feed.later else "refresh")

    def turn_page(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def clear(self) -> None:
        for row in self._rows:
            discard(row)
        self._rows, self._following = [], True

    def show_match(self, position: int | None, words: str) -> None:
        """Go to the message at this position, wherever it is, and mark it."""
        self._match, self._words, self._seeking = position, words, position is not None
        self._mark()
        if position is not None and (self._feed.jumping or not self._seek()):
            self._feed.load_around(position)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and watched is self.widget():
            self._arrange(self._place())
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        place, arranging, self._arranging = self._place(), self._arranging, True
        super().resizeEvent(event)
        self._arranging = arranging
        self._arrange(place)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load_near_ends()

    def _show_window(self) -> None:
        place = self._place()
        spare, before, self._rows = list(self._rows), self._rows, []
        for entry in self._feed.rows:
            row = next((row for row in spare if _shows(row, entry)), None)
            if row:
                spare.remove(row)
            self._rows.append(self._fill(row or self._make(entry), entry))
        for row in spare:
            discard(row)
        self._empty.setVisible(not self._rows)
        self._arrange(place)
        if self._seeking:
            self._seek()
        if before != self._rows:
            self._mark()
            self.rows_changed.emit()

    def _make(self, entry: Entry) -> Row | ArchiveGroup:
        row: Row | ArchiveGroup
        if isinstance(entry, Fold):
            row = group = ArchiveGroup(entry, self._intents)
            group.toggled.connect(self._stay)
            group.turned.connect(lambda: self._turned(group))
        else:
            row = make_row(entry, self._intents)
            row.show_busy(self._busy)
        row.setParent(self._content)
        return row

    def _fill(self, row: Row | ArchiveGroup, entry: Entry) -> Row | ArchiveGroup:
        feed = self._feed
        if isinstance(row, ArchiveGroup) and isinstance(entry, Fold):
            cut = (feed.earlier and entry is feed.rows[0]) or (
                feed.later and entry is feed.rows[-1]
            )
            row.show_fold(entry, whole=not cut)
        elif isinstance(row, Row) and not isinstance(entry, Fold) and row.message != entry:
            row.show_message(entry)
        row.show()
        return row

    def _seek(self) -> bool:
        """False while the match is outside the window."""
        if (position := self._match) is None:
            return False
        for row in self._rows:
            first, last = span(row.fold if isinstance(row, ArchiveGroup) else row.message)
            if first <= position <= last:
                self._following = self._seeking = False
                self._arrange([(row, self.viewport().height() // 4)])
                if isinstance(row, ArchiveGroup):
                    row.unfold_at(position)
                return True
        return False

    def _turned(self, group: ArchiveGroup) -> None:
        """A page of an archive is read from its top."""
        self._mark()
        self._following = False
        top = group.y() - self.verticalScrollBar().value()
        self._arrange([(group, min(max(top, _GAP), self.viewport().height() // 2))])

    def _mark(self) -> None:
        for each in self._rows:
            for row in each.rows if isinstance(each, ArchiveGroup) else [each]:
                if row.marked or row.message.position == self._match:
                    row.mark(self._words if row.message.position == self._match else "")

    def _show_growth(self) -> None:
        running = {m.id: m for m in self._feed.running}
        for row in self.flagged():
            if row.message.id in running:
                row.show_message(running[row.message.id])

    def _place(self) -> list[tuple[QWidget, int]]:
        """The rows from the top of the view down, each with its distance from there."""
        top = self.verticalScrollBar().value()
        return [(row, row.y() - top) for row in self._rows if row.geometry().bottom() >= top]

    def _arrange(self, place: list[tuple[QWidget, int]]) -> None:
        if self._arranging:
            return
        self._arranging = True
        width, y = self.viewport().width() - _LEFT - _RIGHT, _GAP
        for row in self._rows:
            height = max(row.heightForWidth(width), row.minimumSizeHint().height())
            row.setGeometry(_LEFT, y, width, height)
            y += height + _GAP
        self._content.resize(self.viewport().width(), max(y, self.viewport().height()))
        if not self._rows:
            self._empty.fit(self._content.rect())
        bar = self.verticalScrollBar()
        kept = (row.y() - offset for row, offset in place if row in self._rows)
        bar.setValue(bar.maximum() if self._following else next(kept, bar.maximum()))
        self._arranging = False
        self._scrolled(bar.value())

    def _stay(self) -> None:
        """What the user unfolds opens downwards, even at the end of the conversation."""
        self._following = False

    def _scrolled(self, value: int) -> None:
        if not self._arranging:
            self._following = value == self.verticalScrollBar().maximum() and not self._feed.later
            self._load_near_ends()

    def _load_near_ends(self) -> None:
        bar = self.verticalScrollBar()
        # A held slider would drag the view straight to the new end, page after page.
        if bar.isSliderDown() or not self.isVisible():
            return
        if self._feed.earlier and bar.value() < _NEAR_END:
            self._feed.load("earlier")
        elif self._feed.later and bar.maximum() - bar.value() < _NEAR_END:
            self._feed.load("later")


def _shows(row: Row | ArchiveGroup, entry: Entry) -> bool:
    if isinstance(entry, Fold):
        return isinstance(row, ArchiveGroup) and (
            row.fold.first <= entry.last and entry.first <= row.fold.last
        )
    return isinstance(row, Row) and row.message.id == entry.id
