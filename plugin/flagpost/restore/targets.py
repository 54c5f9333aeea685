"""The places that a restore can go: all of a snapshot, part of it, or it with the user's edits."""

import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from flagpost.base.paths import ROOT, ProjectPath, name_list
from flagpost.changes import authors
from flagpost.changes.edit_replay import replay_edits
from flagpost.changes.file_merge import Choices
from flagpost.changes.lineages import NO_MOVES, follow
from flagpost.changes.moves import is_within, with_related_paths
from flagpost.changes.overlay import overlay
from flagpost.changes.tree_merge import MergedTree, merge_trees
from flagpost.restore import other_programs, uncovered
from flagpost.restore.merge_contents import MergeContents
from flagpost.restore.proposal import Present, Proposal
from flagpost.store.trees import Entry, View
from flagpost.timeline import snapshots
from flagpost.timeline.snapshots import Snapshot
from flagpost.workspace.plan import Plan, Step, covers, plan


@dataclass(frozen=True)
class WholeProject:
    """Every covered path goes back to the snapshot."""

    source: Snapshot

    def propose(self, present: Present) -> Proposal:
        then = _view_of(present, self.source)
        whole = uncovered.bring_back(_plan_back(present, self.source), present, then)
        whole = uncovered.name_lost_work(whole, present, self.source, then)
        return other_programs.spare_others_work(whole, present, then)


@dataclass(frozen=True)
class ChosenPaths:
    """These files and folders go back, with their sidecars and the other half of any move."""

    source: Snapshot
    paths: Sequence[ProjectPath]

    def propose(self, present: Present) -> Proposal:
        asked = set(self.paths)
        whole = _plan_back(present, self.source, asked)
        whole = uncovered.bring_back(whole, present, _view_of(present, self.source))
        contents = MergeContents(present, self.source)
        moved = NO_MOVES
        if any(
            each.displaces != each.places for each in whole.steps if is_within(each.path, asked)
        ):
            # What seems added or deleted may have been moved, and then changed past recognition.
            earlier = [step.path for step in whole.steps if step.places]
            moved = follow(earlier, _views_since(present, self.source), contents)
        chosen = with_related_paths(whole.steps, asked, contents, moved)
        steps = [step for step in whole.steps if step.path in chosen]
        left_alone = [each for each in whole.left_alone if is_within(each.path, asked)]
        return Proposal(Plan(steps, left_alone))


@dataclass(frozen=True)
class OneFile:
    """This file goes back, and nothing with it."""

    source: Snapshot
    path: ProjectPath

    def propose(self, present: Present) -> Proposal:
        return Proposal(plan(present.view, _view_of(present, self.source), [self.path]))


@dataclass(frozen=True)
class KeepMyEdits:
    """The turns since the snapshot are undone, and the user's own edits stay."""

    source: Snapshot
    choices: Choices

    def propose(self, present: Present) -> Proposal:
        project, now = present.project, present.view
        whole = _plan_back(present, self.source)
        edits = authors.edits_between(project.store, project.root, self.source, now, present.task)
        then = _view_of(present, self.source)
        replayed = replay_edits(now, then, edits, self.choices, MergeContents(present, self.source))
        wanted = project.sidecars(self.source, now).without_regenerated(plan(now, replayed.view))
        by_turn = functools.partial(uncovered.was_uncovered_by_turn, present, self.source)
        wanted = uncovered.bring_back(Plan(wanted.steps, whole.left_alone), present, then, by_turn)
        wanted = uncovered.name_lost_work(wanted, present, self.source, then)
        kept = [
            step.path
            for step in plan(then, replayed.view).steps
            if (step.places or step.displaces)
            and any(edit.by == "user" for edit in edits.get(step.path, ()))
        ]
        return dataclasses.replace(_merge_proposal(wanted, replayed, self, present), kept=kept)


@dataclass(frozen=True)
class UndoTurn:
    """One turn is undone, or its changes to some paths, and all later work stays."""

    source: Snapshot  # the turn's checkpoint
    result: Snapshot
    paths: Sequence[ProjectPath]  # by their names then or now; none means all
    choices: Choices

    def propose(self, present: Present) -> Proposal:
        project, now, store = present.project, present.view, present.project.store
        then, base = _view_of(present, self.source), _view_of(present, self.result)
        turn = plan(base, then)
        changed = [step.path for step in turn.steps]
        regenerated = project.sidecars(self.source, self.result).regenerated(changed)
        edits = authors.edits_between(store, project.root, self.source, self.result, present.task)
        contents = MergeContents(present, self.source)
        merge = merge_trees(
            base,
            now,
            overlay(then, {path: base.entry(path) for path in regenerated}),
            self.choices,
            contents,
            only=set(self.paths),
            moved=follow(changed, _views_since(present, self.result), contents),
            doubtful={path for path in edits if authors.author(edits, path) == "unknown"},
            saves=_saves_between(present, self.source, self.result),
        )
        wanted = plan(now, merge.view)
        left_alone = [*turn.left_alone, *plan(now, then, changed).left_alone]
        uncovered_paths = {
            each.path: each
            for each in left_alone
            if not all(covers(view, each.path) for view in (then, base, now))
        }
        named = {each.path: each for each in wanted.left_alone if each.path in changed}
        asked = set(self.paths or [ROOT])
        named |= {path: each for path, each in uncovered_paths.items() if is_within(path, asked)}
        wanted = Plan(wanted.steps, [named[path] for path in sorted(named)])
        by_turn = {each.path for each in turn.left_alone}
        wanted = uncovered.bring_back(wanted, present, then, by_turn.__contains__)
        conflicts = [each._replace(sides="this turn and later work") for each in merge.conflicts]
        return _merge_proposal(wanted, merge._replace(conflicts=conflicts), self, present)


