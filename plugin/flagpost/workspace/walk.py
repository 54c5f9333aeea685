"""Listing the project's folders, all or only the changed, and deciding which files to read."""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flagpost import disk
from flagpost.base.paths import OWN_FOLDER, ROOT, SIDECARS, ProjectPath, join, split
from flagpost.base.task import Task
from flagpost.base.values import Skipped
from flagpost.errors import FlagpostError, cause
from flagpost.store.trees import Entry, Kind, Layer
from flagpost.workspace import reading, rules
from flagpost.workspace.folder_cache import FolderCache
from flagpost.workspace.roots import locate

MAX_DEPTH = 200
EXCLUDED, SKIPPED = Entry(Kind.EXCLUDED), Entry(Kind.SKIPPED)
_NOTHING_KNOWN = FolderCache()
_NO_NAMES: frozenset[str] = frozenset()


class Unread(NamedTuple):
    folder: ProjectPath
    name: str
    mode: int
    size: int


@dataclass
class Walk:
    """After `run`, `folders` lacks only the `unread` files' entries and what is summed upward."""

    root: Path
    task: Task
    gitignore: bool
    dirty: Iterable[ProjectPath] = ()  # read again, whatever their metadata says
    storing: bool = False  # also go to the folders that a look has left unstored
    watch: Callable[[str, ProjectPath], None] | None = None  # told before a folder is listed

    # Those that were visited, each before the ones inside it, and what was known of them.
    folders: dict[ProjectPath, FolderCache] = field(default_factory=dict)
    before: dict[ProjectPath, FolderCache] = field(default_factory=dict)
    unread: list[Unread] = field(default_factory=list)
    # For a folder that was not listed whole, the names that were looked at.
    touched: dict[ProjectPath, set[str]] = field(default_factory=dict)
    linked: bool = False  # a file that changed has another hard link

    def __post_init__(self) -> None:
        self._dirty: dict[ProjectPath, set[str]] = {}
        self._on_the_way: dict[ProjectPath, set[str]] = {}
        for path in self.dirty:
            folder, name = split(path)
            self._dirty.setdefault(folder, set()).add(name)
            while folder:
                folder, name = split(folder)
                self._on_the_way.setdefault(folder, set()).add(name)

    @property
    def layers(self) -> list[Layer]:
        return [layer for known in self.folders.values() for layer in known.layers]

    @property
    def skipped(self) -> list[Skipped]:
        return [skip for known in self.folders.values() for skip in known.skipped]

    def run(
        self, layers: list[Layer], known: FolderCache = _NOTHING_KNOWN, *, deep: bool = True
    ) -> None:
        """Unless it is `deep`, whatever is not doubted is taken to be as it was known."""
        self.task.begin("scanning")
        try:
            self._visit(ROOT, known, rules.Scope().plus(layers), deep)
        except OSError as error:
            raise FlagpostError(f"{self.root} cannot be read: {cause(error)}.") from error
        self.folders[ROOT].layers[:0] = layers

    def fail(self, folder: ProjectPath, name: str, error: OSError) -> None:
        """A name that has vanished is absent. Any other failure skips it."""
        known = self.folders[folder]
        known.stamps.pop(name, None)
        if isinstance(error, FileNotFoundError) and not disk.exists(self.location(folder, name)):
            known.entries.pop(name, None)
        else:
            known.entries[name] = SKIPPED
            known.unread.add(name)
            known.skipped.append(Skipped(join(folder, name), cause(error)))

    def location(self, folder: ProjectPath, name: str) -> str:
        return locate(self.root, join(folder, name))

    def is_dirty(self, folder: ProjectPath, name: str) -> bool:
        return name in self._dirty.get(folder, _NO_NAMES)

    def _suspects(self, folder: ProjectPath, old: FolderCache) -> set[str]:
        """The names that may have changed in a folder that is otherwise as it was."""
        dirty = self._dirty.get(folder, _NO_NAMES)
        names = {*dirty, *self._on_the_way.get(folder, ()), *old.unread}
        names.update(old.entries.keys() & {name + end for name in dirty for end in SIDECARS})
        if old.always_rescan or (self.storing and not old.stored):
            names.update(name for name, child in old.inner.items() if self._is_due(child))
        return names

    def _is_due(self, known: FolderCache) -> bool:
        return known.always_rescan or (self.storing and not known.stored)

    def _visit(
        self, folder: ProjectPath, old: FolderCache, outer: rules.Scope, deep: bool
    ) -> FolderCache | None:
        """None for a virtual environment, which only its content gives away."""
        if folder.count("/") >= MAX_DEPTH:
            raise OSError(errno.ELOOP, f"it is more than {MAX_DEPTH} folders deep")
        location, trusted = locate(self.root, folder), time.time_ns() - reading.MARGIN_NS
        if deep and self.watch:
            self.watch(location, folder)
        if deep or old.shared:
            listing, new = disk.list_folder(location), FolderCache(shared=old.shared)
            self.touched.pop(folder, None)
        else:
            suspects = self.touched[folder] = self._suspects(folder, old)
            listing = disk.list_some(location, suspects, exact=not suspects <= old.entries.keys())
            new = FolderCache(old.entries.copy(), old.stamps.copy(), old.inner.copy())
            for name in suspects:
                for table in (new.entries, new.stamps, new.inner):
                    table.pop(name, None)
        self.task.advance(len(listing))

        names = {name for name, _, _ in listing}.union(new.entries)
        if folder and "pyvenv.cfg" in names and not outer.brings_back(folder):
            return None
        new.layers = rules.folder_layers(location, folder, names)
        if self.gitignore and rules.GITIGNORE in names:
            new.layers += rules.git_layers(location, folder)
        scope = outer.plus(new.layers)
        if not deep and scope.key != old.scope:
            return self._visit(folder, old, outer, deep=True)
        new.scope, self.folders[folder], self.before[folder] = scope.key, new, old

        dirty, same_rules = self._dirty.get(folder, _NO_NAMES), old.scope == scope.key
        entries, stamps, old_stamps = new.entries, new.stamps, old.stamps
        folders = _Folders(location, listing)
        for name, mode, stamp in listing:
            entry = old.entries[name] if old_stamps.get(name) == stamp else None
            unchanged = entry and entry.mode | stat.S_IFREG == mode and name not in dirty
            if entry and unchanged and same_rules:
                entries[name], stamps[name] = entry, old_stamps[name]
            elif not folder and name.lower() == OWN_FOLDER:
                continue
            elif scope.why_excluded(folder, name, folders):
                entries[name] = EXCLUDED
            elif entry and unchanged:
                entries[name], stamps[name] = entry, stamp
            elif stat.S_ISREG(mode):
                self.unread.append(Unread(folder, name, stat.S_IMODE(mode), stamp[0]))
                if -(2**63) < stamp[1] < trusted and stamp[2] < trusted:
                    stamps[name] = stamp
            else:
                try:
                    entries[name] = self._other(folder, name, mode, scope, deep or name in dirty)
                except OSError as error:
                    self.fail(folder, name, error)
        return new

    def _other(
        self, folder: ProjectPath, name: str, mode: int, scope: rules.Scope, deep: bool
    ) -> Entry:
        if stat.S_ISLNK(mode):
            return reading.read_link(self.location(folder, name))
        if not stat.S_ISDIR(mode):
            return EXCLUDED
        old = child = self.before[folder].inner.get(name)
        if deep or not old or self._is_due(old) or name in self._on_the_way.get(folder, ()):
            child = self._visit(join(folder, name), old or _NOTHING_KNOWN, scope, deep or not old)
        if child is None:
            return EXCLUDED
        self.folders[folder].inner[name] = child
        return Entry(Kind.FOLDER, stat.S_IMODE(mode))


class _Folders:
    """Which names in a folder are folders. A sidecar's asset may not be among those listed."""

    def __init__(self, location: str, listing: list[disk.Listed]) -> None:
        self._location, self._listing = location, listing
        self._modes: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        self._modes = self._modes or {name: mode for name, mode, _ in self._listing}
        if name in self._modes:
            return stat.S_ISDIR(self._modes[str(name)])
        return disk.is_folder(os.path.join(self._location, str(name)))
