"""Git's branch, HEAD and unfinished operation, read from its files.

Git need not be installed, and nothing is written.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from flagpost.base.values import GitState

_HASH = re.compile(r"[0-9a-f]{40,64}")
# The file that shows each operation. A rebase runs merges and cherry-picks, so it comes first.
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisect",
}


def _read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace").strip() if file.is_file() else ""
    except (OSError, ValueError):  # Git's state is only shown, so unreadable counts as unknown
        return ""


class Repository(NamedTuple):
    """Where a working tree's Git files are."""

    top: Path  # the working tree
    folder: Path  # has its HEAD and its index
    common: Path  # has the refs and objects, which worktrees share

    def state(self) -> GitState | None:
        """Return the branch and HEAD, or None if they are unreadable or in a reftable."""
        head = _read_text(self.folder / "HEAD")
        if _HASH.fullmatch(head):
            return GitState(None, head, self.operation())
        reference = head.removeprefix("ref:").strip()
        if not reference.startswith("refs/") or reference.endswith("/.invalid"):
            return None
        branch = reference.removeprefix("refs/heads/")
        return GitState(branch, self._resolve(reference), self.operation())

    def _resolve(self, reference: str) -> str | None:
        if loose := _HASH.fullmatch(_read_text(self.common / reference)):
            return loose[0]
        packed = _read_text(self.common / "packed-refs") + "\n"
        before, found, _ = packed.partition(f" {reference}\n")
        commit = before[before.rfind("\n") + 1 :]
        return commit if found and _HASH.fullmatch(commit) else None

    def operation(self) -> str | None:
        """Return the Git command that is in progress, such as "merge", or None."""
        try:
            names = os.listdir(self.folder)
        except (OSError, ValueError):  # a worktree's pointer may lead nowhere
            return None
        sign = next((name for name in _OPERATIONS if name in names), None)
        if sign == "rebase-apply" and os.path.exists(self.folder / sign / "applying"):
            return "am"
        if sign == "sequencer" and _read_text(self.folder / sign / "todo").startswith("revert"):
            return "revert"
        return _OPERATIONS[sign] if sign else None


def repository_at(top: Path) -> Repository | None:
    """Return the repository whose `.git` is in this very folder."""
    folder = top / ".git"
    if not os.path.isdir(folder):
        pointer = _read_text(folder)  # of a worktree or a submodule
        if not pointer or "\0" in pointer:
            return None
        folder = top / pointer.removeprefix("gitdir:").strip()
    return Repository(top, folder, folder / _read_text(folder / "commondir"))


def find_repository(root: Path) -> Repository | None:
    """Return the repository that holds this folder, which may begin above it."""
    return next(filter(None, map(repository_at, (root, *root.parents))), None)


def read_state(root: Path) -> GitState | None:
    """Return the state of the repository that holds this folder, if there is one."""
    repository = find_repository(root)
    return repository.state() if repository else None


def describe_movement(then: GitState | None, now: GitState | None) -> str | None:
    """Return a sentence on how the branch or HEAD has moved, or None if neither has."""
    if then is None or now is None or (then.branch, then.head) == (now.branch, now.head):
        return None

    def describe(git: GitState) -> str:
        return f"{git.branch or 'a detached HEAD'} ({git.head[:7] if git.head else 'no commit'})"

    what = "HEAD" if then.branch == now.branch else "branch"
    return f"Git's {what} has moved from {describe(then)} to {describe(now)}."
