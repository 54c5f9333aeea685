"""Measure each verb at one size and at ten times that. docs/performance.md has the method."""

import argparse
import time
from contextlib import closing

from report import Report, seconds
from samples import scratch_home

from flagpost import api
from flagpost.service.local import Local

# How a project of size n is laid out, and the smaller n.
PATHS = {
    "files": (500, lambda n: [f"{i // 20}/{i}.gd" for i in range(n)]),
    "width": (500, lambda n: [f"frames/{i}.gd" for i in range(n)]),
    "depth": (20, lambda n: [f"{'d/' * (i + 1)}{i}.gd" for i in range(n)]),
    "names": (300, lambda n: [f"{i}/icon.gd" for i in range(n)]),
    "messages": (50, lambda n: [f"{i}.gd" for i in range(10)]),
    "conversations": (30, lambda n: [f"{i}.gd" for i in range(10)]),
}


def write(root, paths, text):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"# {text} {path}\n")


def measure(root, kind, size):
    """Return the processor time of each verb, in a project of this kind and size."""
    times, paths = {}, PATHS[kind][1](size)
    write(root, paths, "first")
    write(root, [f"{path}.keep" for path in paths] if kind == "names" else [], "")
    with closing(Local(root)) as local:

        def timed(verb, request):
            start = time.process_time()
            result = local.call(request)
            times[verb] = time.process_time() - start
            return result

        local.call(api.SetPreferences({"retention.max_checkpoints": 10**6}))
        first = timed("first checkpoint", api.Checkpoint()).id
        for number in range(size if kind in ("messages", "conversations") else 0):
            write(root, paths[-1:], number)
            conversation = "new" if kind == "conversations" else None
            local.call(api.Checkpoint(f"step {number}", conversation))
        own = local.call(api.Conversations()).conversations[-1].id
        write(root, paths[-1:], "edit")
        timed("checkpoint of one edit", api.Checkpoint(conversation=own))
        turn = timed("start of a turn", api.BeginTurn("tidy", "claude", conversation=own)).id
        write(root, paths[::2], "turn")
        for path in paths[1::2]:
            (root / path).rename(root / f"{path}.moved")
        timed("end of a turn", api.EndTurn("claude", id=turn))
        last = local.call(api.Checkpoint(conversation=own)).id
        span = api.Span(first, last)
        for verb, request in {
            "log": api.Log(own, flags=True),
            "search": api.Log(own, search="step"),
            "conversations": api.Conversations(),
            "markdown": api.Markdown(own),
            "status": api.Status(),
            "coverage": api.Coverage(),
            "history": api.History(),
            "points": api.Points(),
            "drift": api.Drift(own),
            "changes of a turn": api.ChangesOf(turn),
            "pin": api.Pin(last, True),
            "rename": api.RenameConversation(own, "Tidying"),
            "bisect": api.Bisect(own, run=f"test -e {paths[1]}"),
            "find files": api.FindFiles("gd"),
            "diff": api.Diff(first, last),
            "review": api.Review(span),
            "patch": api.Patch(span),
            "check": api.Check(),
            "problems of a turn": api.TurnProblems(turn),
            "versions": api.Versions(paths[-1]),
            "deleted files": api.DeletedFiles(),
            "export": api.Export(last, f"{root}-export"),
            "fork": api.Fork(last),
            "undo a turn, dry run": api.UndoTurn(turn, dry_run=True),
            "keep my edits, dry run": api.Restore(first, dry_run=True, keep_my_edits=True),
            "restore": api.Restore(first),
            "undo restore": api.UndoRestore(own),
            "verify": api.Verify(),
            "delete a conversation": api.DeleteConversation(own),
            "cleanup": api.Cleanup(),
        }.items():
            timed(verb, request)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark works")
    parser.add_argument("--only", nargs="+", choices=PATHS, default=PATHS)
    options, report = parser.parse_args(), Report()
    with scratch_home() as scratch:
        measure(scratch / "imports", "files", 2)
        for kind in options.only:
            unit = 2 if options.tiny else PATHS[kind][0]
            small, big = (measure(scratch / f"{kind}{n}", kind, n) for n in (unit, 10 * unit))
            for verb in small:
                ratio = big[verb] / small[verb]
                value = f"{seconds(small[verb])} to {seconds(big[verb])}: {ratio:.1f}x"
                report.plain(f"Ten times the {kind}: {verb}", value, "at most 12x", ratio <= 12)


if __name__ == "__main__":
    main()
