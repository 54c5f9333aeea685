"""How much a snapshot would cover, and where the bulk is, from the folders' listings alone."""

import contextlib
import os
import stat
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from flagpost import disk
from flagpost.base.paths import ProjectPath, ancestors, join, split
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.store.trees import Kind
from flagpost.workspace import ignore_file, rules
from flagpost.workspace.roots import locate
from flagpost.workspace.walk import Walk

_SHOWN = 30
_NEARLY_ALL = 0.9


class FolderSize(NamedTuple):
    path: ProjectPath
    files: int
    size: int
    git_ignored: bool
    excluded: bool


class CoverageReport:
    """Takes a walk that knew nothing beforehand, so that every covered file is still unread."""

    def __init__(self, root: Path, walk: Walk, task: Task) -> None:
        self._root = root
        self._task = task
        self.files, self.size = len(walk.unread), sum(file.size for file in walk.unread)
        self._files: Counter[ProjectPath] = Counter()
        self._sizes: Counter[ProjectPath] = Counter()
        for file in walk.unread:
            self._files[file.folder] += 1
            self._sizes[file.folder] += file.size
        for folder in reversed(walk.folders):
            if folder:
                self._files[split(folder)[0]] += self._files[folder]
                self._sizes[split(folder)[0]] += self._sizes[folder]
        self._covered = [folder for folder in walk.folders if folder and self._sizes[folder]]
        recorded = rules.Rules(walk.layers)
        self.left_out = [
            Skipped(join(folder, name), self._reason(recorded, folder, name))
            for folder, known in sorted(walk.folders.items())
            for name, entry in sorted(known.entries.items())
            if entry.kind == Kind.EXCLUDED
        ]

    def _reason(self, recorded: rules.Rules, folder: ProjectPath, name: str) -> str:
        asset = name.rpartition(".")[0]
        kin = [
            n for n in (name, asset) if n and disk.is_folder(locate(self._root, join(folder, n)))
        ]
        reason = recorded.scope(folder).why_excluded(folder, name, kin)
        return reason or ("it is a virtual environment" if name in kin else "it is a special file")

    def biggest(self) -> list[FolderSize]:
        """A folder that is nearly all of the one above is left off, unless Git tells them apart."""
        found: list[FolderSize] = []
        for path in sorted(self._covered, key=lambda path: (-self._sizes[path], path)):
            above, ignored = split(path)[0], self._git_ignores(path)
            repeats = above and self._sizes[path] > self._sizes[above] * _NEARLY_ALL
            if not repeats or ignored != self._git_ignores(above):
                found.append(FolderSize(path, self._files[path], self._sizes[path], ignored, False))
            if len(found) == _SHOWN:
                break
        lines = {pattern.rstrip() for pattern in ignore_file.patterns(self._root)}
        for path in (each.path for each in self.left_out):
            if ignore_file.literal(path) in lines:
                found.append(FolderSize(path, *self._total(path), self._git_ignores(path), True))
        return sorted(found, key=lambda bulk: (-bulk.size, bulk.path))

    def _git_ignores(self, path: ProjectPath) -> bool:
        scope = rules.Scope()
        for inner in reversed([path, *ancestors(path)]):
            folder, name = split(inner)
            scope = scope.plus(rules.git_layers(locate(self._root, folder), folder))
            if scope.why_excluded(folder, name, [name]):
                return True
        return False

    def _total(self, path: ProjectPath) -> tuple[int, int]:
        count, size, folders = 0, 0, [locate(self._root, path)]
        while folders:
            self._task.advance(0)
            with contextlib.suppress(OSError):
                for name, mode, stamp in disk.list_folder(folder := folders.pop()):
                    if stat.S_ISDIR(mode):
                        folders.append(os.path.join(folder, name))
                    elif stat.S_ISREG(mode):
                        count, size = count + 1, size + stamp[0]
        return count, size
