"""The one review view: two moments, the files that differ, and the chosen one in detail."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QDateTime, QLocale, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from flagpost import api
from flagpost.base.paths import name_list, printable
from flagpost.base.values import Problem
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.client.latest import Latest
from flagpost_ui.review.detail import Detail
from flagpost_ui.review.files import FileList
from flagpost_ui.review.picks import Picks
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.controls import ENTER_KEYS
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.tab_order import follow_reading_order

_NOW = "now"
_TURN = "turn"
_FILTER_MILLISECONDS = 120


class ReviewDialog(QDialog):
    """Shows what changed between two points in time, and offers to revert files or parts."""

    revert_requested = Signal(object, str)  # a Restore of paths or parts, and where it goes
    message_requested = Signal(object)  # a MessageLink
    versions_requested = Signal(object)  # a path

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Review changes"))
        self._bridge = bridge
        self._latest = Latest(self)
        self._span = api.Span(None)
        self._may_revert = False
        self._front: str | Problem = ""
        self._reviewed = api.Reviewed([], "", None)
        self._activities = Activities(bridge)
        self._old = self._picker()
        self._new = self._picker()
        self._filter = QLineEdit(clearButtonEnabled=True)
        self._filter.setAccessibleName(self.tr("Filter"))
        self._filter.setPlaceholderText(self.tr("Filter by path, or by “you” or “turn”"))
        pause = QTimer(self, singleShot=True, interval=_FILTER_MILLISECONDS)
        pause.timeout.connect(self._refilter)
        self._filter.textEdited.connect(lambda: pause.start())
        self._files = FileList()
        add_file_menu(
            self._files,
            lambda position: self._files.file_at(position) if self._may_revert else None,
            self.versions_requested,
        )
        self._detail = Detail(self._activities)
        self._detail.blame.message_requested.connect(lambda: self.accept())
        self._detail.blame.message_requested.connect(self.message_requested)
        self._files.selectionModel().currentRowChanged.connect(lambda: self._show_current())
        self._files.selectionModel().selectionChanged.connect(lambda: self._show_revert())
        self._summary = Label(tone="muted", wrap=True)
        self._summary.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._revert = forms.push_button(self.tr("&Revert selected…"), self._request_revert)
        self._revert_picked = forms.push_button(self.tr("&Revert picked…"), self._try_picks)
        self._drop_picks = forms.push_button(self.tr("&Clear picks"), self._detail.drop_picks)
        self._picked = forms.Outcome()
        self._picked.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._trial = Latest(self)
        self._detail.picks_changed.connect(self._show_revert)
        self._lay_out()

    def open_on(
        self, span: api.Span, *, may_revert: bool = True, front: str | Problem = ""
    ) -> None:
        """Show a span, beginning with the file whose path is shown as `front`, or its cause."""
        self._span, self._may_revert, self._front = span, may_revert, front
        self._filter.clear()
        self._detail.blame.may_leave = may_revert
        self._bridge.ask("moments", api.Points(), self._show_points, self._fail)
        self._load()
        self.open()
        self._files.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._clear("")

    def focusNextPrevChild(self, forwards: bool) -> bool:
        follow_reading_order(self)  # previews are made after the buttons
        return super().focusNextPrevChild(forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter leads from the filter to the list and on to the file, and does not close."""
        if event.key() in ENTER_KEYS and self._files.hasFocus():
            self._detail.focus_content()
        elif event.key() in (*ENTER_KEYS, Qt.Key.Key_Down) and self._filter.hasFocus():
            self._files.setFocus(Qt.FocusReason.ShortcutFocusReason)
        else:
            super().keyPressEvent(event)

    def _picker(self) -> QComboBox:
        picker = QComboBox(minimumContentsLength=8)
        picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        picker.activated.connect(lambda: self._on_span_picked())
        return picker

    def _lay_out(self) -> None:
        moments = QHBoxLayout()
        footer = QHBoxLayout()
        for picker, title, share in (
            (self._old, self.tr("&From"), 3),
            (self._new, self.tr("&To"), 2),
        ):
            picker.setAccessibleName(forms.accessible_name(title))
            moments.addWidget(forms.label_for(picker, title))
            moments.addWidget(picker, share)
        listing = QWidget()
        left = QVBoxLayout(listing)
        left.setContentsMargins(0, 0, 0, 0)
        left.addWidget(self._filter)
        left.addWidget(self._files)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(listing)
        splitter.addWidget(self._detail)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([300, 760])
        footer.addWidget(self._summary, 1)
        footer.addWidget(self._picked, 1)
        for button in (self._drop_picks, self._revert_picked, self._revert):
            footer.addWidget(button)
        close = forms.push_button(self.tr("Close"), self.reject)
        footer.addWidget(close)
        layout = forms.column(self, 720)
        layout.addLayout(moments)
        layout.addWidget(splitter, 1)
        layout.addWidget(self._activities)
        layout.addLayout(footer)
        close.setDefault(True)
        forms.resize(self, 1100, 680)

    def _show_points(self, moments: api.PointList) -> None:
        span = self._span
        short = QLocale.FormatType.ShortFormat
        self._old.clear()
        self._new.clear()
        self._new.addItem(self.tr("Now"), _NOW)
        self._new.addItem(self.tr("The end of that message's turn"), _TURN)
        for point in moments.points:
            when = self.locale().toString(QDateTime.fromSecsSinceEpoch(int(point.created)), short)
            for picker in (self._old, self._new):
                picker.addItem(
                    f"{when}  {printable(point.label) or self.tr('Checkpoint')}", point.id
                )
        for picker, end, title in (
            (self._old, span.old, self.tr("Before these changes")),
            (self._new, span.new, self.tr("After these changes")),
        ):
            if end and picker.findData(end) < 0:  # such as a turn's result, which is not listed
                picker.addItem(title, end)
        self._old.setCurrentIndex(self._old.findData(span.old))
        self._new.setCurrentIndex(self._new.findData(_TURN if span.turn else span.new or _NOW))

    def _on_span_picked(self) -> None:
        if old := self._old.currentData():
            new = self._new.currentData()
            self._span = api.Span(old, None if new in (_NOW, _TURN) else new, new == _TURN)
            self._load()

    def _clear(self, reason: str) -> None:
        self._latest.stop()
        self._reviewed = api.Reviewed([], "", None)
        self._detail.picks = None
        self._files.show_items([], "")
        self._detail.show_nothing(reason)
        self._summary.setText("")
        self._show_revert()

    def _fail(self, error: FlagpostError) -> None:
        self._clear(str(error))

    def _load(self) -> None:
        self._clear("")
        begin = partial(
            self._activities.run, self.tr("Looking for changes"), api.Review(self._span)
        )
        self._latest.start(begin, self._show, self._fail)

    def _show(self, reviewed: api.Reviewed) -> None:
        self._reviewed = reviewed
        self._detail.picks = Picks() if reviewed.revert_to and self._may_revert else None
        self._files.show_items(reviewed.items, self._filter.text())
        if isinstance(self._front, Problem):
            self._files.go_to_cause(self._front)
        else:
            self._files.go_to(self._front)
        if count := len(reviewed.items):
            total = self.tr("1 change.") if count == 1 else self.tr("%Ln changes.", "", count)
            authors = self.tr("Edits in other programs during a turn count as the turn's.")
            self._summary.setText(f"{total} {authors}")
            self._show_unmatched()
        else:
            self._detail.show_nothing(self.tr("Nothing differs. Pick other moments above."))

    def _refilter(self) -> None:
        self._files.filter(self._filter.text())
        self._show_unmatched()

    def _show_unmatched(self) -> None:
        if self._reviewed.items and not self._files.current():
            self._detail.show_nothing(self.tr("No change matches the filter. Try fewer words."))
            self._show_revert()

    def _show_current(self) -> None:
        if item := self._files.current():
            self._detail.show_item(self._span, item)

    def _picked_files(self) -> list[api.FileParts]:
        return list(self._detail.picks.files.values()) if self._detail.picks else []

    def _show_revert(self) -> None:
        """Offer to revert the picked parts if there are any, and else the selected files."""
        self._trial.stop()
        paths = [each.path for each in self._picked_files()]
        self._picked.say(self.tr("Picked in {0}").format(name_list(paths, 3)) if paths else "")
        for control in (self._picked, self._drop_picks, self._revert_picked):
            control.setVisible(bool(paths))
        self._summary.setVisible(not paths)
        self._revert.setVisible(not paths)
        if not self._files.selectionModel().hasSelection():
            obstacle = self.tr("Select the files to revert")
        elif not self._reviewed.revert_to:
            obstacle = self.tr("An archived message is read-only")
        else:
            obstacle = "" if self._may_revert else self.tr("Answer the confirmation first")
        forms.enable_unless(
            self._revert, obstacle, self.tr("Put these files back as they are under From")
        )

    def _try_picks(self) -> None:
        """Make a dry run first, so that picks that cannot be reverted are still there to mend."""
        reviewed = self._reviewed
        parts = api.Parts(self._span, self._picked_files())
        request = api.Restore(reviewed.revert_to or "", "files", parts=parts)

        def go_on(_: api.Restored) -> None:
            self.accept()
            self.revert_requested.emit(request, reviewed.old_label)

        title = self.tr("Checking the picks")
        begin = partial(self._activities.run, title, replace(request, dry_run=True))
        self._trial.start(begin, go_on, self._picked.fail)

    def _request_revert(self) -> None:
        reviewed = self._reviewed
        paths = [item.path for item in self._files.chosen()]
        if reviewed.revert_to and paths:
            self.accept()
            request = api.Restore(reviewed.revert_to, "files", paths=paths)
            self.revert_requested.emit(request, reviewed.old_label)
