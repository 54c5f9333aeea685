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
from flagpost.assistants import login_shell
from flagpost.base.paths import native
from flagpost.errors import FlagpostError

CUSTOM = "custom"
_PROGRAM_SUFFIXES = (".exe", ".cmd", ".bat", "") if os.name == "nt" else ("",)
# For a bare name PowerShell picks the `.ps1` beside npm's `.cmd`, and by default refuses to run it.
_NPM = "npm.cmd" if os.name == "nt" else "npm"
# Where installers put Node and the assistants. Only a shell's start-up files add these to PATH.
_IN_HOME = (
    *(".local/bin", ".npm-global/bin", ".volta/bin", ".bun/bin", ".opencode/bin", ".asdf/shims"),
    *(".local/share/mise/shims", ".local/share/pnpm", "Library/pnpm"),
    ".local/share/fnm/aliases/default/bin",
    "Library/Application Support/fnm/aliases/default/bin",
    ".nvm/versions/node/*/bin",
)
_ON_MACOS = ("/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")
_ON_WINDOWS = {"APPDATA": "npm", "PROGRAMFILES": "nodejs"}
_SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")


class Launch(NamedTuple):
    """How to start an assistant whose program was found."""

    name: str
    title: str
    command: tuple[str, ...]
    sign_in: str  # a sentence


def with_full_path(environment: Mapping[str, str], *more: str) -> dict[str, str]:
    """Return the environment with the login shell's folders, `more` and the usual ones on PATH.

    A program that is started from the Dock or a desktop's menu has only the system's folders. The
    shell's go before those, so that its Node wins, and after any that the caller put in front.
    """
    path = list(filter(None, environment.get("PATH", os.defpath).split(os.pathsep)))
    if os.name != "nt":
        at = next((i for i, folder in enumerate(path) if folder in _SYSTEM_FOLDERS), len(path))
        path[at:at] = login_shell.folders(environment)
    folders = dict.fromkeys([*path, *more, *_usual_folders(environment)])
    return {**environment, "PATH": os.pathsep.join(folders)}


def _usual_folders(environment: Mapping[str, str]) -> list[str]:
    if os.name == "nt":
        known = _ON_WINDOWS.keys() & environment.keys()
        return [os.path.join(environment[name], _ON_WINDOWS[name]) for name in sorted(known)]
    folders = list(_ON_MACOS if sys.platform == "darwin" else ())
    if home := environment.get("HOME"):
        for pattern in _IN_HOME:
            found = glob.glob(os.path.join(glob.escape(home), pattern))
            folders += sorted(found, key=_numbers_in, reverse=True)  # the newest version first
    return folders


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
    agent = ASSISTANTS[name]
    return agent.install or f"Install it with `{_NPM} install -g {agent.npm_package}`."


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
        how = f"run `{_as_typed(agent.sign_in_command, environment)}` in a terminal"
    return Launch(name, agent.title, (program, *words[1:]), f"To sign in, {how}, then send again.")


def _as_typed(command: str, environment: Mapping[str, str]) -> str:
    """Return a command with its program's `.cmd` spelled out, for PowerShell."""
    program, space, arguments = command.partition(" ")
    is_shim = (which(program, environment) or "").lower().endswith(".cmd")
    return f"{program}.cmd{space}{arguments}" if is_shim else command


def _split_command(command: str) -> list[str]:
    if os.name == "nt":  # where a backslash separates folders, and escapes nothing
        command = command.replace("\\", "\\\\")
    try:
        return shlex.split(command)
    except ValueError as error:
        raise FlagpostError(f"assistant.command cannot be read: {error}.") from error


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", text)]
