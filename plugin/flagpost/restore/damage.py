"""Restoring around damage: what the store has lost is left alone, with all that goes with it."""

import contextlib
import copy
import dataclasses
import functools
from collections.abc import Collection, Iterator

from flagpost import api
from flagpost.base.paths import SIDECARS, ProjectPath, asset_path, name_list
from flagpost.changes.moves import find_moves, is_within
from flagpost.errors import Damaged, FlagpostError
from flagpost.restore.proposal import Present, Proposal, Target
from flagpost.store import files
from flagpost.store.packs import digest_of
from flagpost.store.readable import DAMAGED, ReadablePart, damaged_folders
from flagpost.store.trees import Entry, Kind, Tree, View
from flagpost.workspace import databases, reading
from flagpost.workspace.plan import Plan, Step
from flagpost.workspace.roots import locate

# What a confirmation reads back, smallest files first: about a tenth of a second's work.
QUICK_BYTES = 32 * 2**20
_BYTES_PER_FILE = 16 * 2**10  # finding a file costs as much as reading this many
_WARNING = "The history is damaged, so only the rest can be restored. Left as it is now: "
_GOES_WITH = "it goes with a file whose stored copy is damaged"


def propose(target: Target, present: Present, budget: float) -> Proposal:
    """Return a target's proposal, without the paths whose stored content is damaged.

    Up to `budget` bytes of that content are read back. With 0, finding damaged files is left to the
    staging, which reads them all anyway.
    """
    on_disk = _OnDisk(present)
    try:
        proposal = target.propose(present)
    except Damaged:
        proposal = _propose_around_folders(target, present, on_disk)
    damaged = {*proposal.damaged, *_damaged_files(proposal, present, on_disk, budget)}
    if not damaged:
        return proposal
    plan = _without(proposal.plan, damaged)
    changing = {step.path for step in plan.steps}
    return dataclasses.replace(
        proposal,
        plan=plan,
        merged=[path for path in proposal.merged if path in changing],
        warnings=[*proposal.warnings, f"{_WARNING}{name_list(damaged, 10)}."],
        damaged=sorted(damaged),
    )


def was_shown(consent: api.Consent | None) -> bool:
    """Return whether the user has agreed to a plan that warned of damage."""
    return bool(consent and any(each.startswith(_WARNING) for each in consent.warnings))


def refusal(damaged: Collection[ProjectPath]) -> Damaged:
    """Return the error for a restore that met damage and had no leave to go around it."""
    return Damaged(
        f"The stored copy of {name_list(damaged, 10)} is damaged, so nothing was restored. "
        "Add --skip-damaged to restore the rest; `flagpost verify` names the checkpoints affected."
    )


class _OnDisk:
    """What the project itself still has. A restore stores that afresh, so it is not lost."""

    def __init__(self, present: Present) -> None:
        self._present = present

    @functools.cached_property
    def _paths(self) -> dict[tuple[Kind, bytes], ProjectPath]:
        view = self._present.view
        found = {(entry.kind, entry.digest): path for path, entry in view.walk()}
        return found | {(Kind.FOLDER, view.manifest.tree): ""}

    def tree(self, digest: bytes) -> Tree | None:
        if (path := self._paths.get((Kind.FOLDER, digest))) is None:
            return None
        return self._present.view.children(self._present.view.entry(path))

    def has(self, step: Step, objects: set[bytes]) -> bool:
        """Return whether some file has all that a step places, or its path has these objects."""
        if step.after and (Kind.FILE, step.after.digest) in self._paths:
            return True
        missing = set(objects)

        def put(data: bytes | memoryview) -> bytes:
            missing.discard(digest := digest_of(data))
            return digest

        if step.before and step.before.chunks:
            location = locate(self._present.project.root, step.path)
            with contextlib.suppress(OSError):  # then it is no source of anything
                reading.read_file(location, 0, put, lambda _: self._present.task.check())
        return not missing


def _propose_around_folders(target: Target, present: Present, on_disk: _OnDisk) -> Proposal:
    """Ask the target again, showing it snapshots in which the damaged folders are skipped."""
    store = present.project.store

    def read(digest: bytes) -> Tree:
        return store.tree(digest) if (tree := on_disk.tree(digest)) is None else tree

    readable = ReadablePart(read)

    def view(manifest: bytes) -> View:
        return readable.of(store.view(manifest))

    project = copy.copy(present.project)  # a copy, as other requests share the project
    project.store = store.viewed_through(view)
    folders = damaged_folders(view(target.source.manifest))
    try:
        proposal = target.propose(dataclasses.replace(present, project=project))
    except FlagpostError as error:
        if not folders or type(error) is not FlagpostError:
            raise
        # A chosen path inside such a folder seems not to be covered.
        raise Damaged(f"{error} The stored copy of {name_list(folders)} is damaged.") from error
    met = {each.path for each in proposal.plan.left_alone}.intersection(folders)
    return dataclasses.replace(proposal, damaged=[*proposal.damaged, *met])


def _damaged_files(
    proposal: Proposal, present: Present, on_disk: _OnDisk, budget: float
) -> Iterator[ProjectPath]:
    """Yield the files that cannot be placed. Past the budget, only known damage is found."""
    if not budget:
        return
    packs, task = present.project.store.packs, present.task
    merged = set(proposal.merged)  # made just now, from versions that the merge has read
    placed = [(s.after, s) for s in proposal.plan.steps if s.after and s.after.kind == Kind.FILE]
    any_known = functools.cache(packs.any_damaged)

    def is_suspect(entry: Entry) -> bool:
        return budget >= 0 or (any_known() and not files.is_stored(packs, entry))

    task.begin("verifying", int(min(budget, sum(entry.size for entry, _ in placed))))
    for entry, step in sorted(placed, key=lambda each: each[0].size):
        budget -= entry.size + _BYTES_PER_FILE
        if step.path in merged or not is_suspect(entry):
            continue
        lost = files.damaged_objects(packs, entry, task.advance)
        if lost and not on_disk.has(step, lost):
            yield step.path


def _without(plan: Plan, damaged: set[ProjectPath]) -> Plan:
    """Take the damaged paths out of a plan, and list them as left alone."""
    held = _with_companions(plan.steps, damaged)
    reasons = {step.path: _GOES_WITH for step in plan.steps if is_within(step.path, held)}
    return plan.leaving_alone(reasons | dict.fromkeys(damaged, DAMAGED))


def _with_companions(steps: list[Step], damaged: set[ProjectPath]) -> set[ProjectPath]:
    """Return these paths with their assets, sidecars and databases, and each move's other half.

    A folder's content does not wait for the folder's sidecar.
    """
    folders = {step.path for step in steps if step.is_folder}
    planned = {step.path for step in steps}
    partner = find_moves(steps)
    partner |= {old: new for new, old in partner.items()}
    # On a disk that ignores case, this is how a file looks whose name changed only in that.
    removed = {step.path.casefold(): step.path for step in steps if not step.after}
    held: set[ProjectPath] = set()
    queue = list(damaged)
    while queue:
        if (path := queue.pop()) in held:
            continue
        held.add(path)
        asset = asset_path(path)
        if asset and asset not in folders:
            queue.append(asset)
        if not asset:
            queue += (path + ending for ending in SIDECARS)
        if path.endswith(databases.SIDE_ENDINGS):
            queue.append(path.rpartition("-")[0])
        else:
            queue += planned.intersection(databases.unit(path))
        queue += (partner.get(path, path), removed.get(path.casefold(), path))
    return held
