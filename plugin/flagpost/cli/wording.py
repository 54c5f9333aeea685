"""How results read in a terminal, and their shape under --json."""

from collections import Counter
from datetime import UTC, datetime

from flagpost.api import BigFolder, EngineStatus
from flagpost.base.values import Change, Problem, Skipped


def short_id(identifier: str) -> str:
    """Return the start of an ID, which is enough to type."""
    return identifier[:8]


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(amount: int) -> str:
    """Return a number of bytes in decimal units, as in "1.5 MB"."""
    from rich.filesize import decimal

    return decimal(amount)


def local_time(moment: float) -> str:
    """Return a time in the local zone, to the minute."""
    return f"{datetime.fromtimestamp(moment, UTC).astimezone():%Y-%m-%d %H:%M}"


def timestamp(moment: float) -> str:
    """Return a time for --json: ISO 8601, in UTC."""
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")


def files_and_size(files: int, amount: int) -> str:
    """Return a number of files with their size, as in "3 files, 1.5 MB"."""
    return f"{count(files, 'file')}, {size(amount)}"


def folder_lines(folders: list[BigFolder]) -> list[str]:
    """Return a line for each folder, with its size."""
    lines = []
    for folder in folders:
        line = f"{size(folder.size):>9}  {folder.path}/"
        if folder.git_ignored:
            line += "  (Git ignores it)"
        if folder.excluded:
            line += "  (excluded)"
        lines.append(line)
    return lines


def path(change: Change) -> str:
    """Return a change's path, with "/" after a folder's."""
    return f"{change.path}/" if change.folder else change.path


def tally(changes: list[Change]) -> str:
    """Count changes by kind, as in "2 added, 1 modified"."""
    kinds = Counter(change.kind for change in changes)
    return ", ".join(f"{kinds[kind]:,} {kind}" for kind in sorted(kinds)) or "no changes"


def change_objects(changes: list[Change]) -> list[dict[str, str]]:
    """Return changes as --json gives them."""
    return [{"path": change.path, "kind": change.kind} for change in changes]


def skipped_objects(skipped: list[Skipped]) -> list[dict[str, str]]:
    """Return paths with their reasons, as --json gives them."""
    return [{"path": item.path, "reason": item.reason} for item in skipped]


def skipped_lines(skipped: list[Skipped]) -> list[str]:
    """Return a line for each path, with its reason."""
    return [f"{item.path}: {item.reason}" for item in skipped]


def section(title: str, items: list[str], limit: int | None = None) -> list[str]:
    """Return a titled, indented list, or nothing when there are no items."""
    lines = [f"  {item}" for item in items[:limit]]
    if len(lines) < len(items):
        lines.append(f"  and {len(items) - len(lines):,} more")
    return [f"{title}:", *lines] if items else []


def add_on_advice(engine: EngineStatus) -> str:
    """Return what is wrong with an engine's add-on and how to fix it, or ""."""
    return {
        "current": "",
        "outdated": f"the add-on is outdated; run: flagpost setup {engine.target}",
        "newer": "the add-on is from a newer Flagpost; upgrade Flagpost",
        "not loaded": f"the old add-on is still running; close {engine.name} and open it again",
    }[engine.add_on]


def problem_lines(problems: list[Problem]) -> list[str]:
    """Return a line for each problem, as a compiler prints one."""
    return [
        f"{each.path}:{each.line}: {each.text}" if each.line else f"{each.path}: {each.text}"
        for each in problems
    ]


def problem_objects(problems: list[Problem]) -> list[dict[str, object]]:
    """Return problems for --json."""
    return [{"path": each.path, "line": each.line, "text": each.text} for each in problems]
