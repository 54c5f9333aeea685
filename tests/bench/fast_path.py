"""Time a large restore and a confirmation beside Git, and the floors under the everyday rows."""

import argparse
import os
import random
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import floors
import samples
from floors import floor, stat_everything, write_synced
from peers import Flagpost
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QListWidget,
    QVBoxLayout,
)
from run import Bench, rotated, settle, timed

from flagpost import api
from flagpost_ui.dialogs.confirm import ConfirmDialog
from flagpost_ui.panel.transcript.rows import MessageRow
from flagpost_ui.workbench.window import Workbench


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
    floor(bench, "one stat of each file, REAL", [timed(stat_everything, root) for _ in range(5)])
    contents = [path.read_bytes() for path in chosen]
    for some in (contents, [data for data in contents if len(data) < 20_000][:10]):
        times = [write_synced(bench.scratch, some) for _ in range(3)]
        floor(bench, f"{len(some):,} files written, synced and renamed", times)


def until(condition):
    loop, timer = QEventLoop(), QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    limit = QTimer(interval=120_000, timeout=loop.quit)
    timer.start()
    limit.start()
    loop.exec()
    assert condition(), "it was never shown"


def beside_the_window(work, *arguments):
    """The service asks the window for its unsaved documents, so its event loop must run."""
    with ThreadPoolExecutor(1) as pool:
        until((future := pool.submit(work, *arguments)).done)
        return future.result()


def click_until_confirmation(panel, message):
    """Time a click on a message's flag until the dialog is painted, and cancel that."""

    def flags():
        rows = [row for row in panel.findChildren(MessageRow) if row.message.id == message]
        return [row.flag for row in rows if row.flag.state == "available"]

    def dialogs():
        return [each for each in panel.findChildren(ConfirmDialog) if each.isVisible()]

    until(flags)
    rested = time.monotonic() + 0.5
    until(lambda: time.monotonic() > rested)
    start = time.perf_counter()
    flags()[0].click()
    until(dialogs)
    dialogs()[0].repaint()
    took = time.perf_counter() - start
    dialogs()[0].reject()
    return took


def bare_dialog(parent, paths):
    """Time building and painting a like dialog of Qt's own widgets, whose list is given."""
    rested = time.monotonic() + 0.5
    until(lambda: time.monotonic() > rested)
    start = time.perf_counter()
    layout = QVBoxLayout(dialog := QDialog(parent))
    for text in ("Restore the project?", "Checkpoint", "1 message will be archived. " * 4):
        layout.addWidget(QLabel(text, wordWrap=True))
    layout.addWidget(files := QListWidget())
    files.addItems(paths)
    for title in ("Keep my edits", "Don't ask again"):
        layout.addWidget(QCheckBox(title))
    layout.addWidget(buttons := QDialogButtonBox())
    for title in ("Review", "Restore", "Cancel"):
        buttons.addButton(title, QDialogButtonBox.ButtonRole.ActionRole)
    dialog.resize(500, 450)
    dialog.open()
    until(dialog.isVisible)
    dialog.repaint()
    took = time.perf_counter() - start
    dialog.reject()
    dialog.deleteLater()
    return took


def plan_alone(own, edit):
    """Time the request that the confirmation waits for, after as many fresh edits."""
    own.snapshot()
    edit()
    time.sleep(0.5)
    return timed(own.call, api.Restore(own.last, dry_run=True, quick=True))


def confirmation(bench, root):
    edit, times = samples.Edits(root), defaultdict(list)
    settle()
    with ExitStack() as held:
        own = held.enter_context(closing(Flagpost(root)))
        own.snapshot()
        tools = [own, *bench.gits(root, held)]
        window = Workbench(root)
        held.callback(window.shutdown)
        window.show()
        for number in range(5):
            for tool in rotated(tools, number):
                beside_the_window(tool.snapshot)
                edit()
                if tool is own:
                    took = click_until_confirmation(window.panel, own.last)
                    beside_the_window(own.call, api.Restore(own.last, dry_run=True))  # its walk
                else:
                    took = timed(lambda git=tool: git.run("status", stdout=subprocess.DEVNULL))
                times[tool.name].append(took)
        paths = [str(path.relative_to(root)) for path in edit.small[:10]]
        dialogs = [bare_dialog(window.panel, paths) for _ in range(5)]
        plans = [beside_the_window(plan_alone, own, edit) for _ in range(5)]
    bench.report.race("The confirmation appears, MANY", times, {"Git": 5})
    floor(bench, "a dialog of Qt's own widgets, built and painted", dialogs)
    floor(bench, "the service's answer with the confirmation's list", plans)
    near = median(times[own.name]) / (median(dialogs) + median(plans))
    bench.report.rows.append(("The confirmation over those two floors", f"{near:.1f}x", "", "", ""))
    floor(bench, "one stat of each file, MANY", [timed(stat_everything, root) for _ in range(5)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="only check that the benchmark works")
    parser.add_argument("--real", type=Path, help="a folder to use as REAL, instead of fetching it")
    parser.add_argument("--restored", type=int, default=6000, help="files in the large restore")
    parser.add_argument("--many", type=int, default=200_000, help="files in MANY")
    options = parser.parse_args()
    real = None if options.tiny else options.real or samples.real()
    with samples.scratch_home() as scratch:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication([])
        bench = Bench(scratch, real, options.tiny)
        many = samples.many(scratch / "many", 200 if options.tiny else options.many)
        floors.everyday(bench, "REAL", bench.real)
        floors.everyday(bench, "MANY", many)
        large_restore(bench, 60 if options.tiny else options.restored)
        confirmation(bench, many)
        floors.two_syncs(bench)
        floors.bare_hook(bench)
    print(f"\n{bench.report.table()}")


if __name__ == "__main__":
    main()
