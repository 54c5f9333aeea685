"""Failures that a user can act on. Each message names the cause and the way out."""

import errno
import functools
import os

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class FlagpostError(Exception):
    """An operation failed or was refused, and the project is unchanged."""

    default_code = "failed"

    @functools.cached_property
    def code(self) -> str:
        """A stable word for the kind of failure. That of its cause wins, as it is more exact."""
        underlying = code_of(self.__cause__)
        return self.default_code if underlying == "failed" else underlying


class Cancelled(FlagpostError):
    """The caller cancelled."""

    default_code = "cancelled"


class NotAProject(FlagpostError):
    """The folder is one that can never be a project."""

    default_code = "not_a_project"


class Busy(FlagpostError):
    """A turn or another writer has the project."""

    default_code = "busy"


class MergeConflict(FlagpostError):
    """A turn and the user changed the same thing, and no side was picked."""

    default_code = "conflict"


class StoreError(FlagpostError):
    """The history could not be read or written."""

    default_code = "store"


class Damaged(StoreError):
    """Stored bytes are missing, or do not match their hash."""

    default_code = "damaged"


class PackUnreadable(Damaged):
    """The system cannot read a pack, which unlike altered bytes may pass."""

    def __init__(self, text: str, pack: int = 0) -> None:
        super().__init__(text)
        self.pack = pack


class CatalogDamaged(StoreError):
    """The catalog cannot be trusted. Running a request rebuilds it."""

    default_code = "damaged"

    def __init__(self, file: os.PathLike[str] | None) -> None:
        super().__init__(f"The catalog {file} is damaged; run `flagpost verify`.")
        self.file = file


class EditorError(FlagpostError):
    """An open editor did not save, reload or answer."""

    default_code = "editor"


class EditorConflict(EditorError):
    """A document has unsaved edits in an editor, and its file has changed."""

    default_code = "conflict"


class AssistantError(FlagpostError):
    """An assistant did not start or answer. The message may quote it, so it is never logged."""

    default_code = "assistant"


class NotSent(FlagpostError):
    """Saving or the checkpoint failed, so the prompt was held back. It can be sent anyway."""


class RollbackIncomplete(FlagpostError):
    """A failed restore is not wholly rolled back. The next use takes it up."""

    code = "rollback_incomplete"  # whatever the cause, as the project is not unchanged


class Interrupted(FlagpostError):
    """The service died under a request, which is neither done nor known to have changed nothing."""

    code = "interrupted"


def code_of(error: BaseException | None) -> str:
    """Return the code for any error: "failed" unless more is known."""
    if isinstance(error, FlagpostError):
        return error.code
    if isinstance(error, OSError) and error.errno in _DISK_FULL:
        return "disk_full"
    if getattr(error, "sqlite_errorname", None) == "SQLITE_FULL":
        return "disk_full"
    return "failed"


def cause(error: BaseException) -> str:
    """Return the system's words for an error, without its number and file name."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
