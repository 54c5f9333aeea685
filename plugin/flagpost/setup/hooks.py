"""Prompt hooks in an assistant's settings file for this project. All else in that file is kept."""

import contextlib
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from flagpost.agents import CUT_SHORT_SECONDS, HOOK_SECONDS, TERMINAL_AGENTS, HookSpec
from flagpost.base import codec
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup import agent_settings
from flagpost.setup.target import Files

_FLAGPOST_COMMAND = re.compile(
    rf"""flagpost(\.exe)?["']?\s+hook\s+({"|".join(TERMINAL_AGENTS)})\b"""
)


def _command(name: str) -> str:
    # A window's service may run in pythonw, for which PowerShell would not wait.
    python = re.sub(r"pythonw\.exe$", "python.exe", sys.executable)
    quote = windows_path if sys.platform == "win32" else shlex.quote
    return f"{quote(python)} -P -m flagpost hook {name} --data {quote(str(home.data_folder()))}"


def windows_path(path: str) -> str:
    """Quote a path as one word for cmd, Git Bash and PowerShell.

    Each name is quoted alone, since PowerShell runs no word that starts with a quote.
    """
    path = path.replace("\\", "/")
    return "/".join(
        f'"{name}"' if re.search(r"[^\w.:~-]", name) else name for name in path.split("/")
    )


def _is_flagpost_hook(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_FLAGPOST_COMMAND.search(str(hook.get("command"))))


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command) if "\\" not in command else []
    except ValueError:  # the user has rewritten it for another shell
        return []


def _why_broken(command: str) -> str | None:
    """Say why a hook's command cannot reach this Flagpost. It is not run, as a project names it."""
    words = _words(command)
    if words and os.path.isabs(words[0]) and not os.path.isfile(words[0]):
        return f"run {words[0]}, which is not there"
    if words[-2:-1] == ["--data"] and os.path.isabs(data := words[-1]):
        own = os.path.realpath(home.data_folder())
        if os.path.normcase(os.path.realpath(data)) != os.path.normcase(own):
            return f"use another data folder, {data}"
    return None


def _is_list_of_groups(groups: object) -> bool:
    return isinstance(groups, list) and all(
        isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups
    )


