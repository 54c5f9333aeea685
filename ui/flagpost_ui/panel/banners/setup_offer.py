"""Offers an engine's add-on, its update or a terminal agent's hooks, and says what to do next."""

import hashlib
import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QSettings, Signal

from flagpost import api
from flagpost.errors import Cancelled, FlagpostError
from flagpost.machine import home
from flagpost_ui.client.activity import Activities
from flagpost_ui.dialogs.setup import describe_engine
from flagpost_ui.panel.banners.banner import Banner, Choice


class _Offer(NamedTuple):
    """An engine or a terminal agent that can be set up."""

    title: str
    name: str  # for Setup
    add_on: api.AddOnState = "current"


class SetupOffer(Banner):
    """Offers what is not set up yet, and remembers what was declined for this project."""

    changed = Signal()
    failed = Signal(object)  # FlagpostError

    def __init__(self, activities: Activities) -> None:
        super().__init__(QCoreApplication.translate("SetupOffer", "Editor setup"), "muted", "info")
        self._activities = activities
        self._settings = QSettings(
            str(home.data_folder() / "panel.ini"), QSettings.Format.IniFormat, self
        )
        self._root = ""
        self._engines: list[api.EngineStatus] = []
        self._agents: list[api.AssistantInfo] = []
        self._offered: list[_Offer] = []  # what the unasked offer on show is for
        self._tried: set[_Offer] = set()
        self._awaited: str | None = None  # the target whose next step is on show
        self._has_assistant = False  # an assistant is chosen in the panel

    def show_status(self, status: api.ProjectStatus) -> None:
        self._root = status.root
        self._engines = status.engines
        # An add-on that falls behind again, as after a Git checkout, is mentioned again.
        self._tried = {
            t for t in self._tried if t.add_on == "current" or t in self._mismatched_add_ons()
        }
        ready = [e.target for e in self._engines if e.connected and e.add_on == "current"]
        if self._awaited and self._awaited in ready:
            self._awaited = None
            self.hide()
        self._offer()

    def show_assistants(self, assistants: list[api.AssistantInfo]) -> None:
        self._agents = [each for each in assistants if each.can_hook or each.hooked]
        self._offer()

    def show_chosen(self, assistant: str) -> None:
        """Note the panel's assistant. A user who has one is not offered hooks unasked."""
        self._has_assistant = bool(assistant)

    def say(self, text: str, choices: Sequence[Choice] = ()) -> None:
        self._awaited = None
        super().say(text, choices)

    def _offer(self) -> None:
        """Make the most urgent offer that was not declined: an update, an add-on, then hooks."""
        if not self._root:
            return
        if mismatched := [each for each in self._mismatched_add_ons() if each not in self._tried]:
            self._offer_update(mismatched)
            return
        engines = self._without_answered(self._missing_add_ons())
        wanted = engines or (
            [] if self._has_assistant else self._without_answered(self._agents_without_hooks())
        )
        if wanted == self._offered or not (self._offered or self.isHidden()):
            return
        self._offered = wanted
        add_on = self.tr(
            "With an add-on, Flagpost can save your work in {0} before each checkpoint, "
            "and reload it after a restore."
        )
        hooks = self.tr(
            "Do you prompt in a terminal? With hooks, each prompt there gets a flag here."
        )
        if wanted:
            titles = self.locale().createSeparatedList([each.title for each in wanted])
            self.say(add_on.format(titles) if engines else hooks, self._choices_for(wanted))
        else:
            self.hide()

    def _offer_update(self, mismatched: list[_Offer]) -> None:
        """Offer to update add-ons.

        An old add-on can damage work, so this is only ever put off until the next opening.
        """
        if mismatched == self._offered:
            return
        self._offered = mismatched
        names = [each.name for each in mismatched]
        text = "\n".join(describe_engine(e) for e in self._engines if e.target in names)
        updates = self._update_choices([each for each in mismatched if each.add_on == "outdated"])
        later = self.tr("Not now") if updates else self.tr("Dismiss")
        self.say(text, [*updates, (later, partial(self._postpone, mismatched))])

    def _mismatched_add_ons(self) -> list[_Offer]:
        """Return the add-ons that are not this Flagpost's, on disk or in a running editor."""
        differing = (each for each in self._engines if each.add_on != "current")
        return [_Offer(each.name, each.target, each.add_on) for each in differing if each.target]

    def _missing_add_ons(self) -> list[_Offer]:
        unready = (each for each in self._engines if not (each.installed or each.connected))
        return [_Offer(each.name, each.target) for each in unready if each.target]

    def _agents_without_hooks(self) -> list[_Offer]:
        return [_Offer(each.title, each.name) for each in self._agents if not each.hooked]

    def _without_answered(self, targets: list[_Offer]) -> list[_Offer]:
        untried = (each for each in targets if each not in self._tried)
        return [each for each in untried if not self._settings.contains(self._key(each))]

    def _key(self, target: _Offer) -> str:
        return f"declined/{target.name}-{hashlib.sha256(os.fsencode(self._root)).hexdigest()}"

    def _choices_for(self, targets: list[_Offer]) -> list[Choice]:
        choices: list[Choice] = [
            (self.tr("Set up {0}").format(each.title), partial(self._set_up, each))
            for each in targets
        ]
        if choices:
            choices.append((self.tr("No thanks"), partial(self._decline, targets)))
        return choices

    def _update_choices(self, targets: list[_Offer]) -> list[Choice]:
        title = self.tr("Update the {0} add-on")
        return [(title.format(each.title), partial(self._set_up, each)) for each in targets]

    def _postpone(self, targets: list[_Offer]) -> None:
        self._offered = []
        self._tried.update(targets)

    def _decline(self, targets: list[_Offer]) -> None:
        self._offered = []
        for target in targets:
            self._settings.setValue(self._key(target), True)
        self._settings.sync()

    def _set_up(self, target: _Offer) -> None:
        self._offered = []
        self._tried.add(target)
        title = self.tr("Setting up {0}").format(target.title)
        self._activities.run(
            title, api.Setup(target.name), partial(self._on_set_up, target), self._on_error
        )

    def _on_set_up(self, target: _Offer, done: api.SetupResult) -> None:
        self._offered = []
        updated = target.add_on == "outdated"
        text = (
            self.tr("The {0} add-on is updated. {1}") if updated else self.tr("{0} is set up. {1}")
        )
        self.say(" ".join([text.format(done.title, done.next_step).strip(), *done.mentions]))
        self._awaited = target.name
        self.changed.emit()

    def _on_error(self, error: FlagpostError) -> None:
        if not isinstance(error, Cancelled):
            self.failed.emit(error)
