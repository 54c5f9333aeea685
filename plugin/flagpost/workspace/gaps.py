"""The gaps in a project's coverage: what links lead to, and what rules leave out."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from flagpost import disk
from flagpost.base.paths import (
    VERSION_CONTROL,
    ProjectPath,
    asset_of,
    asset_path,
    join,
    printable,
    split,
)
from flagpost.base.values import Skipped
from flagpost.store.trees import Entry, Kind, View
from flagpost.workspace import rules
from flagpost.workspace.litter import is_litter, is_log
from flagpost.workspace.plan import Step, covers
from flagpost.workspace.roots import locate

_Found: TypeAlias = tuple[tuple[ProjectPath, Kind], ...]

_MOST_CACHED = 200_000
_MOST_BEHIND_LINK = 5000  # names that are looked at, so that a link to a huge folder costs little
# An editor's own backups and per-user settings. It rewrites them too often for them to be covered.
_NOT_MADE_AGAIN = ("/Saved/Autosaves", "/Saved/Backup", "/Saved/Config", "/UserSettings")
_found_by_tree: dict[bytes, _Found] = {}  # so that only the folders that have changed are read


def _paths_of(view: View, kind: Kind) -> list[ProjectPath]:
    """Return every link in a view, or every path that it leaves out."""

    def below(digest: bytes) -> _Found:
        if (cached := _found_by_tree.get(digest)) is not None:
            return cached
        found = []
        file, folder = Kind.FILE, Kind.FOLDER  # looking a member up costs more than the rest
        for name, entry in view.read(digest).items():
            if entry.kind == file:
                continue
            if entry.kind != folder:
                found.append((name, entry.kind))
            elif inside := below(entry.digest):
                found += [(f"{name}/{path}", each) for path, each in inside]
        _found_by_tree[digest] = result = tuple(found)
        return result

    if len(_found_by_tree) > _MOST_CACHED:
        _found_by_tree.clear()
    return [path for path, each in below(view.manifest.tree) if each == kind]


def links_out(root: Path, view: View) -> list[Skipped]:
    """Return a view's links that lead to something which it does not cover."""
    return links_to_uncovered(root, _paths_of(view, Kind.LINK), lambda path: covers(view, path))


def links_to_uncovered(
    root: Path, links: Iterable[ProjectPath], is_covered: Callable[[ProjectPath], bool]
) -> list[Skipped]:
    """Return those of these links whose target exists, and is outside the project or left out."""
    found = []
    for path in links:
        if not os.path.exists(locate(root, path)):  # one call, where resolving takes many
            continue
        if (target := Path(os.path.realpath(root / path))) == root:
            continue
        if not (target.is_relative_to(root) and is_covered(target.relative_to(root).as_posix())):
            reason = f"it is a link, and what it leads to is not covered: {printable(str(target))}"
            found.append(Skipped(path, reason))
    return found


def written_through(root: Path, link: ProjectPath, since: float) -> bool | None:
    """Return whether anything behind a link has changed since then; None if it holds too much."""
    since_ns = int(since * 10**9)
    folders = []
    with contextlib.suppress(OSError):  # it leads nowhere now
        status = os.stat(root / link)
        if max(status.st_mtime_ns, status.st_ctime_ns) >= since_ns:
            return True
        if stat.S_ISDIR(status.st_mode):
            folders.append(os.path.realpath(root / link))
    seen = 0
    while folders:
        folder = folders.pop()
        with contextlib.suppress(OSError):  # what cannot be listed was not written by this user
            for name, mode, (_, modified, changed, _) in disk.list_folder(folder):
                if name in VERSION_CONTROL or is_litter(name):
                    continue
                if max(modified, changed) >= since_ns:
                    return True
                if stat.S_ISDIR(mode):
                    folders.append(os.path.join(folder, name))
                seen += 1
        if seen > _MOST_BEHIND_LINK:
            return None
    return False


