"""The steps from one view of a project to another. Pure: it touches no project file."""

from collections.abc import Collection, Generator, Iterator
from typing import NamedTuple

from msgspec import Struct

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_of, join, split
from flagpost.base.values import Change, Skipped
from flagpost.errors import Damaged
from flagpost.store.packs import sealed, unsealed
from flagpost.store.trees import Entry, Kind, Tree, View
from flagpost.workspace.rules import Rules


class Step(Struct, frozen=True, array_like=True):
    path: ProjectPath
    before: Entry | None
    after: Entry | None

    @property
    def was_folder(self) -> bool:
        return _is_folder(self.before)

    @property
    def is_folder(self) -> bool:
        return _is_folder(self.after)

    @property
    def displaces(self) -> bool:
        """A file or link has to make way."""
        return self.before is not None and not self.was_folder

    @property
    def places(self) -> bool:
        return self.after is not None and not self.is_folder


def encode_steps(steps: list[Step]) -> bytes:
    return sealed(codec.dumps(steps))


def decode_steps(blob: bytes) -> list[Step]:
    try:
        return codec.loads(unsealed(blob), list[Step])
    except ValueError as error:
        raise Damaged("The record of that restore is damaged; History has its files.") from error


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER


class Plan(NamedTuple):
    """A folder is made before its content, and removed after it."""

    steps: list[Step]
    left_alone: list[Skipped]

    def changes(self) -> list[Change]:
        implied = {split(step.path)[0] for step in self.steps}
        changes = []
        for step in self.steps:
            if step.displaces and step.places:
                changes.append(Change(step.path, "modified"))
            elif step.displaces or step.places:
                changes.append(Change(step.path, "added" if step.places else "deleted"))
            elif step.before and step.after:
                changes.append(Change(step.path, "modified", folder=True))
            elif step.path not in implied:
                changes.append(Change(step.path, "added" if step.after else "deleted", folder=True))
        return sorted(changes, key=lambda change: change.path)


def plan(now: View, then: View, only: Collection[ProjectPath] | None = None) -> Plan:
    """From `now` to `then`, for the paths that both cover, or for `only` those of them."""
    steps, left_alone = [], {}
    planner = _Planner(now, then, only)
    for item in planner.run():
        if isinstance(item, Step):
            steps.append(item)
        else:
            left_alone[item.path] = item
    for view, when in ((then, "could not be read then"), (now, "cannot be read now")):
        for skip in view.manifest.skipped:
            if planner.concerns(skip.path):
                left_alone[skip.path] = Skipped(skip.path, f"it {when}: {skip.reason}")
    return Plan(steps, [left_alone[path] for path in sorted(left_alone)])


def diff(old: View, new: View) -> Iterator[Step]:
    """Yield the differences among the paths that both views cover, reading trees as it goes."""
    if old.manifest.tree != new.manifest.tree:
        yield from (item for item in _Planner(old, new, None).run() if isinstance(item, Step))


def covers(view: View, path: ProjectPath) -> bool:
    """Whether a file at this path is in the view, or would be if it existed."""
    rules, folder, above = Rules(view.manifest.rules), ROOT, view.entry(ROOT)
    for name in path.split("/"):
        above = view.children(above).get(name)
        is_folder = join(folder, name) != path
        if above is None and rules.scope(folder).why_excluded(folder, name, [name] * is_folder):
            return False
        if above and not above.recorded:
            return False
        folder = join(folder, name)
    return True


class _Side:
    def __init__(self, view: View, when: str) -> None:
        self.view = view
        self._when = when
        self._rules: Rules | None = None

    def why_uncovered(self, folder: ProjectPath, name: str, own: Tree, other: Tree) -> str | None:
        entry = own.get(name)
        if entry and entry.recorded:
            return None
        self._rules = self._rules or Rules(self.view.manifest.rules)
        # What was excluded has no recorded type. Taking it for a folder finds its rule either way.
        kin = {n: other.get(n) or own.get(n) for n in (name, asset_of(name) or name)}
        folders = [n for n, e in kin.items() if e and e.kind not in (Kind.FILE, Kind.LINK)]
        reason = self._rules.scope(folder).why_excluded(folder, name, folders)
        if reason is None and entry:
            reason = "it is a virtual environment, a special file, or unreadable"
        return reason and f"not covered {self._when}: {reason}"


class _Planner:
    def __init__(self, now: View, then: View, only: Collection[ProjectPath] | None) -> None:
        self._now, self._then = _Side(now, "now"), _Side(then, "then")
        self._only = None if only is None else set(only)
        self._above = {folder for path in only or () for folder in ancestors(path)}

    def _wants(self, path: ProjectPath) -> bool:
        return self._only is None or path in self._only

    def concerns(self, path: ProjectPath) -> bool:
        return self._wants(path) or path in self._above

    def run(self) -> Iterator[Step | Skipped]:
        return self._folder(ROOT, self._now.view.entry(ROOT), self._then.view.entry(ROOT))

    def _folder(
        self, folder: ProjectPath, before: Entry | None, after: Entry | None
    ) -> Generator[Step | Skipped, None, bool]:
        """Returns whether every difference inside was planned."""
        now, then = self._now.view.children(before), self._then.view.children(after)
        names = [name for name, entry in now.items() if then.get(name) != entry]
        names += then.keys() - now.keys()
        kept: set[str] = set()
        for name in sorted(names):  # an asset sorts before its sidecar
            path, old, new = join(folder, name), now.get(name), then.get(name)
            if not self.concerns(path):
                kept.add(name)
                continue
            why_now = self._now.why_uncovered(folder, name, now, then)
            why_then = self._then.why_uncovered(folder, name, then, now)
            reason = why_now or why_then
            if not reason and (asset := asset_of(name)) and self.concerns(join(folder, asset)):
                holes = (tree[asset] for tree in (now, then) if asset in tree)
                if asset in kept or not all(entry.recorded for entry in holes):
                    reason = "it goes with an asset that is left alone"
            if reason:
                kept.add(name)
                # What neither side covers is no news, and nor is a cache that has gone.
                if not (why_now and why_then) and (old or (new and new.recorded)):
                    yield Skipped(path, reason)
            elif not (yield from self._path(path, old, new)):
                kept.add(name)
        return kept.isdisjoint(now)

    def _path(
        self, path: ProjectPath, old: Entry | None, new: Entry | None
    ) -> Generator[Step | Skipped, None, bool]:
        step, wanted = Step(path, old, new), self._wants(path)
        if old and new and step.was_folder and step.is_folder:
            if wanted and old.mode != new.mode:
                yield step
            if old.digest != new.digest:
                yield from self._folder(path, old, new)
        elif step.was_folder:
            emptied = yield from self._folder(path, old, None)
            if wanted:
                yield step if emptied else Skipped(path, "it holds something that is left alone")
            return wanted and emptied
        elif step.is_folder and not wanted:
            inside = list(self._folder(path, None, new))
            if old and inside:
                yield Skipped(path, "a file is now where this folder was")
            elif inside:
                yield from [step] * any(isinstance(item, Step) for item in inside) + inside
            return old is None
        elif wanted:
            yield step
            if step.is_folder:
                yield from self._folder(path, None, new)
        return wanted or step.is_folder
