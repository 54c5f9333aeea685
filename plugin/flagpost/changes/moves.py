"""Seeing a plan as a person does: files that moved, and sidecars as part of their asset."""

from collections.abc import Collection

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
from flagpost.workspace.plan import Step


def is_within(path: ProjectPath, folders: Collection[ProjectPath]) -> bool:
    return any(each in folders for each in (path, *ancestors(path), ROOT))


def moves(steps: list[Step]) -> dict[ProjectPath, ProjectPath]:
    """Old path by new path: the same bytes, a sidecar with the same bytes, or a moved folder."""
    gone: dict[ProjectPath, bytes] = {}
    come: dict[ProjectPath, bytes] = {}
    filled = {split(step.path)[0] for step in steps}
    for step in steps:
        for side, entry, is_file, other_is_file in (
            (gone, step.before, step.displaces, step.places),
            (come, step.after, step.places, step.displaces),
        ):
            bare_folder = not (step.path in filled or (step.before and step.after))
            if entry and not other_is_file and (is_file or bare_folder):
                side[step.path] = entry.target or (entry.digest if entry.size else b"")
    found: dict[ProjectPath, ProjectPath] = {}
    taken: set[ProjectPath] = set()

    def pair(new: ProjectPath, old: ProjectPath) -> None:
        if new in come and old in gone and new not in found and old not in taken:
            found[new] = old
            taken.add(old)

    # Among files with the same bytes, one that kept its name is the likelier.
    for by_name in (True, False):
        waiting: dict[tuple[bytes, str], list[ProjectPath]] = {}
        for path, digest in reversed(gone.items()):
            if digest and path not in taken:
                waiting.setdefault((digest, split(path)[1] * by_name), []).append(path)
        for path, digest in come.items():
            if path not in found and (olds := waiting.get((digest, split(path)[1] * by_name))):
                pair(path, olds.pop())
    for new, old in list(found.items()):
        new, old = asset_path(new) or new, asset_path(old) or old
        for ending in ("", *SIDECARS):
            pair(new + ending, old + ending)
    folders: dict[ProjectPath, ProjectPath] = {}
    for new, old in found.items():
        while split(new)[1] == split(old)[1]:
            new, old = split(new)[0], split(old)[0]
            folders.setdefault(new, old)
    for path in come:
        for folder in (*ancestors(path), ROOT):
            if folder in folders:
                pair(path, join(folders[folder], path.removeprefix(folder).lstrip("/")))
    return found


def with_related_paths(steps: list[Step], asked: Collection[ProjectPath]) -> set[ProjectPath]:
    """The paths that are asked for, or inside a folder that is, and all that goes with them."""
    by_path, wanted = {step.path: step for step in steps}, set(asked)
    queue = [path for path in by_path if is_within(path, wanted) or asset_path(path) in wanted]
    reached = {each for path in queue for each in (path, asset_path(path), *ancestors(path), ROOT)}
    if missing := sorted(wanted - reached):
        name = printable(missing[0]) or "The project"
        raise FlagpostError(f"{name} is no different there, or is not covered.")
    partner = moves(steps)
    partner |= {old: new for new, old in partner.items()}
    inside: dict[ProjectPath, set[ProjectPath]] = {}  # steps directly inside, not yet chosen
    for path in by_path:
        inside.setdefault(split(path)[0], set()).add(path)
    chosen: set[ProjectPath] = set()
    while queue:
        if (path := queue.pop()) in chosen or path not in by_path:
            continue
        chosen.add(path)
        asset, folder = asset_path(path) or path, split(path)[0]
        queue += [partner.get(path, path), *(asset + ending for ending in SIDECARS)]
        if not (asset in by_path and by_path[asset].was_folder):
            queue.append(asset)
        if not by_path[path].is_folder:  # a folder that is there now has to be emptied
            queue += inside.get(path, ())
        inside[folder].remove(path)
        if (above := by_path.get(folder)) and (
            not above.was_folder or not (above.is_folder or inside[folder])
        ):
            queue.append(folder)  # it has to be made, or is left empty
    return chosen
