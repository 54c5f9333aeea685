"""History: safety snapshots, pinned checkpoints and the newest snapshot."""

from functools import partial

from PySide6.QtCore import QDateTime, QDir, QLocale, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import name_list, printable
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.latest import Latest
from flagpost_ui.dialogs.plan import Group, GroupList, of_kind
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import data_size, file_count


class HistoryDialog(QDialog):
    """Lists the snapshots kept outside conversations, to review, restore, export or pin."""

    review_requested = Signal(object)  # a Span
    restore_requested = Signal(str, str)  # the snapshot's ID and its label

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("History"))
        self._bridge = bridge
        self._snapshots: list[api.SnapshotInfo] = []
        self._comparing = Latest(self)
        self._exporting = False
        titles = [self.tr("Snapshot"), self.tr("Kind"), self.tr("Taken"), self.tr("Size")]
        self._table = Table(self.tr("Snapshots"), titles, numbers=(3,))
        self._table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._table.currentItemChanged.connect(self._compare)
        self._table.itemDoubleClicked.connect(lambda: self._request_review())
        self._changes = GroupList(self.tr("Differences from now"))
        self._activities = Activities(bridge)
        self._outcome = forms.Outcome()
        self._restore = forms.push_button(self.tr("&Restore files…"), self._request_restore)
        self._review = forms.push_button(self.tr("Re&view…"), self._request_review)
        self._export = forms.push_button(self.tr("&Export…"), self._choose_folder)
        self._pin = forms.push_button(self.tr("&Pin"), self._toggle_pin)
        footer = QHBoxLayout()
        for button in (self._review, self._restore, self._export, self._pin):
            footer.addWidget(button)
        footer.addWidget(
            forms.button_box(None, forms.push_button(self.tr("Close"), self.reject)), 1
        )
        about = self.tr(
            "A safety snapshot holds the files as they were just before a restore. "
            "Whatever you pin is kept until you unpin it."
        )
        layout = forms.column(self, 560)
        layout.addWidget(forms.heading(self.tr("Snapshots kept outside conversations"), 1.15))
        layout.addWidget(Label(about, "muted", wrap=True))
        layout.addWidget(self._table, 1)
        layout.addWidget(forms.heading(self.tr("How the project differs from it now")))
        layout.addWidget(self._changes, 1)
        layout.addWidget(self._activities)
        layout.addWidget(self._outcome)
        layout.addLayout(footer)
        self._review.setDefault(True)
        forms.resize(self, 680, 580)
        self._show_buttons()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            self._outcome.say("")
            self._table.setFocus()
            self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._comparing.stop()

    def _load(self) -> None:
        placeholder = self._table.placeholder
        placeholder.say("" if self._snapshots else self.tr("Looking for snapshots…"))
        failed = self._outcome.fail if self._snapshots else placeholder.fail
        self._bridge.ask("history", api.History(), self._show_snapshots, failed)

    def _current(self) -> api.SnapshotInfo | None:
        row = self._table.row()
        return self._snapshots[row] if 0 <= row < len(self._snapshots) else None

    def _show_snapshots(self, history: api.SnapshotList) -> None:
        before = self._current()
        self._snapshots = []
        self._table.clear()
        kinds = {
            "safety": self.tr("Safety snapshot"),
            "pinned": self.tr("Pinned"),
            "newest": self.tr("Newest"),
        }
        for snapshot in history.snapshots:
            taken = QDateTime.fromSecsSinceEpoch(int(snapshot.created))
            self._table.add(
                [
                    printable(" ".join(snapshot.label[:300].split())) or self.tr("Checkpoint"),
                    kinds[snapshot.kind],
                    self.locale().toString(taken, QLocale.FormatType.ShortFormat),
                    self.tr("Damaged") if snapshot.size is None else data_size(snapshot.size),
                ]
            )
        self._snapshots = history.snapshots
        if self._snapshots:
            ids = [snapshot.id for snapshot in self._snapshots]
            self._table.choose(ids.index(before.id) if before and before.id in ids else 0)
        else:
            self._compare()
        nothing = self.tr("Nothing is here yet. Take a checkpoint to begin.")
        self._table.placeholder.say("" if self._snapshots else nothing)

    def _show_buttons(self) -> None:
        snapshot = self._current()
        none = "" if snapshot else self.tr("Choose a snapshot first")
        damaged = self.tr("This snapshot is damaged") if snapshot and snapshot.files is None else ""
        exporting = self.tr("An export is running") if self._exporting else ""
        restores = self.tr("Put the project's files back to this. The conversation stays")
        forms.enable_unless(self._restore, none or damaged, restores)
        forms.enable_unless(
            self._review, none or damaged, self.tr("See how each file differs from it")
        )
        exports = self.tr("Write a copy into a new or empty folder")
        forms.enable_unless(self._export, none or damaged or exporting, exports)
        pinned = snapshot is not None and snapshot.kind == "pinned"
        pins = self.tr("Let it expire as usual") if pinned else self.tr("Keep it for good")
        forms.enable_unless(self._pin, none, pins)
        self._pin.setText(self.tr("Un&pin") if pinned else self.tr("&Pin"))
        self._pin.setAccessibleName(forms.accessible_name(self._pin.text()))

    def _compare(self) -> None:
        self._comparing.stop()
        self._show_buttons()
        self._changes.show_groups([])
        placeholder = self._changes.placeholder
        placeholder.say("")
        if (snapshot := self._current()) and self.isVisible():
            placeholder.say(self.tr("Comparing with the project…"))
            begin = partial(self._activities.run, self.tr("Comparing"), api.Diff(snapshot.id))
            self._comparing.start(begin, self._on_compared, placeholder.fail)

    def _on_compared(self, answer: api.Changes) -> None:
        changes = answer.changes
        same = self.tr("The project is the same as this snapshot.")
        self._changes.placeholder.say("" if changes else same)
        self._changes.show_groups(
            [
                Group(self.tr("Deleted since"), "deleted", "danger", of_kind(changes, "deleted")),
                Group(
                    self.tr("Changed since"), "modified", "warning", of_kind(changes, "modified")
                ),
                Group(self.tr("Added since"), "added", "good", of_kind(changes, "added")),
            ]
        )

    def _request_review(self) -> None:
        if (snapshot := self._current()) and self._review.isEnabled():
            self.accept()
            self.review_requested.emit(api.Span(snapshot.id))

    def _request_restore(self) -> None:
        if snapshot := self._current():
            self.accept()
            self.restore_requested.emit(snapshot.id, snapshot.label)

    def _toggle_pin(self) -> None:
        if not (snapshot := self._current()):
            return
        request = api.Pin(snapshot.id, snapshot.kind != "pinned")
        unpinned = self.tr("Unpinned. It can now expire.")

        def done(_answer: api.Done) -> None:
            self._outcome.say("" if request.pinned else unpinned)
            self._load()

        self._activities.run(self._pin.accessibleName(), request, done, self._outcome.fail)

    def _choose_folder(self) -> None:
        if snapshot := self._current():
            title = self.tr("Export into a new or empty folder")
            forms.choose_folder(self, title, partial(self._export_to, snapshot), QDir.homePath())

    def _export_to(self, snapshot: api.SnapshotInfo, folder: str) -> None:
        self._outcome.say("")
        self._exporting = True
        self._show_buttons()
        ended = partial(self._on_exported, folder)
        self._activities.run(self.tr("Exporting"), api.Export(snapshot.id, folder), ended, ended)

    def _on_exported(self, folder: str, answer: api.Exported | FlagpostError) -> None:
        self._exporting = False
        self._show_buttons()
        if isinstance(answer, FlagpostError):
            self._outcome.fail(answer)
            return
        text = self.tr("Exported {files} ({size}) to {folder}.").format(
            files=file_count(answer.files),
            size=data_size(answer.size),
            folder=printable(QDir.toNativeSeparators(folder)),
        )
        if answer.skipped:
            missing = self.tr("Paths that the snapshot had skipped: {count}, such as {path}.")
            first = printable(answer.skipped[0].path)
            text += " " + missing.format(count=len(answer.skipped), path=first)
        if answer.damaged:
            lost = self.tr("Not exported, as the stored copy is damaged: {paths}.")
            text += " " + lost.format(paths=name_list(answer.damaged, 10))
        self._outcome.say(text, "warning" if answer.skipped or answer.damaged else "good")
