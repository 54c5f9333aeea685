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
from flagpost.workspace import gaps, ignore_file, rules
from flagpost.workspace.roots import locate
from flagpost.workspace.walk import Walk

_SHOWN = 30
_NEARLY_ALL = 0.9


class FolderSize(NamedTuple):
    """The number and size of the files below a folder, and whether it is left out."""

    path: ProjectPath
    files: int
    size: int
    git_ignored: bool
    excluded: bool


class CoverageReport:
    """The size of what a snapshot would cover, and what it would leave out.

    It takes a walk that started with no cache, so that every covered file is among those to read.
    """

    def __init__(self, root: Path, walk: Walk, task: Task) -> None:
        self._root = root
        self._task = task
        self.files = len(walk.to_read)
        self.size = sum(file.size for file in walk.to_read)
        self._files: Counter[ProjectPath] = Counter()
        self._sizes: Counter[ProjectPath] = Counter()
        self._git_verdicts: dict[ProjectPath, tuple[rules.Scope, bool]] = {}
        for file in walk.to_read:
            self._files[file.folder] += 1
            self._sizes[file.folder] += file.size
        for folder in reversed(walk.folders):
            if folder:
                self._files[split(folder)[0]] += self._files[folder]
                self._sizes[split(folder)[0]] += self._sizes[folder]
        self._covered = [folder for folder in walk.folders if folder and self._sizes[folder]]
        recorded = rules.Rules(walk.layers)
        self.left_out = [
            Skipped(join(folder, name), self._why_left_out(recorded, folder, name))
            for folder, cache in sorted(walk.folders.items())
            for name, entry in sorted(cache.entries.items())
            if entry.kind == Kind.EXCLUDED
        ]
        self.left_out += self._links_out(walk)

    def _links_out(self, walk: Walk) -> list[Skipped]:
        """Return the links that lead outside the project, or into what it leaves out."""
        excluded = {each.path for each in self.left_out}
        links = [
            join(folder, name)
            for folder, cache in sorted(walk.folders.items())
            for name, entry in sorted(cache.entries.items())
            if entry.kind == Kind.LINK
        ]
        return gaps.links_to_uncovered(
            self._root, links, lambda path: excluded.isdisjoint([path, *ancestors(path)])
        )

    def _why_left_out(self, recorded: rules.Rules, folder: ProjectPath, name: str) -> str:
        asset = name.rpartition(".")[0]
        folders = [
            n for n in (name, asset) if n and disk.is_folder(locate(self._root, join(folder, n)))
        ]
        reason = recorded.scope(folder).why_excluded(folder, name, folders)
        if reason:
            return reason
        return "it is a virtual environment" if name in folders else "it is a special file"

    def biggest(self) -> list[FolderSize]:
        """Return the biggest covered folders and those that the user excluded, largest first.

        A folder that is nearly all of the one above is left off, unless Git tells them apart.
        """
        found: list[FolderSize] = []
        for path in sorted(self._covered, key=lambda path: (-self._sizes[path], path)):
            parent = split(path)[0]
            ignored = self._git_ignores(path)
            repeats = parent and self._sizes[path] > self._sizes[parent] * _NEARLY_ALL
            if not repeats or ignored != self._git_ignores(parent):
                found.append(FolderSize(path, self._files[path], self._sizes[path], ignored, False))
            if len(found) == _SHOWN:
                break
        lines = {pattern.rstrip() for pattern in ignore_file.patterns(self._root)}
        for path in (each.path for each in self.left_out):
            if ignore_file.literal(path) in lines:
                found.append(FolderSize(path, *self._measure(path), self._git_ignores(path), True))
        return sorted(found, key=lambda each: (-each.size, each.path))

    def _git_ignores(self, path: ProjectPath) -> bool:
        scope = rules.Scope()
        for level in reversed([path, *ancestors(path)]):
            if level not in self._git_verdicts:
                folder, name = split(level)
                scope = scope.with_layers(rules.git_layers(locate(self._root, folder), folder))
                self._git_verdicts[level] = scope, bool(scope.why_excluded(folder, name, [name]))
            scope, ignored = self._git_verdicts[level]
            if ignored:
                return True
        return False

    def _measure(self, path: ProjectPath) -> tuple[int, int]:
        """Return the number and size of the files below a folder that the walk did not enter."""
        count = size = 0
        folders = [locate(self._root, path)]
        while folders:
            self._task.advance(0)
            folder = folders.pop()
            with contextlib.suppress(OSError):  # what cannot be listed counts as empty
                for name, mode, stamp in disk.list_folder(folder):
                    if stat.S_ISDIR(mode):
                        folders.append(os.path.join(folder, name))
                    elif stat.S_ISREG(mode):
                        count += 1
                        size += stamp[0]
        return count, size
