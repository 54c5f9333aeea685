"""A run of archived messages: folded, dimmed and read-only."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGraphicsOpacityEffect, QVBoxLayout, QWidget

from flagpost.api import Log, Page
from flagpost.base.values import Message
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.panel.transcript.feed import PAGE, Fold
from flagpost_ui.panel.transcript.rows import Row, make_row
from flagpost_ui.widgets.controls import Button, discard

_LEADING = Qt.AlignmentFlag.AlignLeading


class ArchiveGroup(QWidget):
    """One row for a run of archived messages.

    It may stand for thousands, so it holds one page of them, and only while unfolded.
    """

    toggled = Signal()
    turned = Signal()  # another page is shown

    def __init__(self, fold: Fold, row_actions: RowActions) -> None:
        super().__init__()
        self.fold = fold
        self.rows: list[Row] = []
        self._row_actions = row_actions
        self._pending: Log | None = None
        self._body: QWidget | None = None
        self._pagers: list[Button] = []
        self._toggle = Button("", "folded", tone="muted")
        self._toggle.setCheckable(True)
        self._toggle.explain(self.tr("Undone by a restore. They can be read and copied"))
        self._toggle.clicked.connect(self._on_clicked)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._toggle, 0, _LEADING)

    def show_fold(self, fold: Fold, *, whole: bool) -> None:
        """Show the run's size.

        It is not `whole` at an end of the window, where the run may go on.
        """
        self.fold = fold
        count = fold.users or fold.total
        if not whole:
            self._toggle.rename(self.tr("%Ln+ archived messages", "", count))
        elif count == 1:
            self._toggle.rename(self.tr("1 archived message"))
        else:
            self._toggle.rename(self.tr("%Ln archived messages", "", count))
        if not all(self._contains(row.message) for row in self.rows):
            self.unfold_at(fold.first)
        self._show_pagers()

    def unfold_at(self, position: int) -> None:
        self._set_unfolded(True)
        self._load_page(Log(self.fold.conversation, after=position - 1, limit=PAGE))

    def _on_clicked(self, unfolded: bool) -> None:
        self.toggled.emit()
        if unfolded:
            self.unfold_at(self.fold.first)
        else:
            self._set_unfolded(False)
            self._clear()

    def _set_unfolded(self, unfolded: bool) -> None:
        self._toggle.setChecked(unfolded)
        self._toggle.icon_name = "unfolded" if unfolded else "folded"
        self._toggle.update()

    def _contains(self, message: Message) -> bool:
        return self.fold.first <= message.position <= self.fold.last

    def _clear(self) -> None:
        if self._body:
            discard(self._body)
        self._pending = None
        self._body = None
        self.rows = []
        self._pagers = []

    def _load_page(self, request: Log) -> None:
        self._pending = request
        self._row_actions.send(request, self, partial(self._show_page, request))

    def _show_page(self, request: Log, page: Page) -> None:
        if request is not self._pending:
            return
        self._clear()
        self.rows = [make_row(m, self._row_actions) for m in page.messages if self._contains(m)]
        if not self.rows:
            return
        first = self.rows[0].message
        last = self.rows[-1].message
        before = Log(first.conversation, before=first.position, limit=PAGE)
        after = Log(first.conversation, after=last.position, limit=PAGE)
        earlier = Button(self.tr("Earlier archived messages"), variant="outlined")
        earlier.clicked.connect(lambda: self._load_page(before))
        later = Button(self.tr("Later archived messages"), variant="outlined")
        later.clicked.connect(lambda: self._load_page(after))
        self._body = QWidget()
        self._pagers = [earlier, later]
        dimmed = QGraphicsOpacityEffect(self._body)
        dimmed.setOpacity(0.68)
        self._body.setGraphicsEffect(dimmed)
        layout = QVBoxLayout(self._body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(earlier, 0, _LEADING)
        for row in self.rows:
            layout.addWidget(row)
        layout.addWidget(later, 0, _LEADING)
        self._show_pagers()
        self._layout.addWidget(self._body)
        self._body.show()
        self.turned.emit()

    def _show_pagers(self) -> None:
        if self._pagers:
            self._pagers[0].setVisible(self.rows[0].message.position > self.fold.first)
            self._pagers[1].setVisible(self.rows[-1].message.position < self.fold.last)
