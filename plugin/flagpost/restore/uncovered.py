"""What a restore can do about paths that are not covered now, and naming what it cannot."""

import stat
from collections.abc import Callable, Mapping
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ProjectPath, name_list, printable, shell_quote, split
from flagpost.base.values import Skipped
from flagpost.changes.overlay import overlay
from flagpost.restore.proposal import Present
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import gaps, reading
from flagpost.workspace.plan import Plan, covers
from flagpost.workspace.roots import locate

_MOST_HASHED = 64 * 2**20  # bytes; beyond that, only the folder is named
_COST_OF_OPENING = 16 * 1024
_IN_THE_WAY = "another version is there, which is not covered now; move it away to get this back"
_THROUGH_LINK = "it is a link, and what it leads to has changed since then and is not covered"
_MAYBE_THROUGH_LINK = "it is a link, and what it leads to is not covered"
_DELETED = "it was deleted, and the checkpoint does not hold it, since it is excluded"
_CHANGED = "it has changed, and the checkpoint does not hold it, since it is excluded"


def bring_back(
    plan: Plan, present: Present, then: View, wanted: Callable[[ProjectPath], bool] = lambda _: True
) -> Plan:
    """Add steps for what `then` holds at paths that are not covered now, if their place is free.

    What is in the way is in no snapshot, so it stays, and is named.
    """
    root, now = present.project.root, present.view
    steps = list(plan.steps)
    left_alone = {each.path: each for each in plan.left_alone}
    made = {step.path for step in plan.steps if step.is_folder}
    budget = _MOST_HASHED
    for gap in gaps.no_longer_covered(now, then, plan.left_alone):
        folder = split(gap.path)[0]
        if not (wanted(gap.path) and (folder in made or _is_folder(now.entry(folder)))):
            continue
        for step, is_free in gaps.compare_with_disk(root, now, then, gap.path):
            present.task.check()
            if is_free:
                steps.append(step)
                left_alone.pop(step.path, None)
            elif step.after and step.path != gap.path and budget > 0:
                budget -= step.after.size + _COST_OF_OPENING
                if not _has_content(locate(root, step.path), step.after):
                    left_alone[step.path] = Skipped(step.path, _IN_THE_WAY)
    return Plan(steps, [left_alone[path] for path in sorted(left_alone)])


def was_uncovered_by_turn(present: Present, source: Snapshot, path: ProjectPath) -> bool:
    """Return whether the first snapshot since `source` that lacks a path is a turn's."""
    store = present.project.store
    for each in snapshots.select(store.catalog, "where position > ? order by 1", source.position):
        entry = store.view(each.manifest).entry(path)
        if not (entry and entry.recorded):
            return bool(each.turn)
    return False


def without_brought_back(
    now: View, safety: View, restored: Mapping[ProjectPath, Entry | None]
) -> View:
    """Return the project without what `bring_back` added, which its safety snapshot leaves out."""
    added = {
        path: None
        for path, entry in restored.items()
        if (present := now.entry(path))
        and present.recorded
        and not covers(safety, f"{path}/x" if _is_folder(entry) else path)
        and not ((stored := safety.entry(path)) and stored.recorded)
    }
    return overlay(now, added) if added else now


def name_lost_work(plan: Plan, present: Present, source: Snapshot, then: View) -> Plan:
    """Name what has changed since a snapshot that does not hold it: behind links, or excluded."""
    root = present.project.root
    named = {each.path: each for each in plan.left_alone}
    changing = {step.path for step in plan.steps}
    for link in gaps.links_out(root, present.view):
        written = gaps.written_through(root, link.path, source.created)
        if written is not False and link.path not in changing:
            named[link.path] = Skipped(link.path, _THROUGH_LINK if written else _MAYBE_THROUGH_LINK)
    for path in gaps.deleted_while_excluded(root, then):
        named[path] = Skipped(path, _DELETED)
    for path in gaps.changed_while_excluded(root, then, source.created):
        named.setdefault(path, Skipped(path, _CHANGED))
    return Plan(plan.steps, [named[path] for path in sorted(named)])


def lost_groups(plan: Plan, root: Path) -> list[str]:
    """Warn of the shared folders that a plan makes again, since no snapshot records a group."""
    shared = {
        step.path
        for step in plan.steps
        if step.after and step.is_folder and not step.was_folder and step.after.mode & stat.S_ISGID
    }
    parents = {path: split(path)[0] for path in shared}
    tops = [
        path
        for path, parent in parents.items()
        if parent not in shared and not (disk.mode_of(locate(root, parent)) or 0) & stat.S_ISGID
    ]
    if not tops:
        return []
    command = f"chgrp -R GROUP {printable(shell_quote(locate(root, min(tops))))}"
    others = ", and likewise for the others" if len(tops) > 1 else ""
    return [
        f"Was shared with a group: {name_list(tops, 10)}. Checkpoints hold no group or access "
        f"list, so it comes back with those of a new folder. Afterwards, run `{command}` with "
        f"the group's name{others}. Any access list must be set again too."
    ]


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER


def _has_content(location: str, entry: Entry) -> bool:
    try:
        return reading.has_content(location, entry)
    except OSError:  # what cannot be read is named
        return False
