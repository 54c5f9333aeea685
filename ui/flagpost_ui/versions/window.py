"""The versions of one file: a list, and what the chosen one changed."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import IMAGE_ENDINGS
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.latest import Latest
from flagpost_ui.review.detail import Detail
from flagpost_ui.review.files import TONES
from flagpost_ui.versions import wording
from flagpost_ui.versions.strip import Strip
from flagpost_ui.widgets import forms, icons
from flagpost_ui.widgets.controls import Card
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.tab_order import follow_reading_order


class VersionsDialog(QDialog):
    """Lists a file's versions, newest first, and offers to restore one."""

    restore_requested = Signal(object, str)  # a Restore with paths, and what it goes back to
    message_requested = Signal(object)  # a MessageLink

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Versions"))
        self._latest = Latest(self)
        self._versions: list[api.FileVersion] = []
        self._activities = Activities(bridge)
        self._title = forms.heading(scale=1.15)
        self._table = Table(self.tr("Versions"), [self.tr("Changed by"), self.tr("When")])
        self._table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._table.currentItemChanged.connect(self._show_current)
        self._strip = Strip(bridge)
        self._strip.currentRowChanged.connect(self._table.choose)
        self._prompt = Label(wrap=True)
        self._quotation = Card(fill=0.07)
        self._detail = Detail(self._activities)
        self._detail.blame.may_leave = True
        self._detail.blame.message_requested.connect(lambda: self.accept())
        self._detail.blame.message_requested.connect(self.message_requested)
        self._restore = forms.push_button(self.tr("&Restore this version…"), self._request_restore)
        self._lay_out()

    def open_on(self, path: ProjectPath) -> None:
        self._title.setText(self.tr("Versions of {0}").format(printable(path)))
        self._show(api.VersionList([]))
        self._table.placeholder.say(self.tr("Looking for versions…"))
        begin = partial(self._activities.run, self.tr("Looking for versions"), api.Versions(path))
        self._latest.start(begin, self._show, self._table.placeholder.fail)
        self.open()
        self._table.setFocus()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        follow_reading_order(self)  # previews are made after the buttons
        return super().focusNextPrevChild(forwards)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._latest.stop()
            self._show(api.VersionList([]))

    def _lay_out(self) -> None:
        quoted = QVBoxLayout(self._quotation)
        quoted.setContentsMargins(9, 7, 9, 7)
        quoted.addWidget(self._prompt)
        indented = QVBoxLayout()
        indented.setContentsMargins(8, 0, 0, 0)  # as the detail is
        indented.addWidget(self._quotation)
        chosen = QWidget()
        right = QVBoxLayout(chosen)
        right.setContentsMargins(0, 0, 0, 0)
        right.addLayout(indented)
        right.addWidget(self._detail, 1)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self._table)
        splitter.addWidget(chosen)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([360, 700])
        footer = QHBoxLayout()
        about = self.tr("What you saved after the last checkpoint or turn is not listed yet.")
        footer.addWidget(Label(about, "muted"), 1)
        footer.addWidget(self._restore)
        close = forms.push_button(self.tr("Close"), self.reject)
        footer.addWidget(close)
        layout = forms.column(self, 720)
        layout.addWidget(self._title)
        layout.addWidget(self._strip)
        layout.addWidget(splitter, 1)
        layout.addWidget(self._activities)
        layout.addLayout(footer)
        close.setDefault(True)
        forms.resize(self, 1100, 680)

    def _show(self, answer: api.VersionList) -> None:
        self._versions = []
        self._table.clear()
        self._table.placeholder.say("")
        versions = answer.versions[::-1]
        is_image = any(each.path.lower().endswith(IMAGE_ENDINGS) for each in versions)
        self._strip.show_versions(versions if is_image else [])
        for version in versions:
            item = self._table.add([wording.author(version), wording.time(version)])
            item.setIcon(0, icons.for_row(version.kind, TONES[version.kind], self._table))
        self._versions = versions
        if versions:
            self._table.choose(0)
        else:
            self._show_current()

    def _current(self) -> api.FileVersion | None:
        row = self._table.row()
        return self._versions[row] if 0 <= row < len(self._versions) else None

    def _show_current(self) -> None:
        version = self._current()
        self._quotation.setVisible(version is not None)
        obstacle = "" if version else self.tr("Choose a version first")
        forms.enable_unless(self._restore, obstacle, self.tr("No other file's edits are undone"))
        deleted = version is not None and version.kind == "deleted"
        title = self.tr("B&ring it back…") if deleted else self.tr("&Restore this version…")
        self._restore.setText(title)
        self._restore.setAccessibleName(forms.accessible_name(title))
        if version is None:
            self._detail.show_nothing("")
            return
        self._strip.setCurrentRow(self._table.row())
        self._prompt.setText(wording.author(version))
        span = api.Span(version.previous or version.id, version.id, alone=not version.previous)
        item = api.ReviewItem(
            path=version.path,
            kind=version.kind,
            by="unknown" if version.origin == "restore" else version.origin,
            moved_from=version.moved_from,
        )
        self._detail.show_item(span, item)

    def _request_restore(self) -> None:
        """Ask for the chosen version, under the name that the file has now."""
        if (version := self._current()) is None:
            return
        newest = self._versions[0]
        source = version.previous if version.kind == "deleted" else version.id
        assert source  # a deletion has a snapshot before it
        if newest.kind == "deleted" or newest.path == version.path:
            request = api.Restore(source, "files", paths=[version.path])
        else:
            request = api.Restore(source, "files", paths=[newest.path], old_path=version.path)
        self.accept()
        self.restore_requested.emit(request, wording.title(version))
