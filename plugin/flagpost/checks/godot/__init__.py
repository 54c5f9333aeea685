"""Godot's rules."""

import re
from collections.abc import Iterator

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Problem
from flagpost.checks.files import Facts, Files


def _conflict_line(data: bytes, task: Task) -> int:
    found = re.search(rb"(?m)^<{7} ", data)
    return data.count(b"\n", 0, found.start()) + 1 if found else 0


_CONFLICT = Facts("godot conflict", int, _conflict_line)


def problems(files: Files, folder: ProjectPath) -> Iterator[Problem]:
    """Yield the problems of the Godot project in a folder."""
    for path, entry in files.view.walk(folder):
        if path.endswith(".tscn") and (line := files.facts(_CONFLICT, path, entry)):
            yield Problem(path, line, "The scene holds the markers of a merge conflict.")
