"""A run of archived messages: folded, dimmed and read-only."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGraphicsOpacityEffect, QVBoxLayout, QWidget

from flagpost.api import Log, Page
from flagpost.base.values import Message
from flagpost_ui.panel.transcript.actions import Intents
from flagpost_ui.panel.transcript.feed import PAGE, Fold
from flagpost_ui.panel.transcript.rows import Row, make_row
from flagpost_ui.widgets.controls import Button, discard

_LEADING = Qt.AlignmentFlag.AlignLeading


class ArchiveGroup(QWidget):
    """It may stand for thousands, so it holds one page of them, and only while unfolded."""

    toggled = Signal()
    turned = Signal()  # another page is shown

    def __init__(self, fold: Fold, intents: Intents) -> None:
        super().__init__()
        self.fold = fold
        self.rows: list[Row] = []
        self._intents = intents
        self._asked: Log | None = None
        self._body: QWidget | None = None
        self._pagers: list[Button] = []
        self._toggle = Button("", "folded", tone="muted")
        self._toggle.setCheckable(True)
        self._toggle.explain(self.tr("Undone by a restore. They can be read and copied"))
        self._toggle.clicked.connect(self._clicked)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._toggle, 0, _LEADING)

    def show_fold(self, fold: Fold, *, whole: bool) -> None:
        """It is not `whole` at an end of the window, where the run may go on."""
        self.fold = fold
        count = fold.users or fold.total
        one, many = self.tr("1 archived message"), self.tr("%Ln archived messages", "", count)
        partly = self.tr("%Ln+ archived messages", "", count)
        self._toggle.rename(partly if not whole else one if count == 1 else many)
        if not all(self._holds(row.message) for row in self.rows):
            self.unfold_at(fold.first)
        self._show_pagers()

    def unfold_at(self, position: int) -> None:
        self._set_unfolded(True)
        self._ask(Log(self.fold.conversation, after=position - 1, limit=PAGE))

    def _clicked(self, unfolded: bool) -> None:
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

    def _holds(self, message: Message) -> bool:
        return self.fold.first <= message.position <= self.fold.last

    def _clear(self) -> None:
        if self._body:
            discard(self._body)
        self._asked, self._body, self.rows, self._pagers = None, None, [], []

    def _ask(self, request: Log) -> None:
        self._asked = request
        self._intents.read(request, self, partial(self._show_page, request))

    def _show_page(self, request: Log, page: Page) -> None:
        if request is not self._asked:
            return
        self._clear()
        self.rows = [make_row(m, self._intents) for m in page.messages if self._holds(m)]
        if not self.rows:
            return
        first, last = self.rows[0].message, self.rows[-1].message
        before = Log(first.conversation, before=first.position, limit=PAGE)
        after = Log(first.conversation, after=last.position, limit=PAGE)
        earlier = Button(self.tr("Earlier archived messages"), look="outlined")
        earlier.clicked.connect(lambda: self._ask(before))
        later = Button(self.tr("Later archived messages"), look="outlined")
        later.clicked.connect(lambda: self._ask(after))
        self._body, self._pagers = QWidget(), [earlier, later]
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
