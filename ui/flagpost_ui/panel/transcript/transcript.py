"""Shows the feed's window, asks for more near its ends, and keeps the reader's place."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from flagpost.base.values import Flag
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.archive import ArchiveGroup
from flagpost_ui.panel.transcript.feed import Entry, Feed, Fold, span
from flagpost_ui.panel.transcript.rows import MessageRow, Row, make_row
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, Glyph, discard, paint_box
from flagpost_ui.widgets.labels import Label

_LEFT = 4
_RIGHT = 8
_GAP = 10
_MARGIN = 32
_NEAR_END = 200  # pixels


class _EmptyState(QWidget):
    """What a conversation with no messages shows."""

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
        self._flag = Glyph("flag-available", "accent", 32)
        self._advice = Label(advice, "muted", wrap=True)
        layout.addWidget(self._flag, 0, Qt.AlignmentFlag.AlignHCenter)
        for label in (title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            layout.addWidget(label)
        layout.addStretch(3)
        self.hide()

    def fit(self, room: QRect) -> None:
        """Fill this room. In a low window the picture goes, then the advice."""
        self.setGeometry(room)
        spare = room.height() - self._advice.heightForWidth(room.width() - 2 * _MARGIN)
        title = self.fontMetrics().height() + 2 * _GAP
        self._advice.setVisible(spare >= title)
        self._flag.setVisible(spare >= title + self._flag.height() + _GAP)


class _JumpButton(Button):
    """Floats over the conversation while its end is out of sight."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("", "unfolded", variant="outlined")
        self.rename(self.tr("Jump to latest"))
        self.setParent(parent)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_box(painter, self.rect(), self.palette().window().color())
        super().paintEvent(event)


