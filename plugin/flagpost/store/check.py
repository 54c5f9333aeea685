"""Reading back every stored byte, and finding which paths of a snapshot are damaged."""

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, join
from flagpost.base.task import Task
from flagpost.errors import Damaged
from flagpost.store import files
from flagpost.store.store import Store
from flagpost.store.trees import Kind, Manifest, decode_tree


class Check:
    """Reads back every object when it is made. `size` is how many bytes that was.

    Needs the project's lock. Objects that read well again lose their mark of damage.
    """

    def __init__(self, store: Store, task: Task) -> None:
        self._packs = packs = store.packs
        self._task = task
        self._damaged_by_tree: dict[bytes, list[ProjectPath]] = {}
        self._good: set[bytes] = set()
        self.size = 0
        sql = "select digest, pack, start, length, damaged from objects order by pack, start"
        rows = store.catalog.rows(sql)
        task.begin("verifying", sum(row[3] for row in rows))
        recovered = []
        self.bad_packs: set[int] = set()
        for digest, pack, start, length, damaged in rows:
            if packs.verified_record(digest, pack, start, length) is not None:
                self._good.add(digest)
                if damaged:
                    recovered.append((digest,))
            else:
                self.bad_packs.add(pack)
            self.size += length
            task.advance(length)
        store.catalog.run_many("update objects set damaged = 0 where digest = ?", recovered)

    def damaged_paths(self, manifest: bytes) -> list[ProjectPath]:
        """Return the paths of a snapshot that cannot be restored.

        A folder that cannot be read stands for all that it held; the root is ".".
        """
        try:
            tree = codec.loads(self._packs.get(manifest), Manifest).tree
        except (Damaged, ValueError):
            return ["."]
        return [path or "." for path in self._damaged_below(tree)]

    def _damaged_below(self, tree: bytes) -> list[ProjectPath]:
        if tree not in self._damaged_by_tree:
            self._task.check()
            self._damaged_by_tree[tree] = self._find_damaged(tree)
        return self._damaged_by_tree[tree]

    def _find_damaged(self, tree: bytes) -> list[ProjectPath]:
        try:
            entries = decode_tree(self._packs.get(tree))
        except Damaged:
            return [ROOT]
        paths: list[ProjectPath] = []
        for name, entry in entries.items():
            if entry.kind == Kind.FOLDER:
                paths += (
                    join(name, path) if path else name for path in self._damaged_below(entry.digest)
                )
            elif entry.kind == Kind.FILE:
                try:
                    if not self._good.issuperset(files.objects_of(self._packs, entry)):
                        paths.append(name)
                except Damaged:
                    paths.append(name)
        return paths
