"""The files that a turn or a restore changed."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.api import ChangesOf, Span
from flagpost.base.values import Change, ChangeKind, Counts
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.change_list import TONES, ChangeList, name_of
from flagpost_ui.panel.transcript.summaries import SceneSummaries, SummaryLine, may_have_summary
from flagpost_ui.panel.transcript.thumbnail import SceneThumbnail, scenes_among
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, discard
from flagpost_ui.widgets.file_menu import add_file_menu
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import file_count

_UNFOLDED_UP_TO = 5
_MOST_BUTTONS = 8
_NAME_INDENT = 26  # where a file button's text begins


class ChangedFiles(QWidget):
    """A count of changed files, which unfolds into their list.

    `changes` may be only the first few of those of the message whose ID is `source`.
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
    ) -> None:
        super().__init__()
        self._counts, self._changes = counts, changes
        self._row_actions, self._source = row_actions, source
        self._files: QWidget | None = None
        self._thumbnail: SceneThumbnail | None = None
        self._summaries = SceneSummaries(span, row_actions, self) if span else None
        total = counts.total
        self._toggle = Button(file_count(total), "folded", tone="muted")
        self._toggle.setCheckable(True)
        self._toggle.explain(self.tr("Show or hide the changed files"))
        self._toggle.toggled.connect(self._unfold)
        header = QHBoxLayout()
        header.setSpacing(8)
        header.addWidget(self._toggle)
        labels: dict[ChangeKind, str] = {
            "added": self.tr("%Ln added", "", counts.added),
            "modified": self.tr("%Ln changed", "", counts.modified),
            "deleted": self.tr("%Ln deleted", "", counts.deleted),
        }
        for kind, text in labels.items():
            if getattr(counts, kind):
                label = Label(text, TONES[kind])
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
        self._toggle.setChecked(not folded and total <= _UNFOLDED_UP_TO)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._thumbnail:
            self._thumbnail.want()

    def block_review(self, reason: str) -> None:
        """Disable Review and say why. An empty reason enables it. Summaries go with it."""
        if self._summaries:
            self._summaries.set_expired(bool(reason))
        if self._thumbnail:
            self._thumbnail.setEnabled(not reason)
        if self._review:
            purpose = self.tr("See what changed in each file, and revert some")
            self._review.setEnabled(not reason)
            self._review.explain(reason or purpose)

    def _unfold(self, unfolded: bool) -> None:
        self._toggle.icon_name = "unfolded" if unfolded else "folded"
        if self._files is None:
            long = self._counts.total > min(len(self._changes), _MOST_BUTTONS)
            self._place(self._list_all(self._changes) if long else self._list_files())
            if self._counts.total > len(self._changes):
                self._row_actions.send(
                    ChangesOf(self._source),
                    self,
                    lambda all_: self._place(self._list_all(all_.changes)),
                )
        else:
            self._files.setVisible(unfolded)

    def _place(self, files: QWidget) -> None:
        if self._files:
            discard(self._files)
        self._files = files
        self._layout.addWidget(files)
        files.setVisible(self._toggle.isChecked())

    def _list_all(self, changes: list[Change]) -> QWidget:
        files = ChangeList(changes, self._summaries)
        files.file_activated.connect(self._row_actions.file_activated)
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

    def _file_button(self, change: Change) -> Button:
        name = name_of(change)
        gone = change.kind == "deleted"
        button = Button(
            name, change.kind, tone="muted" if gone else "text", icon_tone=TONES[change.kind]
        )
        button.setFixedHeight(button.sizeHint().height() - 6)
        reasons = {
            "added": self.tr("Added: {path}"),
            "modified": self.tr("Changed: {path}"),
            "deleted": self.tr("Deleted: {path}"),
        }
        button.explain(reasons[change.kind].format(path=name))
        if not change.folder:
            add_file_menu(button, lambda _: change.path, self._row_actions.versions)
        if not gone and not change.folder:
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(partial(self._activate, change.path))
        return button

    def _activate(self, path: str, _checked: bool = False) -> None:
        self._row_actions.file_activated.emit(path)
