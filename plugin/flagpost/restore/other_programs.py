"""Keeping a restore from removing another checkout, or what a sync tool has set aside."""

import contextlib
import re
from pathlib import Path

from flagpost import disk
from flagpost.base.paths import ProjectPath, ancestors, join, name_list, split
from flagpost.restore.proposal import Present, Proposal
from flagpost.store.trees import View
from flagpost.workspace.plan import Plan
from flagpost.workspace.roots import locate

_CONFLICT_COPY = re.compile(r"\.sync-conflict-\d|conflicted copy|\(Case Conflict", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\..+\.icloud")  # removing one deletes its file from every device


def spare_others_work(whole: Plan, present: Present, then: View) -> Proposal:
    """Keep another checkout, and a sync tool's copies and placeholders, from being removed."""
    worktrees = _worktrees(whole, present)
    new = {folder for folder in worktrees if then.entry(folder) is None}
    reasons = dict.fromkeys(new, "it is another Git checkout; `git worktree remove` removes it")
    for step in whole.steps:
        if step.after:
            continue
        name = split(step.path)[1]
        if _CONFLICT_COPY.search(name):
            reasons[step.path] = "a sync tool made it, and it may hold somebody else's work"
        elif _PLACEHOLDER.fullmatch(name):
            reasons[step.path] = "it stands for a file that only iCloud holds"
    if not (reasons or worktrees):
        return Proposal(whole)
    steps = [step for step in whole.steps if reasons.keys().isdisjoint(ancestors(step.path))]
    left_alone = [s for s in whole.left_alone if reasons.keys().isdisjoint(ancestors(s.path))]
    warnings = []
    if older := worktrees - new:
        warnings.append(f"This also changes files in another Git checkout: {name_list(older)}.")
    return Proposal(Plan(steps, left_alone).leaving_alone(reasons), warnings=warnings)


def _worktrees(whole: Plan, present: Present) -> set[ProjectPath]:
    """Return the folders, above the plan's steps, that are linked worktrees of a repository."""
    folders = {folder for step in whole.steps for folder in ancestors(step.path)}
    return {
        folder
        for folder in folders
        if present.view.entry(join(folder, ".git")) and _is_worktree(present.project.root, folder)
    }


def _is_worktree(root: Path, folder: ProjectPath) -> bool:
    pointer = locate(root, join(folder, ".git"))
    with contextlib.suppress(OSError), disk.open_to_read(pointer) as file:  # a clone's is a folder
        return re.search(rb"[/\\]worktrees[/\\][^/\\]+$", file.read(4096)) is not None
    return False
