"""The steps from one view of a project to another. Pure: it touches no project file."""

from collections.abc import Collection, Generator, Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from flagpost.base import codec
from flagpost.base.paths import ROOT, ProjectPath, ancestors, asset_of, asset_path, join, split
from flagpost.base.values import Change, Skipped
from flagpost.errors import Damaged
from flagpost.store.packs import add_checksum, strip_checksum
from flagpost.store.trees import Entry, Kind, Tree, View
from flagpost.workspace.litter import is_litter
from flagpost.workspace.rules import Rules


class Step(Struct, frozen=True, array_like=True):
    """The change of one path from one entry to another. None means that nothing is there."""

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
        """Whether the step takes away a file or link that is there."""
        return self.before is not None and not self.was_folder

    @property
    def places(self) -> bool:
        """Whether the step puts a file or link in place."""
        return self.after is not None and not self.is_folder


def encode_steps(steps: list[Step]) -> bytes:
    """Encode steps for the catalog, with a checksum."""
    return add_checksum(codec.dumps(steps))


def decode_steps(blob: bytes) -> list[Step]:
    """Decode what `encode_steps` wrote. Raises Damaged if it was altered."""
    try:
        return codec.loads(strip_checksum(blob), list[Step])
    except ValueError as error:
        raise Damaged("The record of that restore is damaged; History has its files.") from error


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == Kind.FOLDER


class Plan(NamedTuple):
    """The steps of a restore in order, and the paths that it leaves alone.

    A folder is made before its content, and removed after it.
    """

    steps: list[Step]
    left_alone: list[Skipped]

    def changes(self) -> list[Change]:
        """Return the steps as a user sees them, sorted by path.

        An added or deleted folder is listed only if no step lies directly inside it. Litter is not.
        """
        steps = [step for step in self.steps if not is_litter(step.path)]
        parents = {split(step.path)[0] for step in steps}
        changes = []
        for step in steps:
            if step.displaces and step.places:
                changes.append(Change(step.path, "modified"))
            elif step.displaces or step.places:
                changes.append(Change(step.path, "added" if step.places else "deleted"))
            elif step.before and step.after:
                changes.append(Change(step.path, "modified", folder=True))
            elif step.path not in parents:
                changes.append(Change(step.path, "added" if step.after else "deleted", folder=True))
        return sorted(changes, key=lambda change: change.path)

    def leaving_alone(self, reasons: Mapping[ProjectPath, str]) -> "Plan":
        """Return the plan without these paths' steps, or those that depend on them.

        Such steps are the removal of a folder above, the filling of a folder that is no longer
        made, and their sidecars'.
        """
        above = {folder for path in reasons for folder in ancestors(path)}
        dropped = {
            step.path: step
            for step in self.steps
            if step.path in reasons
            or (step.path in above and step.was_folder and not step.is_folder)
        }
        not_made = {path for path, step in dropped.items() if not step.was_folder}
        steps = [
            step
            for step in self.steps
            if step.path not in dropped
            and asset_path(step.path) not in dropped
            and not_made.isdisjoint(ancestors(step.path))
        ]
        named = {each.path: each for each in self.left_alone}
        named |= {path: Skipped(path, reason) for path, reason in reasons.items()}
        return Plan(steps, [named[path] for path in sorted(named)])


def plan(now: View, then: View, only: Collection[ProjectPath] | None = None) -> Plan:
    """Plan the steps from `now` to `then`, for the paths that both cover.

    `only` limits the plan to those paths, and to the folders that must be made for them.
    """
    steps = []
    left_alone = {}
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
    """Return whether a file at this path is in the view, or would be if it existed."""
    rules = Rules(view.manifest.rules)
    folder = ROOT
    entry = view.entry(ROOT)
    for name in path.split("/"):
        entry = view.children(entry).get(name)
        folders = [] if join(folder, name) == path else [name]
        if entry is None and rules.scope(folder).why_excluded(folder, name, folders):
            return False
        if entry and not entry.recorded:
            return False
        folder = join(folder, name)
    return True


