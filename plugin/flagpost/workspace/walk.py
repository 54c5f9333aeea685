"""Listing the project's folders, all or only the changed, and deciding which files to read."""

import errno
import os
import stat
import time
from collections.abc import Callable, Container, Iterable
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
from flagpost.workspace.litter import is_litter
from flagpost.workspace.roots import locate

MAX_DEPTH = 200
EXCLUDED, SKIPPED = Entry(Kind.EXCLUDED), Entry(Kind.SKIPPED)
_EMPTY_CACHE = FolderCache()
_NO_NAMES: frozenset[str] = frozenset()


class PendingFile(NamedTuple):
    """A file that a walk has listed, and whose content has yet to be read."""

    folder: ProjectPath
    name: str
    mode: int
    size: int


@dataclass
class Walk:
    """One pass over the project's folders, which lists them and reads no file's content.

    After `run`, `folders` lacks only the entries of the files `to_read` and what is summed upward.
    """

    root: Path
    task: Task
    gitignore: bool
    dirty: Iterable[ProjectPath] = ()  # read again, whatever their metadata says
    storing: bool = False  # also go to the folders whose files were only hashed
    watch: Callable[[str, ProjectPath], None] | None = None  # called before a folder is listed
    generation: int | None = None  # the store's, if unchanged folders may keep their caches

    # Those that were visited, each before the ones inside it, and their earlier caches.
    folders: dict[ProjectPath, FolderCache] = field(default_factory=dict)
    before: dict[ProjectPath, FolderCache] = field(default_factory=dict)
    to_read: list[PendingFile] = field(default_factory=list)
    # For a folder whose other entries were carried over, the names that were examined.
    examined: dict[ProjectPath, set[str]] = field(default_factory=dict)
    hard_link_changed: bool = False  # a file that changed has another hard link

    def __post_init__(self) -> None:
        # By folder: its dirty names, and its subfolders that have a dirty path below them.
        self._dirty: dict[ProjectPath, set[str]] = {}
        self._toward_dirty: dict[ProjectPath, set[str]] = {}
        for path in self.dirty:
            folder, name = split(path)
            self._dirty.setdefault(folder, set()).add(name)
            while folder:
                folder, name = split(folder)
                self._toward_dirty.setdefault(folder, set()).add(name)

    @property
    def layers(self) -> list[Layer]:
        return [layer for cache in self.folders.values() for layer in cache.layers]

    @property
    def skipped(self) -> list[Skipped]:
        return [skip for cache in self.folders.values() for skip in cache.skipped]

    def run(
        self, layers: list[Layer], cache: FolderCache = _EMPTY_CACHE, *, deep: bool = True
    ) -> None:
        """Walk from the root. Unless `deep`, whatever is not dirty is taken from the cache."""
        self.task.begin("scanning")
        try:
            self._visit(ROOT, cache, rules.Scope().with_layers(layers), deep)
        except OSError as error:
            raise FlagpostError(f"{self.root} cannot be read: {cause(error)}.") from error
        self.folders[ROOT].layers[:0] = layers

    def fail(self, folder: ProjectPath, name: str, error: OSError) -> None:
        """Record that a name could not be read: absent if it has vanished, and else skipped."""
        cache = self.folders[folder]
        cache.stamps.pop(name, None)
        if isinstance(error, FileNotFoundError) and not disk.exists(self.location(folder, name)):
            cache.entries.pop(name, None)
        else:
            cache.entries[name] = SKIPPED
            cache.unreadable.add(name)
            if not is_litter(join(folder, name)):
                cache.skipped.append(Skipped(join(folder, name), cause(error)))

    def location(self, folder: ProjectPath, name: str) -> str:
        return locate(self.root, join(folder, name))

    def is_dirty(self, folder: ProjectPath, name: str) -> bool:
        return name in self._dirty.get(folder, _NO_NAMES)

    def _names_to_examine(self, folder: ProjectPath, old: FolderCache) -> set[str]:
        """Return the names that may have changed in a folder that is otherwise as it was."""
        dirty = self._dirty.get(folder, _NO_NAMES)
        names = {*dirty, *self._toward_dirty.get(folder, ()), *old.unreadable}
        names.update(old.entries.keys() & {name + end for name in dirty for end in SIDECARS})
        if old.always_rescan or (self.storing and not old.stored):
            names.update(name for name, child in old.children.items() if self._needs_visit(child))
        return names

    def _needs_visit(self, cache: FolderCache) -> bool:
        return cache.always_rescan or (self.storing and not cache.stored)

    def _list(
        self, folder: ProjectPath, location: str, old: FolderCache, deep: bool
    ) -> tuple[list[disk.Listed], FolderCache]:
        """List the names that need examining, and start a new cache that holds all the others."""
        if deep or old.has_hard_links:
            listing = disk.list_folder(location)
            self.examined.pop(folder, None)
            return listing, FolderCache(has_hard_links=old.has_hard_links)
        names = self.examined[folder] = self._names_to_examine(folder, old)
        listing = disk.list_some(location, names, exact=not names <= old.entries.keys())
        new = FolderCache()
        new.carry_over(old, names)
        return listing, new

    def _can_keep(self, old: FolderCache) -> bool:
        """Return whether a cache needs no work, if its folder holds only its unchanged files."""
        return old.stored and old.generation == self.generation and not old.has_hard_links

    def _visit(
        self, folder: ProjectPath, old: FolderCache, outer: rules.Scope, deep: bool
    ) -> FolderCache | None:
        """Return a folder's new cache, after visiting the folders inside it that need it.

        Returns None for a folder that holds a virtual environment and nothing else.
        """
        if folder.count("/") >= MAX_DEPTH:
            raise OSError(errno.ELOOP, f"it is more than {MAX_DEPTH} folders deep")
        location = locate(self.root, folder)
        trusted_before = time.time_ns() - reading.MARGIN_NS
        if deep and self.watch:
            self.watch(location, folder)
        listing, new = self._list(folder, location, old, deep)
        self.task.advance(len(listing))

        names = {name for name, _, _ in listing}.union(new.entries)
        new.layers = rules.folder_layers(location, folder, names)
        if folder and rules.VENV_MARKER in names and not outer.brings_back(folder):
            if all(map(is_litter, names - rules.VENV_NAMES)):
                return None
            new.layers.append(rules.venv_layer(folder))
        if self.gitignore and rules.GITIGNORE in names:
            new.layers += rules.git_layers(location, folder)
        scope = outer.with_layers(new.layers)
        if not deep and scope.key != old.scope:
            return self._visit(folder, old, outer, deep=True)

        dirty = self._dirty.get(folder, _NO_NAMES)
        same_rules = old.scope == scope.key
        folders = _FolderNames(location, listing)
        if same_rules and folder not in self.examined:
            listing = _without_unchanged(listing, old, dirty)
            is_same = not listing and len(names) == len(old.entries)
            if is_same and folder and not new.layers and self._can_keep(old):
                return old
            self.examined[folder] = {name for name, _, _ in listing} | (old.entries.keys() - names)
            new.carry_over(old, self.examined[folder])
        new.scope = scope.key
        self.folders[folder] = new
        self.before[folder] = old

        entries, stamps, old_stamps = new.entries, new.stamps, old.stamps
        for name, mode, stamp in listing:
            entry = old.entries[name] if old_stamps.get(name) == stamp else None
            unchanged = entry and entry.mode | stat.S_IFREG == mode and name not in dirty
            if entry and unchanged and same_rules:
                entries[name], stamps[name] = entry, old_stamps[name]
            elif not folder and name.lower() == OWN_FOLDER:
                continue
            elif not (same_rules and _was_covered(old, name, mode)) and scope.why_excluded(
                folder, name, folders
            ):
                entries[name] = EXCLUDED
            elif entry and unchanged:
                entries[name], stamps[name] = entry, stamp
            elif stat.S_ISREG(mode):
                self.to_read.append(PendingFile(folder, name, stat.S_IMODE(mode), stamp[0]))
                # A file written a moment ago could change again and keep its stamp.
                if -(2**63) < stamp[1] < trusted_before and stamp[2] < trusted_before:
                    stamps[name] = stamp
            else:
                try:
                    entries[name] = self._non_file_entry(
                        folder, name, mode, scope, deep or name in dirty
                    )
                except OSError as error:
                    self.fail(folder, name, error)
        return new

    def _non_file_entry(
        self, folder: ProjectPath, name: str, mode: int, scope: rules.Scope, deep: bool
    ) -> Entry:
        """Return the entry of a link, a special file or a folder, which is visited if need be."""
        if stat.S_ISLNK(mode):
            return reading.read_link(self.location(folder, name))
        if not stat.S_ISDIR(mode):
            return EXCLUDED
        old = child = self.before[folder].children.get(name)
        if deep or not old or self._needs_visit(old) or name in self._toward_dirty.get(folder, ()):
            child = self._visit(join(folder, name), old or _EMPTY_CACHE, scope, deep or not old)
        if child is None:
            return EXCLUDED
        self.folders[folder].children[name] = child
        return Entry(Kind.FOLDER, stat.S_IMODE(mode))


