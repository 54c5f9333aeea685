"""Seeing a plan as a person does: files that moved, and sidecars as part of their asset."""

from collections.abc import Collection, Mapping

from flagpost.base.paths import (
    ROOT,
    SIDECARS,
    ProjectPath,
    ancestors,
    asset_path,
    join,
    printable,
    split,
)
from flagpost.errors import FlagpostError
from flagpost.store.trees import Entry
from flagpost.workspace.plan import Step


def is_within(path: ProjectPath, folders: Collection[ProjectPath]) -> bool:
    """Return whether a path is one of these, or inside one of them."""
    return any(each in folders for each in (path, *ancestors(path), ROOT))


def find_moves(steps: list[Step]) -> dict[ProjectPath, ProjectPath]:
    """Return the old path of each moved file, by its new path.

    A file has moved if it has the same bytes, a sidecar with the same bytes, or a moved folder.
    """
    removed, added = _removed_and_added(steps)
    found: dict[ProjectPath, ProjectPath] = {}
    taken: set[ProjectPath] = set()

    def pair(new: ProjectPath, old: ProjectPath) -> None:
        if new in added and old in removed and new not in found and old not in taken:
            found[new] = old
            taken.add(old)

    # Among files with the same bytes, one that kept its name is the likelier.
    for same_name in (True, False):
        waiting: dict[tuple[bytes, str], list[ProjectPath]] = {}
        for path, content in reversed(removed.items()):
            if content and path not in taken:
                name = split(path)[1] if same_name else ""
                waiting.setdefault((content, name), []).append(path)
        for path, content in added.items():
            name = split(path)[1] if same_name else ""
            if path not in found and (candidates := waiting.get((content, name))):
                pair(path, candidates.pop())

    # An asset and its sidecars move together.
    for new, old in list(found.items()):
        new, old = asset_path(new) or new, asset_path(old) or old
        for ending in ("", *SIDECARS):
            pair(new + ending, old + ending)

    # Where files kept their names, their folder moved, and its other files with it.
    folders: dict[ProjectPath, ProjectPath] = {}
    for new, old in found.items():
        while split(new)[1] == split(old)[1]:
            new, old = split(new)[0], split(old)[0]
            folders.setdefault(new, old)
    for path in added:
        for folder in (*ancestors(path), ROOT):
            if folder in folders:
                pair(path, join(folders[folder], path.removeprefix(folder).lstrip("/")))
    return found


def _removed_and_added(
    steps: list[Step],
) -> tuple[dict[ProjectPath, bytes], dict[ProjectPath, bytes]]:
    """Return the files and empty folders that go, and those that come, with their content's key.

    The key is empty where the content proves nothing.
    """
    removed, added = {}, {}
    has_steps_inside = {split(step.path)[0] for step in steps}
    for step in steps:
        bare_folder = not (step.path in has_steps_inside or (step.before and step.after))
        if step.before and not step.places and (step.displaces or bare_folder):
            removed[step.path] = _content_key(step.before)
        if step.after and not step.displaces and (step.places or bare_folder):
            added[step.path] = _content_key(step.after)
    return removed, added


def _content_key(entry: Entry) -> bytes:
    return entry.target or (entry.digest if entry.size else b"")


def with_related_paths(steps: list[Step], asked: Collection[ProjectPath]) -> set[ProjectPath]:
    """Return the steps' paths that are asked for, with all that has to go with them.

    That is a folder's content, an asset's sidecars, the other half of a move, and the folders that
    must be made. A folder that is left empty stays, unless it is the other half of a move too.
    """
    by_path = {step.path: step for step in steps}
    wanted = set(asked)
    queue = [path for path in by_path if is_within(path, wanted) or asset_path(path) in wanted]
    reached = {each for path in queue for each in (path, asset_path(path), *ancestors(path), ROOT)}
    if missing := sorted(wanted - reached):
        name = printable(missing[0]) or "The project"
        raise FlagpostError(f"{name} is no different there, or is not covered.")
    partner = find_moves(steps)
    moved_folders = _moved_folders(partner, by_path)
    partner |= {old: new for new, old in partner.items()}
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
        queue += [partner.get(path, path), *(asset + ending for ending in SIDECARS)]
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
