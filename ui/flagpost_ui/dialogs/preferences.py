"""The Preferences dialog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QTabWidget,
    QWidget,
)

from flagpost.agents import ASSISTANTS
from flagpost.api import (
    GetPreferences,
    Losses,
    PreferenceValues,
    PreviewPreferences,
    SetPreferences,
)
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.dialogs import settings
from flagpost_ui.dialogs.cleanup import CleanupSection
from flagpost_ui.dialogs.settings import Field, ProjectSetting, Setting
from flagpost_ui.dialogs.storage import StoragePage
from flagpost_ui.widgets import forms
from flagpost_ui.widgets.labels import Label

_WIDTH = 580
_LEAST_WIDTH = 540


def _page(grid: QGridLayout, *below: QWidget) -> QWidget:
    page = QWidget()
    layout = forms.column(page)
    layout.addLayout(grid)
    for widget in below:
        layout.addWidget(widget)
    layout.addStretch()
    return page


class PreferencesDialog(QDialog):
    """Edits the machine's preferences and this project's overrides."""

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Preferences"))
        self._bridge = bridge
        self._settings: dict[str, Setting] = {}
        self._cleanup = CleanupSection(
            bridge, self.tr("Says what would go under the limits shown here, and asks first")
        )
        self._cleanup.requested.connect(lambda: self._cleanup.start(self._edits()))
        self._storage = StoragePage(bridge)
        self._error = forms.Outcome()
        self._pages = QTabWidget(usesScrollButtons=False)
        self._pages.setAccessibleName(self.tr("Pages"))
        self._pages.addTab(self._checkpoints_page(), self.tr("Checkpoints"))
        self._pages.addTab(self._conversations_page(), self.tr("Conversations"))
        self._pages.addTab(self._storage, self.tr("Storage"))
        self._assistant = self._assistant_page()
        self._pages.addTab(self._assistant, self.tr("Assistant"))
        self._pages.addTab(self._godot_page(), self.tr("Godot"))
        self._ok = forms.push_button(self.tr("&Save"), self._on_save)
        layout = forms.column(self, _LEAST_WIDTH)
        layout.addWidget(self._pages, 1)
        layout.addWidget(self._error)
        layout.addWidget(
            forms.button_box(self._ok, forms.push_button(self.tr("Cancel"), self.reject))
        )
        self._ok.setDefault(True)
        spare = 2 * self.fontMetrics().height()  # for a cleanup's progress and outcome
        forms.resize(self, _WIDTH, layout.totalHeightForWidth(_WIDTH) + spare)

    def open(self) -> None:
        self._error.say("")
        for control in (self._pages, self._ok):
            forms.enable_unless(control, self.tr("The preferences have not been read"))
        self._bridge.call(GetPreferences(), self._on_loaded, self._error.fail)
        super().open()

    def open_at_assistant(self) -> None:
        self._pages.setCurrentWidget(self._assistant)
        self.open()

    def _grid(self, heading: str) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(8)
        grid.setHorizontalSpacing(12)
        grid.setColumnStretch(1, 1)
        grid.addWidget(forms.heading(heading), 0, 0, 1, 2)
        project_only = Label(self.tr("This project only"), "muted")
        grid.addWidget(project_only, 0, 2)
        grid.setColumnMinimumWidth(2, project_only.sizeHint().width())
        return grid

    def _assistant_page(self) -> QWidget:
        grid = self._grid(self.tr("In the panel"))
        titles = {
            "": self.tr("None: messages are notes"),
            **{name: agent.title for name, agent in ASSISTANTS.items()},
            "custom": self.tr("The custom command"),
        }
        title = self.tr("&Assistant")
        self._add_row(grid, "assistant.name", settings.one_of(title, titles), title)
        title = self.tr("&Custom command")
        self._add_row(grid, "assistant.command", settings.line(title, "my-agent --acp"), title)
        advice = self.tr(
            "The custom command starts any agent that speaks the Agent Client Protocol. "
            "Put quotes around a path with spaces.\n\n"
            "Sign in with the assistant's own program, in a terminal."
        )
        return _page(grid, Label(advice, "muted", wrap=True))

    def _godot_page(self) -> QWidget:
        grid = self._grid(self.tr("Running checkpoints"))
        consent = forms.CheckBox(self.tr("&Let Godot run copies of this project"))
        self._settings["godot.consent"] = ProjectSetting(settings.checkbox(consent))
        grid.addWidget(consent, grid.rowCount(), 0, 1, 2)
        title = self.tr("&Godot's program")
        found = self.tr("The open editor's, or the one on PATH")
        self._add_row(grid, "godot.command", settings.line(title, found), title)
        title = self.tr("&Room for all copies")
        room = settings.gigabytes(title, self.tr("No limit"))
        self._settings["copies.max_gb"] = Setting(room)
        row = grid.rowCount()
        grid.addWidget(forms.label_for(room.widget, title), row, 0)
        grid.addWidget(room.widget, row, 1)
        risk = self.tr(
            "Playing, loading and drawing a checkpoint run the project's scripts with your rights, "
            "in a copy with separate saved games."
        )
        return _page(grid, Label(risk, "muted", wrap=True))

    def _checkpoints_page(self) -> QWidget:
        grid = self._grid(self.tr("Taking and restoring"))
        for key, title in (
            ("checkpoints.enabled", self.tr("&Take a checkpoint before each message")),
            ("restore.confirm", self.tr("&Ask before restoring")),
            ("coverage.respect_gitignore", self.tr("Leave out the files that &Git ignores")),
        ):
            self._add_row(grid, key, settings.checkbox(forms.CheckBox(title)))
        retention = forms.heading(self.tr("Retention"))
        retention.setAlignment(Qt.AlignmentFlag.AlignBottom)
        retention.setMinimumHeight(2 * retention.fontMetrics().height())
        grid.addWidget(retention, grid.rowCount(), 0, 1, 2)
        title = self.tr("&Keep checkpoints for")
        self._add_row(
            grid, "retention.days", settings.days(title, self.tr("Number of days")), title
        )
        most = settings.count(self.tr("Most checkpoints in a conversation"), self.tr("No limit"))
        self._add_row(
            grid,
            "retention.max_checkpoints",
            most,
            self.tr("Checkpoints to keep per co&nversation"),
        )
        title = self.tr("Tell me when &history exceeds")
        self._add_row(grid, "retention.warn_gb", settings.gigabytes(title, self.tr("Never")), title)
        kept = self.tr(
            "Size alone never deletes anything. Messages, pinned checkpoints, the newest snapshot "
            "and whatever an undo needs are always kept."
        )
        return _page(grid, Label(kept, "muted", wrap=True), self._cleanup)

    def _add_row(self, grid: QGridLayout, key: str, field: Field, label: str = "") -> None:
        setting = self._settings[key] = Setting(field)
        row = grid.rowCount()
        if label:
            grid.addWidget(forms.label_for(field.widget, label), row, 0)
            grid.addWidget(field.widget, row, 1)
        else:
            grid.addWidget(field.widget, row, 0, 1, 2)
        grid.addWidget(setting.project_only, row, 2, Qt.AlignmentFlag.AlignCenter)
        setting.project_only.show()

    def _conversations_page(self) -> QWidget:
        cleanup = forms.CheckBox(self.tr("&Delete old conversations"))
        title = self.tr("&Keep them for")
        days = settings.days(title, self.tr("Number of days for conversations"))
        self._settings["conversations.cleanup"] = Setting(settings.checkbox(cleanup))
        self._settings["conversations.days"] = Setting(days)
        off = self.tr("Conversations are kept until you tick “Delete old conversations”")
        forms.enable_unless(days.widget, off)
        cleanup.toggled.connect(lambda on: forms.enable_unless(days.widget, "" if on else off))
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setColumnStretch(2, 1)
        grid.addWidget(forms.heading(self.tr("In every project on this machine")), 0, 0, 1, 3)
        grid.addWidget(cleanup, 1, 0, 1, 3)
        grid.addWidget(forms.label_for(days.widget, title), 2, 0)
        grid.addWidget(days.widget, 2, 1)
        exceptions = self.tr(
            "Days count from a conversation's last message. It is still kept if it:\n"
            "  •  is busy\n"
            "  •  was written to in the last hour\n"
            "  •  has a recent fork\n\n"
            "Pinned checkpoints and safety snapshots outlive their conversation, in History."
        )
        return _page(grid, Label(exceptions, "muted", wrap=True))

    def _on_loaded(self, preferences: PreferenceValues) -> None:
        self._show_values(preferences)
        self._storage.load()
        for control in (self._pages, self._ok):
            forms.enable_unless(control, "")
        self._pages.setFocus()

    def _show_values(self, preferences: PreferenceValues) -> None:
        for key, setting in self._settings.items():
            setting.show(preferences.machine[key], preferences.overrides.get(key))

    def _edits(self) -> SetPreferences:
        """Return only what the user changed here."""
        change = SetPreferences({}, {})
        for key, setting in self._settings.items():
            machine, project_only = setting.edits(key)
            change.values.update(machine)
            change.overrides.update(project_only)
        return change

    def _on_save(self) -> None:
        change = self._edits()
        if change.values or change.overrides:
            preview = PreviewPreferences(change.values, change.overrides)
            self._bridge.ask(
                "losses", preview, lambda losses: self._confirm(change, losses), self._error.fail
            )
        else:
            self.accept()

    def _confirm(self, change: SetPreferences, losses: Losses) -> None:
        """Save, after asking if that costs any history."""

        def save() -> None:
            self._bridge.call(change, lambda _: self.accept(), self._error.fail)

        if self.isHidden() or change != self._edits():  # cancelled or edited meanwhile
            return
        if not losses.projects:
            save()
            return
        details = [
            *self._cleanup.count_lines(losses),
            self.tr("Projects affected: {0}").format(self.locale().toString(losses.projects)),
            "",
            self.tr("Pinned checkpoints and your projects' files stay."),
        ]
        question = self.tr(
            "With these limits, cleanup will remove the following for good. Save them?"
        )
        forms.confirm(self, question, "\n".join(details), self.tr("Save limits"), save)
