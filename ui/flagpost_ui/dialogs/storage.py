"""Where the histories are kept, and the machine's projects."""

from functools import partial
from typing import Any

from PySide6.QtCore import QDir
from PySide6.QtWidgets import QHBoxLayout, QWidget

from flagpost import api
from flagpost.base.paths import printable, same_folder
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label
from flagpost_ui.widgets.lists import Table
from flagpost_ui.widgets.text import data_size, tooltip


class StoragePage(QWidget):
    """The page of Preferences that moves and forgets histories.

    Its buttons act at once, after asking. They do not wait for Save.
    """

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._bridge = bridge
        self._projects: list[api.KnownProject] = []
        self._folder = ""
        self._working = False
        self._location = Label()
        self._move = forms.push_button(self.tr("&Move…"), self._choose_location)
        titles = [self.tr("Project"), self.tr("State"), self.tr("History"), self.tr("Copies")]
        self._table = Table(self.tr("Projects"), titles, numbers=(2, 3))
        self._table.currentItemChanged.connect(self._show_state)
        self._total = Label(tone="muted")
        self._forget = forms.push_button(self.tr("&Forget…"), self._ask_to_forget)
        self._clear = forms.push_button(self.tr("&Remove copies"), self._remove_copies)
        self._problem = forms.Outcome()
        self._outcome = forms.Outcome()
        self._activities = Activities(bridge)
        layout = forms.column(self)
        layout.addWidget(forms.heading(self.tr("Where histories are kept")))
        layout.addLayout(_beside(self._location, self._move))
        layout.addSpacing(4)
        layout.addWidget(forms.heading(self.tr("Projects on this machine")))
        layout.addWidget(self._table, 1)
        layout.addWidget(self._problem)
        layout.addLayout(_beside(self._total, self._clear, self._forget))
        layout.addWidget(self._activities)
        layout.addWidget(self._outcome)
        self._show_state()

    def load(self) -> None:
        self._outcome.say("")
        if not self._projects:
            self._table.placeholder.say(self.tr("Measuring the histories…"))
        self._refresh()

    def _refresh(self) -> None:
        fail = self._outcome.fail
        self._bridge.ask("location", api.GetPreferences(), self._show_location, fail)
        self._bridge.ask("projects", api.Projects(), self._show_projects, self._on_list_failed)

    def _on_list_failed(self, error: FlagpostError) -> None:
        self._table.placeholder.say("")
        self._outcome.fail(error)

    def _show_location(self, preferences: api.PreferenceValues) -> None:
        self._folder = str(preferences.machine["store.location"])
        self._location.setText(printable(self._folder))
        self._location.setToolTip(tooltip(printable(self._folder)))

    def _show_projects(self, known: api.ProjectList) -> None:
        self._projects = []
        self._table.clear()
        for project in known.projects:
            states = []
            if project.missing:
                states.append(self.tr("Folder missing"))
            if project.problem:
                states.append(self.tr("Problem"))
            details = self.tr("{root}\nHistory: {store}").format(
                root=printable(project.root), store=printable(project.store)
            )
            cells = [printable(project.root), ", ".join(states), data_size(project.size)]
            self._table.add([*cells, data_size(project.copies) if project.copies else ""], details)
        self._projects = known.projects
        size = data_size(sum(project.size + project.copies for project in known.projects))
        none = self.tr("A project is listed once it has been opened.")
        self._total.setText(self.tr("{size} in all").format(size=size) if known.projects else "")
        self._table.placeholder.say("" if known.projects else none)
        self._show_state()

    def _current(self) -> api.KnownProject | None:
        row = self._table.row()
        return self._projects[row] if 0 <= row < len(self._projects) else None

    def _show_state(self) -> None:
        project = self._current()
        wait = self.tr("Wait for the running work to end") if self._working else ""
        forms.enable_unless(
            self._move, wait, self.tr("Move every project's history to another folder")
        )
        none = "" if project else self.tr("Choose a project first")
        forms.enable_unless(
            self._forget, wait or none, self.tr("Delete this project's whole history")
        )
        no_copies = "" if any(p.copies for p in self._projects) else self.tr("There are no copies")
        purpose = self.tr("Delete the copies in which games are run. They are made again if needed")
        forms.enable_unless(self._clear, wait or no_copies, purpose)
        problem = project.problem if project else None
        self._problem.say(problem or "", "warning")

    def _choose_location(self) -> None:
        title = self.tr("Keep histories in")
        forms.choose_folder(self, title, self._ask_to_move, self._folder)

    def _ask_to_move(self, folder: str) -> None:
        folder = QDir.toNativeSeparators(folder)
        if not same_folder(folder, self._folder):
            question = self.tr("Move every project's history to {0}?").format(printable(folder))
            details = self.tr(
                "The new place is saved at once. If you stop the move, each history stays whole, "
                "and Flagpost finishes it later."
            )
            request = api.SetPreferences({"store.location": folder})
            move = partial(self._run, self.tr("Moving histories"), request, self.tr("Moved."))
            forms.confirm(self, question, details, self.tr("Move"), move)

    def _remove_copies(self) -> None:
        done = self.tr("Removed the copies that were not in use.")
        self._run(self.tr("Removing copies"), api.RemoveCopies(), done)

    def _ask_to_forget(self) -> None:
        if project := self._current():
            question = self.tr("Forget {root}?").format(root=printable(project.root))
            details = self.tr(
                "Its conversations, checkpoints and safety snapshots ({size}) "
                "are deleted for good, pinned ones too. The project's own files stay."
            ).format(size=data_size(project.size))
            done = self.tr("Forgot {root}.").format(root=printable(project.root))
            forget = partial(self._run, self.tr("Forgetting"), api.Forget(project.id), done)
            forms.confirm(self, question, details, self.tr("Forget"), forget)

    def _run(self, title: str, request: api.Request[Any], done: str) -> None:
        def ended(answer: object) -> None:
            self._working = False
            self._show_state()
            if isinstance(answer, Cancelled) and isinstance(request, api.SetPreferences):
                self._outcome.say(
                    self.tr("Stopped. Each history is whole, in one place or the other.")
                )
            elif isinstance(answer, FlagpostError):
                self._outcome.fail(answer)
            else:
                self._outcome.say(done)
            self._refresh()

        self._working = True
        self._outcome.say("")
        self._show_state()
        self._activities.run(title, request, ended, ended)


def _beside(label: Label, *buttons: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(label, 1)
    for button in buttons:
        row.addWidget(button)
    return row
