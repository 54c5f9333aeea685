"""Text files, compared and merged line by line."""

from flagpost.base.task import Task
from flagpost.formats.format import (
    Comparer,
    Comparison,
    FindAsset,
    Format,
    MergeOptions,
    Merger,
    MergeResult,
)
from flagpost.formats.text import diff, merge_lines


def compare(old: bytes, new: bytes, _find_asset: FindAsset, task: Task) -> Comparison:
    """Compare two versions as text. Binary ones get no preview."""
    if max(len(old), len(new)) > diff.MAX_TEXT:
        return Comparison("other", ["It is too large to compare here."])
    if (found := diff.compare(old, new, task)) is None:
        return Comparison("other")
    return Comparison("text", found.notes, lines=found.lines, hunks=found.hunks)


def merge(base: bytes, ours: bytes, theirs: bytes, _options: MergeOptions) -> MergeResult:
    """Merge two changed versions line by line."""
    return MergeResult(merge_lines.merge(base, ours, theirs))


FORMAT = Format(
    endings=(),
    compare=Comparer(compare, diff.MAX_TEXT),
    merge=Merger(merge, merge_lines.MAX_MERGE),
)
