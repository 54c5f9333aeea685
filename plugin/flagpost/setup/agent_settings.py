"""An assistant's own settings: which files hold them, and which of them switch hooks off."""

import contextlib
import json
import os
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flagpost.base.paths import ProjectPath

# The files in a project that say what an assistant may do and run, each with that assistant.
FILES: dict[ProjectPath, str] = {
    ".claude/settings.json": "claude",
    ".claude/settings.local.json": "claude",
    ".mcp.json": "claude",
    ".codex/config.toml": "codex",
    ".codex/hooks.json": "codex",
    ".gemini/settings.json": "gemini",
    ".cursor/hooks.json": "cursor",
    ".github/hooks/flagpost.json": "copilot",
    "opencode.json": "opencode",
    "opencode.jsonc": "opencode",
}
UNPARSED = "text that cannot be parsed"

_CLAUDE_POLICY = {
    "win32": "C:/Program Files/ClaudeCode/managed-settings.json",
    "darwin": "/Library/Application Support/ClaudeCode/managed-settings.json",
}.get(sys.platform, "/etc/claude-code/managed-settings.json")


def parse(name: str, data: bytes) -> dict[str, Any]:
    """Return the settings in a JSON or TOML file. Any other text is the value of UNPARSED."""
    if not data.strip():
        return {}
    with contextlib.suppress(ValueError, RecursionError):  # it is broken, or has comments
        is_toml = name.endswith(".toml")
        settings = tomllib.loads(data.decode("utf-8-sig")) if is_toml else json.loads(data)
        if isinstance(settings, dict):
            return settings
    return {UNPARSED: data.decode(errors="replace")}


def read(file: Path) -> dict[str, Any]:
    """Return the settings in a file, which are none if it cannot be read."""
    with contextlib.suppress(OSError):  # the assistant cannot read it either
        if file.is_file():
            return parse(file.name, file.read_bytes())
    return {}


def _values(key: str, files: list[Path]) -> Iterator[tuple[Path, Any]]:
    """Yield each of these files that sets a dotted key, with the value."""
    for file in files:
        value: Any = read(file)
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if value is not None:
            yield file, value


def _switch(key: str, off: bool, files: list[Path]) -> str | None:
    """Name the setting if its value is `off` in the first of these files that has it."""
    file, value = next(_values(key, files), (None, None))
    return f"{key} is {str(off).lower()} in {file}" if value is off else None


def _user_folder(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / name)


def why_hooks_are_off(agent: str, root: Path, commands: list[str]) -> str | None:
    """Name the setting that keeps an assistant from running these hook commands, if any does."""
    if agent == "claude":
        policy = Path(_CLAUDE_POLICY)
        project = [root / ".claude/settings.local.json", root / ".claude/settings.json"]
        user = _user_folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
        return _switch("allowManagedHooksOnly", True, [policy]) or _switch(
            "disableAllHooks", True, [policy, *project, user]
        )
    if agent == "codex":
        files = [root / ".codex/config.toml", _user_folder("CODEX_HOME", ".codex") / "config.toml"]
        return _switch("features.hooks", False, files) or _switch(
            "features.codex_hooks", False, files
        )
    if agent == "copilot":
        user = _user_folder("COPILOT_HOME", ".copilot") / "settings.json"
        return _switch("disableAllHooks", True, [user])
    if agent != "gemini":
        return None
    files = [root / ".gemini/settings.json", Path.home() / ".gemini/settings.json"]
    for file, names in _values("hooksConfig.disabled", files):
        if isinstance(names, list) and any(command in names for command in commands):
            return f"hooksConfig.disabled lists them in {file}"
    return _switch("hooksConfig.enabled", False, files)
