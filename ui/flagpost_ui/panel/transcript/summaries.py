"""One line on what changed in each scene of a turn, asked for once it is on screen."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from flagpost.api import ReviewItem, Span, Summaries, Summarize
from flagpost.base.paths import ProjectPath, printable
from flagpost.base.values import Change
from flagpost_ui.panel.transcript.actions import RowActions
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import tooltip

# A line is kept free for these beforehand. Sidecars get none, as engines rewrite them all the time.
_ENDINGS = (".tscn", ".escn", ".tres", ".godot", ".unity", ".prefab", ".mat", ".asset")
_REST_MS = 120  # so that what only scrolls past is not compared
_MOST_PATHS = 8  # as many as a turn's list shows at once


def may_have_summary(change: Change | ReviewItem) -> bool:
    """Return whether a change is to a file that is usually read as objects."""
    return change.kind == "modified" and change.path.lower().endswith(_ENDINGS)


class SceneSummaries(QObject):
    """The summaries of one turn. Widgets say what they paint, and one request runs at a time."""

    changed = Signal()

    def __init__(self, span: Span, row_actions: RowActions, parent: QObject) -> None:
        super().__init__(parent)
        self._span, self._row_actions = span, row_actions
        self._lines: dict[ProjectPath, str] = {}
        self._wanted: dict[ProjectPath, QWidget] = {}
        self._asking = self._expired = False
        self._timer = QTimer(self, singleShot=True, interval=_REST_MS)
        self._timer.timeout.connect(self._ask)

    def line(self, path: ProjectPath) -> str | None:
        """Return a scene's summary: "" if it has none, and None while that is not known."""
        return "" if self._expired else self._lines.get(path)

    def want(self, path: ProjectPath, shown_in: QWidget) -> None:
        """Ask for a summary soon, if the widget is still on screen then."""
        if self.line(path) is None:
            self._wanted.pop(path, None)  # the last painted come last
            self._wanted[path] = shown_in
            if not self._timer.isActive():
                self._timer.start()

    def set_expired(self, expired: bool) -> None:
        if expired != self._expired:
            self._expired = expired
            self.changed.emit()

    def _ask(self) -> None:
        if self._asking:
            return
        wanted, self._wanted = self._wanted, {}
        paths = [
            path
            for path, widget in wanted.items()
            if self.line(path) is None and isValid(widget) and not widget.visibleRegion().isEmpty()
        ][-_MOST_PATHS:]
        if paths:
            self._asking = True
            request = Summarize(self._span, paths)
            self._row_actions.send_quietly(request, self, partial(self._show, paths))

    def _show(self, paths: list[ProjectPath], summaries: Summaries | None) -> None:
        lines = summaries.lines if summaries else {}
        self._lines |= {path: printable(lines.get(path, "")) for path in paths}
        self._asking = False
        self.changed.emit()
        self._ask()


class SummaryLine(Label):
    """A scene's summary. It takes its room before the answer comes, so that nothing moves then."""

    def __init__(self, path: ProjectPath, summaries: SceneSummaries) -> None:
        super().__init__(tone="muted")
        self._path, self._summaries = path, summaries
        self.setFont(theme.scaled(self.font(), 0.85))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(self.fontMetrics().height() + 2)
        summaries.changed.connect(self._refresh)
        if summaries.line(path) == "":
            self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._summaries.want(self._path, self)
        super().paintEvent(event)

    def _refresh(self) -> None:
        line = self._summaries.line(self._path)
        self.setText(line or "")
        self.setToolTip(tooltip(line or ""))
        self.setVisible(line != "")