class Hooks:
    """The setup target for one assistant's prompt hooks."""

    needs_project = True

    def __init__(self, name: str, title: str, spec: HookSpec) -> None:
        self.title = title
        self.next_step = spec.next_step
        self.settings = spec.settings
        self._name = name
        self._spec = spec
        # The events, each with the seconds that its hook may take.
        self._timeouts = {
            spec.prompt_event: HOOK_SECONDS,
            spec.reply_event: HOOK_SECONDS,
            **dict.fromkeys(spec.cut_short_events, CUT_SHORT_SECONDS),
        }

    def _read(self, root: Path) -> tuple[str, dict[str, Any]]:
        """Return the settings file's text, and what it holds."""
        file = root / self._spec.settings
        text = codec.decode_settings(file.read_bytes(), str(file)) if file.exists() else ""
        try:
            settings = json.loads(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise FlagpostError(
                f"{file} is not plain JSON ({error}), so it was left as it is; "
                "fix it, or take out its comments, and try again."
            ) from error
        if not self._has_known_shape(settings):
            raise FlagpostError(
                f"The hooks in {file} have an unknown shape, so it was left as it is."
            )
        return text, settings

    def _has_known_shape(self, settings: object) -> bool:
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        return isinstance(hooks, dict) and all(
            _is_list_of_groups(hooks.get(event, [])) for event in self._timeouts
        )

    def _flagpost_hooks(self, settings: dict[str, Any]) -> list[list[Any]]:
        """Return Flagpost's hooks in these settings, a list for each event."""
        return [
            [hook for group in groups for hook in group.get("hooks", []) if _is_flagpost_hook(hook)]
            for groups in (settings.get("hooks", {}).get(event, []) for event in self._timeouts)
        ]

    def is_installed(self, folder: Path) -> bool:
        _, settings = self._read(folder)
        return all(self._flagpost_hooks(settings))

    def is_mentioned(self, root: Path) -> bool:
        """Return whether the settings file names any hook of Flagpost's, working or not."""
        with contextlib.suppress(OSError):  # it is usually not there
            text = (root / self.settings).read_bytes().replace(b"\0", b"").replace(b"\\", b"")
            if _FLAGPOST_COMMAND.search(text.decode(errors="replace")):
                commands = self._commands(root)
                return commands is None or any(commands)
        return False

    def _commands(self, root: Path) -> list[list[str]] | None:
        """Return the commands of Flagpost's hooks for each event, or None if that is unknown."""
        settings = agent_settings.read(root / self.settings)
        if agent_settings.UNPARSED in settings or not self._has_known_shape(settings):
            return None
        return [[str(hook["command"]) for hook in each] for each in self._flagpost_hooks(settings)]

    def why_outdated(self, root: Path) -> str | None:
        """Say what is wrong with the hooks themselves, of the things that `install` puts right."""
        if (commands := self._commands(root)) is None:
            return None
        if missing := [e for e, found in zip(self._timeouts, commands, strict=True) if not found]:
            return f"lack {', '.join(missing)}"
        return _why_broken(commands[0][0])

    def runs_another_python(self, root: Path) -> bool:
        """Return whether the hooks were set up by another installation, which may be gone."""
        commands = [command for each in self._commands(root) or () for command in each]
        return any(_words(each)[:1] != _words(_command(self._name))[:1] for each in commands)

    def problem(self, root: Path) -> str | None:
        """Say why the hooks that are in the settings do not work, with the way out."""
        risk = f"Prompts to {self.title} in a terminal"
        commands = self._commands(root)
        if commands is None and not self._spec.settings_allow_comments:
            return f"{risk} will get no checkpoint, as {self.settings} is not valid. Fix that file."
        every = [command for each in commands or () for command in each]
        if switch := agent_settings.why_hooks_are_off(self._name, root, every):
            return f"{risk} will get no checkpoint, as {switch}. Take that setting out."
        if fault := self.why_outdated(root):
            return (
                f"{risk} may go unrecorded, as Flagpost's hooks in {self.settings} {fault}. "
                f"Run `flagpost setup {self._name}`."
            )
        return None

    def install(self, folder: Path) -> Files:
        text, settings = self._read(folder)
        command = _command(self._name)
        unit = self._spec.timeout_units_per_second
        wanted = {
            event: [{"type": "command", "command": command, "timeout": seconds * unit}]
            for event, seconds in self._timeouts.items()
        }
        if self._flagpost_hooks(settings) == list(wanted.values()):
            return {}
        self.strip(settings)
        for event, hooks in wanted.items():
            settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": hooks})
        return {folder / self._spec.settings: _encode_like(text, settings)}

    def remove(self, folder: Path) -> Files:
        text, settings = self._read(folder)
        if not any(self._flagpost_hooks(settings)):
            return {}
        self.strip(settings)
        return {folder / self._spec.settings: _encode_like(text, settings) if settings else None}

    def strip(self, settings: dict[str, Any]) -> None:
        """Take out Flagpost's hooks, and each container that held nothing else."""
        if not self._has_known_shape(settings):
            return
        hooks = settings.get("hooks", {})
        for event in self._timeouts:
            for group in list(hooks.get(event, [])):
                if not any(map(_is_flagpost_hook, group.get("hooks", []))):
                    continue
                group["hooks"] = [hook for hook in group["hooks"] if not _is_flagpost_hook(hook)]
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]


def _encode_like(old: str, settings: dict[str, Any]) -> bytes:
    """Encode settings with the indentation and the line ends of the old text."""
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")


HOOKS = {
    name: Hooks(name, agent.title, agent.hooks)
    for name, agent in TERMINAL_AGENTS.items()
    if agent.hooks
}
