"""A project's conversations: resume, rename, delete, or save one as Markdown."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QInputDialog,
    QLineEdit,
    QPushButton,
    QWidget,
)

from flagpost import api
from flagpost.base.values import Conversation
from flagpost.errors import FlagpostError
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms, theme
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import age

_ID = Qt.ItemDataRole.UserRole


class ConversationsDialog(QDialog):
    """Lists the conversations.

    Set `current` to the conversation that is shown, before opening it.
    """

    picked = Signal(str)  # an ID, or "new"
    changed = Signal()  # one was renamed or deleted

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.current: str | None = None
        self._bridge = bridge
        self._known: dict[str, Conversation] | None = None  # None until they have been listed
        self.setWindowTitle(self.tr("Conversations"))
        self._filter = QLineEdit(
            placeholderText=self.tr("Filter by title"), clearButtonEnabled=True
        )
        self._filter.setAccessibleName(self.tr("Filter"))
        self._filter.textChanged.connect(self._fill)
        self._list = self._make_list()
        self._outcome = forms.Outcome()
        self._verbs = [
            forms.push_button(title, partial(self._with_selected, verb))
            for title, verb in (
                (self.tr("Rena&me…"), self._rename),
                (self.tr("&Save as Markdown…"), self._save),
                (self.tr("&Delete…"), self._delete),
            )
        ]
        resume = partial(self._with_selected, lambda selected: self._pick(selected.id))
        self._resume = forms.push_button(self.tr("&Resume"), resume)
        new = forms.push_button(self.tr("&New"), partial(self._pick, "new"))
        layout = forms.column(self)
        layout.addWidget(self._filter)
        layout.addWidget(self._list, 1)
        verbs = QHBoxLayout()
        layout.addLayout(verbs)
        for button in self._verbs:
            verbs.addWidget(button)
        verbs.addStretch()
        layout.addWidget(self._outcome)
        layout.addWidget(
            forms.button_box(self._resume, forms.push_button(self.tr("Close"), self.reject), new)
        )
        self._resume.setDefault(True)
        forms.resize(self, 540, 420)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._known = None
            self._filter.clear()
            self._filter.setFocus()
            self._fill()
            self._outcome.say("")
            self._load()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):  # typed in the filter
            self._list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _make_list(self) -> Table:
        titles = [self.tr("Title"), self.tr("Last used"), self.tr("Messages")]
        view = Table(self.tr("Conversations"), titles, numbers=(2,))
        view.setTextElideMode(Qt.TextElideMode.ElideRight)
        view.currentItemChanged.connect(lambda: self._enable())
        view.itemDoubleClicked.connect(lambda: self._resume.click())
        return view

    def _load(self) -> None:
        self._bridge.ask("conversation list", api.Conversations(), self._on_listed, self._on_error)

    def _on_listed(self, listing: api.ConversationList) -> None:
        self._known = {each.id: each for each in listing.conversations}
        self._fill()

    def _title(self, conversation: Conversation) -> str:
        return conversation.title or self.tr("Untitled")

    def _fill(self) -> None:
        selected = self._selected()
        wanted = selected.id if selected else self.current
        words = self._filter.text().split()
        self._list.clear()
        for each in (self._known or {}).values():
            title = self._title(each)
            if each.terminal:
                title = self.tr("{agent}: {title}").format(agent=each.terminal, title=title)
            if not all(word.casefold() in title.casefold() for word in words):
                continue
            used = self.tr("running") if each.running else age(each.updated)
            if each.forked_from:
                used = self.tr("{age} (fork)").format(age=used)
            item = self._list.add([title, used, self.locale().toString(each.messages)])
            item.setData(0, _ID, each.id)
            item.setFont(0, theme.scaled(self.font(), 1, bold=each.id == self.current))
            if each.id == wanted or self._list.topLevelItemCount() == 1:
                self._list.setCurrentItem(item)
        if self._known is None:
            nothing = self.tr("Looking for conversations…")
        elif self._known:
            nothing = self.tr("No title holds these words. Try fewer.")
        else:
            nothing = self.tr("No conversations yet. Your first message starts one.")
        self._list.placeholder.say("" if self._list.topLevelItemCount() else nothing)
        self._enable()

    def _selected(self) -> Conversation | None:
        item = self._list.currentItem()
        return self._known.get(item.data(0, _ID)) if item and self._known else None

    def _enable(self) -> None:
        obstacle = "" if self._selected() else self.tr("Pick a conversation first")
        for button in (self._resume, *self._verbs):
            forms.enable_unless(button, obstacle)

    def _with_selected(self, verb: Callable[[Conversation], None]) -> None:
        if selected := self._selected():
            verb(selected)

    def _pick(self, conversation: str) -> None:
        self.accept()
        self.picked.emit(conversation)

    def _rename(self, conversation: Conversation) -> None:
        question = QInputDialog(self)
        question.setWindowTitle(self.tr("Rename conversation"))
        question.resize(360, 0)
        question.setLabelText(self.tr("Title:"))
        question.setOkButtonText(self.tr("Rename"))
        for button in question.findChildren(QPushButton):
            button.setIcon(QIcon())  # no other button has one
        question.setTextValue(conversation.title)
        question.textValueSelected.connect(
            lambda title: self._change(api.RenameConversation(conversation.id, title))
        )
        question.finished.connect(question.deleteLater)
        question.open()

    def _delete(self, conversation: Conversation) -> None:
        question = self.tr("Delete “{title}”?").format(title=self._title(conversation))
        details = self.tr(
            "Its messages go for good, and its checkpoints at the next cleanup.\n\n"
            "Your project's files and its forks stay. So do pinned checkpoints and "
            "safety snapshots, in History."
        )
        delete = partial(self._change, api.DeleteConversation(conversation.id))
        forms.confirm(self, question, details, self.tr("Delete"), delete)

    def _change(self, request: api.Request[api.Done]) -> None:
        def done(_result: api.Done) -> None:
            self._load()
            self.changed.emit()

        self._bridge.call(request, done, self._on_error)

    def _save(self, conversation: Conversation) -> None:
        def write(file: str) -> None:
            saved = self.tr("Saved as {file}").format(file=Path(file))
            request = api.Markdown(conversation.id, file)
            self._bridge.call(request, lambda _: self._outcome.say(saved), self._on_error)

        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        chooser = QFileDialog(self, self.tr("Save as Markdown"), folder, self.tr("Markdown (*.md)"))
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix("md")
        name = " ".join(re.findall(r"[\w-]+", conversation.title))[:60]
        chooser.selectFile(f"{name or self.tr('Conversation')}.md")
        chooser.fileSelected.connect(write)
        chooser.finished.connect(chooser.deleteLater)
        chooser.open()

    def _on_error(self, error: FlagpostError) -> None:
        if self._known is None:
            self._list.placeholder.say("")
        self._outcome.fail(error)
