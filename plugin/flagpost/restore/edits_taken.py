"""The user's own edits that a restore takes from the project."""

from flagpost.base.logged import log_and_continue
from flagpost.changes import own_edits
from flagpost.changes.moves import is_within
from flagpost.changes.own_edits import OwnEdits
from flagpost.errors import Damaged
from flagpost.restore import targets
from flagpost.restore.chosen_parts import ChosenParts
from flagpost.restore.proposal import Present, Proposal, Target
from flagpost.workspace.plan import covers


def find(target: Target | None, proposal: Proposal, present: Present) -> OwnEdits:
    """Return the files whose edits the proposal replaces. Unsaved documents count."""
    if target is None:
        return OwnEdits([], [])
    project, source = present.project, target.source
    paths = {step.path for step in proposal.plan.steps if step.displaces or step.places}
    unsaved = {path for path in present.unsaved if covers(present.view, path)}
    if isinstance(target, targets.KeepMyEdits | targets.UndoTurn | ChosenParts):
        # A merge takes only what the user gave up.
        given_up = target.choices.given_up()
        paths = {path for path in paths if is_within(path, given_up)}
        unsaved &= paths
    elif isinstance(target, targets.ChosenPaths):
        unsaved = {path for path in unsaved if path in paths or is_within(path, set(target.paths))}
    elif isinstance(target, targets.BeforeRestore):
        unsaved &= target.restored.keys()
    paths -= unsaved
    found = OwnEdits([], sorted(paths))
    if paths:
        with log_and_continue("The authors of a restore's files are unknown", Damaged):
            store, root = project.store, project.root
            found = own_edits.find(store, root, source, present.view, paths, present.task)
    return OwnEdits(sorted([*found.certain, *unsaved]), found.possible)
