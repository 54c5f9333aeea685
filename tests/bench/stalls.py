"""Times the longest gap in the window's event loop while it shows large things.

The processor time is the UI thread's alone, which other programs on the machine change less.
"""

import argparse
import gc
import os
import re
import sys
import threading
import time
from contextlib import closing
from functools import partial

import samples
import scenes
from peers import Flagpost
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTreeWidget
from report import Report, seconds
from window import TICK

from flagpost import api
from flagpost_ui.panel.controllers.dialogs import DialogOpener
from flagpost_ui.workbench.window import Workbench

COLOURED = (
    "for n in range(500):"
    " print(f'\\33[32mPASS\\33[0m {n:4} \\33[1mtests/level.gd\\33[0m', 'x' * 23)"
    "\nprint('\\33[31mThe end\\33[0m')"
)
AFTERWARDS = 50  # ticks, for what is laid out and painted once the work is done


def longest_gap(action, is_done):
    """Runs the event loop from an action until it is done. Gives wall and processor seconds."""
    loop, longest, left = QEventLoop(), (0, 0), AFTERWARDS
    last = time.perf_counter(), time.thread_time()

    def tick():
        nonlocal last, longest, left
        gap = time.perf_counter() - last[0] - TICK, time.thread_time() - last[1]
        longest = tuple(map(max, longest, gap))
        left -= bool(is_done())
        if not left:
            loop.quit()
        last = time.perf_counter(), time.thread_time()

    timer = QTimer(interval=int(TICK * 1000), timeout=tick)
    timer.start()
    QTimer.singleShot(0, action)
    limit = QTimer(interval=300_000, timeout=loop.quit)
    limit.start()
    loop.exec()
    timer.stop()
    assert not left, "it was never shown"
    return longest


def shows_output(window):
    views = window.panel.findChildren(QPlainTextEdit)
    return any(view.document().lastBlock().text() == "The end" for view in views)


def shows_objects(window):
    trees = window.panel.findChildren(QTreeWidget)
    return any(tree.isVisible() and tree.topLevelItemCount() for tree in trees)


def changed_scene(own, engine, name, size):
    """Stores a scene before and after each of its objects moves, and gives that span."""
    data = scenes.generate(engine, size)
    data = re.sub(rb'parent="Prop\d+"', b'parent="."', data)  # all of Godot's nodes are siblings
    (own.root / name).write_bytes(data)
    own.snapshot()
    before = own.last
    (own.root / name).write_bytes(data.replace(b"0.25", b"0.75"))
    own.snapshot()
    return api.Span(before, own.last)


def cases(own, window, spans):
    """Yields each case's title, its action, and what tells that it is done."""
    opened = time.monotonic()
    yield "opening", lambda: None, lambda: time.monotonic() > opened + 3
    command = threading.Thread(target=own.call, args=[api.Send(f'!"{sys.executable}" tests.py')])
    yield "coloured output", command.start, lambda: not command.is_alive() and shows_output(window)
    for engine, span in spans.items():
        review = partial(window.panel.findChild(DialogOpener).show_review, span)
        yield f"reviewing a {engine} scene", review, partial(shows_objects, window)
        yield f"closing the {engine} scene", QApplication.activeModalWidget().reject, lambda: True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=10, metavar="MB", help="of each scene")
    size, report = parser.parse_args().size * 1e6, Report()
    with samples.scratch_home() as scratch:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        (root := scratch / "game").mkdir()
        (root / "tests.py").write_text(COLOURED)
        gc.freeze()  # as the window's own main does
        application = QApplication([])
        with closing(Flagpost(root)) as own:
            names = {"Unity": "level.unity", "Godot": "level.tscn"}
            spans = {each: changed_scene(own, each, name, size) for each, name in names.items()}
            window = Workbench(root)
            window.show()
            application.processEvents()
            for title, action, is_done in cases(own, window, spans):
                wall, processor = longest_gap(action, is_done)
                value = f"{seconds(wall)}; processor {seconds(processor)}"
                report.plain(f"Longest UI stall, {title}", value, "50 ms", wall < 0.05)
            window.shutdown()
    print(f"\n{report.table()}")


if __name__ == "__main__":
    main()