class _Coverage:
    """Which names one of a plan's two views covers. `when` is "now" or "then", for the reasons."""

    def __init__(self, view: View, when: str) -> None:
        self.view = view
        self._when = when
        self._rules: Rules | None = None

    def why_uncovered(self, folder: ProjectPath, name: str, tree: Tree, other: Tree) -> str | None:
        """Return why the view does not cover a name, or None if it does.

        `tree` is the folder in this view, and `other` the same folder in the other view.
        """
        entry = tree.get(name)
        if entry and entry.recorded:
            return None
        self._rules = self._rules or Rules(self.view.manifest.rules)
        # What was excluded has no recorded type. Taking it for a folder finds its rule either way.
        related = {n: other.get(n) or tree.get(n) for n in (name, asset_of(name) or name)}
        folders = [n for n, e in related.items() if e and e.kind not in (Kind.FILE, Kind.LINK)]
        reason = self._rules.scope(folder).why_excluded(folder, name, folders)
        if reason is None and entry:
            reason = "it is a virtual environment, a special file, or unreadable"
        return f"not covered {self._when}: {reason}" if reason else None


class _Planner:
    """Compares two views folder by folder, reading only the trees that differ."""

    def __init__(self, now: View, then: View, only: Collection[ProjectPath] | None) -> None:
        self._now, self._then = _Coverage(now, "now"), _Coverage(then, "then")
        self._only = None if only is None else set(only)
        self._only_ancestors = {folder for path in only or () for folder in ancestors(path)}

    def _is_selected(self, path: ProjectPath) -> bool:
        return self._only is None or path in self._only

    def concerns(self, path: ProjectPath) -> bool:
        """Return whether a path is selected, or is a folder above one that is."""
        return self._is_selected(path) or path in self._only_ancestors

    def run(self) -> Iterator[Step | Skipped]:
        return self._plan_folder(ROOT, self._now.view.entry(ROOT), self._then.view.entry(ROOT))

    def _plan_folder(
        self, folder: ProjectPath, before: Entry | None, after: Entry | None, whole: bool = False
    ) -> Generator[Step | Skipped, None, bool]:
        """Yield the steps and skips inside a folder. If it comes or goes `whole`, litter does too.

        Returns whether none of the names that it holds now was left alone.
        """
        now, then = self._now.view.children(before), self._then.view.children(after)
        names = [name for name, entry in now.items() if then.get(name) != entry]
        names += then.keys() - now.keys()
        left: set[str] = set()  # the names that stay as they are now
        for name in sorted(names):  # an asset sorts before its sidecar
            path, old, new = join(folder, name), now.get(name), then.get(name)
            if not self.concerns(path):
                left.add(name)
                continue
            why_now = self._now.why_uncovered(folder, name, now, then)
            why_then = self._then.why_uncovered(folder, name, then, now)
            reason = why_now or why_then
            if not reason and self._is_asset_left_alone(folder, name, now, then, left):
                reason = "it goes with an asset that is left alone"
            if reason:
                left.add(name)
                # What neither side covers is no news, and nor is a cache that has gone.
                if not (why_now and why_then) and (old or (new and new.recorded)):
                    yield Skipped(path, reason)
            elif not (yield from self._plan_path(path, old, new, whole)):
                left.add(name)
        return left.isdisjoint(now)

    def _is_asset_left_alone(
        self, folder: ProjectPath, name: str, now: Tree, then: Tree, left: set[str]
    ) -> bool:
        """Return whether this name is the sidecar of an asset that the plan cannot restore."""
        asset = asset_of(name)
        if not (asset and self.concerns(join(folder, asset))):
            return False
        versions = (tree[asset] for tree in (now, then) if asset in tree)
        return asset in left or not all(entry.recorded for entry in versions)

    def _plan_path(
        self, path: ProjectPath, old: Entry | None, new: Entry | None, with_litter: bool
    ) -> Generator[Step | Skipped, None, bool]:
        """Yield the steps and skips for one path and all below it.

        Returns False if the path is left alone.
        """
        step = Step(path, old, new)
        selected = self._is_selected(path)
        if self._only is None and not with_litter and is_litter(path):
            selected = False
        if old and new and step.was_folder and step.is_folder:
            if selected and old.mode != new.mode:
                yield step
            if old.digest != new.digest:
                yield from self._plan_folder(path, old, new)
        elif step.was_folder:
            emptied = yield from self._plan_folder(path, old, None, whole=selected)
            if selected:
                yield step if emptied else Skipped(path, "it holds something that is left alone")
            return selected and emptied
        elif step.is_folder and not selected:
            inside = list(self._plan_folder(path, None, new))
            if old and inside:
                yield Skipped(path, "a file is now where this folder was")
            elif inside:
                if any(isinstance(item, Step) for item in inside):
                    yield step  # the folder is made for the selected paths inside it
                yield from inside
            return old is None
        elif selected:
            yield step
            if step.is_folder:
                yield from self._plan_folder(path, None, new, whole=True)
        return selected or step.is_folder
