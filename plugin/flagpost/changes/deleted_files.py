"""Finding the files that earlier snapshots have and the newest lacks."""

from flagpost.base.logged import log_and_continue
from flagpost.base.paths import ProjectPath, asset_path
from flagpost.base.task import Task
from flagpost.changes.authors import origins_along
from flagpost.changes.versions import Version, stored_moves
from flagpost.errors import Damaged
from flagpost.store.lookup import Lookup
from flagpost.store.store import Store
from flagpost.store.trees import Kind
from flagpost.timeline import snapshots
from flagpost.workspace.litter import is_litter
from flagpost.workspace.plan import covers, diff


def deleted_files(store: Store, task: Task) -> list[Version]:
    """Return the last deletion of each file that is gone, newest first.

    A file that moved is not gone, and a sidecar that went with its asset is not listed.
    """
    chain = snapshots.select(store.catalog, "order by position")
    origins = origins_along(store.catalog, chain)
    lookup = Lookup(store)
    found = []
    changed_later: set[ProjectPath] = set()

    def is_back(path: ProjectPath) -> bool:
        now = store.view(chain[-1].manifest)
        entry = now.entry(path)
        return entry.kind != Kind.FOLDER if entry else not covers(now, path)

    for index in reversed(range(len(origins))):
        task.check()
        earlier, later = chain[index], chain[index + 1]
        with log_and_continue("A snapshot was not searched for deleted files", Damaged):
            old, new = store.view(earlier.manifest), store.view(later.manifest)
            if not lookup.may_lack_names(old.manifest.tree, new.manifest.tree):
                continue
            steps = list(diff(old, new))
            removed = {s.path: s.before for s in steps if s.displaces and not s.places}
            gone = {path for path in removed.keys() - changed_later if not is_back(path)}
            if gone:
                gone -= set(stored_moves(store, steps).values())
            changed = {step.path for step in steps}
            found += [
                Version(later, path, None, origins[index], earlier, path, removed[path])
                for path in sorted(gone)
                if asset_path(path) not in changed and not is_litter(path)
            ]
            changed_later |= changed
    return found
