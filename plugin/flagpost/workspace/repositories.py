"""The version control folders in a project, and those that came, went or moved between two views.

A snapshot has only their names, so a restore can part files from them.
"""

from pathlib import Path
from typing import NamedTuple

from flagpost import disk
from flagpost.base.paths import ROOT, VERSION_CONTROL, ProjectPath, join, split
from flagpost.store.trees import Kind, View
from flagpost.workspace import git
from flagpost.workspace.roots import locate

_MAX_REMEMBERED = 200_000
# By a tree's digest, the version control folders below it. Only changed trees are read again.
_remembered: dict[bytes, tuple[ProjectPath, ...]] = {}


class Parting(NamedTuple):
    """Where a version control folder was, and where it is. None means nowhere in the project."""

    then: ProjectPath | None
    now: ProjectPath | None


def _control_folders(view: View, digest: bytes) -> tuple[ProjectPath, ...]:
    if (known := _remembered.get(digest)) is not None:
        return known
    found = []
    folder, excluded = Kind.FOLDER, Kind.EXCLUDED
    for name, entry in view.read(digest).items():
        if entry.kind is folder:
            found += [join(name, path) for path in _control_folders(view, entry.digest)]
        elif entry.kind is excluded and name.lower() in VERSION_CONTROL:
            found.append(name)
    if len(_remembered) > _MAX_REMEMBERED:
        _remembered.clear()
    _remembered[digest] = known = tuple(found)
    return known


def git_repositories(root: Path, view: View | None) -> dict[ProjectPath, git.Repository]:
    """Return the project's own Git repository, as ROOT, and those in its folders."""
    found = {ROOT: git.find_repository(root)}
    for folder, name in map(split, _control_folders(view, view.manifest.tree) if view else ()):
        if folder and name == ".git":
            found[folder] = git.repository_at(root / folder)
    return {folder: repository for folder, repository in found.items() if repository}


def partings(root: Path, then: View, now: View) -> list[Parting]:
    """Return the version control folders that were deleted, moved or made since `then`."""
    after = set(_control_folders(now, now.manifest.tree))  # first, as its trees are in memory
    before = set(_control_folders(then, then.manifest.tree))
    made = sorted(after - before)
    found = []
    for path in sorted(before - after):
        if not disk.exists(locate(root, path)):  # else its folder is only excluded now
            moved_to = next((each for each in made if _is_same(then, path, now, each)), None)
            made = [each for each in made if each != moved_to]
            found.append(Parting(path, moved_to))
    return found + [Parting(None, path) for path in made]


def _is_same(then: View, old: ProjectPath, now: View, new: ProjectPath) -> bool:
    """Return whether two control folders are one, judging by the files beside them."""
    (old_folder, name), (new_folder, new_name) = split(old), split(new)
    before, after = then.children(then.entry(old_folder)), now.children(now.entry(new_folder))
    unchanged = sum(entry.recorded and after.get(each) == entry for each, entry in before.items())
    return name == new_name and (before.keys() == after.keys() or 2 * unchanged >= len(before))
