"""Undoing the turns since a checkpoint while keeping what the user did.

Each file starts from the checkpoint's version, and the user's edits alone are made to it again.
"""

from collections.abc import Collection, Mapping

from flagpost.base.paths import ProjectPath
from flagpost.changes.authors import Edit
from flagpost.changes.file_merge import Choices, Contents
from flagpost.changes.lineages import Tracer, moves_among
from flagpost.changes.tree_merge import MergedTree, merge_lineages
from flagpost.store.trees import View
from flagpost.workspace.plan import covers, diff


def replay_edits(
    now: View,
    then: View,
    edits: Mapping[ProjectPath, list[Edit]],
    choices: Choices,
    contents: Contents,
) -> MergedTree:
    """Work out the project with the user's `edits` since `then`, and none of the turns'."""
    changed = edits.keys() | {step.path for step in diff(now, then)}
    paths = [path for path in sorted(changed) if covers(now, path) and covers(then, path)]
    intervals: dict[int, dict[ProjectPath, Edit]] = {}
    for path in paths:
        for edit in edits.get(path, ()):
            intervals.setdefault(edit.interval, {})[path] = edit
    steps = [(each, moves_among(each, contents)) for _, each in sorted(intervals.items())]

    def merge(unmoved: Collection[ProjectPath]) -> MergedTree:
        tracer = Tracer(then)
        for interval, moves in steps:
            tracer.add(interval, {new: old for new, old in moves.items() if new not in unmoved})
        return merge_lineages(tracer.finish(paths, now), now, choices, contents)

    merged = merge(())
    # An edited file that is picked as "mine" does not move back, but stays beside the old one.
    kept = {path for path, side in choices.files.items() if side == "mine" and now.entry(path)}
    kept -= {conflict.path for conflict in merged.conflicts}
    moved_away = {path for path in kept if not merged.view.entry(path)}
    return merge(moved_away) if moved_away else merged
