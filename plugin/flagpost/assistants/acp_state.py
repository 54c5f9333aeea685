"""What an agent reports of a session: its options, its slash commands and its use of context."""

import math
from dataclasses import dataclass
from typing import Any

from acp import schema
from msgspec.structs import replace

from flagpost.api import AssistantOption, ContextUse, SlashCommand
from flagpost.base.values import Choice


@dataclass
class SessionState:
    """The latest that an agent has said of one session. Other threads read it at any moment."""

    config_options: tuple[AssistantOption, ...] = ()
    legacy_mode: AssistantOption | None = None  # from `modes`, which configuration options replace
    commands: tuple[SlashCommand, ...] = ()
    context: ContextUse | None = None

    @property
    def mode(self) -> AssistantOption | None:
        """The option that sets the mode, however the agent offers it."""
        modes = (each for each in self.config_options if each.category == "mode" and each.choices)
        return next(modes, self.legacy_mode)

    @property
    def options(self) -> list[AssistantOption]:
        """All options, in the agent's order."""
        if self.legacy_mode and self.mode is self.legacy_mode:
            return [self.legacy_mode, *self.config_options]
        return list(self.config_options)

    def read_options(self, answer: object) -> None:
        """Take the options from any of the agent's answers or updates that lists them."""
        if modes := getattr(answer, "modes", None):
            choices = tuple(
                Choice(each.id, each.name, description=each.description or "")
                for each in modes.available_modes
            )
            self.legacy_mode = AssistantOption(
                id="mode",
                name="Mode",
                category="mode",
                value=modes.current_mode_id,
                choices=choices,
            )
        if (options := getattr(answer, "config_options", None)) is not None:
            self.config_options = tuple(_option(each) for each in options)

    def set_value(self, option: AssistantOption, value: str | bool) -> None:
        if option is self.legacy_mode:
            self.legacy_mode = replace(option, value=value)
        else:
            self.config_options = tuple(
                replace(each, value=value) if each.id == option.id else each
                for each in self.config_options
            )

    def switch_mode(self, mode: str) -> bool:
        """Note that the agent has switched to a mode. False if it has none with that id."""
        option = self.mode
        if not (option and option.accepts(mode)):
            return False
        self.set_value(option, mode)
        return True

    def read_commands(self, update: schema.AvailableCommandsUpdate) -> None:
        self.commands = tuple(
            SlashCommand(each.name, each.description, each.input.root.hint if each.input else "")
            for each in update.available_commands
        )

    def read_usage(self, update: schema.UsageUpdate) -> None:
        """Take the use of context. The last cost stands if the update has none."""
        context = replace(self.context or ContextUse(0, 0), used=update.used, size=update.size)
        if update.cost and math.isfinite(update.cost.amount):
            context = replace(context, cost=update.cost.amount, currency=update.cost.currency)
        self.context = context


def _option(option: Any) -> AssistantOption:
    groups = getattr(option, "options", ())  # a switch has none
    values = [each for group in groups for each in getattr(group, "options", [group])]
    return AssistantOption(
        id=option.id,
        name=option.name,
        category=option.category or "",
        value=option.current_value,
        choices=tuple(Choice(v.value, v.name, description=v.description or "") for v in values),
        description=option.description or "",
    )
