"""The strips above the transcript: the conversation, what is stored, and the editors."""

import textwrap

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QVBoxLayout, QWidget

from flagpost.api import EditorStatus, EngineStatus, PreferenceValues, ProjectStatus
from flagpost.base.paths import printable
from flagpost_ui.host.editor_link import WORKBENCH
from flagpost_ui.widgets import theme
from flagpost_ui.widgets.controls import Button
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.text import data_size, tooltip


class Header(QWidget):
    """Shows the conversation's title, the history's size and the editors' state."""

    def __init__(self) -> None:
        super().__init__()
        self._stored = ""
        self._enabled = True
        self._had_problem: set[str] = set()  # the editors that had a problem at the last check
        self._summary = Label(tone="muted")
        self._summary.setFont(theme.small(self.font()))
        self._editors = Label(tone="good")
        self._uncovered = Label(tone="warning", wrap=True)
        self._problems = Label(tone="warning", wrap=True)
        self._terminal = Label(tone="accent")
        self.checkpoint = Button(self.tr("Checkpoint now"), "checkpoint")
        self.preferences = Button(self.tr("Preferences"), "preferences", labelled=False)
        self.switcher = Button("", "unfolded")
        self.switcher.elide = Qt.TextElideMode.ElideRight
        self.switcher.setFont(theme.scaled(self.font(), 1, bold=True))
        self.new = Button(self.tr("Start a new conversation"), "new", labelled=False)
        self.search = Button(self.tr("Search"), "search", labelled=False)
        self.search.explain(self.tr("Search this conversation (Ctrl+F)"))
        self.menu = QMenu(self)
        more = Button(self.tr("Panel menu"), "more", labelled=False)
        more.clicked.connect(lambda: self.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        above = QHBoxLayout()
        below = QHBoxLayout()
        above.addWidget(self.switcher)
        above.addStretch()
        for button in (self.new, self.search, more):
            above.addWidget(button)
        below.addSpacing(26)
        below.addWidget(self._summary, 1)
        below.addWidget(self.checkpoint)
        below.addWidget(self.preferences)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 6, 4)
        layout.setSpacing(0)
        layout.addLayout(above)
        layout.addLayout(below)
        editors = QVBoxLayout()
        editors.setContentsMargins(26, 0, 0, 0)
        editors.setSpacing(2)
        for label in (self._terminal, self._uncovered, self._editors, self._problems):
            label.setFont(theme.small(self.font()))
            label.hide()
            editors.addWidget(label)
        layout.addLayout(editors)
        self.show_title(self.tr("New conversation"))
        self.show_busy(False)
        self.allow_switching(True)

    def show_title(self, title: str, terminal: str = "") -> None:
        self.switcher.rename(title)
        self._terminal.setText(self.tr("From {0}, in a terminal").format(terminal))
        self._terminal.setVisible(bool(terminal))

    def allow_switching(self, allowed: bool) -> None:
        for button, purpose in (
            (self.switcher, self.tr("Resume, rename, save or delete a conversation")),
            (self.new, self.new.accessibleName()),
        ):
            button.setEnabled(allowed)
            button.explain(
                purpose if allowed else self.tr("Wait for the checkpoint or restore to end")
            )

    def show_busy(self, busy: bool) -> None:
        self.checkpoint.setEnabled(not busy)
        self.checkpoint.explain(
            self.tr("Wait for the running turn or restore to end")
            if busy
            else self.tr("Save all documents and take a checkpoint")
        )

    def show_status(self, status: ProjectStatus) -> None:
        count = status.checkpoints
        stored = self.tr("1 checkpoint") if count == 1 else self.tr("%Ln checkpoints", "", count)
        none = self.tr("No checkpoints yet")
        self._stored = f"{stored} · {data_size(status.store_size)}" if count else none
        details = self.tr("Files covered: {files} ({size})\nHistory: {store}").format(
            files=self.locale().toString(status.files),
            size=data_size(status.size),
            store=status.store,
        )
        self._summary.setToolTip(tooltip(details))
        self._refresh()
        self._show_engines(status.engines)
        self._show_editors(status.editors)

    def _show_engines(self, engines: list[EngineStatus]) -> None:
        """Name the engines whose unsaved work a checkpoint would miss."""
        absent = [engine.name for engine in engines if not engine.connected]
        text = self.tr("Not connected to {0}: only saved work is covered")
        lines = [text.format(self.locale().createSeparatedList(absent))] if absent else []
        lines += [
            self.tr("{0} runs an old add-on, and may not reload correctly").format(engine.name)
            for engine in engines
            if engine.connected and engine.add_on in ("outdated", "not loaded")
        ]
        advice = self.tr(
            "Save there before a prompt, and reload there after a restore. "
            "To connect, choose “Set up engine and assistants…” in the panel's ⋯ menu."
        )
        self._uncovered.setText("\n".join(lines))
        self._uncovered.setToolTip(tooltip(advice))
        self._uncovered.setVisible(bool(lines))

    def _show_editors(self, editors: list[EditorStatus]) -> None:
        names = []
        details = [self.tr("Saved before each checkpoint, and reloaded after a restore:")]
        # The window's own tabs are always connected, which says nothing about the engine.
        for editor in (each for each in editors if each.name != WORKBENCH):
            count = self.tr("%Ln unsaved", "", len(editor.unsaved))
            names.append(f"{editor.name} ({count})" if editor.unsaved else editor.name)
            details += [names[-1], *(f"• {printable(path)}" for path in editor.unsaved[:10])]
        self._editors.setText(self.tr("Connected: {0}").format(" · ".join(names)))
        self._editors.setToolTip(tooltip("\n".join(details)))
        self._editors.setVisible(bool(names))
        # An engine misses a check whenever it imports or compiles, so one miss is not shown.
        problems = [e.problem for e in editors if e.problem and e.name in self._had_problem]
        self._had_problem = {editor.name for editor in editors if editor.problem}
        lines = [textwrap.shorten(each, 160) for each in problems]
        for editor in editors:
            if editor.stale:
                lines.append(self._stale_line(editor))
                problems += [f"{printable(each.path)}: {each.reason}" for each in editor.stale[:10]]
        self._problems.setText("\n".join(lines))
        self._problems.setToolTip(tooltip("\n".join(problems)))
        self._problems.setVisible(bool(lines))

    def _stale_line(self, editor: EditorStatus) -> str:
        """Name the first stale document with its way out. The tooltip has the others."""
        first, *rest = editor.stale
        names = printable(first.path)
        if rest:
            names = self.tr("{0} and %Ln more", "", len(rest)).format(names)
        return self.tr("Out of date in {editor}: {names}. {reason}").format(
            editor=editor.name, names=names, reason=first.reason
        )

    def show_preferences(self, preferences: PreferenceValues) -> None:
        self._enabled = bool(preferences.values["checkpoints.enabled"])
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        line = theme.tint(self.palette(), "text", 0.12)
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, line)

    def _refresh(self) -> None:
        self._summary.tone = "muted" if self._enabled else "warning"
        self._summary.setText(self._stored if self._enabled else self.tr("Checkpoints are off"))
