"""What the user chose for an assistant in this project: its options, and how it signs in."""

import threading
from typing import TYPE_CHECKING

from flagpost.api import AssistantOption
from flagpost.base.logged import log
from flagpost.errors import AssistantError
from flagpost.store.catalog import Catalog

if TYPE_CHECKING:
    from flagpost.assistants.acp_agent import AcpAgent


def _key(agent: "AcpAgent", option: AssistantOption) -> str:
    mode, name = agent.state.mode, agent.launch.name
    return f"mode {name}" if mode and mode.id == option.id else f"option {name} {option.id}"


def remember(
    catalog: Catalog, agent: "AcpAgent", option: AssistantOption, value: str | bool
) -> None:
    catalog.set(_key(agent, option), value if isinstance(value, str) else str(value))


def apply(catalog: Catalog, agent: "AcpAgent", stop: threading.Event) -> None:
    """Give the agent's session each remembered value that it still offers.

    The mode comes last, since a model may bring its own. Only a refusal of the mode is an error, as
    the mode says what the agent may do unasked.
    """
    mode = agent.state.mode
    done = {mode.id} if mode else set()
    # Setting one option may add, change or remove others.
    while option := next((each for each in agent.state.options if each.id not in done), None):
        done.add(option.id)
        try:
            _apply_one(catalog, agent, option, stop)
        except AssistantError:
            if not agent.is_running():
                raise
            log.warning("An assistant refused a remembered option")
    if mode := agent.state.mode:
        _apply_one(catalog, agent, mode, stop)


def _apply_one(
    catalog: Catalog, agent: "AcpAgent", option: AssistantOption, stop: threading.Event
) -> None:
    if (value := catalog.get(_key(agent, option))) is None:
        return
    if isinstance(option.value, bool):
        value = value == str(True)
    if option.accepts(value):
        agent.set_option(option, value, stop)


def remember_sign_in(catalog: Catalog, name: str, method: str) -> None:
    catalog.set(f"sign-in {name}", method)


def sign_in_method(catalog: Catalog, name: str) -> str | None:
    method: str | None = catalog.get(f"sign-in {name}")
    return method