def _why_excluded(view: View, path: ProjectPath, *, is_folder: bool) -> str | None:
    """Return the reason of the rule by which a view leaves out a path, if a rule does.

    For a sidecar, `is_folder` is said of its asset.
    """
    folder, name = split(path)
    scope = rules.Rules(view.manifest.rules).scope(folder)
    return scope.why_excluded(folder, name, [asset_of(name) or name] if is_folder else [])


def deleted_while_excluded(root: Path, then: View) -> list[ProjectPath]:
    """Return what a snapshot left out, nothing can make again, and is no longer on disk."""
    return [
        path
        for path in _paths_of(then, Kind.EXCLUDED)
        if not os.path.lexists(locate(root, path))
        and (
            f"/{path}".endswith(_NOT_MADE_AGAIN)
            or _why_excluded(then, path, is_folder=True) in rules.USERS_CHOICE
        )
    ]


def changed_while_excluded(root: Path, then: View, since: float) -> list[ProjectPath]:
    """Return the single files that the user's rules left out, and that have changed since then.

    Logs, litter and sidecars change unasked, so they do not count.
    """
    found = []
    for path in _paths_of(then, Kind.EXCLUDED):
        with contextlib.suppress(OSError):  # it was deleted, which is told apart
            status = os.lstat(locate(root, path))
            if (
                stat.S_ISREG(status.st_mode)
                and max(status.st_mtime, status.st_ctime) >= since
                and not (is_log(path) or is_litter(path) or asset_path(path))
                and _why_excluded(then, path, is_folder=False) in rules.USERS_CHOICE
            ):
                found.append(path)
    return found


def hard_linked_elsewhere(root: Path, steps: Iterable[Step]) -> list[ProjectPath]:
    """Return the modified files that have another name, which is not among these steps."""
    names: dict[tuple[int, int, int], list[ProjectPath]] = {}
    for step in steps:
        if step.displaces and step.places:
            with contextlib.suppress(OSError):  # it has just gone
                status = os.lstat(locate(root, step.path))
                key = status.st_dev, status.st_ino, status.st_nlink
                names.setdefault(key, []).append(step.path)
    return [path for (*_, links), paths in names.items() if links > len(paths) for path in paths]


def no_longer_covered(now: View, then: View, left_alone: Iterable[Skipped]) -> list[Skipped]:
    """Return those of a plan's left-alone paths that `then` holds, and a rule leaves out now."""
    found = []
    for path in (each.path for each in left_alone):
        stored, present = then.entry(path), now.entry(path)
        if not (stored and stored.recorded) or (present and present.kind != Kind.EXCLUDED):
            continue
        asset = then.entry(asset_path(path) or path) or stored
        reason = _why_excluded(now, path, is_folder=asset.kind == Kind.FOLDER)
        if reason is None and present:
            reason = "it is a virtual environment or a special file"
        if reason and reason not in rules.NEVER_OURS:
            found.append(Skipped(path, reason))
    return found


def compare_with_disk(
    root: Path, now: View, then: View, top: ProjectPath
) -> Iterator[tuple[Step, bool]]:
    """Yield a step for each thing that `then` holds at an uncovered path, and whether it is free.

    A step is free if nothing is in its place, so that it can be taken without losing anything.
    """
    parent = now.entry(split(top)[0])
    stack: list[tuple[ProjectPath, Entry | None, bool]] = [
        (top, then.entry(top), parent is not None and parent.kind == Kind.FOLDER)
    ]
    while stack:
        path, entry, may_exist = stack.pop()
        if not (entry and entry.recorded):
            continue
        try:
            mode = disk.mode_of(locate(root, path)) if may_exist else None
        except OSError:  # its folder cannot be read, so anything may be there
            yield Step(path, None, entry), False
            continue
        both_folders = entry.kind == Kind.FOLDER and stat.S_ISDIR(mode or 0)
        if not both_folders:
            yield Step(path, None, entry), mode is None
        if both_folders or mode is None:
            for name, child in reversed(then.children(entry).items()):
                if not (both_folders and is_litter(join(path, name))):
                    stack.append((join(path, name), child, both_folders))