@dataclass(frozen=True)
class BeforeRestore:
    """The paths that an earlier restore changed go back to its safety snapshot."""

    source: Snapshot  # that safety snapshot
    restored: Mapping[ProjectPath, Entry | None]  # what that restore left at each path

    def propose(self, present: Present) -> Proposal:
        now, safety = present.view, _view_of(present, self.source)
        back = plan(now, safety, self.restored.keys())
        if back.left_alone:
            reduced = uncovered.without_brought_back(now, safety, self.restored)
            rest = plan(reduced, safety, self.restored.keys())
            back = Plan(
                plan(now, reduced, self.restored.keys()).steps + rest.steps, rest.left_alone
            )
        if not (edited := self._edited_since(present, back)):
            return Proposal(back)
        warning = (
            f"Edited since the restore: {name_list(edited, 10)}. "
            "Undo replaces those edits, and keeps them in History."
        )
        return Proposal(back, warnings=[warning])

    def _edited_since(self, present: Present, back: Plan) -> set[ProjectPath]:
        """Find the restored files that the user has changed, on disk or in an editor."""
        project = present.project
        # What Flagpost set up or the engine made again after the restore is no edit of the user's.
        clause = "where kind = 'restored' and predecessor = ?"
        results = snapshots.select(project.catalog, clause, self.source.id)
        regenerated: set[ProjectPath] = set()
        for result in results:
            regenerated |= project.sidecars(result, present.view).regenerated(self.restored)
        views = [_view_of(present, result) for result in results]
        edited = {path for path in present.unsaved if path in self.restored}
        for step in back.steps:
            if step.path in regenerated or any(v.entry(step.path) == step.before for v in views):
                continue
            since = Step(step.path, self.restored.get(step.path), step.before)
            if (since.displaces or since.places) and since.before != since.after:
                edited.add(step.path)
        return edited


def _merge_proposal(
    wanted: Plan, merge: MergedTree, target: KeepMyEdits | UndoTurn, present: Present
) -> Proposal:
    proposal = other_programs.spare_others_work(wanted, present, _view_of(present, target.source))
    warnings = list(proposal.warnings)
    if merge.dangling:
        users, needed = map(set, zip(*merge.dangling, strict=True))
        warnings.append(
            f"Deleted or moved since, but needed again by {name_list(users, 10)}: "
            f"{name_list(needed, 10)}."
        )
    return dataclasses.replace(
        proposal,
        warnings=warnings,
        merged=merge.merged,
        conflicts=merge.conflicts,
        dangling=merge.dangling,
        mixes_versions=True,
        undecided=not all(map(target.choices.settle, merge.conflicts)),
        damaged=merge.damaged,
    )


def _view_of(present: Present, snapshot: Snapshot) -> View:
    return present.project.store.view(snapshot.manifest)


def _views_since(present: Present, first: Snapshot) -> Iterator[View]:
    """Yield the tree of a snapshot, of each later one, and of the project now."""
    for each in snapshots.between(present.project.catalog, first, present.view):
        yield _view_of(present, each) if isinstance(each, Snapshot) else each


def _saves_between(present: Present, first: Snapshot, last: Snapshot) -> list[tuple[View, View]]:
    """Return the trees before and after each save that the user made during a turn."""
    clause = "where position between ? and ? order by position"
    chain = snapshots.select(present.project.catalog, clause, first.position, last.position)
    return [
        (_view_of(present, earlier), _view_of(present, later))
        for earlier, later in itertools.pairwise(chain)
        if later.kind == "saved" and later.predecessor == earlier.id
    ]


def _plan_back(present: Present, source: Snapshot, asked: Collection[ProjectPath] = ()) -> Plan:
    """Plan the way back to a snapshot, leaving regenerated sidecars unless they are `asked` for.

    The engine would only make those again, perhaps with other ids.
    """
    whole = plan(present.view, _view_of(present, source))
    return present.project.sidecars(source, present.view).without_regenerated(whole, unless=asked)
