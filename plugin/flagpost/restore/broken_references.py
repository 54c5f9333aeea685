"""Warnings of the references that a restore breaks, when it takes back only part of a project."""

from flagpost import checks
from flagpost.base.logged import log_and_continue
from flagpost.base.paths import name_list, printable, split
from flagpost.base.values import Problem
from flagpost.changes.overlay import overlay
from flagpost.errors import Damaged
from flagpost.restore.proposal import Present, Proposal
from flagpost.runtime.tree_reader import PlannedReader, TreeReader

_MOST_WARNINGS = 3


def warnings(proposal: Proposal, present: Present) -> list[str]:
    """Name the problems that the project would have afterwards, and has not now.

    No line is named, since an editor's save could move it and the user would be asked again.
    """
    if proposal.undecided or not proposal.plan.steps:
        return []
    now = TreeReader(present.project, None, present.view)
    view = overlay(present.view, {step.path: step.after for step in proposal.plan.steps})
    found: list[Problem] = []
    with log_and_continue("A restore was not checked for broken references", OSError, Damaged):
        found = checks.problems_between(now, PlannedReader(now, view, present.made), present.task)
    news = sorted({(each.path, each.text) for each in found if not _is_named(each, proposal)})
    sentences = [f"This breaks {printable(path)}. {text}" for path, text in news[:_MOST_WARNINGS]]
    if rest := {path for path, _ in news[_MOST_WARNINGS:]}:
        sentences.append(f"It breaks more in {name_list(rest)}.")
    return sentences


def _is_named(problem: Problem, proposal: Proposal) -> bool:
    """Return whether the merge has already warned of a problem."""
    return any(
        user == problem.path and split(needed)[1] in problem.text
        for user, needed in proposal.dangling
    )
