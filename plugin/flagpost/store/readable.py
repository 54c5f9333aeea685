"""The part of a snapshot that can still be read, when some of its folders cannot."""

from collections.abc import Callable

from msgspec.structs import replace

from flagpost.base.paths import ROOT, ProjectPath, join
from flagpost.base.values import Skipped
from flagpost.errors import Damaged
from flagpost.store.trees import Entry, Kind, Tree, View

DAMAGED = "its stored copy is damaged"


class ReadablePart:
    """Makes views in which a folder whose tree is damaged is skipped, and so never absent.

    It remembers what it has read, as snapshots share most of their trees.
    """

    def __init__(self, read: Callable[[bytes], Tree]) -> None:
        self._read = read
        self._damaged_by_tree: dict[bytes, list[ProjectPath]] = {}
        self._patched: dict[bytes, Tree] = {}

    def of(self, view: View) -> View:
        """Return the view with those folders skipped. Raises Damaged if the root is one."""
        manifest = view.manifest
        self._read(manifest.tree)
        lost = [Skipped(path, DAMAGED) for path in self._damaged_below(manifest.tree)]
        return View(replace(manifest, skipped=manifest.skipped + lost), self._tree)

    def _tree(self, digest: bytes) -> Tree:
        return self._patched.get(digest) or self._read(digest)

    def _damaged_below(self, digest: bytes) -> list[ProjectPath]:
        if digest not in self._damaged_by_tree:
            self._damaged_by_tree[digest] = self._find_damaged(digest)
        return self._damaged_by_tree[digest]

    def _find_damaged(self, digest: bytes) -> list[ProjectPath]:
        try:
            tree = self._read(digest)
        except Damaged:
            return [ROOT]
        paths = []
        for name, entry in tree.items():
            below = self._damaged_below(entry.digest) if entry.kind == Kind.FOLDER else []
            if below == [ROOT]:
                self._patched.setdefault(digest, dict(tree))[name] = Entry(Kind.SKIPPED)
                paths.append(name)
            else:
                paths += (join(name, path) for path in below)
        return paths


def damaged_folders(view: View) -> list[ProjectPath]:
    """Return the folders that a ReadablePart has skipped in this view."""
    return [each.path for each in view.manifest.skipped if each.reason == DAMAGED]