def _without_unchanged(
    listing: list[disk.Listed], old: FolderCache, dirty: Container[str]
) -> list[disk.Listed]:
    """Return a listing without the files that are as the last scan saw them."""
    stamp_of, entries, regular = old.stamps.get, old.entries, stat.S_IFREG
    return [
        (name, mode, stamp)
        for name, mode, stamp in listing
        if stamp_of(name) != stamp or entries[name].mode | regular != mode or name in dirty
    ]


def _was_covered(old: FolderCache, name: str, mode: int) -> bool:
    """Return whether the last scan covered this name as the kind of thing that it is now.

    A sidecar is never taken on trust, as its verdict follows its asset's.
    """
    if stat.S_ISDIR(mode):
        return name in old.children
    entry = old.entries.get(name)
    return entry is not None and entry.kind == Kind.FILE and not name.endswith(SIDECARS)


class _FolderNames:
    """Which names in a folder are folders. A sidecar's asset may not be among those listed."""

    def __init__(self, location: str, listing: list[disk.Listed]) -> None:
        self._location, self._listing = location, listing
        self._modes: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        self._modes = self._modes or {name: mode for name, mode, _ in self._listing}
        if name in self._modes:
            return stat.S_ISDIR(self._modes[str(name)])
        return disk.is_folder(os.path.join(self._location, str(name)))
