"""The version that one file has without the turns' edits to it."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flagpost.base.values import Clash
from flagpost.changes.authors import Edit, Origin
from flagpost.changes.file_merge import CannotMerge, Contents, merge_file
from flagpost.changes.lineages import Lineage
from flagpost.formats.format import ConflictReason, Pick
from flagpost.store.trees import Entry, Kind


class Version(NamedTuple):
    """A file without the turns' edits, with each clash settled as it was picked."""

    entry: Entry | None
    merged: bool = False
    clashes: Sequence[Clash] = ()


def without_turns(lineage: Lineage, pick: Pick, contents: Contents) -> Version:
    """Make all edits but the turns' to a file's original version. Raises CannotMerge."""
    history, present = lineage.history, lineage.present
    origins = {edit.by for edit in history}
    versions = [lineage.original, *(edit.after for edit in history)]
    unbroken = versions == [*(edit.before for edit in history), present]
    if "unknown" in origins or not unbroken:
        if lineage.original == present and lineage.names[0] == lineage.names[-1]:
            return Version(present)
        raise CannotMerge(ConflictReason.UNKNOWN_AUTHOR)
    if "turn" not in origins:
        return Version(present)
    # With every clash lost, each later edit clashes again, and so shows the user's last value.
    lost = _merge_runs(lineage, lambda _: "checkpoint", contents)
    if not lost.clashes:
        return lost
    picked = _merge_runs(lineage, pick, contents)
    listed = {clash.id for clash in lost.clashes}
    later = [clash for clash in picked.clashes if clash.id not in listed]
    return picked._replace(clashes=[*lost.clashes, *later])


def _merge_runs(lineage: Lineage, pick: Pick, contents: Contents) -> Version:
    result, was_merged = lineage.original, False
    clashes: dict[str, Clash] = {}
    for by, versions in _runs(lineage.history):
        before, after = versions[0], versions[-1]
        if by == "turn" or before == after:
            continue
        if result in versions:
            result = after
        elif by != "engine":  # which only filled a gap that a turn had left
            result, found = merge_file(lineage.names[-1], before, after, result, pick, contents)
            clashes |= {clash.id: clash for clash in found}
            was_merged = True
    is_file = result is not None and result.kind == Kind.FILE
    return Version(result, was_merged and is_file, list(clashes.values()))


def _runs(history: list[Edit]) -> Iterator[tuple[Origin, list[Entry | None]]]:
    """Yield each stretch of edits by one author, as the versions that it went through."""
    for by, edits in itertools.groupby(history, key=lambda edit: edit.by):
        first, *rest = edits
        yield by, [first.before, first.after, *(edit.after for edit in rest)]
