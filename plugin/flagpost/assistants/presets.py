"""Finding the program that starts an assistant over ACP."""

import os
import shlex
import shutil
from collections.abc import Mapping
from typing import NamedTuple

from flagpost.agents import ASSISTANTS, Agent
from flagpost.errors import FlagpostError

CUSTOM = "custom"
_PROGRAM_SUFFIXES = (".exe", ".cmd", ".bat", "") if os.name == "nt" else ("",)


class Launch(NamedTuple):
    """How to start an assistant whose program was found."""

    name: str
    title: str
    command: tuple[str, ...]
    sign_in: str  # a sentence


def which(program: str, environment: Mapping[str, str]) -> str | None:
    """Return a program's full path if it is on PATH.

    Relative folders are passed over, since nothing inside a project may name a command to run.
    """
    folders = filter(os.path.isabs, environment.get("PATH", "").split(os.pathsep))
    for folder in folders:
        for suffix in _PROGRAM_SUFFIXES:
            if found := shutil.which(os.path.join(folder, os.path.expanduser(program) + suffix)):
                return found
    return None


def how_to_install(name: str) -> str:
    """Return a sentence that tells the user how to get this assistant."""
    if name == CUSTOM:
        return "Set assistant.command, in Preferences, to a program that speaks ACP."
    return f"Install it with `npm install -g {ASSISTANTS[name].npm_package}`."


def find(name: str, custom: str, environment: Mapping[str, str]) -> Launch:
    """Return how to start an assistant, or raise if it is not installed.

    `custom` is the command of the assistant by that name.
    """
    if name == CUSTOM:
        agent = Agent("Your assistant", custom, npm_package="", sign_in_command="")
    elif name in ASSISTANTS:
        agent = ASSISTANTS[name]
    else:
        raise FlagpostError(
            f"There is no assistant {name!r}; choose {', '.join(ASSISTANTS)} or custom."
        )
    words = _split_command(agent.acp_command)
    program = which(words[0], environment) if words else None
    if program is None:
        missing = f"{words[0]} is not on PATH" if words else "it has no command"
        raise FlagpostError(f"{agent.title} cannot be started: {missing}. {how_to_install(name)}")
    how = "use its own tool"
    if agent.sign_in_command:
        how = f"run `{agent.sign_in_command}` in a terminal"
    return Launch(name, agent.title, (program, *words[1:]), f"To sign in, {how}, then send again.")


def _split_command(command: str) -> list[str]:
    if os.name == "nt":  # where a backslash separates folders, and escapes nothing
        command = command.replace("\\", "\\\\")
    try:
        return shlex.split(command)
    except ValueError as error:
        raise FlagpostError(f"assistant.command cannot be read: {error}.") from error
