"""The project folder as a tree: stored for a snapshot, or only hashed for a look."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, join
from flagpost.base.task import Task
from flagpost.machine import home
from flagpost.machine.preferences import Preferences
from flagpost.store import files
from flagpost.store.packer import Packer
from flagpost.store.packs import digest_of
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, Layer, Manifest, View, encode_tree
from flagpost.workspace import reading, rules
from flagpost.workspace.dirty_paths import DirtyPaths
from flagpost.workspace.folder_cache import CacheTable, FolderCache
from flagpost.workspace.parallel import for_each
from flagpost.workspace.walk import EXCLUDED, Unread, Walk

# Below this average size, a file is mostly Python, and threads only fight over the GIL.
_WORTH_A_THREAD = 8 * 1024


class Scanner:
    def __init__(
        self,
        root: Path,
        store: Store,
        preferences: Callable[[], Preferences],
        dirty_paths: DirtyPaths,
    ) -> None:
        self._root = root
        self._store = store
        self._preferences = preferences
        self._dirty_paths = dirty_paths
        self._lock = threading.Lock()
        self._rows = CacheTable(store.catalog)
        self._rows_mislead = False
        self.cache: FolderCache | None = None  # replaced whole by each scan
        dirty_paths.mark_all_dirty()

    def mark_dirty(self, path: ProjectPath) -> None:
        """Read this file at the next scan, whatever its metadata says. Never waits."""
        self._dirty_paths.add(path)

    def ignores(self, path: ProjectPath) -> bool:
        """Whether this lies inside a folder that is left out. Never waits."""
        known = None if self._lock.locked() else self.cache  # a scan may be about to cover it
        *folders, name = path.split("/")
        for depth, folder in enumerate(folders, 1):
            if known and known.entries.get(folder) == EXCLUDED:
                return (depth, name) != (len(folders), "pyvenv.cfg")
            known = known and known.inner.get(folder)
        return False

    def list_only(self, task: Task) -> Walk:
        """The folders' listings, with no file read and nothing remembered."""
        layers, gitignore = self._rules()
        walk = Walk(self._root, task, gitignore)
        walk.run(layers)
        return walk

    def current_view(self, task: Task, *, thorough: bool = False) -> View:
        """The disk as it is now. Stores nothing, and needs no lock on the project."""
        with self._walking(task, thorough, storing=False) as (walk, deep):
            self._read(walk, digest_of, task)
            for path, new in walk.folders.items():
                old = walk.before[path]
                new.generation, new.unstored = old.generation, old.unstored & new.entries.keys()
            for file in walk.unread:
                walk.folders[file.folder].unstored.add(file.name)
            view = self._finish(walk, None)
        return self.current_view(task) if walk.linked and not deep else view

    def snapshot(self, packer: Packer, task: Task) -> tuple[bytes, View]:
        """Store the disk as it is now. It is durable with the catalog's next commit."""
        generation = self._store.packs.generation()
        lost = self.cache is not None and self.cache.generation != generation
        with self._walking(task, lost, storing=True) as (walk, deep):
            self._find_unstored(walk, generation, task)
            packer.record_damage()
            self._read(walk, packer.put, task)
            for new in walk.folders.values():
                new.generation = generation
            view = self._finish(walk, packer)
            digest = packer.put(codec.dumps(view.manifest))
            packer.flush(durable=False)
            if deep or self._rows_mislead:  # else the service does it when it is idle
                self._rows.save(walk.folders[ROOT])
                self._rows_mislead = False
        return self.snapshot(packer, task) if walk.linked and not deep else (digest, view)

    def save(self) -> None:
        """Bring the catalog's copy up to date. Needs the project's lock."""
        with self._lock:
            if self.cache:
                self._rows.save(self.cache)

    def unstored(self) -> Iterator[tuple[ProjectPath, Entry]]:
        """The files that a look has hashed since the last snapshot."""
        for folder, known in self.cache.below(lambda k: not k.stored) if self.cache else ():
            for name in known.unstored:
                if (entry := known.entries.get(name)) and entry.kind == Kind.FILE:
                    yield join(folder, name), entry

    def _rules(self) -> tuple[list[Layer], bool]:
        settings = self._preferences()
        own = [home.data_folder(), settings.stores()] + [self._store.folder] * self._store.exists
        return rules.root_layers(self._root, own), settings.coverage.respect_gitignore

    @contextmanager
    def _walking(self, task: Task, deep: bool, *, storing: bool) -> Iterator[tuple[Walk, bool]]:
        """One scan at a time. What it learned is kept only if the block succeeds."""
        while not self._lock.acquire(timeout=0.1):
            task.begin("scanning")
        try:
            self.cache = self.cache or self._rows.load()
            with self._dirty_paths.taken() as (dirty, complete):
                layers, gitignore = self._rules()
                deep = deep or not complete or gitignore != self._dirty_paths.gitignore
                self._dirty_paths.gitignore = gitignore
                walk = Walk(self._root, task, gitignore, dirty, storing, self._dirty_paths.watch)
                walk.run(layers, self.cache, deep=deep)
                yield walk, deep
                self.cache = walk.folders[ROOT]
                if walk.linked and not deep:  # its other names changed too, with no event
                    self._dirty_paths.mark_all_dirty()
        finally:
            self._lock.release()

    def _find_unstored(self, walk: Walk, generation: int, task: Task) -> None:
        """Add the unchanged files whose bytes a look only hashed, or the store has since lost."""
        packs = self._store.packs
        for path, new in walk.folders.items():
            old = walk.before[path]
            for name in old.unstored if old.generation == generation else new.entries:
                task.check()
                entry = new.entries.get(name)
                if entry and entry.kind == Kind.FILE and not files.is_stored(packs, entry):
                    walk.unread.append(Unread(path, name, entry.mode, entry.size))

    def _read(self, walk: Walk, put: files.Put, task: Task) -> None:
        def read(file: Unread) -> None:
            folder, name = walk.folders[file.folder], file.name
            try:
                location = walk.location(file.folder, name)
                entry, links = reading.read_file(location, file.mode, put, task.advance)
            except OSError as error:
                walk.fail(file.folder, name, error)
                return
            folder.entries[name], old = entry, walk.before[file.folder]
            if links > 1:
                walk.linked |= not folder.shared or walk.is_dirty(file.folder, name)
                folder.shared = True
            if name in old.stamps and old.stamps[name] == folder.stamps.get(name):
                self._rows_mislead |= old.entries[name] != entry  # through a memory map

        size = sum(file.size for file in walk.unread)
        task.begin("reading", size)
        worth_it = size > max(4 * files.SMALL, len(walk.unread) * _WORTH_A_THREAD)
        for_each(walk.unread, read, threads=worth_it)

    def _finish(self, walk: Walk, packer: Packer | None) -> View:
        """Hash and sum the visited folders, innermost first."""
        for file in walk.unread:
            if file.folder in walk.touched:
                walk.touched[file.folder].add(file.name)
        for path, new in reversed(walk.folders.items()):
            old, touched = walk.before[path], walk.touched.get(path)
            same = new.settle(old, touched)
            still_stored = same and old.stored and old.generation == new.generation
            if still_stored or (same and not packer):
                new.digest = old.digest
            else:
                data = encode_tree(new.entries)
                new.digest = packer.put(data, compress=False) if packer else digest_of(data)
                if packer:  # the next flag or restore will want it
                    self._store.remember(new.digest, new.entries)
            row = (new.stamps, new.scope, new.shared)
            new.saved = still_stored and old.saved and row == (old.stamps, old.scope, old.shared)
            new.sum_up(stored=bool(packer) or (still_stored and not new.unstored))
        top = walk.folders[ROOT]
        layers = sorted(top.layers, key=lambda layer: layer.base)
        skipped = sorted(top.skipped, key=lambda skip: skip.path)
        return View(Manifest(top.digest, layers, skipped, top.files, top.size), top.reader())
