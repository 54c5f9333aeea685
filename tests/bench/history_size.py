"""Measure what a history takes on disk, beside Git. docs/performance.md has the method."""

import argparse
import os
import subprocess
from contextlib import closing
from pathlib import Path

from peers import Git, size_of
from report import Report, megabytes
from samples import scratch_home

from flagpost import api
from flagpost.service.local import Local


def length_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def wide_folder(scratch, width, report):
    (root := scratch / f"wide{width}").mkdir()
    for number in range(width):
        (root / f"{number}.txt").write_text(str(number))
    with closing(Local(root)) as local:
        local.call(api.Checkpoint())
        before = length_of(packs := Path(local.call(api.Status()).store, "packs"))
        (root / f"{width // 2}.txt").write_text("edit")
        local.call(api.Checkpoint())
        grown = length_of(packs) - before
    work = f"A 4-byte edit in a folder of {width:,} files"
    report.plain(work, f"{grown / 1000:.0f} KB", "100 KB", grown < 100_000)


def replay(scratch, source, turns, report):
    """Each of a repository's last commits is one turn, and one commit of the hidden Git."""
    (root := scratch / "game").mkdir()
    command = ["git", "-C", source, f"--work-tree={root}"]
    environment = {**os.environ, "GIT_INDEX_FILE": str(scratch / "index")}

    def check_out(commit):
        subprocess.run(
            [*command, "read-tree", "--reset", "-u", commit], env=environment, check=True
        )

    listing = ["log", "--first-parent", "--reverse", f"-{turns + 1}", "--format=%H %s"]
    lines = subprocess.check_output([*command, *listing], text=True).splitlines()
    first, *commits = (line.partition(" ")[::2] for line in lines)
    check_out(first[0])
    with closing(Local(root)) as local, closing(Git(root, scratch / "git")) as git:
        local.call(api.SetPreferences({"retention.max_checkpoints": 10**6}))
        git.snapshot()
        for commit, subject in commits:
            turn = local.call(api.BeginTurn(subject or "Go on", "claude"))
            check_out(commit)
            local.call(api.EndTurn("claude", id=turn.id))
            git.snapshot()
        store = Path(local.call(api.Status()).store)
        own, loose = size_of(store), size_of(git.folder / "objects")
        lengths = (
            f"{megabytes(length_of(store))} and {megabytes(length_of(git.folder / 'objects'))}"
        )
        git.run("gc", "-q")
        packed = size_of(git.folder / "objects")
    value = (
        f"{megabytes(own)}; Git's loose objects {megabytes(loose)} (by file lengths, {lengths}); "
        f"after `git gc` {megabytes(packed)}"
    )
    report.plain(f"History after {len(commits)} turns", value, "under the loose", own < loose)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", type=Path, help="a game's Git repository, which is only read")
    parser.add_argument("--turns", type=int, default=500)
    parser.add_argument("--widths", type=int, nargs="*", default=[10_000, 100_000])
    options, report = parser.parse_args(), Report()
    with scratch_home() as scratch:
        for width in options.widths:
            wide_folder(scratch, width, report)
        if options.game:
            replay(scratch, options.game, options.turns, report)


if __name__ == "__main__":
    main()
