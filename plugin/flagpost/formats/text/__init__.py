"""Text files, compared and merged line by line."""

from flagpost.base.task import Task
from flagpost.formats.format import Comparer, Comparison, FindAsset, Format, Merger
from flagpost.formats.text import diff, merge


def compare(old: bytes, new: bytes, _find_asset: FindAsset, task: Task) -> Comparison:
    """Compare two versions as text. Binary ones get no preview."""
    if (found := diff.compare(old, new, task)) is None:
        return Comparison("other")
    return Comparison("text", found.notes, lines=found.lines)


FORMAT = Format(
    endings=(),
    compare=Comparer(compare, diff.MAX_TEXT),
    merge=Merger(merge.merge, merge.MAX_MERGE),
)
