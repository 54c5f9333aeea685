"""Following each file through its edits and moves."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from flagpost.base.paths import ProjectPath, ancestors
from flagpost.changes.authors import Edit, without_content
from flagpost.changes.file_merge import Contents
from flagpost.changes.moves import find_moves
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace.litter import is_litter
from flagpost.workspace.plan import Step, diff

Moves: TypeAlias = Mapping[ProjectPath, ProjectPath]  # the old path, by the new one
NO_MOVES: Moves = {}


@dataclass(eq=False)
class Lineage:
    """One file or folder, under all its names. A deleted one keeps its last name."""

    names: list[ProjectPath]  # oldest first
    own_name: ProjectPath  # where it would be if no turn had moved it
    original: Entry | None  # at its first name, before the edits
    present: Entry | None = None  # at its last name, after them
    history: list[Edit] = field(default_factory=list)


class Place(NamedTuple):
    """Where a file ends up, and in which version. With no entry, it is not there."""

    path: ProjectPath
    entry: Entry | None
    merged: bool = False
    held: bool = False  # a conflict or damage keeps it as it is now


class Tracer:
    """Joins the edits of paths into lineages, one interval between snapshots at a time."""

    def __init__(self, first: View) -> None:
        self._first = first
        self._all: list[Lineage] = []
        self._at: dict[ProjectPath, Lineage] = {}
        self._seen: set[ProjectPath] = set()

    def add(self, edits: Mapping[ProjectPath, Edit], moves: Moves) -> None:
        """Take the next interval's edits, and the moves among them."""
        moves = {new: old for new, old in moves.items() if new in edits and old in edits}
        moving = {old: self._lineage_at(old) for old in moves.values()}
        for old in moving:
            del self._at[old]
        for path, edit in edits.items():
            before = None if path in moving else edit.before
            after = None if path in moves else edit.after
            if before != after:
                self._lineage_at(path).history.append(edit._replace(before=before, after=after))
        for new, old in moves.items():
            lineage, edit = moving[old], edits[new]._replace(before=edits[old].before)
            lineage.history.append(edit)
            lineage.names.append(new)
            if edit.by != "turn":
                lineage.own_name = new
            self._at[new] = lineage
            self._seen.add(new)

    def finish(self, paths: Iterable[ProjectPath], last: View) -> list[Lineage]:
        """Return the lineages, with one for each of `paths` that no edit accounts for."""
        for path in paths:
            if path not in self._at and (last.entry(path) or path not in self._seen):
                self._lineage_at(path)
        for path, lineage in self._at.items():
            lineage.present = without_content(last.entry(path))
        return sorted(self._all, key=lambda lineage: lineage.names[-1])

    def _lineage_at(self, path: ProjectPath) -> Lineage:
        if path not in self._at:
            original = None if path in self._seen else without_content(self._first.entry(path))
            self._seen.add(path)
            self._at[path] = Lineage([path], path, original)
            self._all.append(self._at[path])
        return self._at[path]


def moves_among(
    edits: Mapping[ProjectPath, Edit], contents: Contents, known: Moves = NO_MOVES
) -> Moves:
    """Return the files and folders that moved in one interval, beginning with those `known`."""
    steps = {path: Step(path, edit.before, edit.after) for path, edit in sorted(edits.items())}
    moves = {new: old for new, old in known.items() if new in steps and old in steps}
    taken = set(moves.values())
    for new, old in _file_moves(steps.values(), contents).items():
        if new not in moves and old not in taken:
            moves[new] = old
            taken.add(old)
    moves = {new: old for new, old in moves.items() if new != old}
    gone = {path for path, step in steps.items() if step.was_folder and not step.after}
    made = {path for path, step in steps.items() if step.is_folder and not step.before}
    for file, source in list(moves.items()):
        for new, old in zip(ancestors(file), ancestors(source), strict=False):
            if new in made and old in gone and new not in moves and old not in taken:
                moves[new] = old
                taken.add(old)
    return moves


def follow(paths: Collection[ProjectPath], views: Iterable[View], contents: Contents) -> Moves:
    """Return where these files of the first view have moved by the last, one view at a time.

    That finds a file which was moved and then rewritten, where the two ends have nothing in common.
    One that never left its path is given as moved to it, so that no copy is taken for it.
    """
    found = {path: path for path in paths}
    came_or_went: set[ProjectPath] = set()
    later = None
    for earlier, later in itertools.pairwise(views):
        contents.task.check()
        steps = list(diff(earlier, later))
        if any(step.displaces and step.path in found for step in steps):
            moves = _file_moves(steps, contents)
            arrived = {new: found.pop(old) for new, old in moves.items() if old in found}
            found = {path: first for path, first in found.items() if path not in moves} | arrived
        came_or_went.update(step.path for step in steps if step.displaces != step.places)
    return {
        new: old
        for new, old in found.items()
        if (new != old or new not in came_or_went) and later and _is_file(later.entry(new))
    }


def _is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.kind != Kind.FOLDER


def _file_moves(steps: Iterable[Step], contents: Contents) -> Moves:
    return find_moves([step for step in steps if not is_litter(step.path)], contents)
