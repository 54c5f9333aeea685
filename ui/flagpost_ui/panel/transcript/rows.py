"""One widget for each kind of row in a conversation."""

from PySide6.QtCore import QDate, QDateTime, QEvent, QLocale, QPoint, Qt, SignalInstance
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QEnterEvent,
    QGuiApplication,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QHBoxLayout, QMenu, QVBoxLayout, QWidget

from flagpost.api import ChangesOf, FindMessage, Span
from flagpost.base.values import BACKGROUND_JOB, Flag, Marker, Message, Mode, Part
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.change_list import copy_paths
from flagpost_ui.panel.transcript.changes import ChangedFiles
from flagpost_ui.panel.transcript.flag import FlagButton
from flagpost_ui.panel.transcript.mention import make_mention
from flagpost_ui.panel.transcript.reply import ReplyView
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.code_block import CopyButton
from flagpost_ui.widgets.controls import Button, Card, Glyph, Remark, discard, paint_box
from flagpost_ui.widgets.labels import Label, TextBlock
from flagpost_ui.widgets.markdown import MarkdownView
from flagpost_ui.widgets.text import tooltip

_TOP = Qt.AlignmentFlag.AlignTop


class Row(QWidget):
    """The base of the transcript's rows. It shows one message, and can mark a search's match."""

    def __init__(self, message: Message, row_actions: RowActions) -> None:
        super().__init__()
        self.message = message
        self.marked = False
        self._row_actions = row_actions

    def show_message(self, message: Message) -> None:
        self.message = message

    def show_busy(self, busy: bool) -> None:
        """Show whether a turn or a restore is running."""

    def mark(self, marked: bool, words: str) -> None:
        """Set whether it stands out, and which of its words do."""
        self.marked = marked
        for block in self.findChildren(TextBlock):
            block.highlight(words.split())
        for prose in self.findChildren(MarkdownView):
            prose.highlight(words.split())
        self.update()

    def match_place(self) -> int:
        """Return how far down the row the text with the most of the marked words shows one."""
        views: list[TextBlock | MarkdownView] = [*self.findChildren(TextBlock)]
        views += self.findChildren(MarkdownView)
        places = []
        for view in views:
            if view.isVisible() and (tints := view.extraSelections()):
                words = {tint.cursor.selectedText().casefold() for tint in tints}
                y = min(max(view.cursorRect(tints[0].cursor).top(), 0), view.height())
                places.append((-len(words), view.mapTo(self, QPoint(0, y)).y()))
        return min(places)[1] if places else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.marked:
            fill, edge = (theme.tint(self.palette(), "accent", n) for n in (0.08, 0.9))
            with QPainter(self) as painter:
                paint_box(painter, self.rect(), fill, edge)

    def _time_label(self) -> Label:
        moment = QDateTime.fromSecsSinceEpoch(int(self.message.created))
        locale = QLocale()
        if moment.date() == QDate.currentDate():
            pattern = locale.timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
        else:
            pattern = self.tr("d MMM", "the date of a message, as a QDate format")
        label = Label(locale.toString(moment, pattern), "muted")
        label.setFont(theme.scaled(self.font(), 0.85))
        label.setToolTip(tooltip(locale.toString(moment, QLocale.FormatType.LongFormat)))
        return label


