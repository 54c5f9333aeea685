"""The text merge beside `git merge-file`, on generated cases or on a repository's history.

Run as a script, it prints the counts: for generated cases, or for each repository that is named.
"""

import collections
import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from flagpost.formats.text.merge_lines import merge

REPEATED = ["\n", "\n", "}\n", "{\n", "\tpass\n", "\treturn\n"]


def generated(count, seed=1):
    """Yield a base and two edited versions, in which none, some or most lines are repeated."""
    rng, numbers = random.Random(seed), itertools.count()

    def some_lines(how_many, repeated):
        return [
            rng.choice(REPEATED) if rng.random() < repeated else f"line {next(numbers)}\n"
            for _ in range(how_many)
        ]

    def edit(lines, repeated):
        lines = list(lines)
        for _ in range(rng.randint(1, 2)):
            at, size, kind = rng.randint(0, len(lines)), rng.randint(0, 3), rng.random()
            block = lines[at : at + size]
            if kind < 0.8:
                lines[at : at + size] = some_lines(rng.randint(0, 3), repeated)
                continue
            if kind < 0.9:  # the block is moved, and otherwise copied
                del lines[at : at + size]
            to = rng.randint(0, len(lines))
            lines[to:to] = block
        return lines

    for _ in range(count):
        repeated = rng.choice([0, 0.3, 0.3, 0.8])
        base = some_lines(rng.randint(3, 40), repeated)
        start = edit(base, repeated) if rng.random() < 0.15 else base  # an edit that both make
        versions = base, edit(start, repeated), edit(start, repeated)
        yield tuple("".join(lines).encode() for lines in versions)


def from_history(repository, count):
    """Yield the undoing of a script's change under its next one."""

    def git(*arguments):
        return subprocess.run(["git", "-C", repository, *arguments], capture_output=True).stdout

    log = git(
        *("log", "--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "--format="),
        *("--diff-filter=M", "-n", "1500", "--", "*.gd", "*.cs"),
    )
    later, cases = {}, []
    for line in log.splitlines():
        fields, _, path = line.partition(b"\t")
        before, after = fields.decode().split()[2:4]
        if path in later and later[path][0] == after:
            cases.append((after, later[path][1], before))
        later[path] = before, after
    for case in random.Random(1).sample(cases, min(count, len(cases))):
        if all(versions := tuple(git("cat-file", "blob", blob) for blob in case)):
            yield versions


def verdict(versions, folder):
    """Return how the two merges compare."""
    for name, data in zip(("base", "ours", "theirs"), versions, strict=True):
        (folder / name).write_bytes(data)
    command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
    by_git = subprocess.run(command, cwd=folder, capture_output=True)
    merged = merge(*versions)
    if not isinstance(merged, bytes):
        return "both refuse" if by_git.returncode else "only Git merges"
    if by_git.returncode:
        return "only Flagpost merges"
    return "same result" if merged == by_git.stdout else "different results"


if __name__ == "__main__":
    sources = {name: from_history(name, 300) for name in sys.argv[1:]}
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in (sources or {"generated": generated(5000)}).items():
            print(name, dict(collections.Counter(verdict(each, Path(scratch)) for each in source)))
