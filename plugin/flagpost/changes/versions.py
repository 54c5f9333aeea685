"""The versions of one file: each change to it in the snapshots, followed through its moves."""

from typing import Literal, NamedTuple, TypeAlias

from flagpost.base.paths import ProjectPath
from flagpost.base.task import Task
from flagpost.changes.authors import Origin, origins_along
from flagpost.changes.likeness import StoredReader
from flagpost.changes.moves import find_moves
from flagpost.errors import Damaged
from flagpost.store.lookup import Lookup
from flagpost.store.store import Store
from flagpost.store.trees import Entry, Kind, Tree, View
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Step, diff

VersionKind: TypeAlias = Literal["added", "modified", "deleted", "moved"]

# A move onto a name that was in use looks like an edit, and only a whole diff tells them apart.
# The newest edits get one, until this many names have been read.
_NAMES_TO_COMPARE = 80_000
_NAMES_PER_DIFF = 800  # what a diff costs apart from its folders' width
_BATCH = 250  # snapshots that are read together


class Version(NamedTuple):
    """One change to a file, and the first snapshot that has it."""

    snapshot: Snapshot
    path: ProjectPath
    entry: Entry | None  # None if it was deleted
    origin: Origin
    previous: Snapshot | None  # the last one known to be without the change
    old_path: ProjectPath
    old_entry: Entry | None

    @property
    def kind(self) -> VersionKind:
        if self.entry is None:
            return "deleted"
        if self.old_entry is None:
            return "added"
        return "modified" if self.old_path == self.path else "moved"


def versions(
    store: Store, path: ProjectPath, task: Task, *, until: Snapshot | None = None
) -> list[Version]:
    """Return the changes to the file that last had this name, oldest first.

    With `until`, later snapshots are not looked at. A snapshot in which the file was left out, or
    is damaged, says nothing of it, and the change after one has an unknown origin.
    """
    chain = snapshots.select(store.catalog, "order by position")
    if until:
        chain = [each for each in chain if each.position <= until.position]
    history = _History(store, chain, task)
    return history.back_from_newest(history.newest_name(path))[::-1]


def stored_moves(store: Store, steps: list[Step]) -> dict[ProjectPath, ProjectPath]:
    """Return the old path of each file that moved between two snapshots, by its new path."""
    return find_moves(steps, StoredReader(store))


class _History:
    """Follows a file along a chain of snapshots, which it names by their index."""

    def __init__(self, store: Store, chain: list[Snapshot], task: Task) -> None:
        self._store, self._chain, self._task = store, chain, task
        self._lookup = Lookup(store)
        self._entries: dict[tuple[int, ProjectPath], Entry | None] = {}
        self._origins = origins_along(store.catalog, chain)
        self._moves_by_step: dict[tuple[int, int], dict[ProjectPath, ProjectPath]] = {}
        self._names_left = _NAMES_TO_COMPARE

    def newest_name(self, path: ProjectPath) -> ProjectPath:
        """Return where the file that last had this name has been moved to since."""
        end = len(self._chain)
        last = next((i for i in reversed(range(end)) if _is_file(self._entry(i, path))), end)
        for index in range(last + 1, end):
            before, after = self._entry(index - 1, path), self._entry(index, path)
            has_changed = _is_file(before) and before != after
            if has_changed and (not after or self._may_compare(index - 1, index)):
                path = self._moved_to(index - 1, index, path) or path
        return path

    def back_from_newest(self, path: ProjectPath) -> list[Version]:
        """Return the changes to the file that has this name in the end, newest first."""
        found: list[Version] = []
        later, after = self._last_known(len(self._chain), path)
        while later is not None:
            earlier, before = self._last_known(later, path)
            if earlier is None:
                if after:
                    found.append(
                        Version(self._chain[later], path, after, "unknown", None, path, None)
                    )
                break
            if before != after:
                if not after and self._is_another_file(earlier, later, path, found):
                    break
                old_path = self._moved_from(earlier, later, path, before) if after else path
                is_newcomer = after and old_path == path and self._was_vacated(earlier, later, path)
                if old_path != path:
                    before = self._entry(earlier, old_path)
                elif is_newcomer:
                    before = None
                origin = self._origins[earlier] if later == earlier + 1 else "unknown"
                snapshot, previous = self._chain[later], self._chain[earlier]
                found.append(Version(snapshot, path, after, origin, previous, old_path, before))
                if is_newcomer:
                    break
                path = old_path
            later, after = earlier, before
        return found

    def _entry(self, index: int, path: ProjectPath) -> Entry | None:
        if (index, path) not in self._entries:
            self._task.check()
            start = index - index % _BATCH
            manifests = [each.manifest for each in self._chain[start : start + _BATCH]]
            for at, entry in enumerate(self._lookup.entries(manifests, path), start):
                self._entries[at, path] = entry
        return self._entries[index, path]

    def _last_known(self, end: int, path: ProjectPath) -> tuple[int | None, Entry | None]:
        """Return the last snapshot before `end` that covers a path, and the file that it has."""
        for index in reversed(range(end)):
            entry = self._entry(index, path)
            if entry is None or entry.recorded:
                return index, entry if _is_file(entry) else None
        return None, None

    def _is_another_file(
        self, earlier: int, later: int, path: ProjectPath, since: list[Version]
    ) -> bool:
        """Return whether the name was given up by a move here, and then taken by a new file."""
        is_new = bool(since) and since[-1].origin != "restore"
        return is_new and self._moved_to(earlier, later, path) is not None

    def _was_vacated(self, earlier: int, later: int, path: ProjectPath) -> bool:
        """Return whether a diff that was made shows the name's earlier file moving away."""
        return path in self._moves_by_step.get((earlier, later), {}).values()

    def _moved_to(self, earlier: int, later: int, path: ProjectPath) -> ProjectPath | None:
        return next((new for new, old in self._moves(earlier, later).items() if old == path), None)

    def _moved_from(
        self, earlier: int, later: int, path: ProjectPath, before: Entry | None
    ) -> ProjectPath:
        """Return the name that a changed file had before, which is mostly the same."""
        if before and not self._may_compare(earlier, later):
            return path
        return self._moves(earlier, later).get(path, path)

    def _may_compare(self, earlier: int, later: int) -> bool:
        """Return whether an edit still gets a whole diff."""
        return self._names_left > 0 or (earlier, later) in self._moves_by_step

    def _read_counting(self, digest: bytes) -> Tree:
        tree = self._store.tree(digest)
        self._names_left -= len(tree)
        return tree

    def _moves(self, earlier: int, later: int) -> dict[ProjectPath, ProjectPath]:
        if (earlier, later) not in self._moves_by_step:
            self._names_left -= _NAMES_PER_DIFF
            try:
                old, new = (self._store.manifest(self._chain[i].manifest) for i in (earlier, later))
                steps = list(diff(View(old, self._read_counting), View(new, self._read_counting)))
                moves = stored_moves(self._store, steps)
            except Damaged:  # another folder's damage must not hide this file's versions
                moves = {}
            self._moves_by_step[earlier, later] = moves
        return self._moves_by_step[earlier, later]


def _is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.kind in (Kind.FILE, Kind.LINK)