class Transcript(QScrollArea):
    """The scrolling view of a conversation.

    It places its rows itself: a layout settles over several events, and the view would jump.
    """

    rows_changed = Signal()
    jumped = Signal()  # to the latest, by the button

    def __init__(self, feed: Feed, row_actions: RowActions) -> None:
        super().__init__()
        self._feed, self._row_actions = feed, row_actions
        self._rows: list[Row | ArchiveGroup] = []
        self._following = True
        self._match: int | None = None
        self._words = ""
        self._seeking = False
        self._holding_match = False  # in view while its row settles, until the reader scrolls
        self._arranging = self._busy = False
        self._terminal_agent: str | None = None
        self._content = QWidget()
        self._empty = _EmptyState(self._content)
        self.setWidget(self._content)
        self._jump = _JumpButton(self)
        self._jump.clicked.connect(self._jump_to_latest)
        self.setAccessibleName(self.tr("Conversation"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # or a click on a flag would end the typing
        self.setMinimumHeight(2 * _GAP)  # in a low window it gives way, since it can scroll
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self._on_bar_moved)
        self.verticalScrollBar().sliderReleased.connect(self._load_near_ends)
        feed.changed.connect(self._show_window)
        row_actions.unfolding.connect(self._stop_following)
        feed.grew.connect(self._show_growth)

    def flagged(self) -> list[MessageRow]:
        """Return the rows whose flags follow the disk."""
        return [row for row in self._rows if isinstance(row, MessageRow)]

    def show_flags(self, flags: dict[str, Flag]) -> None:
        for row in self.flagged():
            if row.message.id in flags:
                row.flag.terminal_agent = self._terminal_agent
                row.show_flag(flags[row.message.id])

    def show_terminal_agent(self, agent: str | None) -> None:
        """Tell the flags which terminal agent's turn is running, if any."""
        self._terminal_agent = agent
        for row in self.flagged():
            row.flag.show_terminal_agent(agent)

    def show_busy(self, busy: bool) -> None:
        self._busy = busy
        for row in self._rows:
            if isinstance(row, Row):
                row.show_busy(busy)

    def show_newest(self) -> None:
        self._following = True
        self._seeking = self._holding_match = False
        if not self._words:  # a search keeps its mark until it is closed
            self.show_match(None, "")
        self._feed.load("newest" if self._feed.later else "refresh")

    def turn_page(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def clear(self) -> None:
        for row in self._rows:
            discard(row)
        self._rows = []
        self._following = True

    def show_match(self, position: int | None, words: str) -> None:
        """Go to the message at this position, wherever it is, and mark it."""
        self._match = position
        self._words = words
        self._seeking = self._holding_match = position is not None
        self._mark()
        if position is not None and (self._feed.jumping or not self._seek()):
            self._feed.load_around(position)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and watched is self.widget():
            self._arrange(self._scroll_anchors())
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        anchors = self._scroll_anchors()
        arranging = self._arranging
        self._arranging = True
        super().resizeEvent(event)
        self._arranging = arranging
        self._arrange(anchors)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load_near_ends()

    def _show_window(self) -> None:
        anchors = self._scroll_anchors()
        spare = list(self._rows)
        before = self._rows
        self._rows = []
        for entry in self._feed.rows:
            row = next((row for row in spare if _can_show(row, entry)), None)
            if row:
                spare.remove(row)
            self._rows.append(self._fill(row or self._make(entry), entry))
        for row in spare:
            discard(row)
        self._empty.setVisible(not self._rows)
        self._arrange(anchors)
        if self._seeking:
            self._seek()
        if before != self._rows:
            self._mark()
            self.rows_changed.emit()

    def _make(self, entry: Entry) -> Row | ArchiveGroup:
        row: Row | ArchiveGroup
        if isinstance(entry, Fold):
            row = group = ArchiveGroup(entry, self._row_actions)
            group.toggled.connect(self._stop_following)
            group.turned.connect(lambda: self._on_page_turned(group))
        else:
            row = make_row(entry, self._row_actions)
            row.show_busy(self._busy)
        row.setParent(self._content)
        return row

    def _fill(self, row: Row | ArchiveGroup, entry: Entry) -> Row | ArchiveGroup:
        feed = self._feed
        if isinstance(row, ArchiveGroup) and isinstance(entry, Fold):
            cut_above = feed.earlier and entry is feed.rows[0]
            cut_below = feed.later and entry is feed.rows[-1]
            row.show_fold(entry, whole=not (cut_above or cut_below))
        elif isinstance(row, Row) and not isinstance(entry, Fold) and row.message != entry:
            row.show_message(entry)
        row.show()
        return row

    def _seek(self) -> bool:
        """Scroll to the search's match. Return False while that is outside the window."""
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

    def _on_page_turned(self, group: ArchiveGroup) -> None:
        """Scroll to the top of an archive's new page."""
        self._mark()
        self._following = False
        top = group.y() - self.verticalScrollBar().value()
        self._arrange([(group, min(max(top, _GAP), self.viewport().height() // 2))])

    def _mark(self) -> None:
        for each in self._rows:
            for row in each.rows if isinstance(each, ArchiveGroup) else [each]:
                is_match = row.message.position == self._match
                if row.marked or is_match:
                    row.mark(is_match, self._words if is_match else "")

    def _show_growth(self) -> None:
        running = {m.id: m for m in self._feed.running}
        for row in self.flagged():
            if row.message.id in running:
                row.show_message(running[row.message.id])

    def _scroll_anchors(self) -> list[tuple[QWidget, int]]:
        """Return the rows from the top of the view down, each with its distance from there."""
        top = self.verticalScrollBar().value()
        return [(row, row.y() - top) for row in self._rows if row.geometry().bottom() >= top]

    def _arrange(self, anchors: list[tuple[QWidget, int]]) -> None:
        """Position the rows, and scroll to the end or to the first anchor that is left."""
        if self._arranging:
            return
        self._arranging = True
        width = self.viewport().width() - _LEFT - _RIGHT
        y = _GAP
        for row in self._rows:
            height = max(row.heightForWidth(width), row.minimumSizeHint().height())
            row.setGeometry(_LEFT, y, width, height)
            y += height + _GAP
        self._content.resize(self.viewport().width(), max(y, self.viewport().height()))
        if not self._rows:
            self._empty.fit(self._content.rect())
        bar = self.verticalScrollBar()
        kept = (row.y() - offset for row, offset in anchors if row in self._rows)
        bar.setValue(bar.maximum() if self._following else next(kept, bar.maximum()))
        if self._holding_match:
            self._show_matched_words()
        self._arranging = False
        self._on_scrolled(bar.value())

    def _show_matched_words(self) -> None:
        for row in self._content.findChildren(Row):
            if row.marked and row.isVisible():
                y = row.mapTo(self._content, QPoint(0, row.match_place())).y()
                self.ensureVisible(0, y, 0, self.viewport().height() // 4)

    def _jump_to_latest(self) -> None:
        self.jumped.emit()
        self.show_newest()
        self._arrange([])

    def _place_jump_button(self) -> None:
        bar = self.verticalScrollBar()
        self._jump.setVisible(self._feed.later or bar.maximum() - bar.value() > _NEAR_END)
        self._jump.adjustSize()
        view = self.viewport().geometry()
        left = view.center().x() - self._jump.width() // 2
        self._jump.move(left, view.bottom() - self._jump.height() - _GAP)

    def _on_bar_moved(self, value: int) -> None:
        if not self._arranging:
            self._holding_match = False
            self._on_scrolled(value)

    def _stop_following(self) -> None:
        """Stop following the end, so that what the user unfolds opens downwards."""
        self._following = self._holding_match = False

    def _on_scrolled(self, value: int) -> None:
        if not self._arranging:
            self._following = value == self.verticalScrollBar().maximum() and not self._feed.later
            self._place_jump_button()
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


def _can_show(row: Row | ArchiveGroup, entry: Entry) -> bool:
    """Return whether a row can be reused for this entry."""
    if isinstance(entry, Fold):
        return isinstance(row, ArchiveGroup) and (
            row.fold.first <= entry.last and entry.first <= row.fold.last
        )
    return isinstance(row, Row) and row.message.id == entry.id
