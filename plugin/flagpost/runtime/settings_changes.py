"""Naming a turn's or a restore's changes to an assistant's own settings."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Any, TypeAlias

from flagpost.agents import ASSISTANTS
from flagpost.base import codec
from flagpost.base.paths import ProjectPath, name_list
from flagpost.errors import Damaged
from flagpost.runtime.open_project import OpenProject
from flagpost.runtime.writer import Writer
from flagpost.setup import agent_settings
from flagpost.setup.targets import HOOKS
from flagpost.store import files
from flagpost.store.packs import digest_of
from flagpost.store.trees import Kind
from flagpost.workspace.plan import Plan

# A hash for each top-level key. The values may be secrets, in a file that snapshots leave out.
Digests: TypeAlias = dict[str, str]

_AT_PROMPT = "assistant settings"


def _digests(path: ProjectPath, settings: dict[str, Any]) -> Digests:
    """Hash a file's settings apart from Flagpost's hooks, whose loss is told as a lapse."""
    if hooks := HOOKS.get(agent_settings.FILES[path]):
        hooks.strip(settings)
    return {
        key: digest_of(json.dumps(value, sort_keys=True, default=str).encode()).hex()[:16]
        for key, value in settings.items()
        if value != {}
    }


def _on_disk(root: Path) -> dict[ProjectPath, Digests]:
    found = {path: agent_settings.read(root / path) for path in agent_settings.FILES}
    return {path: _digests(path, settings) for path, settings in found.items() if settings}


def _describe(path: ProjectPath, old: Digests, new: Digests) -> str | None:
    """Name the assistant, the file and the keys that differ, if any do."""
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    title = ASSISTANTS[agent_settings.FILES[path]].title
    return f"{title}'s own settings in {path} ({name_list(keys, 5)})" if keys else None


def _at_prompt(writer: Writer) -> dict[ProjectPath, Digests] | None:
    stored = writer.catalog.get(_AT_PROMPT)
    return codec.loads_or(stored, dict[str, Digests], {}) if stored else None


def note_before_turn(writer: Writer) -> None:
    """Remember the settings as a turn begins. It reads the disk, as they may not be covered."""
    if (now := _on_disk(writer.root)) != _at_prompt(writer):
        writer.catalog.set(_AT_PROMPT, codec.dumps(now))


def of_turn(writer: Writer) -> list[str]:
    """Return a sentence for each settings file that has changed since the turn began."""
    if (old := _at_prompt(writer)) is None:
        return []
    new = _on_disk(writer.root)
    changed = (_describe(path, old.get(path, {}), new.get(path, {})) for path in old | new)
    return [
        f"{what} changed since the prompt. They decide what it may do, so check that you meant it."
        for what in changed
        if what
    ]


def of_restore(project: OpenProject, plan: Plan, merged: Container[ProjectPath]) -> list[str]:
    """Return a warning for each settings file in which a restore would change a setting."""
    warnings = []
    for step in plan.steps:
        if step.path not in agent_settings.FILES:
            continue
        if step.path in merged:  # a dry run has not stored the result
            warnings.append(f"The restore changes an assistant's own settings in {step.path}.")
            continue
        data = b""
        if step.after and step.after.kind == Kind.FILE:
            try:
                data = b"".join(files.content(project.store.packs, step.after))
            except Damaged:  # the restore itself reports damage
                continue
        old = _digests(step.path, agent_settings.read(project.root / step.path))
        new = _digests(step.path, agent_settings.parse(step.path, data))
        if what := _describe(step.path, old, new):
            warnings.append(f"The restore changes {what}. Check them before the next prompt.")
    return warnings
