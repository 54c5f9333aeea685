"""Shows a project until standard input ends, then prints the longest gap in its event loop.

With no project the window is empty, and its gaps are the machine's own.
"""

import gc
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QSocketNotifier, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from flagpost_ui.workbench.window import Workbench

TICK = 0.002


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    gc.freeze()  # as the window's own main does
    application = QApplication([])
    window = Workbench(Path(sys.argv[1])) if sys.argv[1:] else QWidget()
    window.show()
    application.processEvents()
    last, longest = time.perf_counter(), 0.0

    def tick():
        nonlocal last, longest
        last, longest = time.perf_counter(), max(longest, time.perf_counter() - last - TICK)

    timer = QTimer(interval=int(TICK * 1000), timeout=tick)
    timer.start()
    ending = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
    ending.activated.connect(lambda: application.exit())
    print("shown", flush=True)
    application.exec()
    if isinstance(window, Workbench):
        window.shutdown()
    print(longest)


if __name__ == "__main__":
    main()
