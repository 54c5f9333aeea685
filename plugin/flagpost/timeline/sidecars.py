"""Telling the sidecars that an engine made by itself from those that are somebody's change.

A sidecar is *regenerated* if it is new beside an asset that has not changed, and says nothing that
the engine would not say again. Snapshots store it like any file, but it is no change.
"""

import itertools
from collections.abc import Collection, Iterable
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_path, join
from flagpost.errors import Damaged
from flagpost.formats import godot_settings
from flagpost.store import files
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.engines import engine_folders
from flagpost.workspace.plan import Plan, diff, plan
from flagpost.workspace.roots import locate

_ENGINE_BY_ENDING = {"uid": "Godot", "import": "Godot", "meta": "Unity"}


class Sidecars:
    """Compares a snapshot with a later one, or with the disk, which a View stands for.

    `in_turn` says that a turn made the disk's changes since the newest snapshot.
    """

    def __init__(
        self,
        store: Store,
        root: Path,
        first: Snapshot,
        last: Snapshot | View,
        *,
        in_turn: bool = False,
    ) -> None:
        self._store = store
        self._root = root
        self._in_turn = in_turn
        self._first, self._last = first, last
        self._then, self._now = self._view(first), self._view(last)
        self._engines = engine_folders(self._now.manifest.rules)
        self._godot_settings: dict[ProjectPath, godot_settings.Settings] = {}

    def difference(self) -> Plan:
        """Return the steps from the earlier moment to the later, without regenerated sidecars."""
        return self.without_regenerated(plan(self._then, self._now))

    def without_regenerated(self, whole: Plan, unless: Collection[ProjectPath] = ()) -> Plan:
        """Take regenerated sidecars out of a plan between the two moments, in either direction.

        The paths in `unless` stay in it.
        """
        regenerated = self.regenerated(step.path for step in whole.steps if step.path not in unless)
        return Plan(
            [step for step in whole.steps if step.path not in regenerated], whole.left_alone
        )

    def is_new_beside_unchanged_asset(self, path: ProjectPath) -> bool:
        """Return whether a path passes the half of the test that reads no file and no history."""
        if not (asset := asset_path(path)) or self._engine_folder(path) is None:
            return False
        sidecar = self._now.entry(path)
        old, new = self._then.entry(asset), self._now.entry(asset)
        if self._then.entry(path) or not (sidecar and sidecar.kind == Kind.FILE and old and new):
            return False
        return old == new or old.kind == new.kind == Kind.FOLDER

    def regenerated(self, paths: Iterable[ProjectPath]) -> set[ProjectPath]:
        """Return those of these paths that are regenerated. What cannot be read is a change."""
        if not (candidates := set(filter(self.is_new_beside_unchanged_asset, paths))):
            return set()
        try:
            origins = self._find_origins(candidates)
            return {
                path
                for path in candidates
                if (entry := self._now.entry(path))
                and self._is_made_by_engine(path, entry, origins.get((path, entry)))
            }
        except (Damaged, OSError):  # a file may be gone by now, and this runs for every flag
            return set()

    def _is_made_by_engine(self, path: ProjectPath, entry: Entry, origin: str | None) -> bool:
        """Return whether the engine wrote this version by itself.

        The content decides where it can, since a turn may run the engine or write by hand.
        """
        if origin == "edited":
            return False
        is_default = self._is_default(path, entry)
        return origin == "appeared" if is_default is None else is_default

    def _find_origins(self, paths: set[ProjectPath]) -> dict[tuple[ProjectPath, Entry], str]:
        """Return each version's origin: "appeared", "written" by a turn or restore, or "edited"."""
        origins: dict[tuple[ProjectPath, Entry], str] = {}
        chain = snapshots.between(self._store.catalog, self._first, self._last)
        for earlier, later in itertools.pairwise(chain):
            restored = isinstance(later, Snapshot) and later.kind == "restored"
            if isinstance(later, Snapshot):
                in_turn = bool(later.by_turn) and not later.late
            else:
                in_turn = self._in_turn
            for step in diff(self._view(earlier), self._view(later)):
                if step.path not in paths or not step.after:
                    continue
                version = step.path, step.after
                if restored:  # a version that comes back is what it was
                    origins.setdefault(version, "written")
                elif step.before:
                    origins.setdefault(version, "edited")
                else:
                    origins[version] = "written" if in_turn else "appeared"
        return origins

    def _is_default(self, path: ProjectPath, entry: Entry) -> bool | None:
        """Return whether the engine writes this unasked, or None if the content does not tell."""
        if entry.size > files.SMALL or path.endswith(".meta"):
            return None
        if path.endswith(".uid"):
            return True if godot_settings.is_generated_uid(self._read(path, entry)) else None
        file = join(self._engine_folder(path) or ROOT, godot_settings.PROJECT_FILE)
        if file not in self._godot_settings:
            stored = self._now.entry(file)
            data = self._read(file, stored) if stored and stored.kind == Kind.FILE else b""
            self._godot_settings[file] = godot_settings.parse(data)
        return godot_settings.has_default_import(
            self._read(path, entry), self._godot_settings[file]
        )

    def _engine_folder(self, sidecar: ProjectPath) -> ProjectPath | None:
        """Return the nearest project, above this sidecar, of the engine that makes its kind."""
        folders = self._engines.get(_ENGINE_BY_ENDING[sidecar.rpartition(".")[2]], [])
        return next((each for each in (*ancestors(sidecar), ROOT) if each in folders), None)

    def _read(self, path: ProjectPath, entry: Entry) -> bytes:
        if isinstance(self._last, Snapshot):
            return b"".join(files.content(self._store.packs, entry))
        with disk.open_to_read(locate(self._root, path)) as file:  # the current view is not stored
            return file.read(entry.size)

    def _view(self, moment: Snapshot | View) -> View:
        return self._store.view(moment.manifest) if isinstance(moment, Snapshot) else moment
