"""The screen that sets up a project's engines and assistants, and shows which have connected."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QCoreApplication, Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from flagpost import api
from flagpost.agents import ASSISTANTS
from flagpost.errors import FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.widgets import forms, theme
from flagpost_ui.widgets.controls import Card, Remark
from flagpost_ui.widgets.labels import Label

_State = Literal["plain", "waiting", "connected", "problem"]
_LOOKS: dict[_State, tuple[str, theme.Tone]] = {
    "plain": ("info", "muted"),
    "waiting": ("flag-busy", "accent"),
    "connected": ("done", "good"),
    "problem": ("warning", "warning"),
}


class _Row(NamedTuple):
    """How one engine or assistant stands, and what can be done about it."""

    text: str
    state: _State = "plain"
    button: str = ""
    target: str = ""  # what the button sets up
    assistant: str = ""  # what the button chooses for the panel


def describe_engine(engine: api.EngineStatus) -> str:
    """Return a sentence on how an engine's add-on stands."""
    if engine.add_on == "outdated":
        text = QCoreApplication.translate(
            "Setup",
            "The add-on for {0} is outdated, and may not reload your work correctly. "
            "Update it before your next prompt or restore.",
        )
    elif engine.add_on == "not loaded":
        text = QCoreApplication.translate(
            "Setup",
            "{0} is still running the old add-on. "
            "Close {0} and open it again before your next prompt or restore.",
        )
    elif engine.add_on == "newer":
        text = QCoreApplication.translate(
            "Setup", "The add-on for {0} is from a newer Flagpost. Upgrade Flagpost."
        )
    elif engine.connected:
        text = QCoreApplication.translate("Setup", "{0} is connected.")
    elif engine.installed:
        text = QCoreApplication.translate(
            "Setup", "{0} is set up, and connects when it has the project open."
        )
    elif engine.target:
        text = QCoreApplication.translate("Setup", "{0} is not set up.")
    else:
        text = QCoreApplication.translate(
            "Setup", "{0} has no add-on. After a restore, reload there without saving."
        )
    return text.format(engine.name)


