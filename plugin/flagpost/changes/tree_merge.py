"""The three-way merge of trees, which follows moves. Pure: it touches no project file.

*Ours* is the project now, and *theirs* the earlier state to which some changes go back.
A conflict with no side picked keeps the content that it has now.
"""

import dataclasses
import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_path, printable
from flagpost.base.values import Side
from flagpost.changes.authors import Edit, Origin, without_content
from flagpost.changes.file_merge import CannotMerge, Choices, Contents, FileConflict
from flagpost.changes.lineage_merge import without_turns
from flagpost.changes.lineages import NO_MOVES, Lineage, Moves, Place, Tracer, moves_among
from flagpost.changes.moves import is_within
from flagpost.changes.overlay import overlay
from flagpost.changes.still_used import dangling, paths_by_uid, used_by
from flagpost.errors import Damaged, FlagpostError
from flagpost.formats.format import ConflictReason
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace.litter import is_litter
from flagpost.workspace.plan import covers, diff


class MergedTree(NamedTuple):
    """The project after a merge. A conflict is named as its file is now, if it exists."""

    view: View
    merged: list[ProjectPath]  # named as in `view`
    conflicts: list[FileConflict]
    damaged: list[ProjectPath]  # they stay as they are, since a version to merge is lost
    dangling: list[tuple[ProjectPath, ProjectPath]]  # a file, and one that it needs again in vain


def merge_trees(
    base: View,
    ours: View,
    theirs: View,
    choices: Choices,
    contents: Contents,
    *,
    only: Collection[ProjectPath] = (),
    moved: Moves = NO_MOVES,
    doubtful: Collection[ProjectPath] = (),
    saves: Sequence[tuple[View, View]] = (),
) -> MergedTree:
    """Take the changes from `theirs` to `base` out of `ours`, for the paths that all three cover.

    `only` limits that to some files and folders, by any of their names. `moved` has moves from
    `base` to `ours` that are already known. A change to a `doubtful` path may be the user's, so it
    is a conflict. The user's `saves` on the way to `base`, as views before and after, stay.
    """
    changed = {step.path for view in (ours, theirs) for step in diff(base, view)}
    changed |= {step.path for save in saves for step in diff(*save)}
    paths = [path for path in changed if all(covers(view, path) for view in (base, ours, theirs))]
    tracer = Tracer(theirs)
    views = [theirs, *itertools.chain.from_iterable(saves), base]
    for index, (old, new) in enumerate(itertools.pairwise(views)):
        edits = _edits("user" if index % 2 else "turn", old, new, paths)
        tracer.add(edits, moves_among(edits, contents))
    kept = _edits("user", base, ours, paths)
    tracer.add(kept, moves_among(kept, contents, moved))
    lineages = tracer.finish(paths, ours)
    if only:
        _keep_all_but(only, lineages)
    return merge_lineages(lineages, ours, choices, contents, doubtful)


def merge_lineages(
    lineages: Sequence[Lineage],
    ours: View,
    choices: Choices,
    contents: Contents,
    doubtful: Collection[ProjectPath] = (),
) -> MergedTree:
    """Take the turns' edits and moves out of `ours`, and keep all others."""
    return _TreeMerge(ours, choices, contents, doubtful).run(lineages)


def _edits(
    by: Origin, old: View, new: View, paths: Iterable[ProjectPath]
) -> dict[ProjectPath, Edit]:
    edits = {
        path: Edit(by, without_content(old.entry(path)), without_content(new.entry(path)))
        for path in paths
    }
    return {path: edit for path, edit in edits.items() if edit.before != edit.after}


def _keep_all_but(only: Collection[ProjectPath], lineages: Sequence[Lineage]) -> None:
    """Count the turn's edits as the user's, except to these paths, their assets and sidecars."""
    by_turn = [each for each in lineages if any(edit.by == "turn" for edit in each.history)]
    names = {name for each in by_turn for name in each.names}
    reached = {each for name in names for each in (name, asset_path(name), *ancestors(name), ROOT)}
    if missing := sorted(set(only) - reached):
        name = printable(missing[0]) or "the project"
        raise FlagpostError(f"That turn did not change {name}, or it is not covered.")
    asked = {asset_path(path) or path for path in only}
    for each in lineages:
        if any(name in asked or is_within(name, only) for name in each.names):
            asked.update(each.names)
    for each in by_turn:
        if not any(name in asked or asset_path(name) in asked for name in each.names):
            each.history = [edit._replace(by="user") for edit in each.history]
            each.own_name = each.names[-1]


