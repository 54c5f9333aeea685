"""Telling the user of gaps in coverage, on the message where each first matters."""

from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import IGNORE_FILE, ProjectPath, asset_path, name_list
from flagpost.base.values import Skipped
from flagpost.store.catalog import Catalog
from flagpost.store.trees import View
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import gaps
from flagpost.workspace.plan import Plan

_LINKS_KEY = "links out"


def known_links(catalog: Catalog) -> list[Skipped]:
    """Return the links that led out of what is covered, as of the newest checkpoint."""
    return codec.loads_or(catalog.get(_LINKS_KEY), list[Skipped], [])


def for_checkpoint(catalog: Catalog, root: Path, view: View) -> list[str]:
    """Name the links out of the project that no earlier checkpoint has named."""
    known, links = known_links(catalog), gaps.links_out(root, view)
    if links != known:
        catalog.set(_LINKS_KEY, codec.dumps(links))
    if not (new := [link.path for link in links if link not in known]):
        return []
    return [
        f"Not covered, since it is behind a link: what {name_list(new)} leads to. "
        "To cover it, move it into the project."
    ]


def for_turn(root: Path, checkpoint: Snapshot, then: View, now: View, whole: Plan) -> list[str]:
    """Name what a turn did that its flag cannot wholly undo. `whole` is what the turn changed."""
    notes = []
    written = [
        link.path
        for link in gaps.links_out(root, now)
        if gaps.written_through(root, link.path, checkpoint.created)
    ]
    if written:
        notes.append(
            f"Files changed behind the link {name_list(written)}. No checkpoint holds them, so "
            "the flag does not undo that."
        )
    if deleted := [p for p in gaps.deleted_while_excluded(root, then) if not asset_path(p)]:
        notes.append(f"Deleted, and in no checkpoint since it is excluded: {name_list(deleted)}.")
    if changed := gaps.changed_while_excluded(root, then, checkpoint.created):
        notes.append(f"Changed, and in no checkpoint since it is excluded: {name_list(changed)}.")
    if linked := gaps.hard_linked_elsewhere(root, whole.steps):
        notes.append(
            f"Changed, and hard-linked elsewhere: {name_list(linked)}. A restore parts the link, "
            "and the other name keeps the change."
        )
    return notes + _no_longer_covered(root, then, now, whole)


def _no_longer_covered(root: Path, then: View, now: View, whole: Plan) -> list[str]:
    """Name the paths that a turn took out of coverage, and the files that it deleted there."""
    by_reason: dict[str, list[ProjectPath]] = {}
    deleted = []
    for gap in gaps.no_longer_covered(now, then, whole.left_alone):
        steps = gaps.compare_with_disk(root, now, then, gap.path)
        found = [(step.path, is_free) for step, is_free in steps if step.places]
        deleted += [path for path, is_free in found if is_free]
        if not all(is_free for _, is_free in found):
            by_reason.setdefault(gap.reason, []).append(gap.path)
    notes = [
        f"No longer covered, since {reason}: {name_list(paths)}. A restore replaces nothing "
        f"there. A ! line in {IGNORE_FILE} covers it again."
        for reason, paths in by_reason.items()
    ]
    if deleted:
        notes.append(
            f"Deleted from a place that is now excluded: {name_list(deleted)}. "
            "The flag brings that back."
        )
    return notes
