"""Undoing the turns since a checkpoint while keeping what the user did.

Each file starts from the checkpoint's version, and the user's edits alone are made to it again.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, TypeAlias

import msgspec

from flagpost.base.paths import ProjectPath, ancestors, asset_path
from flagpost.base.values import Side
from flagpost.changes.authors import Edit, without_content
from flagpost.changes.moves import is_within
from flagpost.changes.overlay import overlay
from flagpost.errors import Damaged
from flagpost.formats.format import ConflictReason
from flagpost.formats.registry import format_of
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace.litter import is_litter
from flagpost.workspace.plan import covers, diff

Histories: TypeAlias = Mapping[ProjectPath, list[Edit]]


class FileConflict(NamedTuple):
    """A path for which the user has to pick a side."""

    path: ProjectPath
    reason: ConflictReason


class Replayed(NamedTuple):
    """The project without the turns. A conflict with no side picked stays as it is now."""

    view: View
    merged: list[ProjectPath]
    conflicts: list[FileConflict]
    damaged: list[ProjectPath]  # they stay as they are, since a version to merge is lost


class Contents(Protocol):
    """Where a merge reads its versions and leaves its result."""

    def read(self, path: ProjectPath, entry: Entry) -> bytes: ...

    def add(self, data: bytes, mode: int) -> Entry: ...


def replay_edits(
    now: View, then: View, edits: Histories, sides: Mapping[ProjectPath, Side], contents: Contents
) -> Replayed:
    """Work out the project with the user's `edits` since `then`, and none of the turns'."""
    paths = edits.keys() | {step.path for step in diff(now, then)}
    histories = {
        path: edits.get(path, [])
        for path in sorted(paths)
        if covers(now, path) and covers(then, path)
    }
    return _EditReplay(now, then, histories, sides, contents).run()


class _Conflict(Exception):
    """Ends the replay of one file."""

    def __init__(self, reason: ConflictReason) -> None:
        self.reason = reason


class _EditReplay:
    """The decisions of one replay, as they are made."""

    def __init__(
        self,
        now: View,
        then: View,
        histories: Histories,
        sides: Mapping[ProjectPath, Side],
        contents: Contents,
    ) -> None:
        self._now, self._then = now, then
        self._histories = histories
        self._sides = sides
        self._contents = contents
        self._wanted: dict[ProjectPath, Entry | None] = {}
        self._conflicts: dict[ProjectPath, ConflictReason] = {}
        self._merged: set[ProjectPath] = set()
        self._damaged: list[ProjectPath] = []

    def run(self) -> Replayed:
        sidecars = {}
        for path, history in self._histories.items():
            asset = asset_path(path)
            if is_litter(path):
                if not self._then.entry(path):
                    self._wanted[path] = None  # so that it keeps no folder from going
            elif asset and asset in self._histories and not is_litter(asset):
                sidecars[path] = asset
            else:
                self._wanted[path] = self._decide(path, history, _entry(self._now, path))
        self._keep_needed_folders()
        self._decide_sidecars(sidecars)
        changed = {p: entry for p, entry in self._wanted.items() if entry != _entry(self._now, p)}
        conflicts = [FileConflict(path, self._conflicts[path]) for path in sorted(self._conflicts)]
        return Replayed(overlay(self._now, changed), sorted(self._merged), conflicts, self._damaged)

    def _decide(self, path: ProjectPath, history: list[Edit], last: Entry | None) -> Entry | None:
        """Return a path's replayed version or, in a conflict, that of the picked side."""
        try:
            return self._replay(path, history, _entry(self._then, path), last)
        except _Conflict as conflict:
            self._conflicts[path] = conflict.reason
            return _entry(self._picked_side(path), path)
        except Damaged:
            self._damaged.append(path)
            return _entry(self._now, path)

    def _picked_side(self, path: ProjectPath) -> View:
        return self._then if self._sides.get(path) == "checkpoint" else self._now

    def _keep_needed_folders(self) -> None:
        """Keep the folders of what stays. If a file wants such a name too, one side gets it all."""
        wanted = self._wanted
        needed = {folder for path, entry in wanted.items() if entry for folder in ancestors(path)}
        settled: set[ProjectPath] = set()
        for folder in sorted(needed & wanted.keys()):
            if folder in settled:
                continue
            entry = wanted[folder]
            if entry is None:
                wanted[folder] = _last_folder_in(self._histories[folder])
            elif entry.kind != Kind.FOLDER:
                for path in self._histories:
                    if is_within(path, [folder]):
                        settled.add(path)
                        wanted[path] = _entry(self._picked_side(folder), path)
                        self._conflicts.pop(path, None)
                        self._merged.discard(path)
                self._conflicts[folder] = ConflictReason.FILE_AND_FOLDER

    def _decide_sidecars(self, sidecars: Mapping[ProjectPath, ProjectPath]) -> None:
        """Let each sidecar follow its asset, as an engine makes and removes them at any time."""
        wanted = self._wanted
        orphaned_sidecars = {}  # of new assets that stay, and that would lose them
        for path, asset in sidecars.items():
            if path in wanted:
                continue
            history, present = self._histories[path], _entry(self._now, path)
            asset_goes = self._now.entry(asset) and not wanted[asset]
            asset_returns = wanted[asset] and not self._now.entry(asset)
            asset_is_new = not self._then.entry(asset)
            if asset_goes or (asset_returns and asset in self._conflicts):
                wanted[path] = _entry(self._then, path) if asset_returns or asset_is_new else None
            elif asset_returns and history and not present and history[-1].by == "user":
                # That last edit was the engine, removing the sidecar of an asset that had gone.
                wanted[path] = self._decide(path, history[:-1], history[-1].before)
            else:
                wanted[path] = self._decide(path, history, present)
                if asset_is_new and wanted[asset] and not (wanted[path] or path in self._conflicts):
                    orphaned_sidecars[path] = present
        elsewhere = set(wanted.values())  # one that moves back must not leave its id behind
        wanted |= {p: entry for p, entry in orphaned_sidecars.items() if entry not in elsewhere}

    def _replay(
        self, path: ProjectPath, history: list[Edit], original: Entry | None, present: Entry | None
    ) -> Entry | None:
        """Make the user's edits alone to the checkpoint's version. Raises _Conflict."""
        origins = {edit.by for edit in history}
        versions = [original, *(edit.after for edit in history)]
        unbroken = versions == [*(edit.before for edit in history), present]
        if "unknown" in origins or not unbroken:
            if original == present:
                return present
            raise _Conflict(ConflictReason.UNKNOWN_AUTHOR)
        if "turn" not in origins:
            return present
        result, was_merged = original, False
        for by, before, after in history:
            if by == "turn" or result == after:
                continue
            if result == before:
                result = after
            elif by != "engine":  # which only filled a gap that a turn had left
                result, was_merged = self._merge(path, before, result, after), True
        if was_merged and result and result.kind == Kind.FILE:
            self._merged.add(path)
        return result

    def _merge(
        self, path: ProjectPath, base: Entry | None, ours: Entry | None, theirs: Entry | None
    ) -> Entry | None:
        """Merge three versions of one path. Raises _Conflict."""
        existing = [entry for entry in (base, ours, theirs) if entry]
        if all(entry.kind == Kind.FOLDER for entry in existing):
            return theirs  # what is inside decides whether it stays
        if not (base and ours and theirs):
            raise _Conflict(ConflictReason.ADDED_OR_DELETED)
        if any(entry.kind != Kind.FILE for entry in existing):
            raise _Conflict(ConflictReason.NOT_A_FILE)
        mode = ours.mode if theirs.mode == base.mode else theirs.mode
        if base.digest in (ours.digest, theirs.digest):
            changed = theirs if ours.digest == base.digest else ours
            return msgspec.structs.replace(changed, mode=mode)
        merger = format_of(path).merge
        if isinstance(merger, ConflictReason):
            raise _Conflict(merger)
        if max(entry.size for entry in existing) > merger.max_size:
            raise _Conflict(ConflictReason.TOO_LARGE)
        result = merger.run(*(self._contents.read(path, entry) for entry in (base, ours, theirs)))
        if isinstance(result, ConflictReason):
            raise _Conflict(result)
        return self._contents.add(result, mode)


def _entry(view: View, path: ProjectPath) -> Entry | None:
    return without_content(view.entry(path))


def _last_folder_in(history: list[Edit]) -> Entry | None:
    """Return the last version in which a path was a folder."""
    versions = [version for edit in history for version in (edit.before, edit.after) if version]
    return next((each for each in reversed(versions) if each.kind == Kind.FOLDER), None)
