"""Finding a deleted file by its name, to bring it back."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QWidget

from flagpost import api
from flagpost.base.paths import printable
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.latest import Latest
from flagpost_ui.versions import wording
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table

_MOST_ROWS = 500
_AUTHOR_WIDTH = 200
_FILTER_MILLISECONDS = 120


class DeletedFilesDialog(QDialog):
    """Lists the deleted files whose paths have the typed words, newest first."""

    restore_requested = Signal(object, str)  # a Restore with paths, and what it goes back to
    versions_requested = Signal(object)  # a path

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Deleted files"))
        self._latest = Latest(self)
        self._deleted: list[api.FileVersion] | None = None  # None until they are known
        self._shown: list[api.FileVersion] = []
        self._activities = Activities(bridge)
        self._filter = QLineEdit(clearButtonEnabled=True)
        self._filter.setAccessibleName(self.tr("Name"))
        self._filter.setPlaceholderText(self.tr("Type part of the file's name or folder"))
        pause = QTimer(self, singleShot=True, interval=_FILTER_MILLISECONDS)
        pause.timeout.connect(self._list_matches)
        self._filter.textEdited.connect(lambda: pause.start())
        titles = [self.tr("File"), self.tr("Deleted by"), self.tr("When")]
        self._table = Table(self.tr("Deleted files"), titles)
        self._table.itemDoubleClicked.connect(lambda: self._request_versions())
        add_file_menu(self._table, self._file_at, self.versions_requested)
        self._more = Label(tone="muted")
        self._versions = forms.push_button(self.tr("&Versions…"), self._request_versions)
        self._restore = forms.push_button(self.tr("B&ring it back…"), self._request_restore)
        footer = QHBoxLayout()
        footer.addWidget(self._more, 1)
        for button in (self._versions, self._restore):
            footer.addWidget(button)
        footer.addWidget(forms.push_button(self.tr("Close"), self.reject))
        layout = forms.column(self, 560)
        layout.addWidget(self._filter)
        layout.addWidget(self._table, 1)
        layout.addWidget(self._activities)
        layout.addLayout(footer)
        self._restore.setDefault(True)
        forms.resize(self, 720, 460)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._deleted = None
            self._filter.clear()
            self._filter.setFocus()
            self._list_matches()
            title = self.tr("Looking for deleted files")
            begin = partial(self._activities.run, title, api.DeletedFiles())
            self._latest.start(begin, self._on_found, self._table.placeholder.fail)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._latest.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self._filter.hasFocus():
            self._table.setFocus(Qt.FocusReason.ShortcutFocusReason)
        else:
            super().keyPressEvent(event)

    def _on_found(self, answer: api.VersionList) -> None:
        self._deleted = answer.versions
        self._list_matches()

    def _list_matches(self) -> None:
        words = self._filter.text().casefold().split()
        matches = [
            each
            for each in self._deleted or ()
            if all(word in each.path.casefold() for word in words)
        ]
        self._shown = matches[:_MOST_ROWS]
        self._table.clear()
        for version in self._shown:
            path, author = printable(version.path), wording.author(version)
            short = self.fontMetrics().elidedText(
                author, Qt.TextElideMode.ElideRight, _AUTHOR_WIDTH
            )
            self._table.add([path, short, wording.time(version)], f"{path}\n{author}")
        self._table.choose(0)
        rest = len(matches) - len(self._shown)
        self._more.setText(self.tr("%Ln more. Type to narrow the list.", "", rest) if rest else "")
        self._table.placeholder.say("" if matches else self._why_empty())
        obstacle = "" if matches else self.tr("Choose a file first")
        forms.enable_unless(self._versions, obstacle, self.tr("See what it held"))
        forms.enable_unless(self._restore, obstacle, self.tr("Restore its last version"))

    def _why_empty(self) -> str:
        if self._deleted is None:
            return self.tr("Looking for deleted files…")
        if self._deleted:
            return self.tr("No deleted file has that name. Try fewer letters.")
        return self.tr("No file is gone. One that you just deleted is listed after a checkpoint.")

    def _file_at(self, position: QPoint) -> str | None:
        row = self._table.indexAt(position).row()
        return self._shown[row].path if row >= 0 else None

    def _request_versions(self) -> None:
        if self._shown:
            self.versions_requested.emit(self._shown[self._table.row()].path)

    def _request_restore(self) -> None:
        if self._shown and (version := self._shown[self._table.row()]).previous:
            self.accept()
            request = api.Restore(version.previous, "files", paths=[version.path])
            self.restore_requested.emit(request, wording.title(version))
