"""What a turn newly broke, under its message. It is asked for once the message is on screen."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from flagpost.api import Checked, TurnProblems
from flagpost.base.paths import printable, split
from flagpost.base.values import Problem
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button, discard
from flagpost_ui.widgets.labels import Label

_REST_MS = 120  # so that what only scrolls past is not checked
_UNFOLDED_UP_TO = 2
_MOST_SHOWN = 10
_MOST_IN_PROMPT = 50
_INDENT = 21  # so that a file's name begins under the heading's text
_LEADING = Qt.AlignmentFlag.AlignLeading


def _place(path: str, line: int | None) -> str:
    return printable(f"{path}:{line}" if line else path)


def _fold(toggle: Button, listing: QWidget, unfolded: bool) -> None:
    toggle.icon_name = "unfolded" if unfolded else "folded"
    listing.setVisible(unfolded)


class NewProblems(QWidget):
    """A count of a turn's new problems, which unfolds into their list. With none it is hidden."""

    def __init__(self, message_id: str, row_actions: RowActions, parent: QWidget) -> None:
        super().__init__(parent)
        self._id, self._row_actions = message_id, row_actions
        self._problems: list[Problem] = []
        self._stale = True
        self._asking = False
        self._content: QWidget | None = None
        self._unfolded: bool | None = None  # None until the user has chosen
        self._timer = QTimer(self, singleShot=True, interval=_REST_MS)
        self._timer.timeout.connect(self._ask)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        row_actions.problems_stale.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        """Ask again: now if the message is on screen, and else when it gets there."""
        self._stale = True
        self.want()

    def want(self) -> None:
        """Ask soon, unless the answer is known."""
        if self._stale and not self._timer.isActive():
            self._timer.start()

    def _ask(self) -> None:
        reply = self.parentWidget()
        if self._stale and not self._asking and reply and not reply.visibleRegion().isEmpty():
            self._stale, self._asking = False, True
            self._row_actions.send_quietly(TurnProblems(self._id), self, self._show)

    def _show(self, checked: Checked | None) -> None:
        self._asking = False
        problems = checked.problems if checked else []
        if problems != self._problems:
            self._problems = problems
            if self._content:
                discard(self._content)
            self._content = self._make_content() if problems else None
            if self._content:
                self._layout.addWidget(self._content)
            self.setVisible(bool(problems))
        self.want()

    def _make_content(self) -> QWidget:
        count = len(self._problems)
        title = self.tr("1 new problem") if count == 1 else self.tr("%Ln new problems", "", count)
        toggle = Button(title, tone="warning", icon_tone="warning")
        toggle.explain(self.tr("Show or hide what this turn broke"))
        toggle.setCheckable(True)
        toggle.setChecked(count <= _UNFOLDED_UP_TO if self._unfolded is None else self._unfolded)
        fix = Button(self.tr("Ask to fix"), tone="accent")
        fix.explain(self.tr("Put these problems into your next message. Nothing is sent yet"))
        fix.clicked.connect(lambda: self._row_actions.fix_requested.emit(self._prompt()))
        header = QHBoxLayout()
        header.addWidget(toggle)
        header.addStretch()
        header.addWidget(fix)
        listing = self._make_list()
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(listing)
        _fold(toggle, listing, toggle.isChecked())
        toggle.toggled.connect(self._remember_fold)
        toggle.toggled.connect(partial(_fold, toggle, listing))
        return content

    def _remember_fold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self._row_actions.unfolding.emit()

    def _make_list(self) -> QWidget:
        listing = QWidget()
        layout = QVBoxLayout(listing)
        layout.setContentsMargins(_INDENT, 0, 0, 0)
        layout.setSpacing(0)
        for problem in self._problems[:_MOST_SHOWN]:
            layout.addWidget(self._make_link(problem), 0, _LEADING)
            layout.addLayout(self._make_sentence(printable(problem.text)))
        if (more := len(self._problems) - _MOST_SHOWN) > 0:
            layout.addLayout(self._make_sentence(self.tr("And %Ln more.", "", more)))
        return listing

    def _make_link(self, problem: Problem) -> Button:
        button = Button(_place(split(problem.path)[1], problem.line))
        button.setFixedHeight(button.sizeHint().height() - 6)
        button.setCursor(Qt.CursorShape.PointingHandCursor)
        where = _place(problem.path, problem.line)
        button.explain(self.tr("{0}\nShow the change that broke it").format(where))
        button.clicked.connect(lambda: self._row_actions.review_problem.emit(self._id, problem))
        return button

    def _make_sentence(self, text: str) -> QHBoxLayout:
        label = Label(text, "muted", wrap=True)
        label.setFont(theme.scaled(self.font(), 0.85))
        line = QHBoxLayout()
        line.setContentsMargins(5, 0, 0, 3)
        line.addWidget(label)
        return line

    def _prompt(self) -> str:
        lines = [self.tr("Fix these problems, which an earlier turn brought in:")]
        for each in self._problems[:_MOST_IN_PROMPT]:
            lines.append(f"- {_place(each.path, each.line)}: {printable(each.text)}")
        if (more := len(self._problems) - _MOST_IN_PROMPT) > 0:
            lines.append(self.tr("And %Ln more. `flagpost check` lists them all.", "", more))
        return "\n".join(lines)
