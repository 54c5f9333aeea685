"""Measure Flagpost beside Git and restic, on Linux. docs/performance.md has the method."""

import argparse
import json
import os
import random
import shutil
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import samples
from peers import Flagpost, Git, Hook, InProcess, Restic, Window
from report import Report, megabytes, seconds

from flagpost import api
from flagpost.service import control
from flagpost.service.remote import Remote
from flagpost.workspace.reading import MARGIN_NS

MB = 2**20


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def rotated(tools, number):
    return tools[number % len(tools) :] + tools[: number % len(tools)]


def settle():
    """No tool pays for another's dirty pages, or for files too young to trust."""
    os.sync()
    time.sleep(MARGIN_NS / 1e9)


class Bench:
    def __init__(self, scratch, real, tiny):
        self.scratch, self.tiny, self.report = scratch, tiny, Report()
        self.rounds = 3 if tiny else 15
        self.real = scratch / "real"
        shutil.copytree(real, self.real, symlinks=True) if real else samples.many(self.real, 200)
        self.stalls, self.bare_stalls = [], []

    def gits(self, root, held, plain=None):
        """Without fsmonitor, and with it where this Git has one for Linux."""
        if plain is None:
            plain = held.enter_context(closing(Git(root, self.scratch / "git")))
            plain.run("-c", "core.bigFileThreshold=1", "add", "-A")  # one pack, to set up quickly
            plain.snapshot()
        if b"fsmonitor--daemon" not in subprocess.check_output(
            ["git", "version", "--build-options"]
        ):
            return [plain]
        watched = Git(root, self.scratch / "git-watched", fsmonitor=True, like=plain)
        return [plain, held.enter_context(closing(watched))]

    def first(self):
        times, sizes, expected = defaultdict(list), {}, samples.digests(self.real)
        makers = [
            lambda: Flagpost(self.real),
            lambda: Git(self.real, self.scratch / "git"),
            lambda: Restic(self.real, self.scratch / "restic"),
        ]
        for number in range(1 if self.tiny else 3):
            for make in rotated(makers, number):
                with closing(make()) as tool:
                    os.sync()
                    times[tool.name].append(timed(tool.snapshot))
                    if number == 0:
                        sizes[tool.name] = tool.size()
                        if tool.name == "Flagpost":
                            self.memory("REAL", tool, 300)
                        samples.check(tool, expected, self.scratch)
        self.report.race("First checkpoint, REAL", times, {"Git": 6, "restic": 2})
        both = f"{megabytes(sizes['Flagpost'])}; Git {megabytes(sizes['Git'])}"
        self.report.plain(
            "Its store, on disk", both, "no larger", sizes["Flagpost"] <= sizes["Git"]
        )

    def memory(self, name, tool, goal):
        peak = tool.peak_memory()
        self.report.plain(f"Peak memory, {name}", megabytes(peak), f"{goal} MB", peak < goal * 1e6)

    def race(self, tools, edit, rounds):
        """Each tool's turn starts with ten fresh edits. The others then catch up, untimed."""
        times = defaultdict(list)
        for number in range(-1, rounds):
            for tool in rotated(tools, number):
                os.sync()
                edit()
                took = timed(tool.snapshot)
                times[tool.name] += [took] * (number >= 0)
                getattr(tool, "after", lambda: None)()
                for other in tools:
                    if other is not tool:
                        other.snapshot()
                        getattr(other, "after", lambda: None)()
        return times

    def restores(self, own, gits, edit, rounds):
        times = defaultdict(list)
        for number in range(rounds):
            for tool in rotated([own, *gits], number):
                tool.snapshot()
                before = edit()
                os.sync()
                if tool is own:
                    consent = own.call(api.Restore(own.last, dry_run=True)).consent()
                    took = timed(own.call, api.Restore(own.last, consent=consent))
                else:
                    took = timed(tool.go_back)
                times[tool.name].append(took)
                if any(path.read_bytes() != data for path, data in before.items()):
                    raise SystemExit(f"{tool.name} restored other bytes")
        return times

    def everyday(self, name, root, goals):
        edit, race, few = samples.Edits(root), self.report.race, max(3, self.rounds // 3)
        settle()
        with ExitStack() as held:
            own = held.enter_context(closing(Flagpost(root)))
            own.snapshot()
            gits = self.gits(root, held)
            rounds = self.rounds if name == "REAL" else few
            race(
                f"10 small edits, {name}", self.race([own, *gits], edit, rounds), {"Git": goals[0]}
            )
            if name == "REAL":
                own.call(api.Setup("claude"))
                hooks = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]
                hook = Hook(root, hooks["Stop"][0]["hooks"][0]["command"])
                race(
                    "The same through the hook",
                    self.race([hook, *gits], edit, rounds),
                    {"Git": 2.5},
                )
            race(
                f"Restore 10 files, {name}", self.restores(own, gits, edit, few), {"Git": goals[1]}
            )
            if name == "REAL":
                own.snapshot()
                samples.check(own, samples.digests(root), self.scratch)
            else:
                self.memory(name, own, 500)
            with self.watched_by_a_window(root):
                self.restores(own, [], edit, 1)
            control.stop(root)
            with closing((alone := InProcess(root)).local):
                times = self.race([alone, gits[0]], edit, few)
            race(f"10 small edits with no service, {name}", times, {"Git": 1})

    def edits_real(self):
        self.everyday("REAL", self.real, (15, 4))

    def edits_many(self):
        root = samples.many(self.scratch / "many", 500 if self.tiny else 200_000)
        self.everyday("MANY", root, (60, 20))

    def insertion(self):
        root = samples.large(self.scratch / "asset", (2 if self.tiny else 200) * MB)
        asset, chance = root / "world.bin", random.Random(0)
        times, growth, data = defaultdict(list), defaultdict(list), asset.read_bytes()
        with ExitStack() as held:
            made = [
                Flagpost(root),
                Restic(root, self.scratch / "restic"),
                Git(root, self.scratch / "git"),
            ]
            tools = [held.enter_context(closing(tool)) for tool in made]
            for tool in tools[:2]:
                tool.snapshot()
            for number in range(2 if self.tiny else 20):
                at = chance.randrange(len(data))
                data = data[:at] + chance.randbytes(4096) + data[at:]
                # Git stores the whole file wherever the insertion is, so two places are enough.
                for tool in rotated(tools if number < 2 else tools[:2], number):
                    size = (
                        tool.size() if tool is not tools[0] else tool.call(api.Status()).store_size
                    )
                    with asset.open("r+b") as file:
                        file.seek(at)
                        file.write(memoryview(data)[at:])
                        os.fsync(file)
                    times[tool.name].append(timed(tool.snapshot))
                    after = (
                        tool.size() if tool is not tools[0] else tool.call(api.Status()).store_size
                    )
                    growth[tool.name].append(after - size)
            for tool in tools[:2]:
                samples.check(tool, samples.digests(root), self.scratch)
        self.report.race("4 KiB inserted in 200 MB", times, {"restic": 2, "Git": 0})
        grown = "; ".join(f"{name} {megabytes(median(each))}" for name, each in growth.items())
        self.report.plain("Its growth", grown, "0.3 MB", median(growth["Flagpost"]) < 0.3e6)

    @contextmanager
    def watched_by_a_window(self, root):
        bare, window = Window(), Window(root)
        try:
            time.sleep(1)
            yield
            time.sleep(0.5)
        finally:
            self.stalls.append(window.longest_stall())
            self.bare_stalls.append(bare.longest_stall())

    def flags(self):
        edit, times, stale = samples.Edits(self.real), [], threading.Event()
        with closing(Flagpost(self.real)) as own, ExitStack() as held:
            with self.watched_by_a_window(self.real):
                own.snapshot()
            for _ in range(20 if self.tiny else 999):
                edit()
                own.snapshot()
            everything = api.Flags([message.id for message in own.call(api.Log()).messages])
            own.call(everything)
            ended = threading.Event()
            held.callback(ended.set)

            def hear(event):
                if event == api.Invalidated("flags"):
                    stale.set()

            threading.Thread(target=Remote(self.real).watch, args=(hear, ended)).start()
            for _ in range(3 if self.tiny else 7):
                time.sleep(0.7)
                stale.clear()
                edit()
                times.append(timed(lambda: stale.wait() and own.call(everything)))
            took = median(times)
            self.report.plain(
                "Flags after a save, 1,000 messages", seconds(took), "53 ms", took < 0.053
            )
            with self.watched_by_a_window(self.real):
                self.restores(own, [], edit, 1)
                time.sleep(0 if self.tiny else 4)
                span, before = 0.5 if self.tiny else 10, sum(own.process.cpu_times()[:2])
                time.sleep(span)
                share = (sum(own.process.cpu_times()[:2]) - before) / span
            self.report.plain(
                "Idle service, window open", f"{share:.1%} of a core", "1%", share < 0.01
            )

    def huge(self):
        """Also the growth at ten times the file's size."""
        times = []
        for size in (1, 10) if self.tiny else (820, 8200):
            root = samples.large(self.scratch / "huge", size * MB)
            settle()
            with closing(Flagpost(root)) as own:
                times.append(timed(own.snapshot))
                if len(times) == 2:
                    self.memory("one 8 GB file", own, 300)
            shutil.rmtree(root)
        self.grows("the file size: first checkpoint", times, 11)

    def grows(self, what, times, most=12):
        small, big = times
        value = f"{seconds(small)} to {seconds(big)}: {big / small:.1f}x"
        self.report.plain(
            f"Ten times {what}", value, f"linear (at most {most}x)", big / small <= most
        )

    def growth(self):
        def measure(own, edit, times):
            times["10 edits"].append(median(edit() and timed(own.snapshot) for _ in range(5)))
            own.call(api.SetPreferences({}, {"retention.max_checkpoints": 10**6}))
            times["cleanup"].append(timed(own.call, api.Cleanup()))
            control.stop(own.root)
            times["opening"].append(timed(own.call, api.Log(limit=50, flags=True)))

        by_files, by_checkpoints, unit = (
            defaultdict(list),
            defaultdict(list),
            2 if self.tiny else 100,
        )
        for count in (50 * unit, 500 * unit):
            edit = samples.Edits(root := samples.many(self.scratch / f"growth{count}", count))
            settle()
            with closing(Flagpost(root)) as own:
                by_files["first checkpoint"].append(timed(own.snapshot))
                measure(own, edit, by_files)
                for more in (unit, 9 * unit) if count == 50 * unit else ():
                    for _ in range(more):
                        edit()
                        own.snapshot()
                    measure(own, edit, by_checkpoints)
        for what, times in (("files", by_files), ("checkpoints", by_checkpoints)):
            for work, pair in times.items():
                self.grows(f"the {what}: {work}", pair)


PARTS = ["first", "edits_real", "edits_many", "insertion", "flags", "huge", "growth"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark works")
    parser.add_argument("--real", type=Path, help="a folder to use as REAL, instead of fetching it")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    options = parser.parse_args()
    real = None if options.tiny else options.real or samples.real()
    with samples.scratch_home() as scratch:
        bench = Bench(scratch, real, options.tiny)
        for part in options.only:
            getattr(bench, part)()
    if bench.stalls:
        longest = max(bench.stalls)
        both = f"{seconds(longest)}; an empty window {seconds(max(bench.bare_stalls))}"
        bench.report.plain("Longest UI stall", both, "50 ms", longest < 0.05)
    print(f"\n{bench.report.table()}")
    if options.chart:
        options.chart.write_text(bench.report.chart())


if __name__ == "__main__":
    main()
