"""What can tell a good state from a bad one: the checks, or a command."""

import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from flagpost import api, checks
from flagpost.assistants import shell
from flagpost.base.paths import printable
from flagpost.base.task import Task
from flagpost.base.values import Problem
from flagpost.errors import FlagpostError
from flagpost.runtime.tree_reader import TreeReader
from flagpost.trials import copies, godot, godot_errors, loading, running

_SKIP, _LAST_BAD = 125, 127  # exit statuses, as for `git bisect run`
_LINES_KEPT, _CHARACTERS_KEPT = 10, 2000
# The PowerShell that comes with Windows has no `||`.
_OR_FAIL = "; if (-not $?) { exit 1 }" if sys.platform == "win32" else "|| exit 1"


class Finding(NamedTuple):
    """A verdict, and what it rests on."""

    verdict: api.Verdict
    problems: tuple[Problem, ...] = ()
    output: str = ""


Judge: TypeAlias = Callable[[TreeReader], Finding]


def by_checks(first: TreeReader, last: TreeReader, task: Task) -> Judge:
    """Return a judge for which a state is bad if it has one of the last state's problems.

    So a problem that was mended since misleads no search. Those that the first state had already
    count only if there are no others. With consent, Godot's errors are problems too, provided that
    it can load the last state.
    """
    with_godot = godot.has_consent(last.project)
    remark = ""
    known: dict[bytes, list[Problem]] = {}

    def problems(reader: TreeReader) -> list[Problem]:
        tree = reader.view.manifest.tree
        if tree not in known:
            loaded = (
                loading.errors(reader.project, reader.view, task, "search") if with_godot else []
            )
            known[tree] = checks.problems(reader, task) + loaded
        return known[tree]

    def present_problems() -> list[Problem]:
        nonlocal with_godot, remark
        try:
            return problems(last)
        except loading.NoVerdict as error:
            with_godot, remark = False, f"Only references were checked. {error}"
            return problems(last)

    def judge(reader: TreeReader) -> Finding:
        present = present_problems()
        try:
            return compare(reader, present)
        except loading.NoVerdict as error:
            return Finding("skip", output=str(error))

    def compare(reader: TreeReader, present: list[Problem]) -> Finding:
        old = problems(first) if present else []
        if not checks.new_problems(old, present):
            old = []
        # By text alone, as the file that has the problem may have moved since.
        sought = {
            problem.text for problem in godot_errors.causes(checks.new_problems(old, present))
        }
        found = [p for p in checks.new_problems(old, problems(reader)) if p.text in sought]
        return Finding("bad" if found else "good", tuple(found), remark)

    return judge


def by_command(script: str, environment: Mapping[str, str], task: Task) -> Judge:
    """Return a judge that has the shell run a command in a copy, and goes by its exit status."""
    if sys.platform == "win32":  # PowerShell would turn every program's failure into 1
        script += "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }"
    command = shell.command(script, environment)

    def judge(reader: TreeReader) -> Finding:
        with copies.lend(reader.project, reader.view, task, "search") as copy:
            status, output, left_running = running.run(
                command, copy, task, low_priority=False, environment=environment
            )
        if status == 0 and left_running:  # or every state would pass for good
            raise FlagpostError(
                f"The command ended while {printable(left_running[0])} was still running, so it "
                "tells nothing. PowerShell waits for a program that has a window only in a pipe: "
                "add `| Out-Host` after it."
            )
        if status is None or not 0 <= status <= _LAST_BAD:
            raise FlagpostError(
                f"The command ended with status {status}, which stops the search. It must give 0 "
                f"for good, {_SKIP} to skip, or another up to {_LAST_BAD} for bad; "
                f"add `{_OR_FAIL}` to count a crash as bad."
            )
        if status == _SKIP:
            return Finding("skip")
        return Finding("bad" if status else "good", output=last_lines(output))

    return judge


def last_lines(output: str) -> str:
    """Return as much of a program's output as is worth showing."""
    return "\n".join(output.strip()[-_CHARACTERS_KEPT:].splitlines()[-_LINES_KEPT:])
