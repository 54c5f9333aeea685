"""The rewind menu: pick a message, see what would change, pick a mode."""

import threading
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QVBoxLayout,
    QWidget,
)

from flagpost.api import Log, Page, Restore, Restored
from flagpost.base.paths import name_list
from flagpost.base.values import USER_KINDS, Message, Mode
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms, theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import age

_PAGE = 100
_NEAR_END = 10  # rows
# A dry run walks the project, so none is started for the rows that a held key passes.
_PAUSE_MILLISECONDS = 80
_ID = Qt.ItemDataRole.UserRole
_TEXT = Qt.ItemDataRole.UserRole + 1


class RewindDialog(QDialog):
    """Lists a conversation's messages, and counts the files that rewinding to one would change."""

    chosen = Signal(object, str)  # the Restore, and its message's text

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self._bridge = bridge
        self._conversation = self._initial_id = ""
        self._earlier: int | None = None  # where the next page ends, while there is one to ask for
        self._paging: Log | None = None
        self._dry_run: Restore | None = None
        self._cancel = threading.Event()
        self._preferred: Mode = "both"
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._start_dry_run)
        self.setWindowTitle(self.tr("Rewind"))
        question = forms.heading(self.tr("Go back to just before which message?"), 1.15)
        self._list = self._make_list()
        self._effect = Label(wrap=True)
        self._effect.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._effect.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        layout = forms.column(self, 360)
        layout.addWidget(question)
        layout.addWidget(self._list, 1)
        layout.addWidget(self._effect)
        self._modes: dict[Mode, forms.Radio] = {
            "both": forms.Radio(self.tr("Files &and conversation")),
            "files": forms.Radio(self.tr("&Files only")),
            "conversation": forms.Radio(self.tr("&Conversation only")),
        }
        modes = QVBoxLayout()
        layout.addLayout(modes)
        modes.setSpacing(4)
        for mode, radio in self._modes.items():
            radio.clicked.connect(partial(self._prefer, mode))
            modes.addWidget(radio)
        keys = Label(
            self.tr("↑↓ picks a message, ←→ what to restore, Enter goes on"), "muted", wrap=True
        )
        keys.setFont(theme.small(self.font()))
        layout.addWidget(keys)
        self._go = forms.push_button(self.tr("&Rewind"), self._choose)
        layout.addWidget(
            forms.button_box(self._go, forms.push_button(self.tr("Cancel"), self.reject))
        )
        self._go.setDefault(True)
        self.finished.connect(self._cancel_requests)
        forms.resize(self, 480, 460)

    def open_for(self, conversation: str | None, message: Message | None = None) -> None:
        """Open the dialog with `message` highlighted, or else the newest."""
        self._conversation = conversation or ""
        self._initial_id = message.id if message else ""
        self._preferred = "both"
        self._earlier = None
        self._list.clear()
        self._show_effect(self.tr("Looking for messages…"), files=False)
        if conversation:
            self._ask_page(None)
        else:
            self._show_empty()
        self._list.setFocus()
        self.open()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        allowed = [radio for radio in self._modes.values() if radio.isEnabled()]
        if step and allowed:
            allowed[(allowed.index(self._modes[self._mode()]) + step) % len(allowed)].click()
        return step is not None

    def _make_list(self) -> Table:
        view = Table(self.tr("Messages"), [self.tr("Message"), self.tr("Sent")], numbers=(1,))
        view.setHeaderHidden(True)
        view.setTextElideMode(Qt.TextElideMode.ElideRight)
        view.installEventFilter(self)
        view.currentItemChanged.connect(lambda: self._on_highlighted())
        view.itemDoubleClicked.connect(lambda: self._go.click())
        view.verticalScrollBar().valueChanged.connect(lambda: self._page_if_near_end())
        return view

    def _ask_page(self, before: int | None) -> None:
        self._earlier = None
        self._paging = request = Log(self._conversation, before, limit=_PAGE)
        self._bridge.call(
            request, partial(self._on_page, request), partial(self._on_error, request)
        )

    def _on_page(self, request: Log, page: Page) -> None:
        if request is not self._paging:
            return
        self._earlier = page.messages[0].position if page.earlier and page.messages else None
        before = self._list.topLevelItemCount()
        for message in reversed(page.messages):
            if message.kind in USER_KINDS and not message.archived:
                self._add(message)
        if self._earlier and (
            self._initial_id or self._list.topLevelItemCount() - before < _NEAR_END
        ):
            self._ask_page(self._earlier)
        elif not self._list.topLevelItemCount():
            self._show_empty()
        elif self._initial_id:
            self._show_effect(self.tr("That message has been archived. Pick another."), files=False)

    def _add(self, message: Message) -> None:
        line = " ".join(message.text[:200].split()) or self.tr("Checkpoint")
        item = self._list.add([line, age(message.created)])
        item.setData(0, _ID, message.id)
        item.setData(0, _TEXT, message.text[:300])
        item.setForeground(1, theme.color(self.palette(), "muted"))
        self._list.placeholder.say("")
        if message.id == self._initial_id or not (self._initial_id or self._list.currentItem()):
            self._initial_id = ""
            self._list.setCurrentItem(item)

    def _page_if_near_end(self) -> None:
        bar = self._list.verticalScrollBar()
        if self._earlier and bar.maximum() - bar.value() < _NEAR_END:
            self._ask_page(self._earlier)

    def _show_empty(self) -> None:
        self._show_effect(
            self.tr("There is nothing to rewind yet. Send a message first."), files=False
        )

    def _on_highlighted(self) -> None:
        self._cancel.set()
        self._dry_run = None
        self._show_effect(self.tr("Looking for changes…"), files=True)
        self._pause.start()

    def _start_dry_run(self) -> None:
        if item := self._list.currentItem():
            self._dry_run = request = Restore(item.data(0, _ID), "files", dry_run=True)
            self._cancel = self._bridge.call(
                request, partial(self._on_dry_run, request), partial(self._on_error, request)
            )

    def _on_dry_run(self, request: Restore, plan: Restored) -> None:
        if request is not self._dry_run:
            return
        count = len({change.path for change in plan.changes} | set(plan.unsaved))
        effect = {
            0: self.tr("No file would change, so only the conversation can be rewound."),
            1: self.tr("1 file would change."),
        }.get(count, self.tr("%Ln files would change.", "", count))
        if plan.damaged:
            lost = self.tr("The stored copy of {paths} is damaged.")
            effect += " " + lost.format(paths=name_list(plan.damaged))
        self._show_effect(effect, files=bool(count))

    def _on_error(self, request: Log | Restore, error: FlagpostError) -> None:
        if request is self._dry_run or request is self._paging:
            self._show_effect(str(error), files=False)

    def _show_effect(self, effect: str, *, files: bool) -> None:
        """Show the rewind's effect, and enable the modes that apply.

        Where the files cannot be restored, `effect` says why.
        """
        has_rows = bool(self._list.topLevelItemCount())
        self._effect.setText(effect if has_rows else "")
        self._list.placeholder.say("" if has_rows else effect)
        picked = bool(self._list.currentItem())
        self._modes[self._preferred if files else "conversation"].setChecked(True)
        for button in (self._go, *self._modes.values()):
            allowed = picked and (files or button in (self._go, self._modes["conversation"]))
            forms.enable_unless(button, "" if allowed else effect)

    def _prefer(self, mode: Mode, _checked: bool = False) -> None:
        self._preferred = mode

    def _mode(self) -> Mode:
        return next(mode for mode, radio in self._modes.items() if radio.isChecked())

    def _choose(self) -> None:
        if item := self._list.currentItem():
            self.accept()
            self.chosen.emit(Restore(item.data(0, _ID), self._mode()), item.data(0, _TEXT))

    def _cancel_requests(self) -> None:
        self._pause.stop()
        self._cancel.set()
        self._dry_run = self._paging = None
