"""The sentences that say what became of a repository, each with the way out."""

import re
import shlex
from collections.abc import Sequence

from flagpost.base.paths import ProjectPath, printable, split
from flagpost.workspace.git_refs import Loss

_MAX_SENTENCES = 3  # more losses of one kind than this share a sentence
_MAX_LISTED = 100
_PLURALS = {"branch": "branches", "tag": "tags", "stash": "stashes"}
_NOT_STORED = "No checkpoint holds version control"


def command(folder: ProjectPath, *words: str) -> str:
    """Return a Git command for the repository in a folder, to be typed in the project's root."""
    words = ("git", "-C", folder, *words) if folder else ("git", *words)
    return f"`{' '.join(map(_quote, words))}`"


def _quote(word: str) -> str:
    """Quote a word. Double quotes are what cmd, PowerShell and sh have in common."""
    word = printable(word)
    if re.fullmatch(r"[\w./-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`!\\]', word) else f'"{word}"'


def place(folder: ProjectPath) -> str:
    """Return the words that name a nested repository, or none for the project's own."""
    return f" in {printable(folder)}" if folder else ""


def operation_name(operation: str) -> str:
    """Return an operation with its article, as in "a merge"."""
    return "a `git am`" if operation == "am" else f"a {operation}"


def abort_command(folder: ProjectPath, operation: str) -> str:
    """Return the command that ends an operation and puts the repository back."""
    return command(folder, operation, "reset" if operation == "bisect" else "--abort")


def left_in_progress(folder: ProjectPath, operation: str) -> str:
    """Say that a turn ended in the middle of an operation."""
    return (
        f"This turn left Git in the middle of {operation_name(operation)}{place(folder)}, which "
        f"a restore does not end. Finish it, or run {abort_command(folder, operation)}."
    )


def control_folder_gone(path: ProjectPath) -> str:
    """Say that a version control folder is no longer where it was."""
    folder, name = split(path)
    way_out = "Get it back from the trash, a backup or a new clone"
    if folder and name == ".git":
        way_out += ", or for a submodule with `git submodule update --init`"
    subject = printable(path) if folder else f"The project's {name}"
    return f"{subject} is gone. {_NOT_STORED}, so a restore brings back only files. {way_out}."


def outer_repository_gone() -> str:
    """Say that the repository which began above the project is no longer there."""
    return (
        f"The .git of the repository around this project is gone. {_NOT_STORED}. "
        "Get it back from the trash, a backup or a new clone."
    )


def lost_refs(
    folder: ProjectPath, losses: Sequence[Loss], checked_out: str | None, when: str
) -> list[str]:
    """Say which refs were lost and how they come back. `when` is like "during this turn"."""
    sentences = []
    for kind, plural in _PLURALS.items():
        lost = [loss for loss in losses if loss.kind == kind]
        if len(lost) <= _MAX_SENTENCES:
            sentences += [_lost_ref(folder, loss, checked_out, when) for loss in lost]
            continue
        listed = ", ".join(
            loss.old[:12] if kind == "stash" else f"{printable(loss.name)} ({loss.old[:12]})"
            for loss in lost[:_MAX_LISTED]
        )
        if len(lost) > _MAX_LISTED:
            fsck = command(folder, "fsck", "--no-reflogs")
            listed += f" and {len(lost) - _MAX_LISTED:,} more, whose commits {fsck} finds"
        words = ("stash", "store") if kind == "stash" else (kind, "-f", "NAME")
        sentences.append(
            f"{len(lost):,} Git {plural}{place(folder)} were deleted or moved {when}: {listed}. "
            f"A restore does not bring one back, but {command(folder, *words, 'COMMIT')} does."
        )
    return sentences


def _lost_ref(folder: ProjectPath, loss: Loss, checked_out: str | None, when: str) -> str:
    subject = "A Git stash" if loss.kind == "stash" else f"Git's {loss.kind} {printable(loss.name)}"
    words: tuple[str, ...]
    if loss.kind == "stash":
        happened, words = "dropped or popped", ("stash", "store", loss.old[:12])
    elif loss.renamed_to:
        happened = f"renamed to {printable(loss.renamed_to)}"
        words = ("branch", "-m", loss.renamed_to, loss.name)
    elif not loss.new:
        happened, words = "deleted", (loss.kind, loss.name, loss.old[:12])
    elif loss.kind == "branch" and loss.name == checked_out:
        happened, words = "reset or rewritten", ("reset", loss.old[:12])
    else:
        happened = "moved" if loss.kind == "tag" else "reset or rewritten"
        words = (loss.kind, "-f", loss.name, loss.old[:12])
    what = f"{subject}{place(folder)} was {happened} {when}."
    if loss.commit is None:
        return (
            f"{what} It was at {loss.old[:12]}, which the repository no longer has. "
            "Fetch it from a remote or another clone."
        )
    return (
        f"{what} It was at commit {loss.commit[:7]}. "
        f"A restore does not put it back, but {command(folder, *words)} does."
    )
