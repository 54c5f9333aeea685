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
# These turn every failure into status 1. Gemini CLI, which needs that, runs PowerShell on Windows.
SH_GUARD = " || exit 1"
POWERSHELL_GUARD = " ; if (-not $?) { exit 1 }"


def hook_words(name: str) -> list[str]:
    """Return the program and the arguments that run an assistant's hook."""
    # A window's service may run in pythonw, for which PowerShell would not wait.
    python = Path(re.sub(r"pythonw\.exe$", "python.exe", sys.executable)).as_posix()
    return [python, "-P", "-m", "flagpost", "hook", name, "--data", home.data_folder().as_posix()]


def _command(name: str, spec: HookSpec) -> str:
    on_windows = sys.platform == "win32"
    command = " ".join(map(windows_path if on_windows else shlex.quote, hook_words(name)))
    if spec.failure_blocks:
        command += POWERSHELL_GUARD if on_windows else SH_GUARD
    return command


def _unguarded(command: str) -> str:
    return command.removesuffix(SH_GUARD).removesuffix(POWERSHELL_GUARD)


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
        return shlex.split(_unguarded(command)) if "\\" not in command else []
    except ValueError:  # the user has rewritten it for another shell
        return []


def _why_broken(command: str) -> str | None:
    """Say why a hook's command cannot reach this Flagpost. It is not run, as a project names it."""
    words = _words(command)
    if words and os.path.isabs(words[0]) and not os.path.isfile(words[0]):
        return f"run {words[0]}, which is not there"
    data = _other_data_folder(words)
    return f"use another data folder, {data}" if data else None


def _other_data_folder(words: list[str]) -> str | None:
    """Return the data folder that a hook's command names, unless that is this Flagpost's."""
    if words[-2:-1] == ["--data"] and os.path.isabs(data := words[-1]):
        own = os.path.realpath(home.data_folder())
        if os.path.normcase(os.path.realpath(data)) != os.path.normcase(own):
            return data
    return None


def _repository_around(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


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
        if spec.text_event:
            self._timeouts[spec.text_event] = HOOK_SECONDS
        self._is_flat = spec.layout == "flat"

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
        found = []
        for event in self._timeouts:
            hooks = settings.get("hooks", {}).get(event, [])
            if not self._is_flat:
                hooks = [hook for group in hooks for hook in group.get("hooks", [])]
            found.append(list(filter(_is_flagpost_hook, hooks)))
        return found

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

    def records_here(self, root: Path) -> bool:
        """Return whether the project has hooks for this data folder, as against a teammate's."""
        if (found := self._commands(root)) is None:  # as when the file has comments
            return self.is_mentioned(root)
        commands = [command for each in found for command in each]
        return any(not _other_data_folder(_words(command)) for command in commands)

    def runs_another_python(self, root: Path) -> bool:
        """Return whether the hooks were set up by another installation, which may be gone."""
        python = hook_words(self._name)[0]
        if (found := self._commands(root)) is None:  # as when the file has comments
            return self.is_mentioned(root) and (
                os.fsencode(python) not in (root / self.settings).read_bytes()
            )
        return any(_words(command)[:1] != [python] for each in found for command in each)

    def advice(self, root: Path) -> str | None:
        """Say why hooks that work should be set up again, if they should."""
        if not self._spec.failure_blocks:
            return None
        commands = [command for each in self._commands(root) or () for command in each]
        if all(command != _unguarded(command) for command in commands):
            return None
        return (
            f"{self.title} would refuse every prompt if Flagpost were moved or removed. "
            f"Run `flagpost setup {self._name}` to bring its hooks up to date."
        )

    def problem(self, root: Path) -> str | None:
        """Say why the hooks that are in the settings do not work, with the way out."""
        risk = f"Prompts to {self.title} in a terminal"
        commands = self._commands(root)
        if commands is None and not self._spec.settings_allow_comments:
            return f"{risk} will get no checkpoint, as {self.settings} is not valid. Fix that file."
        every = [command for each in commands or () for command in each]
        if switch := agent_settings.why_hooks_are_off(self._name, root, every):
            return f"{risk} will get no checkpoint, as {switch}. Take that setting out."
        if self._spec.at_repository_root and (top := _repository_around(root)) not in (None, root):
            return (
                f"{risk} will get no checkpoint, as it reads hooks only at the repository's root, "
                f"{top}. Prompt it in the panel, or make that folder the project."
            )
        if fault := self.why_outdated(root):
            return (
                f"{risk} may go unrecorded, as Flagpost's hooks in {self.settings} {fault}. "
                f"Run `flagpost setup {self._name}`."
            )
        return None

    def install(self, folder: Path) -> Files:
        text, settings = self._read(folder)
        command = _command(self._name, self._spec)
        unit = self._spec.timeout_units_per_second
        wanted = {
            event: [{"type": "command", "command": command, "timeout": seconds * unit}]
            for event, seconds in self._timeouts.items()
        }
        if self._flagpost_hooks(settings) == list(wanted.values()):
            return {}
        self.strip(settings)
        if self._is_flat:
            settings.setdefault("version", 1)
        for event, hooks in wanted.items():
            entries = settings.setdefault("hooks", {}).setdefault(event, [])
            entries.extend(hooks if self._is_flat else [{"hooks": hooks}])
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
            for entry in list(hooks.get(event, [])):
                group = [entry] if self._is_flat else entry.get("hooks", [])
                if not any(map(_is_flagpost_hook, group)):
                    continue
                if others := [hook for hook in group if not _is_flagpost_hook(hook)]:
                    entry["hooks"] = others
                else:
                    hooks[event].remove(entry)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]
        if self._is_flat and settings == {"version": 1}:
            settings.clear()


def _encode_like(old: str, settings: dict[str, Any]) -> bytes:
    """Encode settings with the indentation and the line ends of the old text."""
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")
