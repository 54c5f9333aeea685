"""Times `flagpost versions`, each run in a new process with no service, and prints a table.

The history is written straight into the store, as each turn's two scans would take far longer. A
turn edits one script and one file of the wide folder, and the user edits before every fourth.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from flagpost import api
from flagpost.base import codec
from flagpost.base.task import Task
from flagpost.runtime.access import writing
from flagpost.service.local import Local
from flagpost.store.trees import encode_tree
from flagpost.timeline import ids, messages, snapshots

PER_FOLDER = 50
BUSY = "src/0/0/0.gd"
CASES = {
    "A file that seldom changes": "src/0/1/1.gd",
    "A file that every turn changes": BUSY,
    "A file in the wide folder": "wide/1.png",
}


def make_project(root, files, width):
    paths = [f"wide/{n}.png" for n in range(width)]
    for n in range(files - width):
        folder = n // PER_FOLDER
        paths.append(f"src/{folder // 20}/{folder % 20}/{n % PER_FOLDER}.gd")
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(path)


def edited(writer, uncommitted, tree, names, data):
    """Stores a tree in which the file at these names has this content."""
    entries = uncommitted.pop(tree, None) or dict(writer.store.tree(tree))
    entry = entries[names[0]]
    if names[1:]:
        below = edited(writer, uncommitted, entry.digest, names[1:], data)
        entries[names[0]] = replace(entry, digest=below)
    else:
        entries[names[0]] = replace(entry, digest=writer.packer.put(data), size=len(data))
    digest = writer.packer.put(encode_tree(entries))
    uncommitted[digest] = entries
    return digest


def make_history(root, checkpoints, width):
    local = Local(root, time.time)
    conversation = local.call(api.Checkpoint("First")).conversation
    with writing(local.project, "a benchmark is running", Task()) as writer:
        catalog = writer.catalog
        manifest = writer.store.manifest(snapshots.newest(catalog).manifest)
        stored, uncommitted = [], {}
        for number in range(checkpoints):
            by_user = [] if number % 4 else [f"src/0/1/{number // 4 % PER_FOLDER}.gd"]
            for paths in (by_user, [BUSY, f"wide/{number % width}.png"]):
                for path in paths:
                    data = f"{path}, as of turn {number}".encode()
                    tree = edited(writer, uncommitted, manifest.tree, path.split("/"), data)
                    manifest = replace(manifest, tree=tree)
                stored.append(writer.packer.put(codec.dumps(manifest)))
        with writer.packer.committing():
            for before, after in zip(stored[::2], stored[1::2], strict=True):
                turn, result, now = ids.new_id(), ids.new_id(), time.time()
                snapshots.add(catalog, turn, "checkpoint", before, now, "Edit", None, None)
                options = {"checkpoint": turn, "outcome": "running"}
                messages.add(catalog, turn, conversation, "prompt", "Edit", now, **options)
                snapshots.add(catalog, result, "result", after, now, "After: Edit", None, None)
                messages.end_turn(catalog, turn, "finished", [], result)
    local.close()


def measure(root, *arguments):
    """The median seconds of five runs, by the clock and on the processor, and the answer."""
    command = [sys.executable, "-m", "flagpost", "--json", "-C", root, *arguments]
    times, processor = [], []
    for _ in range(5):
        began = os.times()
        output = subprocess.check_output(command)
        ended = os.times()
        times.append(ended.elapsed - began.elapsed)
        processor.append(sum(ended[2:4]) - sum(began[2:4]))  # the children's user and system time
    return statistics.median(times), statistics.median(processor), json.loads(output)


def report(root):
    start, processor, _ = measure(root, "conversations")
    print("| | Rows | Time | Processor time | Over starting up |\n|---|---|---|---|---|")
    print(f"| Starting up: `flagpost conversations` | | {start:.2f} s | {processor:.2f} s | |")
    for title, argument in {**CASES, "`--deleted`": "--deleted"}.items():
        seconds, processor, answer = measure(root, "versions", argument)
        figures = f"{seconds:.2f} s | {processor:.2f} s | {seconds / start:.1f}×"
        print(f"| {title} | {len(answer['versions']):,} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--checkpoints", type=int, default=2000)
    parser.add_argument("--width", type=int, default=2000, help="files in the wide folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLAGPOST_HOME"] = str(Path(scratch, "home"))
        root = Path(scratch, "game")
        make_project(root, options.files, options.width)
        make_history(root, options.checkpoints, options.width)
        report(root)


if __name__ == "__main__":
    main()
