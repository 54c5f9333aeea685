"""The target that reverts picked hunks, objects and fields."""

from collections.abc import Iterator
from dataclasses import dataclass

from flagpost import api
from flagpost.base.paths import SIDECARS, ProjectPath, printable
from flagpost.changes.file_merge import Choices
from flagpost.changes.lineages import follow
from flagpost.changes.moves import find_moves
from flagpost.changes.overlay import overlay
from flagpost.changes.still_used import used_by
from flagpost.changes.tree_merge import merge_trees
from flagpost.errors import FlagpostError
from flagpost.formats import scene
from flagpost.formats.format import CannotRevert
from flagpost.formats.scene.objects import MAX_SIZE
from flagpost.formats.text import revert as text
from flagpost.restore.merge_contents import MergeContents
from flagpost.restore.proposal import Present, Proposal
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan, covers, plan


@dataclass(frozen=True)
class ChosenParts:
    """Some of the changes between two points go back, and all later work stays.

    They are taken out of each file as it was at the end, and that difference is merged onto now.
    """

    source: Snapshot
    end: Snapshot | None  # None is now
    files: list[api.FileParts]
    choices: Choices

    def propose(self, present: Present) -> Proposal:
        store, now = present.project.store, present.view
        then = store.view(self.source.manifest)
        base = store.view(self.end.manifest) if self.end else now
        contents = MergeContents(present, self.source)
        reverted = {each.path: _without(each, then, base, now, contents) for each in self.files}
        made = {entry.digest for entry in reverted.values()}
        reverted |= _needed_again(reverted, then, base, now, contents)
        since = snapshots.between(store.catalog, self.end, now) if self.end else []
        views = (
            store.view(each.manifest) if isinstance(each, Snapshot) else each for each in since
        )
        moved = follow(list(reverted), views, contents)
        merge = merge_trees(base, now, overlay(base, reverted), self.choices, contents, moved=moved)
        wanted = plan(now, merge.view)
        mixed = {step.path for step in wanted.steps if step.after and step.after.digest in made}
        return Proposal(
            Plan(wanted.steps, []),
            merged=sorted({*merge.merged, *mixed}),
            conflicts=[
                each._replace(sides="this change and later work") for each in merge.conflicts
            ],
            undecided=not all(map(self.choices.settle, merge.conflicts)),
            damaged=merge.damaged,
            mixes_versions=True,
        )


def _without(
    parts: api.FileParts, then: View, base: View, now: View, contents: MergeContents
) -> Entry:
    """Return a file's version at the end, without the picked changes."""
    old_path = parts.moved_from or parts.path
    before, after = then.entry(old_path), base.entry(parts.path)
    try:
        if not covers(now, parts.path):
            raise CannotRevert("it is no longer covered")
        if not (before and after and before.kind == after.kind == Kind.FILE):
            raise CannotRevert("it is not a plain file both before and after")
        if max(before.size, after.size) > MAX_SIZE:
            raise CannotRevert("it is too large")
        old, new = contents.read(old_path, before), contents.read(parts.path, after)
        if parts.as_text:
            data = text.revert(old, new, parts.ids, contents.task)
            scene.check_reverted(old, new, data, contents.find_asset, contents.task)
        else:
            data = scene.revert(old, new, parts.ids, contents.find_asset, contents.task)
    except CannotRevert as error:
        raise _refusal(parts.path, str(error)) from error
    return contents.add(data, after.mode)


def _needed_again(
    reverted: dict[ProjectPath, Entry], then: View, base: View, now: View, contents: MergeContents
) -> dict[ProjectPath, Entry]:
    """Return the deleted files that reverted ones refer to again, with all that those need."""
    steps = plan(then, now).steps
    gone = {step.path: step.before for step in steps if step.before and not step.after}
    moved = {old: new for new, old in find_moves(steps, contents).items()}

    def missing(path: ProjectPath, entry: Entry | None) -> Iterator[ProjectPath]:
        return used_by(path, entry, gone, moved, now, contents) if entry else iter(())

    found: dict[ProjectPath, Entry] = {}
    queue = list(reverted.items())
    for path, entry in queue:
        for needed in sorted(set(missing(path, entry)) - set(missing(path, base.entry(path)))):
            if needed in moved or base.entry(needed):
                why = (
                    f"it would refer to {printable(needed)}, which has since been moved or deleted"
                )
                raise _refusal(path, f"{why}; bring that back first")
            if needed not in found:
                names = (needed + ending for ending in ("", *SIDECARS))
                found |= {name: gone[name] for name in names if name in gone}
                queue.append((needed, gone[needed]))
    return found


def _refusal(path: ProjectPath, why: str) -> FlagpostError:
    return FlagpostError(f"The picks in {printable(path)} cannot be reverted, because {why}.")
