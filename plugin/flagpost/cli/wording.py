"""How results read in a terminal, and their shape under --json."""

import os
import shlex
from collections import Counter
from datetime import UTC, datetime

from flagpost.api import BigFolder, EngineStatus
from flagpost.base.values import Change, Skipped


def short(identifier: str) -> str:
    return identifier[:8]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(amount: int) -> str:
    from rich.filesize import decimal

    return decimal(amount)


def when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC).astimezone():%Y-%m-%d %H:%M}"


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def bulk(files: int, amount: int) -> str:
    return f"{count(files, 'file')}, {size(amount)}"


def argument(text: str) -> str:
    """A path as it must be typed. Double quotes are what cmd and PowerShell have in common."""
    return f'"{text}"' if os.name == "nt" else shlex.quote(text)


def folder_lines(folders: list[BigFolder]) -> list[str]:
    return [
        f"{size(folder.size):>9}  {folder.path}/"
        + "  (Git ignores it)" * folder.git_ignored
        + "  (excluded)" * folder.excluded
        for folder in folders
    ]


def path(change: Change) -> str:
    return change.path + "/" * change.folder


def tally(changes: list[Change]) -> str:
    kinds = Counter(change.kind for change in changes)
    return ", ".join(f"{kinds[kind]:,} {kind}" for kind in sorted(kinds)) or "no changes"


def change_objects(changes: list[Change]) -> list[dict[str, str]]:
    return [{"path": change.path, "kind": change.kind} for change in changes]


def skipped_objects(skipped: list[Skipped]) -> list[dict[str, str]]:
    return [{"path": item.path, "reason": item.reason} for item in skipped]


def skipped_lines(skipped: list[Skipped]) -> list[str]:
    return [f"{item.path}: {item.reason}" for item in skipped]


def section(title: str, items: list[str], limit: int | None = None) -> list[str]:
    """A titled, indented list, or nothing when there are no items."""
    lines = [f"  {item}" for item in items[:limit]]
    if len(lines) < len(items):
        lines.append(f"  and {len(items) - len(lines):,} more")
    return [f"{title}:", *lines] if items else []


def add_on_advice(engine: EngineStatus) -> str:
    """What is wrong with an engine's add-on and how to fix it, or nothing."""
    return {
        "current": "",
        "outdated": f"the add-on is outdated; run: flagpost setup {engine.target}",
        "newer": "the add-on is from a newer Flagpost; upgrade Flagpost",
        "not loaded": f"the old add-on is still running; close {engine.name} and open it again",
    }[engine.add_on]