class SetupDialog(QDialog):
    """Shows a row for each engine and assistant that was found, and follows their states."""

    changed = Signal()  # something was set up
    assistant_picked = Signal(str)  # its name

    def __init__(self, bridge: Bridge, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Set Up"))
        self._status: api.ProjectStatus | None = None
        self._assistants: list[api.AssistantInfo] = []
        self._next_steps: dict[str, str] = {}  # by target, for those that were set up here
        self._working = False
        self._shown: object = None
        self._activities = Activities(bridge)
        self._outcome = forms.Outcome()
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._all = forms.push_button(self.tr("Set up all"), lambda: self._set_up(self._pending()))
        self._close = forms.push_button(self.tr("Done"), self.reject)
        safe = self.tr(
            "A safety snapshot comes before any file is added. You can also do this later."
        )
        layout = forms.column(self, 420)
        layout.addWidget(forms.heading(self.tr("Connect your engine and your assistant"), 1.15))
        layout.addWidget(Label(safe, "muted", wrap=True))
        layout.addWidget(self._list, 1)
        layout.addWidget(self._activities)
        layout.addWidget(self._outcome)
        layout.addWidget(forms.button_box(self._all, self._close))
        self._close.setDefault(True)
        self._refresh()
        forms.resize(self, 600, 500)

    def show_status(self, status: api.ProjectStatus) -> None:
        self._status = status
        self._refresh()

    def show_assistants(self, assistants: list[api.AssistantInfo]) -> None:
        self._assistants = assistants
        self._refresh()

    def show_error(self, error: FlagpostError) -> None:
        if self.isVisible():
            self._outcome.fail(error)

    def _engine_rows(self) -> list[_Row]:
        if self._status and self._status.engines:
            return [self._engine_row(engine) for engine in self._status.engines]
        if not self._status or not self._status.store or self._status.busy:
            return [_Row(self.tr("Engines are listed once a checkpoint is taken."), "waiting")]
        none = self.tr(
            "No engine's project was found in this folder. "
            "If you have just added one, take a checkpoint and look again."
        )
        return [_Row(none)]

    def _engine_row(self, engine: api.EngineStatus) -> _Row:
        text, target = describe_engine(engine), engine.target or ""
        if engine.add_on == "outdated":
            return _Row(
                text, "problem", self.tr("Update the {0} add-on").format(engine.name), target
            )
        if engine.add_on != "current":
            return _Row(text, "problem")
        if engine.connected:
            return _Row(text, "connected")
        if engine.installed:
            return _Row(f"{text} {self._next_steps.get(target, '')}".strip(), "waiting")
        return _Row(text, "plain", target and self.tr("Set up {0}").format(engine.name), target)

    def _terminal_rows(self) -> list[_Row]:
        rows = [self._terminal_row(a) for a in self._assistants if a.can_hook or a.hooked]
        titles = self.locale().createSeparatedList([each.title for each in ASSISTANTS.values()])
        return rows or [_Row(self.tr("None was found. Flagpost knows {0}.").format(titles))]

    def _terminal_row(self, agent: api.AssistantInfo) -> _Row:
        if not agent.hooked:
            text = agent.hook_problem or self.tr("{0} is not set up.").format(agent.title)
            button = self.tr("Set up {0}").format(agent.title)
            return _Row(text, "problem" if agent.hook_problem else "plain", button, agent.name)
        if agent.hook_problem:
            return _Row(agent.hook_problem, "problem")
        if agent.prompted:
            return _Row(self.tr("{0} is connected.").format(agent.title), "connected")
        text = self.tr("{0} is set up, and connects with your first prompt there. {1}")
        step = self._next_steps.get(agent.name, "")
        return _Row(text.format(agent.title, step).strip(), "waiting")

    def _panel_rows(self) -> list[_Row]:
        rows = []
        for agent in self._assistants:
            title = agent.title
            if agent.running:
                rows.append(_Row(self.tr("{0} is connected here.").format(title), "connected"))
            elif agent.found:
                text = self.tr("{0} was found.").format(title)
                rows.append(
                    _Row(text, button=self.tr("Use {0}").format(title), assistant=agent.name)
                )
            elif agent.can_hook:
                rows.append(_Row(self.tr("{0} needs an adapter. {1}").format(title, agent.install)))
        none = self.tr("None was found. Checkpoint now, notes and ! commands work without one.")
        return rows or [_Row(none)]

    def _pending(self) -> list[str]:
        return [row.target for row in self._engine_rows() + self._terminal_rows() if row.button]

    def _refresh(self) -> None:
        sections = {
            self.tr("Engine: saves before each prompt, and reloads after a restore"): (
                self._engine_rows()
            ),
            self.tr(
                "Assistant in a terminal: each prompt there gets a flag"
            ): self._terminal_rows(),
            self.tr("Or an assistant in Flagpost's panel"): self._panel_rows(),
        }
        busy = self._working or not self._status or not self._status.store or self._status.busy
        obstacle = self.tr("Wait for the running work to end") if busy else ""
        if (sections, obstacle) == self._shown:
            return
        self._shown = (sections, obstacle)
        self._close.setFocus()  # or it would pass from a deleted button to one that writes files
        self._all.setVisible(len(self._pending()) > 1)
        forms.enable_unless(self._all, obstacle)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for title, rows in sections.items():
            layout.addSpacing(8)
            layout.addWidget(forms.heading(title))
            for row in rows:
                layout.addWidget(self._card(row, obstacle))
        layout.addStretch()
        if old := self._list.takeWidget():
            old.deleteLater()  # one of its buttons may be calling
        self._list.setWidget(page)

    def _card(self, row: _Row, obstacle: str) -> Card:
        icon, tone = _LOOKS[row.state]
        card = Card(tone, fill=0.08)
        remark = Remark(icon, row.text, tone)
        remark.label.tone = "text"
        remark.label.setFont(self.font())
        remark.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QHBoxLayout(card)
        layout.setContentsMargins(4, 6, 6, 6)
        layout.addWidget(remark, 1, Qt.AlignmentFlag.AlignVCenter)
        if row.button:
            act: Callable[[], None] = partial(self._set_up, [row.target])
            if row.assistant:
                act = partial(self._pick, row.assistant)
            button = forms.push_button(row.button, act)
            forms.enable_unless(button, obstacle)
            layout.addWidget(button)
        return card

    def _pick(self, assistant: str) -> None:
        self._outcome.say("")
        self.assistant_picked.emit(assistant)

    def _set_up(self, targets: list[str]) -> None:
        self._outcome.say("")
        self._set_up_next(targets)

    def _set_up_next(self, targets: list[str]) -> None:
        """Set these up one after another, and stop at the first that fails."""

        def done(result: api.SetupResult) -> None:
            self._next_steps[targets[0]] = result.next_step
            if result.mentions:
                self._outcome.say("\n".join(result.mentions), "warning")
            self._set_up_next(targets[1:])

        def failed(error: FlagpostError) -> None:
            self._outcome.fail(error)
            self._set_up_next([])

        self._working = bool(targets)
        self._refresh()
        if targets:
            self._activities.run(self.tr("Setting up"), api.Setup(targets[0]), done, failed)
        else:
            self.changed.emit()