class MessageRow(Row):
    """A user's message with its flag, and its reply."""

    def __init__(self, message: Message, row_actions: RowActions) -> None:
        super().__init__(message, row_actions)
        self._busy = False
        self.flag = FlagButton()
        self.flag.clicked.connect(self._on_flag_clicked)
        self._reply = ReplyView(row_actions)
        self._pin = Glyph("pinned", "accent", 14)
        self._pin.setAccessibleName(self.tr("Pinned"))
        self._pin.setToolTip(self.tr("Pinned: this checkpoint is kept, and listed in History"))
        self._more = Button(self.tr("Message menu"), "more", labelled=False)
        self._more.clicked.connect(
            lambda: self._open_menu(self._more.mapToGlobal(self._more.rect().bottomLeft()))
        )
        self._copy = CopyButton(self.tr("Copy the assistant's text"), self._reply.prose)
        self._copy.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard has the message's menu
        self._copy.hide()
        gutter = QVBoxLayout()
        gutter.setContentsMargins(0, 2, 0, 0)
        gutter.addWidget(self.flag)
        gutter.addStretch()
        gutter.addWidget(self._copy, 0, Qt.AlignmentFlag.AlignHCenter)
        body = QVBoxLayout()
        body.setSpacing(4)
        body.addWidget(self._make_card())
        body.addWidget(self._reply)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(gutter)
        layout.addLayout(body, 1)
        self.show_message(message)

    def show_message(self, message: Message) -> None:
        super().show_message(message)
        self._reply.show_message(message)
        self._pin.setVisible(message.pinned)
        self._offer_copy(self.underMouse())
        if message.archived:
            self.flag.show_state(Flag.ARCHIVED)

    def mark(self, marked: bool, words: str) -> None:
        self._reply.reveal(words.split())
        super().mark(marked, words)

    def show_flag(self, state: Flag) -> None:
        self.flag.show_state(state)
        gone = state in (Flag.EXPIRED, Flag.NONE)
        if state != Flag.BUSY:
            for files in self._reply.findChildren(ChangedFiles):
                files.block_review(self.flag.accessibleDescription() if gone else "")

    def show_busy(self, busy: bool) -> None:
        self._busy = busy

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._open_menu(event.globalPos())

    def enterEvent(self, event: QEnterEvent) -> None:
        self._offer_copy(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._offer_copy(False)

    def _offer_copy(self, hovered: bool) -> None:
        """Show Copy only under the pointer, so that the flags have the margin to themselves."""
        ended = self.message.outcome != "running"
        self._copy.setVisible(hovered and ended and bool(self._reply.prose()))

    def _make_card(self) -> Card:
        is_job = self.message.text.startswith(BACKGROUND_JOB)
        words = self.message.text.removeprefix(BACKGROUND_JOB) or self.tr("Checkpoint")
        text = TextBlock(self.tr("Message"), words)
        text.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        if self.message.kind == "shell":
            text.setFont(theme.monospace(self.font()))
        self._text = text
        padded = QVBoxLayout()
        padded.setContentsMargins(0, 6, 6, 3)
        is_note = self.message.kind == "note"
        if is_note and not self.message.text:
            text.setFont(theme.scaled(self.font(), 0.85, bold=True))
        elif is_job or is_note:
            origin = Label(self.tr("Background job") if is_job else self.tr("Note"), "muted")
            origin.setFont(theme.scaled(self.font(), 0.85, bold=True))
            padded.setSpacing(0)
            padded.addWidget(origin)
        padded.addWidget(text)
        time = self._time_label()
        time.setFixedHeight(self._more.sizeHint().height())
        card = Card(fill=0, edge=0.2) if is_job or is_note else Card(fill=0.07)
        layout = QHBoxLayout(card)
        layout.setContentsMargins(9, 2, 2, 2)
        layout.setSpacing(2)
        layout.addLayout(padded, 1)
        self._pin.setFixedHeight(time.height())
        layout.addWidget(self._pin, 0, _TOP)
        layout.addWidget(time, 0, _TOP)
        layout.addWidget(self._more, 0, _TOP)
        return card

    def _on_flag_clicked(self) -> None:
        if self.flag.can_force_stop:
            self._new_menu().popup(self.flag.mapToGlobal(self.flag.rect().bottomLeft()))
        else:
            self._restore("both")

    def _new_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName(self.tr("Message menu"))
        menu.setToolTipsVisible(True)
        if self.flag.can_force_stop:
            signal = self._row_actions.stop_and_restore
            action = menu.addAction(
                self.tr("I stopped it: restore"), lambda: signal.emit(self.message)
            )
            action.setToolTip(self.flag.toolTip())
        return menu

    def _open_menu(self, place: QPoint) -> None:
        menu = self._new_menu()
        if self.flag.state not in (Flag.EXPIRED, Flag.NONE):
            since = Span(self.message.id)
            menu.addAction(
                self.tr("Review changes since…"), lambda: self._row_actions.review.emit(since)
            )
            if not self.message.archived:
                menu.addAction(
                    self.tr("Find what broke since…"),
                    lambda: self._row_actions.bisect.emit(self.message),
                )
            play = menu.addAction(
                self.tr("Play this checkpoint"), lambda: self._row_actions.play.emit(self.message)
            )
            play.setToolTip(self.tr("Run the game as it was before this message, in a copy"))
            menu.addSeparator()
        if not self.message.archived:
            if self.message.kind != "note" and not self.message.text.startswith(BACKGROUND_JOB):
                self._add_resend(menu)
            self._add_restore(menu, self.tr("Restore files and conversation"), "both")
            self._add_restore(menu, self.tr("Restore files only"), "files")
            self._add_restore(menu, self.tr("Restore conversation only"), "conversation")
            if self.flag.state == Flag.AVAILABLE:  # for those whom the confirmation no longer asks
                keeping = self.tr("Restore, keeping my edits…")
                self._add_unless_busy(menu, keeping, self._row_actions.restore_keeping_edits)
            if self.message.counts.total:
                self._add_undo_turn(menu)
            self._add_unless_busy(menu, self.tr("Rewind…"), self._row_actions.rewind)
            menu.addSeparator()
            self._add_unless_busy(menu, self.tr("Fork from here"), self._row_actions.fork)
            self._add_pin(menu)
            menu.addSeparator()
        self._add_copy_actions(menu)
        menu.popup(place)

    def _add_copy_actions(self, menu: QMenu) -> None:
        copy = QGuiApplication.clipboard().setText
        if self._text.textCursor().hasSelection():
            menu.addAction(self.tr("Copy selection"), self._text.copy)
        menu.addAction(self.tr("Copy message"), lambda: copy(self.message.text))
        texts = [text for part in self.message.reply for text in (part.title, part.text) if text]
        if reply := "\n".join(texts):
            menu.addAction(self.tr("Copy reply"), lambda: copy(reply))
        if self.message.counts.total:
            menu.addAction(self.tr("Copy changed paths"), self._copy_paths)
        menu.addAction(self.tr("Copy ID"), lambda: copy(self.message.id))

    def _copy_paths(self) -> None:
        self._row_actions.send(
            ChangesOf(self.message.id), self, lambda all_: copy_paths(all_.changes)
        )

    def _add_unless_busy(self, menu: QMenu, title: str, signal: SignalInstance) -> QAction:
        action = menu.addAction(title, lambda: signal.emit(self.message))
        if self._busy:
            action.setEnabled(False)
            action.setToolTip(self.tr("Wait for the running turn or restore to end"))
        return action

    def _add_resend(self, menu: QMenu) -> None:
        retry = self._add_unless_busy(menu, self.tr("Retry"), self._row_actions.retry)
        edit = menu.addAction(self.tr("Edit and resend"), lambda: self._restore("both"))
        if self._busy or self.flag.state not in (Flag.AVAILABLE, Flag.UNCHANGED):
            reason = retry.toolTip() if self._busy else self.flag.toolTip()
            for action in (retry, edit):
                action.setEnabled(False)
                action.setToolTip(reason)
        else:
            retry.setToolTip(self.tr("Restore to before this message, and send it again"))
            edit.setToolTip(self.tr("Restore to before this message, and put it in the box"))
        menu.addSeparator()

    def _add_undo_turn(self, menu: QMenu) -> None:
        title = self.tr("Undo only this turn…")
        action = self._add_unless_busy(menu, title, self._row_actions.undo_turn)
        if self.flag.state in (Flag.EXPIRED, Flag.NONE):
            action.setEnabled(False)
            action.setToolTip(self.flag.toolTip())
        elif action.isEnabled():
            action.setToolTip(self.tr("Later turns and your own edits stay"))

    def _add_pin(self, menu: QMenu) -> None:
        title = self.tr("Unpin checkpoint") if self.message.pinned else self.tr("Pin checkpoint")
        action = menu.addAction(title, lambda: self._row_actions.pin.emit(self.message))
        if self.flag.state in (Flag.EXPIRED, Flag.NONE):
            action.setEnabled(False)
            action.setToolTip(self.flag.toolTip())

    def _add_restore(self, menu: QMenu, title: str, mode: Mode) -> None:
        action = menu.addAction(title, lambda: self._restore(mode))
        if self._busy or self.flag.state == Flag.BUSY:
            action.setEnabled(False)
            action.setToolTip(self.tr("Wait for the running turn or restore to end"))
        elif mode != "conversation" and self.flag.state != Flag.AVAILABLE:
            action.setEnabled(False)
            action.setToolTip(self.flag.toolTip())

    def _restore(self, mode: Mode) -> None:
        self._row_actions.restore.emit(self.message, mode)


class MarkerRow(Row):
    """What a restore did, with Undo restore."""

    def __init__(self, message: Message, marker: Marker, row_actions: RowActions) -> None:
        super().__init__(message, row_actions)
        self._marker = marker
        self._busy = False
        self._title = Label()
        self._title.setFont(theme.scaled(self.font(), 0.92, bold=True))
        self._undo = Button(self.tr("Undo restore"), "undo", tone="accent", icon_tone="accent")
        self._undo.clicked.connect(lambda: row_actions.undo.emit(self.message))
        self._title.setMinimumHeight(self._undo.sizeHint().height())
        header = QHBoxLayout()
        header.setContentsMargins(5, 0, 0, 0)
        header.setSpacing(5)
        header.addWidget(Glyph("restore"))
        header.addWidget(self._title, 1)
        header.addWidget(self._undo)
        quote = " ".join(message.text[:200].split()) or self.tr("Checkpoint")
        phrase = self.tr("“{message}”") if marker.one_turn else self.tr("to before “{message}”")
        target = Label(phrase.format(message=quote), "muted")
        target.setFont(theme.small(self.font()))
        line = QHBoxLayout()
        line.setContentsMargins(26, 0, 6, 2)
        line.setSpacing(8)
        line.addWidget(target, 1)
        line.addWidget(self._time_label())
        self._card = card = Card("accent", fill=0.05, edge=0.3)
        body = QVBoxLayout(card)
        body.setContentsMargins(3, 3, 3, 4)
        body.setSpacing(0)
        body.addLayout(header)
        body.addLayout(line)
        self._mentions = QVBoxLayout()
        body.addLayout(self._mentions)
        self._shown_mentions: list[str] = []
        self._files: ChangedFiles | None = None
        if message.counts.total:
            span = Span(marker.safety, restore=True) if marker.safety else None
            self._files = ChangedFiles(
                message.counts, message.changes, row_actions, message.id, folded=True, moves_in=span
            )
            body.addWidget(self._files)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addWidget(card)
        self._refresh()

    def show_message(self, message: Message) -> None:
        super().show_message(message)
        self._marker = message.marker or self._marker
        self._refresh()

    def show_busy(self, busy: bool) -> None:
        self._busy = busy
        if self._files:
            self._files.show_busy(busy)
        self._refresh()

    def _show_mentions(self) -> None:
        """Show the mentions, which change once the editors have reloaded, and with Undo."""
        if self._shown_mentions == self.message.mentions:
            return
        self._shown_mentions = self.message.mentions
        while item := self._mentions.takeAt(0):
            if widget := item.widget():
                discard(widget)
        for mention in self._shown_mentions:
            self._mentions.addWidget(make_mention(mention, self.message, self._row_actions))

    def _refresh(self) -> None:
        self._show_mentions()
        undo = self._marker.undo
        titles = {
            "both": self.tr("Restored"),
            "files": self.tr("Files restored"),
            "conversation": self.tr("Conversation restored"),
        }
        if self._marker.one_turn:
            titles |= {"both": self.tr("Turn undone"), "files": self.tr("Turn partly undone")}
        reasons = {
            "available": self.tr("Bring back the messages and files as they were before it"),
            "waiting": self.tr("Undo the newer restore first"),
            "undone": self.tr("This restore has been undone"),
            "over": self.tr("A turn has run since, so this restore can no longer be undone"),
        }
        if self._busy:
            reasons["available"] = self.tr("Wait for the running turn or restore to end")
        undone = undo == "undone"
        self._title.setText(self.tr("Restore undone") if undone else titles[self._marker.mode])
        self._undo.setEnabled(undo == "available" and not self._busy)
        self._undo.explain(reasons[undo])
        self._undo.setVisible(not undone)
        if self._files:
            self._files.setVisible(not undone)  # those changes have been taken back
        self._card.tone = "faint" if undo in ("undone", "over") else "accent"
        self._card.update()


class NoticeRow(Row):
    """A notice from Flagpost, between the messages."""

    def __init__(self, message: Message, row_actions: RowActions) -> None:
        super().__init__(message, row_actions)
        lines = QVBoxLayout()
        lines.addWidget(Remark("info", message.text, "text"))
        for mention in message.mentions:
            lines.addWidget(make_mention(mention, message, row_actions))
        self._buttons: list[Button] = []
        self._offers = {part.id: self._make_offer(part) for part in message.reply}
        for offer in self._offers.values():
            lines.addWidget(offer)
        card = Card("warning", fill=0.07, edge=0.3)
        body = QHBoxLayout(card)
        body.setContentsMargins(3, 6, 9, 6)
        body.addLayout(lines, 1)
        body.addWidget(self._time_label(), 0, _TOP)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addWidget(card)

    def show_message(self, message: Message) -> None:
        super().show_message(message)
        for turn, offer in self._offers.items():
            offer.setVisible(any(part.id == turn for part in message.reply))

    def show_busy(self, busy: bool) -> None:
        waiting = self.tr("Wait for the running turn or restore to end")
        for button in self._buttons:
            button.setEnabled(not busy)
            button.explain(waiting if busy else self.tr("Later turns and your own edits stay"))

    def _make_offer(self, part: Part) -> QWidget:
        """Return the line that offers to undo a turn which its agent has rewound."""
        actions = self._row_actions
        button = Button(self.tr("Put back…"), "undo", tone="accent", icon_tone="accent")
        button.clicked.connect(
            lambda: actions.send(
                FindMessage(part.id), self, lambda found: actions.undo_turn.emit(found.message)
            )
        )
        self._buttons.append(button)
        offer = QWidget()
        line = QHBoxLayout(offer)
        line.setContentsMargins(26, 0, 0, 0)
        label = Label(part.text, "muted")
        label.setFont(theme.small(self.font()))
        label.setToolTip(tooltip(part.text))
        line.addWidget(label, 1)
        line.addWidget(button)
        return offer


def make_row(message: Message, row_actions: RowActions) -> Row:
    """Return the row for this kind of message."""
    if message.marker:
        return MarkerRow(message, message.marker, row_actions)
    if message.kind == "notice":
        return NoticeRow(message, row_actions)
    return MessageRow(message, row_actions)
