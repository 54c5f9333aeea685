"""Finding broken references, without an engine and without running a project's code.

A false alarm is worse than a miss, so a rule says nothing where it cannot know.
"""

from collections import Counter
from collections.abc import Callable, Iterable

from flagpost.base.task import Task
from flagpost.base.values import Problem
from flagpost.checks import godot, unity
from flagpost.checks.cache import open_cache
from flagpost.checks.files import Files
from flagpost.runtime.tree_reader import TreeReader
from flagpost.workspace.engines import engine_folders

# By engine. Each is called with the folder of each of that engine's projects.
RULES: dict[str, Callable[[Files, str], Iterable[Problem]]] = {
    "Godot": godot.problems,
    "Unity": unity.problems,
}


def problems(reader: TreeReader, task: Task) -> list[Problem]:
    """Return the problems of one state of the project, by path and line."""
    projects = engine_folders(reader.view.manifest.rules)
    found: set[Problem] = set()
    with open_cache(reader.project.store) as cache:
        files = Files(reader, cache, task)
        for engine, rules in RULES.items():
            for folder in projects.get(engine, ()):
                found.update(rules(files, folder))
    return sorted(found)


def problems_between(before: TreeReader, after: TreeReader, task: Task) -> list[Problem]:
    """Return the problems of one state that an earlier state had not."""
    if before.view.manifest.tree == after.view.manifest.tree:
        return []
    found = problems(after, task)
    return new_problems(problems(before, task), found) if found else []


def new_problems(before: Iterable[Problem], after: Iterable[Problem]) -> list[Problem]:
    """Return the problems that only `after` has. One that moved to another line is not new."""
    earlier = set(before)
    later = list(after)
    moved = Counter((each.path, each.text) for each in earlier.difference(later))
    new = []
    for problem in later:
        if problem in earlier:
            continue
        if moved[problem.path, problem.text]:
            moved[problem.path, problem.text] -= 1
        else:
            new.append(problem)
    return new
