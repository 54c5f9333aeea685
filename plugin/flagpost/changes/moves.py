"""Seeing a plan as a person does: files that moved, and sidecars as part of their asset."""

from collections.abc import Collection, Mapping

from flagpost.base.paths import (
    ROOT,
    SIDECARS,
    ProjectPath,
    ancestors,
    asset_path,
    printable,
    split,
)
from flagpost.changes.likeness import Likeness, Reader
from flagpost.changes.move_finder import MoveFinder
from flagpost.errors import FlagpostError
from flagpost.workspace.plan import Step


def is_within(path: ProjectPath, folders: Collection[ProjectPath]) -> bool:
    """Return whether a path is one of these, or inside one of them."""
    return any(each in folders for each in (path, *ancestors(path), ROOT))


def find_moves(steps: list[Step], reader: Reader | None = None) -> dict[ProjectPath, ProjectPath]:
    """Return the old path of each moved file, by its new path.

    A file has moved if it has the same bytes, a sidecar with the same bytes, or a moved folder.
    With a `reader`, a GUID or uid comes first and similar text last, and names may be reused:
    a new path may have held another file before, and an old path may hold another now.
    """
    finder = MoveFinder(steps)
    likeness = Likeness(reader) if reader else None
    if likeness:
        finder.admit_reused_names(likeness)
        finder.pair_by_id(likeness)
        finder.pair_sidecars()
    finder.pair_by_bytes()
    finder.pair_sidecars()
    finder.pair_by_folder()
    if likeness:
        finder.pair_by_text(likeness)
        finder.pair_sidecars()
        finder.pair_by_folder()
    return finder.found


def with_related_paths(
    steps: list[Step],
    asked: Collection[ProjectPath],
    reader: Reader | None = None,
    moved: Mapping[ProjectPath, ProjectPath] | None = None,
) -> set[ProjectPath]:
    """Return the steps' paths that are asked for, with all that has to go with them.

    That is a folder's content, an asset's sidecars, the other half of a move, and the folders that
    must be made. A folder that is left empty stays, unless it is the other half of a move too.
    `moved` has the old paths that are already known, by the present ones.
    """
    by_path = {step.path: step for step in steps}
    wanted = set(asked)
    queue = [path for path in by_path if is_within(path, wanted) or asset_path(path) in wanted]
    reached = {each for path in queue for each in (path, asset_path(path), *ancestors(path), ROOT)}
    if missing := sorted(wanted - reached):
        name = printable(missing[0]) or "The project"
        raise FlagpostError(f"{name} is no different there, or is not covered.")
    # The steps lead back in time. Reversed, they give the moves that a review shows.
    goes_to = find_moves([Step(step.path, step.after, step.before) for step in steps], reader)
    goes_to |= {new: old for new, old in (moved or {}).items() if new != old}
    comes_from = {target: source for source, target in goes_to.items()}
    moved_folders = _moved_folders(comes_from, by_path)
    inside: dict[ProjectPath, set[ProjectPath]] = {}  # steps directly inside, not yet chosen
    for path in by_path:
        inside.setdefault(split(path)[0], set()).add(path)
    chosen: set[ProjectPath] = set()
    while queue:
        path = queue.pop()
        if path in chosen or path not in by_path:
            continue
        chosen.add(path)
        asset, folder = asset_path(path) or path, split(path)[0]
        queue += [goes_to.get(path, path), comes_from.get(path, path)]
        queue += [asset + ending for ending in SIDECARS]
        if not (asset in by_path and by_path[asset].was_folder):
            queue.append(asset)
        if not by_path[path].is_folder:  # a folder that is there now has to be emptied
            queue += inside.get(path, ())
        inside[folder].remove(path)
        if above := by_path.get(folder):
            must_be_made = not above.was_folder
            has_moved_back = folder in moved_folders and not inside[folder]
            if must_be_made or has_moved_back:
                queue.append(folder)
    return chosen


def _moved_folders(
    moves: Mapping[ProjectPath, ProjectPath], steps: Mapping[ProjectPath, Step]
) -> set[ProjectPath]:
    """Return the folders that go, and whose files move to a folder that is made."""
    going = {path for path, step in steps.items() if step.was_folder and not step.is_folder}
    made = {path for path, step in steps.items() if step.is_folder and not step.was_folder}
    return {
        source
        for new, old in moves.items()
        for target, source in zip(ancestors(new), ancestors(old), strict=False)
        if source in going and target in made
    }
