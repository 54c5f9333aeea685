"""Requests for the versions of a file, and for the files that were deleted."""

from typing import Literal

from msgspec import Struct

from flagpost.api.request import Request, Result
from flagpost.base.paths import ProjectPath


class FileVersion(Struct, frozen=True, kw_only=True):
    """One change to a file. Its `id` names the first snapshot that has the change."""

    id: str
    path: ProjectPath  # its name in that snapshot
    kind: Literal["added", "modified", "deleted", "moved"]
    origin: Literal["turn", "user", "restore", "unknown"]
    created: float
    size: int | None = None  # None if it was deleted
    moved_from: ProjectPath | None = None
    previous: str | None = None  # the ID of the snapshot before; None where its history begins
    message: str | None = None  # the ID of the turn that was running
    prompt: str = ""  # how that message begins


class VersionList(Result, frozen=True):
    """Versions of files."""

    versions: list[FileVersion]


class Versions(Request[VersionList], frozen=True):
    """List the changes to the file that last had this name, oldest first, through its moves."""

    path: ProjectPath


class DeletedFiles(Request[VersionList], frozen=True):
    """List the deletion of each file that the newest snapshot lacks, newest first.

    Only paths that have each of `words` are listed, in any letter case.
    """

    words: str = ""
