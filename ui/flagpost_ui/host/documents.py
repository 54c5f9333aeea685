"""What a Qt application implements to have its documents saved and reloaded."""

import os
from pathlib import Path

from flagpost.editors.protocol import Unsaved
from flagpost.errors import EditorError

_CANNOT_RELOAD = (
    "The file has changed, and this application cannot reload it. "
    "Close it there without saving, or save it there yourself to keep that version."
)


class Documents:
    """An application's open documents, for `Panel(root, documents=...)`. Override what applies.

    Paths are relative to the project's root, with "/". Every method is called on the UI thread,
    and an exception becomes the error that the user sees.
    """

    name: str = ""  # what the user sees; the application's own name by default

    def unsaved(self) -> list[str]:
        """The files with unsaved edits. It is asked twice a second, so keep it quick."""
        return []

    def untitled(self) -> list[str]:
        """The names of documents that have no file yet. The user is told they are not covered."""
        return []

    def save(self, paths: list[str]) -> None:
        """Save these, which `unsaved` gave, and no others."""
        raise EditorError("it cannot save for Flagpost, so save there yourself")

    def hold(self) -> None:
        """A restore begins: do not autosave, or react to the disk, until `reload`."""

    def reload(self, changed: list[str], removed: list[str]) -> None:
        """Read again those of `changed` that are open, and close those of `removed`.

        Neither holds a document with unsaved edits. Both may be empty, just to end a hold.
        Unless this is overridden, Flagpost saves no document whose file it has seen change.
        """


class HostAdapter:
    """Adapts a host's `Documents` to what an `EditorLink` calls.

    It keeps the rules that protect unsaved edits.
    """

    def __init__(self, root: Path, documents: Documents) -> None:
        self._root = Path(os.path.realpath(root))
        self._documents = documents
        self._unreloaded: set[str] = set()  # changed files, which the host may have open
        self._stale: set[str] = set()  # those of them that have been seen with unsaved edits
        self._notes: list[str] = []

    def _unsaved(self) -> dict[str, str]:
        """Map each unsaved file inside the project from its path there to the host's name."""
        found = {Path(os.path.realpath(self._root / p)): p for p in self._documents.unsaved()}
        return {
            file.relative_to(self._root).as_posix(): path
            for file, path in found.items()
            if self._root in file.parents
        }

    def unsaved(self) -> Unsaved:
        unsaved = self._unsaved()
        self._unreloaded -= self._stale - unsaved.keys()  # the user has saved or closed these
        self._stale = self._unreloaded & unsaved.keys()
        return Unsaved(
            list(unsaved),
            list(self._documents.untitled()),
            stale=dict.fromkeys(self._stale, _CANNOT_RELOAD),
            notes=self._notes,
        )

    def save_all(self, skip: list[str]) -> None:
        if paths := [theirs for ours, theirs in self._unsaved().items() if ours not in skip]:
            self._documents.save(paths)

    def hold(self) -> None:
        self._documents.hold()

    def reload(self, changed: list[str], removed: list[str]) -> list[str]:
        kept = self._unsaved().keys() & {*changed, *removed}
        self._documents.reload(
            [path for path in changed if path not in kept],
            [path for path in removed if path not in kept],
        )
        if getattr(self._documents.reload, "__func__", None) is Documents.reload:
            self._note_unreloaded(sorted({*changed, *removed} - kept))
        return sorted(kept)

    def _note_unreloaded(self, paths: list[str]) -> None:
        """Tell the user to reopen files that the host cannot reload.

        Which files the host has open is not known, so the note is about all that changed.
        """
        if paths:
            self._unreloaded.update(paths)
            names = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
            self._notes = [f"It cannot reload. Before you save there, reopen {names} if open."]
