"""Keeping a restore away from the files that running programs are using."""

import dataclasses
from collections import Counter
from collections.abc import Collection

from flagpost.base.paths import ProjectPath, join, name_list, split
from flagpost.restore.proposal import Present, Proposal, Target
from flagpost.store.trees import Kind, View
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace import databases
from flagpost.workspace.in_use import open_elsewhere
from flagpost.workspace.litter import is_log
from flagpost.workspace.plan import Plan, covers, diff, plan

_AGAIN = "To restore that too, close the program first, or afterwards undo and restore again."


@dataclasses.dataclass(frozen=True)
class AroundRunningPrograms:
    """A target that leaves open databases and growing logs alone, and keeps databases whole."""

    target: Target
    changing: Collection[ProjectPath] = ()  # seen to keep changing under earlier attempts

    @property
    def source(self) -> Snapshot:
        return self.target.source

    def propose(self, present: Present) -> Proposal:
        then = present.project.store.view(self.source.manifest)
        return _avoid_files_in_use(self.target.propose(present), present, then, self.changing)


class Churn:
    """Finds the paths that keep changing from one attempt at a restore to the next."""

    def __init__(self) -> None:
        self.failed_at: ProjectPath | None = None
        self._last: View | None = None
        self._changes: Counter[ProjectPath] = Counter()

    def observe(self, view: View) -> set[ProjectPath]:
        """Take a new attempt's scan, and return the paths that have changed twice or more."""
        changed = {step.path for step in diff(self._last, view)} if self._last else set()
        if self.failed_at:
            changed.add(self.failed_at)
        self._changes.update(changed)
        self._last, self.failed_at = view, None
        return {path for path, count in self._changes.items() if count >= 2}


def _avoid_files_in_use(
    proposal: Proposal, present: Present, then: View, changing: Collection[ProjectPath]
) -> Proposal:
    """Take the files in use out of a proposal, and add the rest of each database."""
    now, steps = present.view, proposal.plan.steps
    touched = {step.path for step in steps}
    units = _databases(proposal.plan, now, then)
    logs = {step.path for step in steps if step.displaces and is_log(step.path)}
    members = [path for database in units for path in databases.unit(database)]
    in_use = open_elsewhere(present.project.root, [*members, *logs]).union(changing)

    reasons = dict.fromkeys(touched & in_use, "a running program is using it")
    warnings = []
    if others := reasons.keys() - logs - set(members):
        warnings.append(
            f"Not restored, as a program keeps writing it: {name_list(others)}. {_AGAIN}"
        )
    for database in units:
        unit = databases.unit(database)
        missing = [p for p in unit if p not in touched and now.entry(p) != then.entry(p)]
        if in_use.intersection(unit):
            problem, advice = "a program has this database open", f" {_AGAIN}"
        elif not all(covers(view, path) for path in unit[:-1] for view in (now, then)):
            problem, advice = "part of this database is not covered", ""
        elif proposal.mixes_versions and (missing or set(unit) & set(proposal.merged)):
            problem, advice = "a turn and you both changed this database", ""
        else:
            rest = plan(now, then, missing).steps if missing else []
            steps = [*steps, *(step for step in rest if step.path in missing)]
            continue
        reasons |= dict.fromkeys(touched.intersection(unit), problem)
        warnings.append(f"{name_list([database])} stays as it is, since {problem}.{advice}")
    adjusted = Plan(steps, proposal.plan.left_alone)
    return dataclasses.replace(
        proposal,
        plan=adjusted.leaving_alone(reasons) if reasons else adjusted,
        warnings=[*proposal.warnings, *warnings],
    )


def _databases(whole: Plan, now: View, then: View) -> list[ProjectPath]:
    """Return the databases of which a plan changes any file."""
    names_by_folder: dict[ProjectPath, list[str]] = {}
    for step in whole.steps:
        if step.displaces or step.places:
            folder, name = split(step.path)
            names_by_folder.setdefault(folder, []).append(name)
    found = set()
    for folder, names in names_by_folder.items():
        trees = [view.children(view.entry(folder)) for view in (now, then)]
        for name in names:
            if database := databases.database_of(name, *trees):
                entries = [tree[database] for tree in trees if database in tree]
                if all(entry.kind != Kind.FOLDER for entry in entries):
                    found.add(join(folder, database))
    return sorted(found)
