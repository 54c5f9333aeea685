"""Which of some paths hold the user's own edits since a snapshot.

Every restore asks this. So unlike a review, it looks only at those paths, and into a turn only to
follow the files that it moved.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_path, join, split
from flagpost.base.task import Task
from flagpost.changes.authors import Origin, origins_along, without_content
from flagpost.changes.likeness import StoredReader
from flagpost.changes.moves import find_moves
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, View
from flagpost.timeline import snapshots
from flagpost.timeline.sidecars import Sidecars
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import diff


class OwnEdits(NamedTuple):
    """The paths that hold the user's edits, and the others whose edits have an unknown origin."""

    certain: list[ProjectPath]
    possible: list[ProjectPath]


class _Change(NamedTuple):
    """A change that no turn is known to have made. `moment` is the first that has it."""

    moment: int
    by: Origin


def find(
    store: Store,
    root: Path,
    source: Snapshot,
    now: View,
    paths: Collection[ProjectPath],
    task: Task,
) -> OwnEdits:
    """Return which paths hold edits made outside turns, and not taken back by a restore."""
    chain = snapshots.between(store.catalog, source, now)
    origins = origins_along(store.catalog, chain)
    former = _former_paths(store, chain, origins, set(paths), task)
    watched = {*paths, *former}
    names: dict[ProjectPath, set[str]] = {}  # by folder, those that lead to the paths
    for folder, name in {split(each) for path in watched for each in (path, *ancestors(path))}:
        names.setdefault(folder, set()).add(name)
    changes: dict[ProjectPath, list[_Change]] = {}
    pairs = zip(itertools.pairwise(chain), origins, strict=True)
    for moment, ((earlier, later), by) in enumerate(pairs, 1):
        task.check()
        assert isinstance(earlier, Snapshot)
        if by == "turn" or earlier.manifest == later.manifest:
            continue
        old, new = _view(store, earlier), _view(store, later)
        changed = set(_differing(old, new, names, ROOT, old.entry(ROOT), new.entry(ROOT)))
        if by != "restore" and (sidecars := set(filter(asset_path, changed))):
            changed -= Sidecars(store, root, earlier, later).regenerated(sidecars)
            changed -= {path for path in sidecars if _is_removed_orphan(old, new, path)}
        for path in changed & watched:
            changes.setdefault(path, []).append(_Change(moment, by))
    clause = "where position < ? and id in (select target from restores)"
    older_targets = snapshots.select(store.catalog, clause, source.position) if changes else []
    authors: dict[ProjectPath, set[Origin]] = {}
    for path, made in changes.items():
        task.check()
        present, moved_at = former.get(path, (path, len(chain)))
        made = [change for change in made if change.moment < moved_at]
        kept = _not_taken_back(store, path, made, chain, older_targets)
        authors.setdefault(present, set()).update(kept)
    found = OwnEdits([], [])
    for path in sorted(authors):
        if "user" in authors[path]:
            found.certain.append(path)
        elif "unknown" in authors[path]:
            found.possible.append(path)
    return found


def _former_paths(
    store: Store,
    chain: Sequence[Snapshot | View],
    origins: list[Origin],
    paths: set[ProjectPath],
    task: Task,
) -> dict[ProjectPath, tuple[ProjectPath, int]]:
    """Return the other paths that turns moved these files from.

    Each has the file's present path, and the moment of the move.
    """
    former: dict[ProjectPath, tuple[ProjectPath, int]] = {}
    # No edit comes before moment 1, so a move there carries none.
    for moment in reversed(range(2, len(chain))):
        task.check()
        if origins[moment - 1] != "turn":
            continue
        changed = diff(_view(store, chain[moment - 1]), _view(store, chain[moment]))
        # Looking for reused names would read the edited files of every turn.
        steps = [step for step in changed if not (step.displaces and step.places)]
        for new, old in find_moves(steps, StoredReader(store)).items():
            present = former[new][0] if new in former else new
            if present in paths and old not in paths:
                former[old] = present, moment
    return former


def _view(store: Store, moment: Snapshot | View) -> View:
    return store.view(moment.manifest) if isinstance(moment, Snapshot) else moment


def _differing(
    old: View,
    new: View,
    names: Mapping[ProjectPath, set[str]],
    folder: ProjectPath,
    before: Entry | None,
    after: Entry | None,
) -> Iterator[ProjectPath]:
    """Yield those of the named paths below a folder that differ, where both views cover them."""
    if before == after or folder not in names:
        return
    old_tree, new_tree = old.children(before), new.children(after)
    for name in names[folder]:
        was, now = old_tree.get(name), new_tree.get(name)
        if was != now and all(entry.recorded for entry in (was, now) if entry):
            path = join(folder, name)
            if any(entry.kind != Kind.FOLDER for entry in (was, now) if entry):
                yield path
            yield from _differing(old, new, names, path, was, now)


def _is_removed_orphan(old: View, new: View, sidecar: ProjectPath) -> bool:
    """Return whether a sidecar went after its asset had, which is the engine's tidying."""
    return not new.entry(sidecar) and not old.entry(asset_path(sidecar) or ROOT)


def _not_taken_back(
    store: Store,
    path: ProjectPath,
    changes: list[_Change],
    chain: Sequence[Snapshot | View],
    older_targets: list[Snapshot],
) -> set[Origin]:
    """Return who made the changes that led to a path's present version."""

    def version(moment: Snapshot | View) -> Entry | None:
        return without_content(_view(store, moment).entry(path))

    origins: set[Origin] = set()
    if all(change.by == "restore" for change in changes):
        return origins
    last = len(chain)  # a restore took back what came after this moment
    for moment, by in reversed(changes):
        if moment > last:
            continue
        if by != "restore":
            origins.add(by)
            continue
        restored = version(chain[moment])
        # A version that no moment had is a merge by Keep my edits, which takes none back.
        last = next((n for n in reversed(range(moment)) if version(chain[n]) == restored), moment)
        if last == moment and any(version(each) == restored for each in older_targets):
            break
    return origins
