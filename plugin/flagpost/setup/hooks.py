"""Prompt hooks in an assistant's settings file for this project. All else in that file is kept."""

import json
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flagpost.agents import AGENTS, CUT_SHORT_SECONDS, HOOK_SECONDS, Agent
from flagpost.base import codec
from flagpost.errors import FlagpostError
from flagpost.machine import home
from flagpost.setup.target import Files

_OURS = re.compile(rf"""flagpost(\.exe)?["']?\s+hook\s+({"|".join(AGENTS)})\b""")


def _command(name: str) -> str:
    # A window's service may run in pythonw, for which PowerShell would not wait.
    python = re.sub(r"pythonw\.exe$", "python.exe", sys.executable)
    quoted = windows_path if sys.platform == "win32" else shlex.quote
    return f"{quoted(python)} -P -m flagpost hook {name} --data {quoted(str(home.data_folder()))}"


def windows_path(path: str) -> str:
    """As one word for cmd, Git Bash and PowerShell, which runs no word that starts with a quote."""
    path = path.replace("\\", "/")
    return "/".join(
        f'"{name}"' if re.search(r"[^\w.:~-]", name) else name for name in path.split("/")
    )


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OURS.search(str(hook.get("command"))))


@dataclass
class Hooks:
    name: str
    agent: Agent
    title: str
    next_step: str

    @property
    def _seconds(self) -> dict[str, int]:
        """The events, each with how long its hook may take."""
        seconds = dict.fromkeys(self.agent.events, HOOK_SECONDS)
        return seconds | dict.fromkeys(self.agent.cut_short, CUT_SHORT_SECONDS)

    def _read(self, root: Path) -> tuple[str, dict[str, Any]]:
        file = root / self.agent.settings
        text = codec.typed_text(file.read_bytes(), str(file)) if file.exists() else ""
        try:
            settings = json.loads(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise FlagpostError(
                f"{file} is not plain JSON ({error}), so it was left as it is; "
                "fix it, or take out its comments, and try again."
            ) from error
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(
            isinstance(groups := hooks.get(event, []), list)
            and all(isinstance(g, dict) and isinstance(g.get("hooks", []), list) for g in groups)
            for event in self._seconds
        ):
            raise FlagpostError(
                f"The hooks in {file} have an unknown shape, so it was left as it is."
            )
        return text, settings

    def _own_hooks(self, settings: dict[str, Any]) -> list[list[Any]]:
        return [
            [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
            for groups in (settings.get("hooks", {}).get(event, []) for event in self._seconds)
        ]

    def is_installed(self, folder: Path) -> bool:
        return all(self._own_hooks(self._read(folder)[1]))

    def install(self, folder: Path) -> Files:
        text, settings = self._read(folder)
        command, unit = _command(self.name), self.agent.timeout_unit
        wanted = {
            event: [{"type": "command", "command": command, "timeout": seconds * unit}]
            for event, seconds in self._seconds.items()
        }
        if self._own_hooks(settings) == list(wanted.values()):
            return {}
        self._strip(settings)
        for event, hooks in wanted.items():
            settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": hooks})
        return {folder / self.agent.settings: _in_the_style_of(text, settings)}

    def remove(self, folder: Path) -> Files:
        text, settings = self._read(folder)
        if not any(self._own_hooks(settings)):
            return {}
        self._strip(settings)
        return {
            folder / self.agent.settings: _in_the_style_of(text, settings) if settings else None
        }

    def _strip(self, settings: dict[str, Any]) -> None:
        """Take out Flagpost's hooks, and each container that held nothing else."""
        hooks = settings.get("hooks", {})
        for event in self._seconds:
            for group in list(hooks.get(event, [])):
                if not any(map(_is_ours, group.get("hooks", []))):
                    continue
                group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]


def _in_the_style_of(old: str, settings: dict[str, Any]) -> bytes:
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")


HOOKS = {name: Hooks(name, agent, agent.title, agent.next_step) for name, agent in AGENTS.items()}
