"""Making a folder match a snapshot, by rewriting only what differs."""

import math
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct

from flagpost import disk
from flagpost.agents import ASSISTANTS
from flagpost.base.paths import ROOT, ProjectPath, join, split
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.errors import cause
from flagpost.setup.godot import disable_plugin
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace.engines import ENGINES, engine_folders
from flagpost.workspace.parallel import for_each
from flagpost.workspace.roots import locate
from flagpost.workspace.rules import USERS_CHOICE, Rules

Pieces: TypeAlias = Callable[[ProjectPath, Entry], Iterator[bytes]]  # yields a file's content

_CACHES = {
    "Godot": (".godot", ".import", ".mono"),
    "Unity": ("Library",),
    "Unreal": ("Intermediate", "DerivedDataCache"),
    "Defold": (".internal", "build"),
}
_HOOK_SETTINGS = {agent.hooks.settings for agent in ASSISTANTS.values() if agent.hooks}


class Index(Struct):
    """What was last written into a copy."""

    # Each file's digest and its stamp, by its path as bytes, since a name need not be Unicode.
    files: dict[bytes, tuple[bytes, disk.Stamp]] = {}
    modified: int = 0  # the time, in whole seconds, that the newest of them were given


class Checkout:
    """One update of a copy. Its engines' caches stay, and Flagpost's add-ons and hooks stay out."""

    def __init__(self, folder: Path, index: Index, pieces: Pieces, view: View, task: Task) -> None:
        self._folder, self._index, self._pieces = folder, index, pieces
        self._view, self._task = view, task
        self._to_write: list[tuple[ProjectPath, Entry]] = []
        self._written: dict[ProjectPath, dict[str, bytes]] = {}  # digests, by folder and name
        self._links: list[tuple[ProjectPath, Entry]] = []
        self._left_out = list(view.manifest.skipped)
        self._rules = Rules(view.manifest.rules)
        self._caches: set[ProjectPath] = set()
        self._omitted = set(_HOOK_SETTINGS)
        folders = engine_folders(view.manifest.rules)
        for engine in ENGINES:
            for base in folders.get(engine.name, ()):
                self._caches.update(join(base, name) for name in _CACHES.get(engine.name, ()))
                if engine.add_on:
                    self._omitted.add(join(base, engine.add_on))

    def run(self, project: Path) -> list[Skipped]:
        """Update the copy and its index, and return what it lacks of the project at that root."""
        known, self._index.files = self._index.files, {}
        # Engines tell a changed file by its whole second. Any later write has a fraction, too.
        self._index.modified = max(math.ceil(time.time()), self._index.modified + 1)
        self._task.begin("scanning")
        pending = [(ROOT, self._view.entry(ROOT))]
        while pending:
            pending += self._compare_folder(*pending.pop(), known)
        self._task.begin("copying", sum(entry.size for _, entry in self._to_write))
        try:
            for_each(self._to_write, self._write, threads=True)
        finally:
            self._index_written()
        self._make_links(project)
        return sorted(self._left_out, key=lambda each: each.path)

    def _compare_folder(
        self,
        folder: ProjectPath,
        parent: Entry | None,
        known: dict[bytes, tuple[bytes, disk.Stamp]],
    ) -> list[tuple[ProjectPath, Entry | None]]:
        """Remove what differs in a folder, note what is to be written, and return its folders."""
        wanted = {join(folder, name): entry for name, entry in self._view.children(parent).items()}
        kept = set()
        for name, mode, stamp in disk.list_folder(locate(self._folder, folder)):
            self._task.advance()
            path = join(folder, name)
            entry = None if path in self._omitted else wanted.get(path)
            is_folder = path in self._caches or (entry and entry.kind == Kind.FOLDER)
            if stat.S_ISDIR(mode) and is_folder:
                kept.add(path)
            elif entry and known.get(os.fsencode(path)) == (entry.digest, stamp):
                kept.add(path)
                self._index.files[os.fsencode(path)] = (entry.digest, stamp)
            else:
                disk.remove_tree(locate(self._folder, path))
        below: list[tuple[ProjectPath, Entry | None]] = []
        for path, entry in wanted.items():
            if path in self._omitted or path in self._caches:
                continue
            if entry.kind == Kind.FOLDER:
                if path not in kept:
                    disk.make_folder(locate(self._folder, path))
                below.append((path, entry))
            elif entry.kind == Kind.LINK:
                self._links.append((path, entry))
            elif entry.kind == Kind.FILE and path not in kept:
                self._to_write.append((path, entry))
            elif entry.kind == Kind.EXCLUDED:
                self._note_excluded(path)
        return below

    def _note_excluded(self, path: ProjectPath) -> None:
        """Note what the user excluded, as the game may need it. It may have been a folder."""
        folder, name = split(path)
        reason = self._rules.scope(folder).why_excluded(folder, name, [name])
        if reason and reason in USERS_CHOICE:
            self._left_out.append(Skipped(path, reason))

    def _content(self, path: ProjectPath, entry: Entry) -> Iterator[bytes]:
        for piece in self._pieces(path, entry):
            self._task.advance(len(piece))
            yield piece

    def _write(self, item: tuple[ProjectPath, Entry]) -> None:
        """Write a file. Nothing is synced, as a copy can be made again."""
        path, entry = item
        location = locate(self._folder, path)
        pieces: Iterable[bytes] = self._content(path, entry)
        if path.rpartition("/")[2] == "project.godot":
            pieces = [disable_plugin(b"".join(pieces))]
        with disk.create(location, entry.mode & 0o777 | 0o600) as file:
            for piece in pieces:
                disk.write(file, piece)
        disk.set_times(location, (self._index.modified, self._index.modified))
        folder, name = split(path)
        self._written.setdefault(folder, {})[name] = entry.digest

    def _index_written(self) -> None:
        """Stamp the written files by folder, since Windows lists a whole folder to find one."""
        for folder, digests in self._written.items():
            location = locate(self._folder, folder)
            for name, _, stamp in disk.list_some(location, set(digests), exact=False):
                self._index.files[os.fsencode(join(folder, name))] = (digests[name], stamp)

    def _make_links(self, project: Path) -> None:
        """Make the links that lead to somewhere in the copy."""
        made = []
        for path, entry in self._links:
            target = os.fsdecode(entry.target)
            absolute = Path(target.removeprefix("\\\\?\\"))
            if absolute.is_relative_to(project):
                target = str(self._folder / absolute.relative_to(project))
            try:
                disk.make_link(locate(self._folder, path), target, entry.mode)
                made.append(path)
            except OSError as error:
                self._left_out.append(Skipped(path, cause(error)))
        # Only now, as one link may lead through another.
        inside = os.path.realpath(self._folder)
        for path in made:
            if not Path(os.path.realpath(self._folder / path)).is_relative_to(inside):
                disk.remove(locate(self._folder, path))
                self._left_out.append(Skipped(path, "it is a link that leads out of the project"))
