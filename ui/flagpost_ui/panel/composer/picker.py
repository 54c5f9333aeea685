"""Which assistant gets the prompts, with which options, and how it signs in."""

import threading
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from flagpost import api
from flagpost.base.values import Value
from flagpost.errors import Cancelled, FlagpostError
from flagpost_ui.client.activity import Activities
from flagpost_ui.client.bridge import Bridge
from flagpost_ui.panel.composer.usage import Usage
from flagpost_ui.widgets.controls import Button
from flagpost_ui.widgets.text import tooltip

_NAME = "assistant.name"


class AssistantPicker(QWidget):
    """The two menus under the composer: the assistant, and its mode with its other options."""

    chosen = Signal(str)  # its title; empty for none
    listed = Signal(object)  # list[AssistantInfo]
    commands_listed = Signal(object)  # list[SlashCommand]
    command_wanted = Signal()
    signed_in = Signal()
    failed = Signal(object)  # what the user asked for
    refresh_failed = Signal(object)  # work that nobody asked for

    def __init__(self, bridge: Bridge, activities: Activities) -> None:
        super().__init__()
        self._bridge, self._activities = bridge, activities
        self._state = api.AssistantState(assistants=[], chosen="", modes=[], mode=None)
        self._overridden = False
        self._command = ""
        self._starting: threading.Event | None = None
        self._assistant = Button(self.tr("Choose an assistant"), "unfolded")
        self._assistant.explain(self.tr("Choose the assistant that gets your prompts"))
        self._assistant.clicked.connect(self._open_assistants)
        self._mode = Button(self.tr("Mode"), "unfolded", tone="muted")
        self._mode.explain(
            self.tr("The assistant's mode, such as what it may do without asking, and its options")
        )
        self._mode.clicked.connect(self._open_modes)
        self._usage = Usage()
        self._assistants = QMenu(self)
        self._modes = QMenu(self)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for button, menu in ((self._assistant, self._assistants), (self._mode, self._modes)):
            menu.setToolTipsVisible(True)
            layout.addWidget(button)
        layout.addWidget(self._usage, 1)
        self._mode.hide()

    @property
    def assistants(self) -> list[api.AssistantInfo]:
        return self._state.assistants

    def refresh(self) -> None:
        self._bridge.ask("assistants", api.Assistants(), self._show, self.refresh_failed.emit)

    def ask_commands(self) -> None:
        """Start the assistant, if it has not yet said what it offers."""
        state = self._state
        if state.chosen and not (state.commands or state.options or self._starting):
            self._start()

    def show_preferences(self, preferences: api.PreferenceValues) -> None:
        self._overridden = _NAME in preferences.overrides
        self._command = str(preferences.values["assistant.command"]).strip()
        self.refresh()

    def _show(self, state: api.AssistantState) -> None:
        self._usage.show_state(state)
        state = replace(state, context=None)  # or each step of a turn would refill an open menu
        if state == self._state:
            return
        self._state = state
        self._assistant.rename(self._title() or self.tr("Choose an assistant"))
        mode = next((each.name for each in state.modes if each.id == state.mode), "")
        plain = self.tr("Options") if state.options and not state.modes else self.tr("Mode")
        self._mode.rename(self.tr("Mode: {0}").format(mode) if mode else plain)
        self._mode.setVisible(bool(state.chosen))
        self._fill_assistants()
        self._fill_modes()
        self.chosen.emit(self.tr("your assistant") if state.chosen == "custom" else self._title())
        self.listed.emit(state.assistants)
        self.commands_listed.emit(state.commands)

    def _title(self) -> str:
        state = self._state
        return next((a.title for a in state.assistants if a.name == state.chosen), state.chosen)

    def _open_assistants(self) -> None:
        self._fill_assistants()
        self._pop_up(self._assistants, self._assistant)
        self.refresh()

    def _open_modes(self) -> None:
        if not self._state.options and not self._starting:
            self._start()
        self._fill_modes()
        self._pop_up(self._modes, self._mode)

    def _pop_up(self, menu: QMenu, button: Button) -> None:
        menu.popup(button.mapToGlobal(QPoint(0, button.height())))

    def _fill_assistants(self) -> None:
        menu = self._assistants
        chosen = self._state.chosen
        _clear(menu)
        _add(menu, self.tr("No assistant"), not chosen, partial(self.choose, ""))
        for each in self._state.assistants:
            custom = each.name == "custom"
            if custom and not self._command:
                continue
            usable = each.found or custom
            title = each.title if usable else self.tr("{0} (not found)").format(each.title)
            action = _add(menu, title, each.name == chosen, partial(self.choose, each.name))
            action.setEnabled(usable)
            if custom:
                action.setToolTip(tooltip(self._command))
            elif not usable:
                action.setToolTip(tooltip(each.install))
        menu.addSeparator()
        if self._state.sign_in_methods:
            methods = _add_menu(menu, self.tr("Sign in"))
            for method in self._state.sign_in_methods:
                action = methods.addAction(_label(method.name), partial(self._sign_in, method.id))
                action.setToolTip(tooltip(method.description or method.name))
        menu.addAction(self.tr("Custom command…"), self.command_wanted.emit)

    def _fill_modes(self) -> None:
        menu = self._modes
        state = self._state
        _clear(menu)
        for mode in state.modes:
            action = _add(menu, mode.name, mode.id == state.mode, partial(self._set_mode, mode.id))
            action.setToolTip(tooltip(mode.description or mode.name))
        menu.addSeparator()
        for option in state.options:
            if option.category != "mode" or list(option.choices) != state.modes:
                self._add_option(option)
        if not state.options:
            text = self.tr("Starting {0}…") if self._starting else self.tr("{0} has no modes")
            menu.addAction(text.format(self._title())).setEnabled(False)
        if menu.isVisible():
            self._pop_up(menu, self._mode)  # it has grown, and may no longer fit the screen there

    def _add_option(self, option: api.AssistantOption) -> None:
        """Add a switch, or a submenu of an option's values."""
        choose = partial(self._set_option, option.id)
        if isinstance(option.value, bool):
            action = self._modes.addAction(_label(option.name), lambda: choose(not option.value))
            action.setCheckable(True)
            action.setChecked(option.value)
        else:
            now = next((c.name for c in option.choices if c.id == option.value), option.value)
            values = _add_menu(self._modes, self.tr("{0}: {1}").format(option.name, now))
            for each in option.choices:
                value = _add(values, each.name, each.id == option.value, partial(choose, each.id))
                value.setToolTip(tooltip(each.description or each.name))
            action = values.menuAction()
        action.setToolTip(tooltip(option.description or option.name))

    def choose(self, name: str) -> None:
        """Make this the panel's assistant, and start it."""

        def on_saved(preferences: api.PreferenceValues) -> None:
            self.show_preferences(preferences)
            if name:
                self._start()

        if self._starting:
            self._starting.set()
        change: dict[str, Value | None] = {_NAME: name}
        request = api.SetPreferences({}, change) if self._overridden else api.SetPreferences(change)
        self._bridge.call(request, on_saved, self.failed.emit)

    def _start(self) -> None:
        """Start the assistant, since only a running one can list its modes."""

        def on_ended(answer: api.AssistantState | FlagpostError) -> None:
            if cancel is not self._starting:
                return
            self._starting = None
            if isinstance(answer, FlagpostError):
                self._modes.close()
                if not isinstance(answer, Cancelled):
                    self.failed.emit(answer)
            else:
                self._show(answer)
                self._fill_modes()
            self.refresh()

        title = self.tr("Starting the assistant")
        cancel = self._activities.run(title, api.Assistants(start=True), on_ended, on_ended)
        self._starting = cancel

    def _set_mode(self, mode: str) -> None:
        self._bridge.call(api.SetMode(mode), lambda _: self.refresh(), self.failed.emit)

    def _set_option(self, option: str, value: str | bool) -> None:
        def on_failed(error: FlagpostError) -> None:
            self._fill_modes()
            self.failed.emit(error)

        self._bridge.call(api.SetOption(option, value), lambda _: self.refresh(), on_failed)

    def _sign_in(self, method: str) -> None:
        def on_signed_in(_: api.Done) -> None:
            self.signed_in.emit()
            self._start()

        def on_failed(error: FlagpostError) -> None:
            if not isinstance(error, Cancelled):
                self.failed.emit(error)

        title = self.tr("Signing in, perhaps in your browser")
        self._activities.run(title, api.SignIn(method), on_signed_in, on_failed)


def _label(text: str) -> str:
    return text.replace("&", "&&")


def _clear(menu: QMenu) -> None:
    for submenu in menu.findChildren(QMenu):
        submenu.close()
        submenu.deleteLater()
    menu.clear()


def _add_menu(menu: QMenu, title: str) -> QMenu:
    submenu = QMenu(_label(title), menu)
    submenu.setToolTipsVisible(True)
    menu.addMenu(submenu)
    return submenu


def _add(menu: QMenu, title: str, checked: bool, picked: Callable[[], None]) -> QAction:
    action = menu.addAction(_label(title), lambda: picked())
    action.setCheckable(True)
    group = menu.findChild(QActionGroup, options=Qt.FindChildOption.FindDirectChildrenOnly)
    action.setActionGroup(group or QActionGroup(menu))
    action.setChecked(checked)
    return action
