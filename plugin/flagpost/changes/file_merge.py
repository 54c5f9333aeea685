"""Three-way merging of the versions of one path."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import msgspec

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.base.values import Clash, Side
from flagpost.formats.format import ConflictReason, MergeOptions, Pick
from flagpost.formats.registry import format_of
from flagpost.store.trees import Entry, Kind


class FileConflict(NamedTuple):
    """A path for which the user has to pick a side: for each clash, or else for the whole."""

    path: ProjectPath
    reason: ConflictReason
    detail: str = ""
    clashes: Sequence[Clash] = ()
    sides: str = "a turn and you"

    def why(self) -> str:
        reason = self.reason.value.format(sides=self.sides)
        return f"{reason}, because {self.detail}" if self.detail else reason


class Choices(NamedTuple):
    """The sides that the user has picked: for whole files, and by id for the clashes in a scene."""

    files: Mapping[ProjectPath, Side] = {}
    fields: Mapping[ProjectPath, Mapping[str, Side]] = {}

    def settle(self, conflict: FileConflict) -> bool:
        """Return whether they leave nothing of a conflict open."""
        picked = self.fields.get(conflict.path, {})
        by_field = conflict.clashes and all(clash.id in picked for clash in conflict.clashes)
        return conflict.path in self.files or bool(by_field)

    def given_up(self) -> set[ProjectPath]:
        """Return the paths in which the user lets some edit of theirs go."""
        whole = {path for path, side in self.files.items() if side == "checkpoint"}
        return whole | {path for path, ids in self.fields.items() if "checkpoint" in ids.values()}


class CannotMerge(Exception):
    """Only one side's whole version of a path can stay."""

    def __init__(self, reason: ConflictReason, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


class Contents(Protocol):
    """Where a merge reads its versions and leaves its result."""

    task: Task

    def beginning(self, path: ProjectPath, entry: Entry) -> bytes: ...

    def read(self, path: ProjectPath, entry: Entry) -> bytes: ...

    def add(self, data: bytes, mode: int) -> Entry: ...

    def find_asset(self, id: str) -> str | None: ...


def merge_file(
    path: ProjectPath,
    base: Entry | None,
    mine: Entry | None,
    other: Entry | None,
    pick: Pick,
    contents: Contents,
) -> tuple[Entry | None, Sequence[Clash]]:
    """Merge the user's version with another. Raises CannotMerge.

    Each clash in a scene goes as `pick` says, and the user's way if it has no pick.
    """
    existing = [entry for entry in (base, mine, other) if entry]
    if all(entry.kind == Kind.FOLDER for entry in existing):
        return mine, ()  # what is inside decides whether it stays
    if not (base and mine and other):
        raise CannotMerge(ConflictReason.ADDED_OR_DELETED)
    if any(entry.kind != Kind.FILE for entry in existing):
        raise CannotMerge(ConflictReason.NOT_A_FILE)
    mode = other.mode if mine.mode == base.mode else mine.mode
    if base.digest in (mine.digest, other.digest):
        changed = mine if other.digest == base.digest else other
        return msgspec.structs.replace(changed, mode=mode), ()
    merger = format_of(path, *(contents.beginning(path, entry) for entry in existing)).merge
    if max(entry.size for entry in existing) > merger.max_size:
        raise CannotMerge(ConflictReason.TOO_LARGE)
    options = MergeOptions(pick, contents.find_asset, contents.task)
    versions = [contents.read(path, entry) for entry in existing]
    result = merger.run(versions[0], versions[1], versions[2], options)
    if isinstance(result.data, ConflictReason):
        raise CannotMerge(result.data, result.detail)
    return contents.add(result.data, mode), result.clashes
