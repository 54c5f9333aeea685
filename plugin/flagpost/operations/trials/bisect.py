"""Searching the history for the change that broke the project."""

import os

from flagpost import api
from flagpost.base.logged import log_and_continue
from flagpost.base.task import Task
from flagpost.bisect import asking, judges, search
from flagpost.bisect.judges import Finding, Judge
from flagpost.bisect.states import State, states
from flagpost.errors import Damaged, FlagpostError
from flagpost.runtime.dispatch import operation
from flagpost.runtime.open_project import OpenProject


@operation
def bisect(request: api.Bisect, project: OpenProject, task: Task) -> api.Bisected:
    """Judge states until the newest good one and the oldest bad one are as close as can be."""
    if request.run is not None and not request.run.strip():
        raise FlagpostError("The command is empty.")
    chain = states(project, request.conversation, request.good, task)
    judge = _judge_for(request, chain, task)
    restored = {index for index, state in enumerate(chain) if state.cause.origin == "restore"}
    marks: list[search.Mark] = ["untried" if state.reader else "gone" for state in chain]
    findings: dict[bytes | None, Finding] = {}  # by tree, so that none is judged twice
    while (index := search.next_to_try(marks, restored)) is not None:
        reader, tree = chain[index].reader, chain[index].tree
        if reader and tree not in findings:
            title = _title(chain, index)
            task.check()
            task.emit(api.Trying(title, len(findings) + 1, max(search.runs_left(marks) - 1, 0)))
            findings[tree] = Finding("skip")
            with log_and_continue("A damaged snapshot was skipped", Damaged):
                findings[tree] = judge(reader)
            task.emit(api.Tried(title, findings[tree].verdict))
        marks[index] = findings[tree].verdict
    return _conclude(chain, marks, findings)


@operation
def give_verdict(request: api.GiveVerdict, project: OpenProject, task: Task) -> api.Done:
    """Answer a search that asked the user."""
    asking.answer(request)
    return api.Done()


def _judge_for(request: api.Bisect, chain: list[State], task: Task) -> Judge:
    if request.run:
        return judges.by_command(request.run, request.environment or os.environ, task)
    if request.ask:
        return asking.by_asking(request.game, task)
    readers = [state.reader for state in chain if state.reader]
    return judges.by_checks(readers[0], readers[-1], task)


def _title(chain: list[State], index: int) -> str:
    cause = chain[index].cause
    if index == len(chain) - 1:
        return "The project as it is now"
    if index == 0 and cause.origin == "user" and cause.text:
        return f"Before “{cause.text}”"
    return f"After {cause.title()}"


def _conclude(
    chain: list[State], marks: list[search.Mark], findings: dict[bytes | None, Finding]
) -> api.Bisected:
    runs = len(findings)
    good, bad = search.bounds(marks)
    if bad is None:
        if good is None:
            return api.Bisected("all_skipped", runs)
        return api.Bisected("not_broken", runs, output=findings[chain[good].tree].output)
    _, problems, output = findings[chain[bad].tree]
    if good is None:
        return api.Bisected("always_broken", runs, None, [], list(problems), output)
    suspects = [state.cause for state in chain[good + 1 : bad + 1]]
    if len(suspects) > 1:
        return api.Bisected("unsure", runs, None, suspects, list(problems), output)
    return api.Bisected("found", runs, suspects[0], [], list(problems), output)
