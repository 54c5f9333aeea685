"""Undoing the turns since a checkpoint while keeping what the user did."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import msgspec

from flagpost.base import codec
from flagpost.base.paths import ProjectPath, ancestors, asset_path, split
from flagpost.base.values import Side
from flagpost.changes.authors import Edit, without_content
from flagpost.changes.moves import is_within
from flagpost.formats import kinds
from flagpost.formats.text_merge import MAX_MERGE, merge
from flagpost.store.packs import digest_of
from flagpost.store.trees import Entry, Kind, Tree, View, encode_tree
from flagpost.workspace.plan import covers, diff

Wanted: TypeAlias = dict[ProjectPath, Entry | None]


class _Conflict(Exception):
    pass


@dataclass
class EditReplay:
    now: View
    then: View
    sides: Mapping[ProjectPath, Side]
    read: Callable[[ProjectPath, Entry], bytes]
    put: Callable[[bytes, int], Entry]  # merged content and its mode
    conflicts: dict[ProjectPath, str] = field(default_factory=dict)  # with their reasons
    merged: set[ProjectPath] = field(default_factory=set)

    def target(self, edits: Mapping[ProjectPath, list[Edit]]) -> View:
        """The project as it should become. A conflict with no side picked stays as it is."""
        paths = edits.keys() | {step.path for step in diff(self.now, self.then)}
        histories = {
            path: edits.get(path, [])
            for path in sorted(paths)
            if covers(self.now, path) and covers(self.then, path)
        }
        sidecars = {path: asset for path in histories if (asset := asset_path(path)) in histories}
        wanted = {
            path: self._decide(path, history, without_content(self.now.entry(path)))
            for path, history in histories.items()
            if path not in sidecars
        }
        self._keep_folders(wanted, histories)
        self._follow_assets(wanted, histories, sidecars)
        changed = {
            p: entry for p, entry in wanted.items() if entry != without_content(self.now.entry(p))
        }
        return _Overlay(self.now, changed).view()

    def _decide(self, path: ProjectPath, history: list[Edit], last: Entry | None) -> Entry | None:
        try:
            return self._replay(path, history, without_content(self.then.entry(path)), last)
        except _Conflict as conflict:
            self.conflicts[path] = str(conflict)
            return without_content(self._picked(path).entry(path))

    def _picked(self, path: ProjectPath) -> View:
        return self.then if self.sides.get(path) == "checkpoint" else self.now

    def _keep_folders(self, wanted: Wanted, histories: dict[ProjectPath, list[Edit]]) -> None:
        """What stays needs its folder. Where a file wants that name too, a side gets all of it."""
        needed = {folder for path, entry in wanted.items() if entry for folder in ancestors(path)}
        settled: set[ProjectPath] = set()
        for folder in sorted(needed & wanted.keys()):
            if folder in settled:
                continue
            if not (entry := wanted[folder]):
                versions = [each for edit in histories[folder] for each in edit[1:] if each]
                wanted[folder] = next((e for e in versions[::-1] if e.kind == Kind.FOLDER), None)
            elif entry.kind != Kind.FOLDER:
                for path in [path for path in histories if is_within(path, [folder])]:
                    settled.add(path)
                    wanted[path] = without_content(self._picked(folder).entry(path))
                    self.conflicts.pop(path, None)
                    self.merged.discard(path)
                self.conflicts[folder] = "a file and a folder both need this name"

    def _follow_assets(
        self,
        wanted: Wanted,
        histories: dict[ProjectPath, list[Edit]],
        sidecars: dict[ProjectPath, ProjectPath],
    ) -> None:
        """An engine makes and removes sidecars, in a turn or after it. So their assets decide."""
        orphaned_sidecars = {}
        for path, asset in sidecars.items():
            if path in wanted:
                continue
            history, present = histories[path], without_content(self.now.entry(path))
            goes = self.now.entry(asset) and not wanted[asset]
            returns = wanted[asset] and not self.now.entry(asset)
            is_new = not self.then.entry(asset)
            if goes or (returns and asset in self.conflicts):
                wanted[path] = without_content(self.then.entry(path)) if returns or is_new else None
            elif returns and history and not present and history[-1].by == "user":
                wanted[path] = self._decide(path, history[:-1], history[-1].before)
            else:
                wanted[path] = self._decide(path, history, present)
                if is_new and wanted[asset] and not (wanted[path] or path in self.conflicts):
                    orphaned_sidecars[path] = present
        elsewhere = set(wanted.values())  # one that moves back must not leave its id behind
        wanted |= {
            path: entry for path, entry in orphaned_sidecars.items() if entry not in elsewhere
        }

    def _replay(
        self, path: ProjectPath, history: list[Edit], original: Entry | None, present: Entry | None
    ) -> Entry | None:
        """The user's edits alone, made to the checkpoint's version."""
        hands = {edit.by for edit in history}
        versions = [original, *(edit.after for edit in history)]
        unbroken = versions == [*(edit.before for edit in history), present]
        if "unknown" in hands or not unbroken:
            if original == present:
                return present
            raise _Conflict("it is not known who changed it")
        if "turn" not in hands:
            return present
        result, was_merged = original, False
        for by, before, after in history:
            if by == "turn" or result == after:
                continue
            if by == "engine" and result != before:  # it only filled a gap that a turn had left
                continue
            was_merged |= result != before
            result = after if result == before else self._merge(path, before, result, after)
        if was_merged and result and result.kind == Kind.FILE:
            self.merged.add(path)
        return result

    def _merge(
        self, path: ProjectPath, base: Entry | None, ours: Entry | None, theirs: Entry | None
    ) -> Entry | None:
        present = [entry for entry in (base, ours, theirs) if entry]
        if all(entry.kind == Kind.FOLDER for entry in present):
            return theirs  # what is inside decides whether it stays
        if not (base and ours and theirs):
            raise _Conflict("a turn and you both changed it, and one added or deleted it")
        if any(entry.kind != Kind.FILE for entry in present):
            raise _Conflict("a turn and you both changed it, and it is not a plain file")
        mode = ours.mode if theirs.mode == base.mode else theirs.mode
        if base.digest in (ours.digest, theirs.digest):
            changed = theirs if ours.digest == base.digest else ours
            return msgspec.structs.replace(changed, mode=mode)
        if kinds.is_scene(path):
            raise _Conflict("a turn and you both changed this scene")
        if max(entry.size for entry in present) > MAX_MERGE:
            raise _Conflict("a turn and you both changed it, and it is too large to merge")
        versions = [self.read(path, entry) for entry in (base, ours, theirs)]
        if (data := merge(*versions)) is None:
            if not all(map(codec.any_text, versions)):
                raise _Conflict("a turn and you both changed it, and it is not text")
            raise _Conflict("a turn and you changed the same lines, or one changed its encoding")
        return self.put(data, mode)


class _Overlay:
    """A view with some paths replaced. A folder stays, or is made, while anything is in it."""

    def __init__(self, base: View, wanted: Wanted) -> None:
        self._base, self._wanted = base, wanted
        self._trees: dict[bytes, Tree] = {}
        self._inside: dict[ProjectPath, set[ProjectPath]] = {}
        for path in wanted:
            while path:
                self._inside.setdefault(split(path)[0], set()).add(path)
                path = split(path)[0]

    def view(self) -> View:
        top = self._store(self._tree("", self._base.entry("")))
        manifest = msgspec.structs.replace(self._base.manifest, tree=top)
        return View(manifest, lambda d: self._trees[d] if d in self._trees else self._base.read(d))

    def _store(self, tree: Tree) -> bytes:
        self._trees[digest := digest_of(encode_tree(dict(sorted(tree.items()))))] = tree
        return digest

    def _tree(self, folder: ProjectPath, present: Entry | None) -> Tree:
        tree = dict(self._base.children(present))
        for path in self._inside.get(folder, ()):
            name = split(path)[1]
            old = tree.pop(name, None)
            new, content = self._wanted.get(path, old), self._tree(path, old)
            if (
                new is not None
                and new.kind != Kind.FOLDER
                and not (old and old.kind == Kind.FOLDER and content)
            ):
                tree[name] = new
            elif content or new:
                like = next((e for e in (new, old) if e and e.kind == Kind.FOLDER), None)
                tree[name] = Entry(
                    Kind.FOLDER, like.mode if like else 0o755, digest=self._store(content)
                )
        return tree
