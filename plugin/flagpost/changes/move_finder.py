"""Pairing the files that steps take away with those that they bring, strongest evidence first."""

from collections import Counter

from flagpost.base.paths import ROOT, SIDECARS, ProjectPath, ancestors, asset_path, join, split
from flagpost.changes.likeness import Files, Likeness
from flagpost.store.trees import Entry, Kind
from flagpost.workspace.plan import Step

# Files shorter than this are too often equal by chance to say that a name was reused.
_MIN_REUSED_SIZE = 12


class MoveFinder:
    """Collects moves in `found`, the old path by the new. Each path is paired once on each side."""

    def __init__(self, steps: list[Step]) -> None:
        self.found: dict[ProjectPath, ProjectPath] = {}
        self._steps = {step.path: step for step in steps}
        self._old: dict[ProjectPath, Entry] = {}  # what may have moved away, and is not yet paired
        self._new: dict[ProjectPath, Entry] = {}
        has_steps_inside = {split(step.path)[0] for step in steps}
        for step in steps:
            bare_folder = not (step.path in has_steps_inside or (step.before and step.after))
            if step.before and not step.places and (step.displaces or bare_folder):
                self._old[step.path] = step.before
            if step.after and not step.displaces and (step.places or bare_folder):
                self._new[step.path] = step.after

    def _pair(self, new: ProjectPath, old: ProjectPath) -> None:
        if new != old and new in self._new and old in self._old and not self._is_copy(new, old):
            self.found[new] = old
            del self._new[new], self._old[old]

    def _is_copy(self, new: ProjectPath, old: ProjectPath) -> bool:
        """Return whether the old path kept its sidecar, and so its id, and the new one got one."""
        steps = self._steps
        return self._is_reused(old) and any(
            new + ending in steps and old + ending not in steps for ending in SIDECARS
        )

    def _modified(self) -> dict[ProjectPath, tuple[Entry, Entry]]:
        """Return both versions of each file that is at both ends with different bytes."""
        return {
            path: (step.before, step.after)
            for path, step in self._steps.items()
            if step.before
            and step.after
            and step.before.kind == step.after.kind == Kind.FILE
            and step.before.digest != step.after.digest
        }

    def admit_reused_names(self, likeness: Likeness) -> None:
        """Let the modified paths that may hold another file now take part, on both sides."""
        modified = self._modified()
        if len(modified) < 2 and not (self._old or self._new):
            return
        gone = {entry.digest for entry in self._old.values()}
        before = {old.digest for old, _ in modified.values()}
        after = {new.digest for _, new in modified.values()}
        for path, (old, new) in modified.items():
            if ids := self._ids(path, path, SIDECARS, likeness):
                is_reused = ids[0] != ids[1]
            elif asset_path(path) or max(old.size, new.size) < _MIN_REUSED_SIZE:
                is_reused = False
            elif new.digest in gone:
                is_reused = True
            else:  # two variants that only trade a value get each other's bytes, but did not move
                could_pair = self._old or self._new or new.digest in before or old.digest in after
                is_reused = bool(could_pair) and likeness.is_rewritten(path, old, new)
            if is_reused:
                self._old[path], self._new[path] = old, new

    def _ids(
        self, new: ProjectPath, old: ProjectPath, sidecars: tuple[str, ...], likeness: Likeness
    ) -> tuple[bytes, bytes] | None:
        """Return the ids of two versions if both have one, in themselves or in these sidecars."""
        for ending in ("", *sidecars):
            first, last = self._steps.get(old + ending), self._steps.get(new + ending)
            if first and first.before and last and last.after:
                ids = likeness.id(first.path, first.before), likeness.id(last.path, last.after)
                if all(ids):
                    return ids
        return None

    def pair_by_id(self, likeness: Likeness) -> None:
        """Pair sidecars and scenes by an id that one file has on each side."""
        if not (self._old and self._new):
            return
        # The shorter side is read first, so that a large import beside a deletion reads little.
        sides = sorted((self._old, self._new), key=len)
        if not any(likeness.id(path, entry) for path, entry in sides[0].items()):
            return
        old, new = (_by_unique_id(side, likeness) for side in (self._old, self._new))
        for key, path in new.items():
            if key in old:
                self._pair(path, old[key])

    def pair_by_bytes(self) -> None:
        """Pair files with the same bytes. Among several, one that kept its name is the likelier."""
        for same_name in (True, False):
            waiting: dict[tuple[bytes, str], list[ProjectPath]] = {}
            for path, entry in reversed(self._old.items()):
                if content := self._content_key(path, entry):
                    name = split(path)[1] if same_name else ""
                    waiting.setdefault((content, name), []).append(path)
            for path, entry in list(self._new.items()):
                name = split(path)[1] if same_name else ""
                if candidates := waiting.get((self._content_key(path, entry), name)):
                    self._pair(path, candidates.pop())

    def _content_key(self, path: ProjectPath, entry: Entry) -> bytes:
        """Return what equal contents share, or nothing where the content proves nothing."""
        least = _MIN_REUSED_SIZE if self._is_reused(path) else 1
        return entry.target or (entry.digest if entry.size >= least else b"")

    def _is_reused(self, path: ProjectPath) -> bool:
        return self._steps[path].displaces and self._steps[path].places

    def pair_by_text(self, likeness: Likeness) -> None:
        """Pair similar texts, unless both their names and their ids differ."""
        old, new = (
            {path: entry for path, entry in side.items() if not asset_path(path)}
            for side in (self._old, self._new)
        )
        for path, source in likeness.similar(old, new):
            ids = self._ids(path, source, (".meta",), likeness)  # Godot renews the others freely
            if not ids or ids[0] == ids[1] or split(path)[1] == split(source)[1]:
                self._pair(path, source)

    def pair_sidecars(self) -> None:
        """Move an asset and its sidecars together."""
        for new, old in list(self.found.items()):
            new, old = asset_path(new) or new, asset_path(old) or old
            for ending in ("", *SIDECARS):
                self._pair(new + ending, old + ending)

    def pair_by_folder(self) -> None:
        """Where files kept their names, their folder moved: move its other files with it."""
        folders: dict[ProjectPath, ProjectPath] = {}
        for new, old in self.found.items():
            while split(new)[1] == split(old)[1]:
                new, old = split(new)[0], split(old)[0]
                folders.setdefault(new, old)
        for path in list(self._new):
            for folder in (*ancestors(path), ROOT):
                if folder in folders:
                    old = join(folders[folder], path.removeprefix(folder).lstrip("/"))
                    if old in self._old and not (self._is_reused(old) or self._is_reused(path)):
                        self._pair(path, old)


def _by_unique_id(files: Files, likeness: Likeness) -> dict[bytes, ProjectPath]:
    ids = {path: likeness.id(path, entry) for path, entry in files.items()}
    counts = Counter(ids.values())
    return {key: path for path, key in ids.items() if key and counts[key] == 1}
