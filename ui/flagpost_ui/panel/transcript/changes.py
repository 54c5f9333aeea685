"""The files that a turn or a restore changed."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.api import Changes, ChangesOf, Review, Reviewed, Span
from flagpost.base.paths import printable
from flagpost.base.values import Change, Counts
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.change_list import TONES, ChangeList, Listed, label_of
from flagpost_ui.panel.transcript.summaries import SceneSummaries, SummaryLine, may_have_summary
from flagpost_ui.panel.transcript.thumbnail import SceneThumbnail, scenes_among
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, discard
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import file_count

_UNFOLDED_UP_TO = 5
_MOST_BUTTONS = 8
_SIGNS = {"added": "+", "modified": "~", "moved": "→", "deleted": "\N{MINUS SIGN}"}
_NAME_INDENT = 26  # where a file button's text begins


class ChangedFiles(QWidget):
    """A count of changed files, which unfolds into their list.

    `changes` may be only the first few of those of the message whose ID is `source`.
    A `span` can be reviewed. `moves_in` is only searched for moved files.
    """

    def __init__(
        self,
        counts: Counts,
        changes: list[Change],
        row_actions: RowActions,
        source: str = "",
        *,
        folded: bool = False,
        span: Span | None = None,
        moves_in: Span | None = None,
    ) -> None:
        super().__init__()
        self._changes: Sequence[Listed] = changes
        self._total = counts.total
        self._span = span
        self._expired = self._busy = False
        # A message stores a move as an added file beside a deleted or a replaced one.
        self._moves_in = (span or moves_in) if 0 < counts.added < counts.total else None
        self._row_actions, self._source = row_actions, source
        self._files: QWidget | None = None
        self._thumbnail: SceneThumbnail | None = None
        self._summaries = SceneSummaries(span, row_actions, self) if span else None
        self._toggle = Button("", "folded", tone="muted")
        self._toggle.setCheckable(True)
        self._toggle.explain(self.tr("Show or hide the changed files"))
        self._toggle.toggled.connect(self._unfold)
        self._header = header = QHBoxLayout()
        header.setSpacing(8)
        header.addWidget(self._toggle)
        self._labels = {kind: Label(tone=tone) for kind, tone in TONES.items()}
        for label in self._labels.values():
            label.setFont(theme.small(self.font()))
            header.addWidget(label)
        header.addStretch()
        self._review: Button | None = None
        if span:
            self._review = review = Button(self.tr("Review"), tone="accent")
            self.block_review("")
            review.clicked.connect(lambda: row_actions.review.emit(span))
            header.addWidget(review)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        if span and (scenes := scenes_among(changes)):
            self._thumbnail = SceneThumbnail(span, scenes, row_actions, self)
            inset = QHBoxLayout()
            inset.setContentsMargins(6, 2, 0, 2)  # in line with the reply's text
            inset.addWidget(self._thumbnail, 0, Qt.AlignmentFlag.AlignLeading)
            self._layout.addLayout(inset)
        self._layout.addLayout(header)
        self._show_counts(
            Counter(added=counts.added, modified=counts.modified, deleted=counts.deleted)
        )
        self._toggle.setChecked(not folded and self._total <= _UNFOLDED_UP_TO)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._thumbnail:
            self._thumbnail.want()
        if self._moves_in and not (self._expired or self._busy):
            self._row_actions.send_quietly(Review(self._moves_in), self, self._show_moves)
            self._moves_in = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_counts(self._counts)

    def show_busy(self, busy: bool) -> None:
        """Put off the search for moves: a restore's marker comes before the snapshot after it."""
        self._busy = busy
        self.update()

    def block_review(self, reason: str) -> None:
        """Disable Review and say why. An empty reason enables it. Summaries go with it."""
        self._expired = bool(reason)
        if self._summaries:
            self._summaries.set_expired(bool(reason))
        if self._thumbnail:
            self._thumbnail.setEnabled(not reason)
        if self._review:
            purpose = self.tr("See what changed in each file, and revert some")
            self._review.setEnabled(not reason)
            self._review.explain(reason or purpose)

    def _show_counts(self, counts: Counter[str]) -> None:
        """Show how many changes there are of each kind: in words, or by signs if those are cut."""
        self._counts = counts
        self._toggle.rename(file_count(counts.total()))
        for kind, text in (
            ("added", self.tr("%Ln added", "", counts["added"])),
            ("modified", self.tr("%Ln changed", "", counts["modified"])),
            ("moved", self.tr("%Ln moved", "", counts["moved"])),
            ("deleted", self.tr("%Ln deleted", "", counts["deleted"])),
        ):
            self._labels[kind].setText(text)
            self._labels[kind].setToolTip(text)
            self._labels[kind].setAccessibleName(text)
            self._labels[kind].setVisible(bool(counts[kind]))
        self._header.invalidate()
        if self._header.sizeHint().width() > self.width():
            for kind, label in self._labels.items():
                label.setText(_SIGNS[kind] + self.locale().toString(counts[kind]))

    def _show_moves(self, review: Reviewed | None) -> None:
        """List the files as the review does, if it has found that any moved."""
        items = [each for i in (review.items if review else []) for each in (i, *i.sidecars)]
        if any(item.moved_from for item in items):
            self._changes, self._total = items, len(items)
            self._show_counts(Counter(item.kind for item in items))
            if self._files:
                self._place(self._list())

    def _unfold(self, unfolded: bool) -> None:
        self._toggle.icon_name = "unfolded" if unfolded else "folded"
        if self._files is None:
            self._place(self._list())
            if self._total > len(self._changes):
                self._row_actions.send(ChangesOf(self._source), self, self._show_all)
        else:
            self._files.setVisible(unfolded)

    def _show_all(self, all_: Changes) -> None:
        if self._total > len(self._changes):  # or the review has answered first
            self._changes = all_.changes
            self._place(self._list_all())

    def _list(self) -> QWidget:
        long = self._total > min(len(self._changes), _MOST_BUTTONS)
        return self._list_all() if long else self._list_files()

    def _place(self, files: QWidget) -> None:
        if self._files:
            discard(self._files)
        self._files = files
        self._layout.addWidget(files)
        files.setVisible(self._toggle.isChecked())

    def _list_all(self) -> QWidget:
        files = ChangeList(self._changes, self._summaries)
        files.picked.connect(self._activate)
        add_file_menu(files, files.file_at, self._row_actions.versions)
        return files

    def _list_files(self) -> QWidget:
        files = QWidget()
        layout = QVBoxLayout(files)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for change in self._changes:
            layout.addWidget(self._file_button(change), 0, Qt.AlignmentFlag.AlignLeading)
            if self._summaries and may_have_summary(change):
                line = QHBoxLayout()
                line.setContentsMargins(_NAME_INDENT, 0, 0, 0)
                line.addWidget(SummaryLine(change.path, self._summaries))
                layout.addLayout(line)
        return files

    def _file_button(self, change: Listed) -> Button:
        name = label_of(change)
        gone = change.kind == "deleted"
        button = Button(
            name, change.kind, tone="muted" if gone else "text", icon_tone=TONES[change.kind]
        )
        button.setFixedHeight(button.sizeHint().height() - 6)
        reasons = {
            "added": self.tr("Added: {path}"),
            "modified": self.tr("Changed: {path}"),
            "moved": self.tr("Moved: {path}"),
            "deleted": self.tr("Deleted: {path}"),
        }
        button.explain(reasons[change.kind].format(path=name))
        if not change.folder:
            add_file_menu(button, lambda _: change.path, self._row_actions.versions)
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(partial(self._activate, change))
        return button

    def _activate(self, change: Listed, _checked: bool = False) -> None:
        span = None if self._expired else self._span
        if change.kind != "deleted":
            self._row_actions.change_activated.emit(change.path, span)
        elif span:
            self._row_actions.review_file.emit(span, printable(change.path))
        else:
            self._row_actions.versions.emit(change.path)
