"""The project folder as a tree: stored for a snapshot, or only hashed for the current view."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, join
from flagpost.base.task import Task
from flagpost.machine import home
from flagpost.machine.preferences import Preferences
from flagpost.store import files
from flagpost.store.batches import Batches, batching
from flagpost.store.packer import QUICK, Packer
from flagpost.store.packs import digest_of
from flagpost.store.split import put_tree
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, Layer, Manifest, View, encode_tree
from flagpost.workspace import databases, reading, rules
from flagpost.workspace.dirty_paths import DirtyPaths
from flagpost.workspace.folder_cache import CacheTable, FolderCache
from flagpost.workspace.parallel import for_each
from flagpost.workspace.roots import locate
from flagpost.workspace.walk import EXCLUDED, PendingFile, Walk

# Below this average size, a file is mostly Python, and threads only fight over the GIL.
_WORTH_A_THREAD = 8 * 1024
_WORTH_BATCHES = 4 * files.SMALL
COMPRESSED_MEDIA = (".png", ".jpg", ".jpeg", ".webp", ".ogg", ".mp3", ".ogv", ".webm", ".mp4")


class Scanner:
    """Scans one project, reading only the files that may have changed since its last scan."""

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
        self._table = CacheTable(store.catalog)
        # Set when a file changes and keeps its stamp, as its row would then be trusted wrongly.
        self._table_is_wrong = False
        self.cache: FolderCache | None = None  # replaced whole by each scan
        dirty_paths.mark_all_dirty()

    def mark_dirty(self, path: ProjectPath) -> None:
        """Read this file at the next scan, whatever its metadata says. Never waits."""
        self._dirty_paths.add(path)

    def ignores(self, path: ProjectPath) -> bool:
        """Return whether this path lies inside a folder that is left out. Never waits."""
        cache = None if self._lock.locked() else self.cache  # a scan may be about to cover it
        *folders, name = path.split("/")
        for depth, folder in enumerate(folders, 1):
            if cache and cache.entries.get(folder) == EXCLUDED:
                return depth < len(folders) or not self._may_end_venv("/".join(folders), name)
            cache = cache.children.get(folder) if cache else None
        return False

    def _may_end_venv(self, folder: ProjectPath, name: str) -> bool:
        """Return whether a change to this name may make a left-out folder more than a venv."""
        marker = locate(self._root, join(folder, rules.VENV_MARKER))
        return name == rules.VENV_MARKER or os.path.lexists(marker)

    def list_only(self, task: Task) -> Walk:
        """List every covered folder, with no file read and nothing remembered."""
        layers, gitignore = self._root_rules()
        walk = Walk(self._root, task, gitignore)
        walk.run(layers)
        return walk

    def current_view(self, task: Task, *, thorough: bool = False) -> View:
        """Return the disk as it is now. Stores nothing, and needs no lock on the project.

        `thorough` lists every folder, whatever the watcher reported.
        """
        with self._scan(task, thorough, storing=False) as (walk, deep):
            self._read(walk, None, task)
            for path, new in walk.folders.items():
                old = walk.before[path]
                new.generation = old.generation
                new.unstored = old.unstored & new.entries.keys()
            for file in walk.to_read:
                new, old = walk.folders[file.folder], walk.before[file.folder]
                if new.entries.get(file.name) != old.entries.get(file.name):
                    new.unstored.add(file.name)
            view = self._finish(walk, None)
        if walk.hard_link_changed and not deep:  # again, now that everything is dirty
            return self.current_view(task)
        return view

    def snapshot(self, packer: Packer, task: Task) -> tuple[bytes, View]:
        """Store the disk as it is now, and return its manifest's digest and its view.

        It is durable with the catalog's next commit.
        """
        generation = self._store.packs.generation()
        objects_lost = self.cache is not None and self.cache.generation != generation
        with self._scan(task, objects_lost, storing=True) as (walk, deep):
            self._find_unstored(walk, generation, task)
            packer.record_damage()
            self._read(walk, packer, task)
            databases.read_as_units(walk, packer.put, task)
            for new in walk.folders.values():
                new.generation = generation
            view = self._finish(walk, packer)
            digest = packer.put(codec.dumps(view.manifest))
            packer.flush(durable=False)
            if deep or self._table_is_wrong:  # else the service does it when it is idle
                self._table.save(walk.folders[ROOT])
                self._table_is_wrong = False
        if walk.hard_link_changed and not deep:  # again, now that everything is dirty
            return self.snapshot(packer, task)
        return digest, view

    def save(self) -> None:
        """Bring the catalog's copy up to date. Needs the project's lock."""
        with self._lock:
            if self.cache:
                self._table.save(self.cache)

    def unstored(self) -> Iterator[tuple[ProjectPath, Entry]]:
        """Yield the files that were hashed since the last snapshot, and not stored."""
        if not self.cache:
            return
        for folder, cache in self.cache.walk(lambda each: not each.stored):
            for name in cache.unstored:
                if (entry := cache.entries.get(name)) and entry.kind == Kind.FILE:
                    yield join(folder, name), entry

    def _root_rules(self) -> tuple[list[Layer], bool]:
        """Return the root's layers, and whether .gitignore files apply."""
        settings = self._preferences()
        history_folders = [home.data_folder(), settings.stores()]
        if self._store.exists:
            history_folders.append(self._store.folder)
        return rules.root_layers(self._root, history_folders), settings.coverage.respect_gitignore

    @contextmanager
    def _scan(self, task: Task, deep: bool, *, storing: bool) -> Iterator[tuple[Walk, bool]]:
        """Walk the project, and yield the walk and whether it listed every folder.

        One scan runs at a time. What it learned is kept only if the block succeeds.
        """
        while not self._lock.acquire(timeout=0.1):
            task.begin("scanning")
        try:
            self.cache = self.cache or self._table.load()
            with self._dirty_paths.take() as (dirty, complete):
                layers, gitignore = self._root_rules()
                deep = deep or not complete or gitignore != self._dirty_paths.gitignore
                self._dirty_paths.gitignore = gitignore
                watch = self._dirty_paths.watch
                generation = self._store.packs.generation() if deep else None
                walk = Walk(self._root, task, gitignore, dirty, storing, watch, generation)
                walk.run(layers, self.cache, deep=deep)
                yield walk, deep
                self.cache = walk.folders[ROOT]
                # The file's other names changed too, with no event.
                if walk.hard_link_changed and not deep:
                    self._dirty_paths.mark_all_dirty()
        finally:
            self._lock.release()

    def _find_unstored(self, walk: Walk, generation: int, task: Task) -> None:
        """Queue the unchanged files that were only hashed, or that the store has since lost."""
        packs = self._store.packs
        for path, new in walk.folders.items():
            old = walk.before[path]
            for name in old.unstored if old.generation == generation else new.entries:
                task.check()
                entry = new.entries.get(name)
                if entry and entry.kind == Kind.FILE and not files.is_stored(packs, entry):
                    walk.to_read.append(PendingFile(path, name, entry.mode, entry.size))

    def _read(self, walk: Walk, packer: Packer | None, task: Task) -> None:
        """Store the walk's queued files, or only hash them, and fill in their entries."""

        def read(sink: Packer | Batches | None, file: PendingFile) -> None:
            folder = walk.folders[file.folder]
            name = file.name
            put = _put_for(name, sink) if sink else digest_of
            try:
                location = walk.location(file.folder, name)
                entry, links = reading.read_file(location, file.mode, put, task.advance)
            except OSError as error:
                walk.fail(file.folder, name, error)
                return
            folder.entries[name] = entry
            old = walk.before[file.folder]
            if links > 1:
                if not folder.has_hard_links or walk.is_dirty(file.folder, name):
                    walk.hard_link_changed = True
                folder.has_hard_links = True
            if name in old.stamps and old.stamps[name] == folder.stamps.get(name):
                self._table_is_wrong |= old.entries[name] != entry  # through a memory map

        size = sum(file.size for file in walk.to_read)
        task.begin("reading", size)
        use_threads = size > max(_WORTH_BATCHES, len(walk.to_read) * _WORTH_A_THREAD)
        if packer and size > _WORTH_BATCHES:  # so that one large file also uses several cores
            with batching(packer) as batches:
                for_each(walk.to_read, partial(read, batches), threads=use_threads)
        else:
            for_each(walk.to_read, partial(read, packer), threads=use_threads)

    def _finish(self, walk: Walk, packer: Packer | None) -> View:
        """Hash and sum the visited folders, innermost first."""
        for file in walk.to_read:
            if file.folder in walk.examined:
                walk.examined[file.folder].add(file.name)
        for path, new in reversed(walk.folders.items()):
            old = walk.before[path]
            examined = walk.examined.get(path)
            same = new.finish_entries(old, examined)
            still_stored = same and old.stored and old.generation == new.generation
            if still_stored or (same and not packer):
                new.digest = old.digest
            else:
                data = encode_tree(new.entries)
                new.digest = put_tree(packer, data) if packer else digest_of(data)
                if packer:  # the next flag or restore will want it
                    self._store.cache_tree(new.digest, new.entries)
            row = (new.stamps, new.scope, new.has_hard_links)
            new.saved = (
                still_stored and old.saved and row == (old.stamps, old.scope, old.has_hard_links)
            )
            new.add_up_totals(stored=bool(packer) or (still_stored and not new.unstored))
        root = walk.folders[ROOT]
        layers = sorted(root.layers, key=lambda layer: layer.base)
        skipped = sorted(root.skipped, key=lambda skip: skip.path)
        return View(Manifest(root.digest, layers, skipped, root.files, root.size), root.reader())


def _put_for(name: str, packer: Packer | Batches) -> files.Put:
    """Return how to store a file. Media would take most of the compressing, and hardly shrink."""
    is_media = name.lower().endswith(COMPRESSED_MEDIA)
    return partial(packer.put, level=QUICK) if is_media else packer.put
