"""Finding broken references, without an engine and without running a project's code.

A false alarm is worse than a miss, so a rule says nothing where it cannot know.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

import msgspec

from flagpost.base.paths import ROOT, split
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

_decode_problems = msgspec.msgpack.Decoder(list[Problem]).decode


def problems(reader: TreeReader, task: Task) -> list[Problem]:
    """Return the problems of one state of the project, by path and line."""
    with open_cache(reader.project.store) as cache:
        return _apply_rules(Files(reader, cache, task))


def problems_between(before: TreeReader, after: TreeReader, task: Task) -> list[Problem]:
    """Return the problems of one state that an earlier state had not."""
    trees = before.view.manifest.tree, after.view.manifest.tree
    if trees[0] == trees[1] or RULES.keys().isdisjoint(engine_folders(after.view.manifest.rules)):
        return []
    key = b"between\0" + b"".join(trees)
    with open_cache(after.project.store) as cache:
        if (found := cache.load(key, _decode_problems)) is not None:
            return found
        old, new = Files(before, cache, task), Files(after, cache, task)
        new.since = old
        if found := _apply_rules(new):
            removed = {path for path, _, entry in new.changes(ROOT) if not entry}
            old.only = removed | {each.path for each in found}  # a removed file may have moved
            found = new_problems(
                (each for each in _apply_rules(old) if each.path in old.only), found
            )
        if before.snapshot and after.snapshot and not (old.has_missed or new.has_missed):
            with suppress(UnicodeEncodeError):  # a name that is no Unicode; it is worked out again
                cache.put(key, msgspec.msgpack.encode(found))
        return found


def _apply_rules(files: Files) -> list[Problem]:
    projects = engine_folders(files.view.manifest.rules)
    found: set[Problem] = set()
    for engine, rules in RULES.items():
        for folder in projects.get(engine, ()):
            found.update(rules(files, folder))
    return sorted(found)


def new_problems(before: Iterable[Problem], after: Iterable[Problem]) -> list[Problem]:
    """Return the problems that only `after` has.

    One that moved to another line, or with its file to another folder, is not new.
    """
    earlier = set(before)
    later = list(after)
    moved = Counter(map(_without_place, earlier.difference(later)))
    new = []
    for problem in later:
        if problem in earlier:
            continue
        if moved[_without_place(problem)]:
            moved[_without_place(problem)] -= 1
        else:
            new.append(problem)
    return new


def _without_place(problem: Problem) -> tuple[str, str]:
    return split(problem.path)[1], problem.text
