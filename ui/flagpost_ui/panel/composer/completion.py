"""The project's files that match what is typed after "@", and the commands after "/"."""

import re
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QListWidget, QPlainTextEdit

from flagpost.api import FindFiles, Paths, SlashCommand
from flagpost.base.paths import ProjectPath, printable
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import ENTER_KEYS

_MENTION = re.compile(r"(?<!\S)@(\S{0,200})$")
_COMMAND = re.compile(r"/([^\s/]*)")
_MOST_ROWS = 6


class Completion(QListWidget):
    """The list of files to attach or of commands, above the text.

    The focus stays in the text, whose arrows, Enter, Tab and Esc it borrows while it shows.
    """

    picked = Signal(object)  # ProjectPath
    commands_wanted = Signal()

    def __init__(self, bridge: Bridge, edit: QPlainTextEdit) -> None:
        super().__init__()
        self.supported = False
        self._bridge, self._edit = bridge, edit
        self._query: str | None = None
        self._paths: list[ProjectPath] = []
        self._commands: list[SlashCommand] = []  # the assistant's
        self._words: list[str] = []  # what each row puts in place of `_typed`
        self._typed = ""
        self.setFont(theme.small(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._pick)
        edit.cursorPositionChanged.connect(self._update_query)
        edit.installEventFilter(self)
        self.hide()

    def set_commands(self, commands: list[SlashCommand]) -> None:
        self._commands = commands
        if self._typed.startswith("/"):
            self._show_commands()

    def dismiss(self) -> None:
        self._query = None
        self._typed = ""
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not getattr(self, "_edit", None) or not isinstance(event, QKeyEvent):
            return super().eventFilter(watched, event)
        if self.isHidden() or event.type() != QEvent.Type.KeyPress:
            return False
        match event.key():
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                step = 1 if event.key() == Qt.Key.Key_Down else -1
                self.setCurrentRow((self.currentRow() + step) % self.count())
            case key if key in ENTER_KEYS and self._words[self.currentRow()] == self._typed:
                self.dismiss()
                return False  # the command is complete, so Enter sends it
            case key if key in (*ENTER_KEYS, Qt.Key.Key_Tab):
                self._pick()
            case Qt.Key.Key_Escape:
                self.dismiss()
            case _:
                return False
        return True

    def _update_query(self) -> None:
        cursor = self._edit.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, cursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        first = self._edit.document().characterAt(0)
        self._query = None
        if cursor.position() == 0 and _COMMAND.fullmatch(before):
            self._typed = before
            self._show_commands()
            if before == "/":
                self.commands_wanted.emit()
        elif self.supported and first != "!" and (found := _MENTION.search(before[-202:])):
            self._typed, self._query = found[0], found[1]
            show = partial(self._show_files, found[1])
            self._bridge.ask("files", FindFiles(found[1]), show, lambda _: self.hide())
        else:
            self.dismiss()

    def _show_files(self, query: str, found: Paths) -> None:
        if query == self._query:
            self._paths = found.paths
            self._words = [printable(path) for path in found.paths]
            self._show(self.tr("Files to attach"), self._words, Qt.TextElideMode.ElideMiddle)

    def _show_commands(self) -> None:
        own = [
            SlashCommand("note", self.tr("Take a checkpoint with a note"), self.tr("text")),
            SlashCommand("rewind", self.tr("Go back to before a message")),
        ]
        by_word = {f"/{each.name}": each for each in (*self._commands, *own)}
        typed = self._typed.casefold()
        self._paths = []
        self._words = sorted(word for word in by_word if word.casefold().startswith(typed))
        rows = [_describe(by_word[word]) for word in self._words]
        self._show(self.tr("Commands"), rows, Qt.TextElideMode.ElideRight)

    def _show(self, name: str, rows: list[str], elide: Qt.TextElideMode) -> None:
        self.setAccessibleName(name)
        self.setTextElideMode(elide)
        self.clear()
        self.addItems(rows)
        self.setCurrentRow(0)
        self.setFixedHeight(max(0, self.sizeHintForRow(0)) * min(self.count(), _MOST_ROWS) + 4)
        self.setVisible(bool(rows))

    def _pick(self) -> None:
        row = self.currentRow()
        path = self._paths[row] if self._paths else None
        cursor = self._edit.textCursor()
        typed = len(self._typed.encode("utf-16-le", "replace")) // 2  # as Qt counts
        cursor.clearSelection()
        cursor.setPosition(cursor.position() - typed, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(f"{self._words[row]} ")
        self._edit.setTextCursor(cursor)
        self.dismiss()
        if path:
            self.picked.emit(path)


def _describe(command: SlashCommand) -> str:
    """Return a command's row, on one line."""
    return " ".join(f"/{command.name} {command.hint} — {command.description}".split()).rstrip(" —")
