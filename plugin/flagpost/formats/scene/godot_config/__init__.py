"""Godot's settings files, such as project.godot and .import: sections with their keys as fields."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from flagpost.base.task import Task
from flagpost.formats.format import FindAsset
from flagpost.formats.scene.godot_config.sections import Config
from flagpost.formats.scene.godot_config.writer import write

__all__ = ["pair", "problems", "read", "recognises", "write"]

_GAP = r"(?:[ \t\r]*+(?:;[^\n]*+)?\n)*+"
_BEGINNING = re.compile(
    rf"{_GAP}(?:config_version *+= *+\d|\[[\w./-]++\]{_GAP}[\w./-]++ *+= *+"
    r"""(?:["\[{]|[A-Z]\w*+\(|(?:true|false|null|-?[\d.]++)\r?\n))"""
)


def recognises(text: str) -> bool:
    """Return whether a text begins with a project's version, or a section with a Godot value."""
    return _BEGINNING.match(text) is not None


def read(text: str, find_asset: FindAsset, task: Task, like: Config | None = None) -> Config:
    return Config(text, task)


def pair(old: Config, new: Config, task: Task) -> Mapping[str, str]:
    return {key: key for key in new.objects if key in old.objects}


def problems(scene: Config) -> Collection[str]:
    """Return the keys that are set twice, as Godot would drop one of their values."""
    counts = Counter(
        f"{section.name}/{statement.name}"
        for section in scene.sections
        for statement in section.statements.values()
    )
    return [f"{name} would be set twice" for name, count in counts.items() if count > 1]