class _TreeMerge:
    """The decisions of one merge, as they are made."""

    def __init__(
        self, ours: View, choices: Choices, contents: Contents, doubtful: Collection[ProjectPath]
    ) -> None:
        self._ours = ours
        self._choices = choices
        self._contents = contents
        self._doubtful = doubtful
        self._places: dict[Lineage, Place] = {}
        self._conflicts: dict[ProjectPath, FileConflict] = {}
        self._damaged: list[ProjectPath] = []

    def run(self, lineages: Sequence[Lineage]) -> MergedTree:
        litter = [each for each in lineages if is_litter(each.names[-1])]
        lineages = [each for each in lineages if not is_litter(each.names[-1])]
        names = {name for each in lineages for name in each.names}
        sidecars = [each for each in lineages if any(asset_path(n) in names for n in each.names)]
        following = set(sidecars)
        for lineage in lineages:
            if lineage not in following:
                self._places[lineage] = self._decide(lineage)
        self._keep_used_files(lineages)
        self._settle_names(sidecars)
        self._keep_needed_folders()
        self._decide_sidecars([each for each in sidecars if each not in self._places])
        self._settle_names([])

        # New litter is taken out, so that it keeps no folder from going.
        vacated = [*lineages, *(each for each in litter if not each.original)]
        wanted: dict[ProjectPath, Entry | None] = {each.names[-1]: None for each in vacated}
        placed = [place for place in self._places.values() if place.entry]
        wanted |= {place.path: place.entry for place in placed}
        wanted |= {place.path: place.entry for place in placed if not _is_folder(place.entry)}
        wanted |= self._returning_litter(litter, wanted)
        changed = {p: e for p, e in wanted.items() if e != without_content(self._ours.entry(p))}
        merged = sorted(place.path for place in placed if place.merged)
        conflicts = [self._conflicts[path] for path in sorted(self._conflicts)]
        view = overlay(self._ours, changed)
        in_vain = dangling(self._places, view, self._contents)
        return MergedTree(view, merged, conflicts, self._damaged, in_vain)

    def _returning_litter(
        self, litter: Sequence[Lineage], wanted: dict[ProjectPath, Entry | None]
    ) -> dict[ProjectPath, Entry | None]:
        """Return the litter of the folders that come back, as a restore brings it too."""
        returning = {
            path
            for path, entry in wanted.items()
            if _is_folder(entry) and not _is_folder(self._ours.entry(path))
        }
        return {
            each.names[0]: each.original
            for each in litter
            if each.original and is_within(each.names[0], returning)
        }

    def _decide(self, lineage: Lineage) -> Place:
        """Return a file's merged name and version or, in a conflict, that of the picked side."""
        path = lineage.names[-1]
        picked = _on_side(lineage, self._choices.files.get(path))
        name = lineage.own_name if self._can_hold_file(lineage.own_name, lineage) else path
        try:
            version = without_turns(lineage, self._choices.fields.get(path, {}).get, self._contents)
        except CannotMerge as conflict:
            self._conflicts[path] = FileConflict(path, conflict.reason, conflict.detail)
            only_content = conflict.reason != ConflictReason.UNKNOWN_AUTHOR
            return picked._replace(path=name) if only_content else picked
        except Damaged:
            self._damaged.append(path)
            return _on_side(lineage, "mine")
        place = Place(name, version.entry, version.merged)
        if version.clashes:
            reason = ConflictReason.SAME_FIELDS
            self._conflicts[path] = FileConflict(path, reason, clashes=version.clashes)
            return picked._replace(path=name) if path in self._choices.files else place
        changes = place.entry != lineage.present or (place.entry and name != path)
        if changes and any(each in self._doubtful for each in lineage.names):
            self._conflicts[path] = FileConflict(path, ConflictReason.UNKNOWN_AUTHOR)
            return place if self._choices.files.get(path) == "checkpoint" else picked
        return place

    def _can_hold_file(self, path: ProjectPath, lineage: Lineage) -> bool:
        """Return False if a move would end at a folder that holds something not covered."""
        if path == lineage.names[-1] or _is_folder(lineage.original):
            return True
        return all(entry.recorded for _, entry in self._ours.walk(path))

    def _keep_used_files(self, lineages: Sequence[Lineage]) -> None:
        """Make a conflict of each file that would go or move, though one that stays uses it."""
        places = self._places
        filled = {place.path for place in places.values() if place.entry}
        going = {each.names[-1]: each for each in places if each.present}
        going = {path: each for path, each in going.items() if path not in filled}
        moving = {path for path, each in going.items() if places[each].entry}
        present = {each.names[-1]: each.present for each in lineages if each.present}
        uids = paths_by_uid(going, present, self._contents)
        queue = [each for each, place in places.items() if place.entry != each.original]
        for user in queue:
            name, entry = user.names[-1], places[user].entry
            if not (going and entry):
                continue
            with log_and_continue("A file was not read for its references", Damaged):
                for path in used_by(name, entry, going, moving, self._ours, self._contents, uids):
                    used = going.pop(path)
                    reason = (
                        ConflictReason.USED_HERE if path in moving else ConflictReason.STILL_USED
                    )
                    self._conflicts[path] = FileConflict(path, reason, f"{printable(name)} uses it")
                    if self._choices.files.get(path) != "checkpoint":
                        places[used] = _on_side(used, "mine")
                        queue.append(used)

    def _settle_names(self, undecided: Sequence[Lineage]) -> None:
        """Make a conflict of each name that two files want, or a file and a folder.

        The files involved go to the picked side. One that is in the way again there goes to ours,
        where every name is unique, so this ends.
        """
        settled: set[Lineage] = set()
        while contested := self._contested_names():
            for name, reason in contested.items():
                group = self._rivals_for(name, reason, undecided)
                side = self._choices.files.get(name) if settled.isdisjoint(group) else "mine"
                for each in group:
                    self._places[each] = _on_side(each, side)
                    self._conflicts.pop(each.names[-1], None)
                settled.update(group)
                self._conflicts[name] = FileConflict(name, reason)

    def _contested_names(self) -> dict[ProjectPath, ConflictReason]:
        placed = [place for place in self._places.values() if place.entry]
        folders = {folder for place in placed for folder in ancestors(place.path)}
        files: dict[ProjectPath, Entry | None] = {}
        contested: dict[ProjectPath, ConflictReason] = {}
        for path, entry, *_ in sorted(placed, key=lambda place: place.path):
            if _is_folder(entry) or is_within(path, contested):
                continue
            if path in folders:
                contested[path] = ConflictReason.FILE_AND_FOLDER
            elif files.setdefault(path, entry) != entry:
                contested[path] = ConflictReason.NAME_TAKEN
        return contested

    def _rivals_for(
        self, name: ProjectPath, reason: ConflictReason, undecided: Sequence[Lineage]
    ) -> list[Lineage]:
        places = self._places
        if reason == ConflictReason.NAME_TAKEN:
            return [each for each, place in places.items() if place.entry and place.path == name]
        inside = [each for each, place in places.items() if is_within(place.path, [name])]
        return inside + [each for each in undecided if is_within(each.own_name, [name])]

    def _keep_needed_folders(self) -> None:
        """Keep the folders of what stays, as they last were."""
        places = self._places
        placed = {place.path for place in places.values() if place.entry}
        needed = {folder for path in placed for folder in ancestors(path)} - placed
        for lineage, place in places.items():
            if place.path in needed and not place.entry:
                places[lineage] = Place(place.path, _last_folder_in(lineage.history))

    def _decide_sidecars(self, sidecars: Sequence[Lineage]) -> None:
        """Let each sidecar follow its asset, as an engine makes and removes them at any time."""
        assets = sorted(self._places, key=lambda each: each.present is not None)
        by_first = {each.names[0]: each for each in assets if each.original}
        by_last = {each.names[-1]: each for each in assets}
        orphaned: dict[Lineage, Place] = {}  # of new assets that stay, and that would lose them
        for sidecar in sidecars:
            name = asset_path(sidecar.own_name) or ROOT
            is_beside_asset = sidecar.own_name == sidecar.names[-1] and sidecar.present
            by_name = (by_last, by_first) if is_beside_asset else (by_first, by_last)
            asset = by_name[0].get(name) or by_name[1].get(name)
            if asset is None:
                self._places[sidecar] = self._decide(sidecar)
                continue
            home = self._places[asset]
            path = home.path + sidecar.own_name.removeprefix(name)
            place = self._beside(asset, sidecar)
            if place.entry and not covers(self._ours, path):
                place = _on_side(sidecar, "mine")
            elif home.entry:
                place = place._replace(path=path)
            self._places[sidecar] = place
            lost = not (place.entry or sidecar.names[-1] in self._conflicts)
            if lost and home.entry and not asset.original:
                orphaned[sidecar] = Place(path, sidecar.present)
        # One that moves back must not leave its id behind.
        elsewhere = {place.entry for place in self._places.values()}
        self._places |= {each: p for each, p in orphaned.items() if p.entry not in elsewhere}
        # Of two for one asset, that which it had before has the id that its users know.
        held = {self._places[s].path for s in sidecars if s.original and self._places[s].entry}
        for sidecar in sidecars:
            path = self._places[sidecar].path
            if not sidecar.original and path in held:
                self._places[sidecar] = Place(path, None)

    def _beside(self, asset: Lineage, sidecar: Lineage) -> Place:
        """Return a sidecar's version, given what becomes of its asset."""
        home, history = self._places[asset], sidecar.history
        if home.held:
            return _on_side(sidecar, "mine")
        asset_goes = asset.present and not home.entry
        asset_returns = home.entry and not asset.present
        if asset_goes or (asset_returns and asset.names[-1] in self._conflicts):
            is_kept = asset_returns or not asset.original
            return Place(sidecar.own_name, sidecar.original if is_kept else None)
        was_left_behind = home.entry and asset.names[-1] != asset_path(sidecar.names[-1])
        was_away = asset_returns or was_left_behind
        if was_away and history and not sidecar.present and history[-1].by == "user":
            # That last edit was the engine, removing the sidecar of an asset that had gone.
            earlier = dataclasses.replace(sidecar, history=history[:-1], present=history[-1].before)
            return self._decide(earlier)
        return self._decide(sidecar)


def _on_side(lineage: Lineage, side: Side | None) -> Place:
    if side == "checkpoint":
        return Place(lineage.names[0], lineage.original)
    return Place(lineage.names[-1], lineage.present, held=True)


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER


def _last_folder_in(history: list[Edit]) -> Entry | None:
    """Return the last version in which a path was a folder."""
    versions = [version for edit in history for version in (edit.before, edit.after)]
    return next(filter(_is_folder, reversed(versions)), None)
