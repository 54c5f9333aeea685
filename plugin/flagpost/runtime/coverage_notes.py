"""Telling the user of gaps in coverage, on the message where each first matters."""

from pathlib import Path

from flagpost.base import codec
from flagpost.base.paths import IGNORE_FILE, asset_path, name_list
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
        if then.entry(link.path) == now.entry(link.path)
        and gaps.written_through(root, link.path, checkpoint.created)
    ]
    if written:
        notes.append(
            f"Files changed behind the link {name_list(written)}. No checkpoint holds them, so "
            "the flag does not undo that."
        )
    if deleted := [p for p in gaps.deleted_while_excluded(root, then) if not asset_path(p)]:
        notes.append(
            f"Deleted, and in no checkpoint since your rules exclude it: {name_list(deleted)}."
        )
    by_reason: dict[str, list[str]] = {}
    for gap in gaps.no_longer_covered(now, then, whole.left_alone):
        by_reason.setdefault(gap.reason, []).append(gap.path)
    for reason, paths in by_reason.items():
        notes.append(
            f"No longer covered, since {reason}: {name_list(paths)}. The flag brings back only "
            f"what is missing there. A ! line in {IGNORE_FILE} covers it again."
        )
    return notes
