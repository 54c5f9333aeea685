"""Git's branch and HEAD, read from its files. Git need not be installed, and nothing is written."""

import os
import re
from pathlib import Path

from flagpost.base.values import GitState

_HASH = re.compile(r"[0-9a-f]{40,64}")


def _read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace").strip() if file.is_file() else ""
    except (OSError, ValueError):  # Git's state is only shown, so unreadable counts as unknown
        return ""


def _git_folder(root: Path) -> Path | None:
    for folder in (root, *root.parents):
        if os.path.isdir(marker := folder / ".git"):
            return marker
        if pointer := _read_text(marker):  # a worktree or a submodule
            return folder / pointer.removeprefix("gitdir:").strip()
    return None


def read_state(root: Path) -> GitState | None:
    """Return the branch and HEAD of the repository that holds this folder.

    Returns None outside a repository, and in one that keeps its references in a reftable.
    """
    folder = _git_folder(root)
    head = _read_text(folder / "HEAD") if folder else ""
    if _HASH.fullmatch(head):
        return GitState(None, head)
    reference = head.removeprefix("ref:").strip()
    if not folder or not reference.startswith("refs/") or reference.endswith("/.invalid"):
        return None
    common = folder / _read_text(folder / "commondir")
    commit = _HASH.fullmatch(_read_text(common / reference)) or re.search(
        rf"^{_HASH.pattern}(?= {re.escape(reference)}$)", _read_text(common / "packed-refs"), re.M
    )
    return GitState(reference.removeprefix("refs/heads/"), commit[0] if commit else None)


def describe_movement(then: GitState | None, now: GitState | None) -> str | None:
    """Return a sentence on how the branch or HEAD has moved, or None if neither has."""
    if then is None or now is None or then == now:
        return None

    def describe(git: GitState) -> str:
        return f"{git.branch or 'a detached HEAD'} ({git.head[:7] if git.head else 'no commit'})"

    what = "HEAD" if then.branch == now.branch else "branch"
    return f"Git's {what} has moved from {describe(then)} to {describe(now)}."
