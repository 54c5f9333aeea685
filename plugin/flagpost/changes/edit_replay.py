"""Undoing the turns since a checkpoint while keeping what the user did.

Each file starts from the checkpoint's version, and the user's edits alone are made to it again.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, ancestors, asset_path, printable
from flagpost.base.values import Clash
from flagpost.changes.authors import Edit, Origin, without_content
from flagpost.changes.file_merge import CannotMerge, Choices, Contents, FileConflict, merge_file
from flagpost.changes.moves import find_moves, is_within
from flagpost.changes.overlay import overlay
from flagpost.changes.still_used import used_by
from flagpost.errors import Damaged
from flagpost.formats.format import ConflictReason, Pick
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace.litter import is_litter
from flagpost.workspace.plan import covers, diff

Histories: TypeAlias = Mapping[ProjectPath, list[Edit]]


class Replayed(NamedTuple):
    """The project without the turns. A conflict with no side picked stays as it is now."""

    view: View
    merged: list[ProjectPath]
    conflicts: list[FileConflict]
    damaged: list[ProjectPath]  # they stay as they are, since a version to merge is lost


def replay_edits(
    now: View, then: View, edits: Histories, choices: Choices, contents: Contents
) -> Replayed:
    """Work out the project with the user's `edits` since `then`, and none of the turns'."""
    paths = edits.keys() | {step.path for step in diff(now, then)}
    histories = {
        path: edits.get(path, [])
        for path in sorted(paths)
        if covers(now, path) and covers(then, path)
    }
    return _EditReplay(now, then, histories, choices, contents).run()


class _EditReplay:
    """The decisions of one replay, as they are made."""

    def __init__(
        self,
        now: View,
        then: View,
        histories: Histories,
        choices: Choices,
        contents: Contents,
    ) -> None:
        self._now, self._then = now, then
        self._histories = histories
        self._choices = choices
        self._contents = contents
        self._wanted: dict[ProjectPath, Entry | None] = {}
        self._conflicts: dict[ProjectPath, FileConflict] = {}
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
        self._keep_used_files()
        self._keep_needed_folders()
        self._decide_sidecars(sidecars)
        changed = {p: entry for p, entry in self._wanted.items() if entry != _entry(self._now, p)}
        conflicts = [self._conflicts[path] for path in sorted(self._conflicts)]
        return Replayed(overlay(self._now, changed), sorted(self._merged), conflicts, self._damaged)

    def _decide(self, path: ProjectPath, history: list[Edit], last: Entry | None) -> Entry | None:
        """Return a path's replayed version or, in a conflict, that of the picked side."""
        try:
            return self._replay(path, history, _entry(self._then, path), last)
        except CannotMerge as conflict:
            self._conflicts[path] = FileConflict(path, conflict.reason, conflict.detail)
            return _entry(self._picked_side(path), path)
        except Damaged:
            self._damaged.append(path)
            return _entry(self._now, path)

    def _picked_side(self, path: ProjectPath) -> View:
        return self._then if self._choices.files.get(path) == "checkpoint" else self._now

    def _keep_used_files(self) -> None:
        """Make a conflict of each file that would go though a merged scene refers to it."""
        wanted, now = self._wanted, self._now
        going = {path for path, entry in wanted.items() if not entry and now.entry(path)}
        if not (going and self._merged):
            return
        moving = set(find_moves(list(diff(now, self._then))).values())
        queue = sorted(self._merged)
        for user in queue:
            if not (entry := wanted.get(user)):
                continue
            with log_and_continue("A file was not read for its references", Damaged):
                for path in used_by(user, entry, going, moving, now, self._contents):
                    going.remove(path)
                    detail = f"{printable(user)} uses it"
                    self._conflicts[path] = FileConflict(path, ConflictReason.STILL_USED, detail)
                    wanted[path] = _entry(self._picked_side(path), path)
                    queue.append(path)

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
                self._conflicts[folder] = FileConflict(folder, ConflictReason.FILE_AND_FOLDER)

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
        """Make the user's edits alone to the checkpoint's version. Raises CannotMerge."""
        origins = {edit.by for edit in history}
        versions = [original, *(edit.after for edit in history)]
        unbroken = versions == [*(edit.before for edit in history), present]
        if "unknown" in origins or not unbroken:
            if original == present:
                return present
            raise CannotMerge(ConflictReason.UNKNOWN_AUTHOR)
        if "turn" not in origins:
            return present
        # With every clash lost, each later edit clashes again, and so shows the user's last value.
        result, clashes = self._merge_runs(path, history, original, lambda _: "checkpoint")
        if clashes:
            picks = self._choices.fields.get(path, {})
            result, later = self._merge_runs(path, history, original, picks.get)
            listed = list(clashes.values()) + [c for c in later.values() if c.id not in clashes]
            self._conflicts[path] = FileConflict(path, ConflictReason.SAME_FIELDS, clashes=listed)
            if path in self._choices.files:
                self._merged.discard(path)
                return _entry(self._picked_side(path), path)
        return result

    def _merge_runs(
        self, path: ProjectPath, history: list[Edit], original: Entry | None, pick: Pick
    ) -> tuple[Entry | None, dict[str, Clash]]:
        """Return the version that the user's edits lead to, and the clashes on the way, by id."""
        result, was_merged = original, False
        clashes: dict[str, Clash] = {}
        for by, versions in _runs(history):
            before, after = versions[0], versions[-1]
            if by == "turn" or before == after:
                continue
            if result in versions:
                result = after
            elif by != "engine":  # which only filled a gap that a turn had left
                result, found = merge_file(path, before, after, result, pick, self._contents)
                clashes |= {clash.id: clash for clash in found}
                was_merged = True
        if was_merged and result and result.kind == Kind.FILE:
            self._merged.add(path)
        return result, clashes


def _runs(history: list[Edit]) -> Iterator[tuple[Origin, list[Entry | None]]]:
    """Yield each stretch of edits by one author, as the versions that it went through."""
    for by, edits in itertools.groupby(history, key=lambda edit: edit.by):
        first, *rest = edits
        yield by, [first.before, first.after, *(edit.after for edit in rest)]


def _entry(view: View, path: ProjectPath) -> Entry | None:
    return without_content(view.entry(path))


def _last_folder_in(history: list[Edit]) -> Entry | None:
    """Return the last version in which a path was a folder."""
    versions = [version for edit in history for version in (edit.before, edit.after) if version]
    return next((each for each in reversed(versions) if each.kind == Kind.FOLDER), None)
