"""Finding the program that starts an assistant over ACP."""

import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from typing import NamedTuple

from flagpost.agents import ASSISTANTS, Agent
from flagpost.base.paths import native
from flagpost.errors import FlagpostError

CUSTOM = "custom"
_PROGRAM_SUFFIXES = (".exe", ".cmd", ".bat", "") if os.name == "nt" else ("",)
# Where installers put Node and the assistants. Only a shell's start-up files add these to PATH.
_IN_HOME = (
    *(".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", ".opencode/bin", ".asdf/shims"),
    *(".local/share/mise/shims", ".local/share/pnpm", "Library/pnpm"),
    ".local/share/fnm/aliases/default/bin",
    "Library/Application Support/fnm/aliases/default/bin",
    ".nvm/versions/node/*/bin",
)
_ON_MACOS = ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")


class Launch(NamedTuple):
    """How to start an assistant whose program was found."""

    name: str
    title: str
    command: tuple[str, ...]
    sign_in: str  # a sentence


def with_full_path(environment: Mapping[str, str], *more: str) -> dict[str, str]:
    """Return the environment with `more`, and the usual folders of programs, at the end of PATH.

    A program that is started from the Dock or a desktop's menu has only the system's folders.
    """
    if os.name == "nt":
        return dict(environment)
    folders = [*more, *(_ON_MACOS if sys.platform == "darwin" else ())]
    if home := environment.get("HOME"):
        for pattern in _IN_HOME:
            found = glob.glob(os.path.join(glob.escape(home), pattern))
            folders += sorted(found, key=_numbers_in, reverse=True)  # the newest version first
    path = list(filter(None, environment.get("PATH", os.defpath).split(os.pathsep)))
    added = (folder for folder in dict.fromkeys(folders) if folder not in path)
    return {**environment, "PATH": os.pathsep.join([*path, *added])}


def which(program: str, environment: Mapping[str, str]) -> str | None:
    """Return a program's full path if it is on PATH.

    Relative folders are passed over, since nothing inside a project may name a command to run.
    """
    folders = filter(os.path.isabs, with_full_path(environment).get("PATH", "").split(os.pathsep))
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
    words = _split_command(native(agent.acp_command))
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


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", text)]
