"""Time a large restore and a confirmation beside Git, and the floors under the everyday rows."""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path

import samples
from peers import Flagpost
from report import spread
from run import Bench, rotated, settle, timed

from flagpost import api, disk
from flagpost.workspace.parallel import for_each


def floor(bench, work, times):
    bench.report.rows.append((f"Floor: {work}", spread(times), "", "", ""))


def write_synced(scratch, contents):
    """Time writing and syncing these files on threads, renaming each over a copy, and no more."""
    (folder := scratch / "floor").mkdir()
    for number, data in enumerate(contents):
        (folder / str(number)).write_bytes(data)
    os.sync()

    def write(number):
        with disk.create(folder / f"{number}.new") as file:
            disk.write(file, contents[number])
            disk.sync(file)
        os.replace(folder / f"{number}.new", folder / str(number))

    def write_all():
        for_each(range(len(contents)), write, threads=True)
        disk.sync_folder(folder)

    took = timed(write_all)
    shutil.rmtree(folder)
    return took


def large_restore(bench, count):
    root, chance = bench.real, random.Random(0)
    chosen = chance.sample([path for path in samples.files(root) if not path.is_symlink()], count)

    def edit():
        before = {path: path.read_bytes() for path in chosen}
        for path, data in before.items():
            path.write_bytes(data + b"%d\n" % chance.getrandbits(60))
        return before

    settle()
    with ExitStack() as held:
        own = held.enter_context(closing(Flagpost(root)))
        times = bench.restores(own, bench.gits(root, held), edit, 1 if bench.tiny else 3)
    bench.report.race(f"Restore {count:,} files, REAL", times, {"Git": 1})
    contents = [path.read_bytes() for path in chosen]
    for some in (contents, [data for data in contents if len(data) < 20_000][:10]):
        times = [write_synced(bench.scratch, some) for _ in range(3)]
        floor(bench, f"{len(some):,} files written, synced and renamed", times)


def stat_everything(root):
    folders = [root]
    while folders:
        descriptor = os.open(folder := folders.pop(), os.O_RDONLY)
        for entry in os.scandir(descriptor):
            entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                folders.append(os.path.join(folder, entry.name))
        os.close(descriptor)


def confirmation(bench, count):
    root = samples.many(bench.scratch / "many", count)
    edit, times = samples.Edits(root), defaultdict(list)
    settle()
    with ExitStack() as held:
        own = held.enter_context(closing(Flagpost(root)))
        tools = [own, *bench.gits(root, held)]
        for number in range(5):
            for tool in rotated(tools, number):
                tool.snapshot()
                edit()
                if tool is own:
                    took = timed(own.call, api.Restore(own.last, dry_run=True, quick=True))
                    own.call(api.Restore(own.last, dry_run=True))
                else:
                    took = timed(lambda git=tool: git.run("status", stdout=subprocess.DEVNULL))
                times[tool.name].append(took)
    bench.report.race("The confirmation's list, MANY", times, {"Git": 5})
    floor(bench, "one stat of each file, MANY", [timed(stat_everything, root) for _ in range(5)])


def bare_hook(bench):
    command = [sys.executable, "-P", "-c", "import json, runpy, socket"]
    times = [timed(subprocess.check_call, command) for _ in range(bench.rounds)]
    floor(bench, "a Python that imports json and socket", times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark works")
    parser.add_argument("--real", type=Path, help="a folder to use as REAL, instead of fetching it")
    parser.add_argument("--restored", type=int, default=6000, help="files in the large restore")
    parser.add_argument("--many", type=int, default=200_000, help="files in MANY")
    options = parser.parse_args()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "flagpost-bench")
    real = None if options.tiny else options.real or samples.real(cache)
    with tempfile.TemporaryDirectory(prefix="flagpost-bench-") as folder:
        scratch = Path(folder).resolve()
        for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "FLAGPOST_HOME"):
            (scratch / name).mkdir()
            os.environ[name] = str(scratch / name)
        bench = Bench(scratch, real, options.tiny)
        large_restore(bench, 60 if options.tiny else options.restored)
        confirmation(bench, 200 if options.tiny else options.many)
        bare_hook(bench)
    print(f"\n{bench.report.table()}")


if __name__ == "__main__":
    main()
