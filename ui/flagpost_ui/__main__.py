"""`python -m flagpost_ui [ROOT]`: the window, as `flagpost open` starts it."""

import argparse
import ctypes
import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from flagpost.base import utf8_mode
from flagpost.base.paths import printable
from flagpost.machine.home import resource
from flagpost.machine.logs import keep_log
from flagpost_ui.workbench import appearance
from flagpost_ui.workbench.start import StartPage
from flagpost_ui.workbench.unexpected import Unexpected
from flagpost_ui.workbench.window import Workbench


def _application() -> QApplication:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Flagpost")
    application.setDesktopFileName("flagpost")
    application.setWindowIcon(QIcon(str(resource("icons/application.svg"))))
    if sys.platform == "win32":
        application.setStyle("Fusion")  # Windows 10's native style has no dark palette
        # Or the taskbar would show Python's icon.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Flagpost.Workbench")
    appearance.apply_saved()
    return application


def _exit_on_signals(application: QApplication) -> None:
    """Make Ctrl+C and SIGTERM end the event loop, so that the window shuts down in order."""
    signalled: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: signalled.append(number))
    # Python runs its signal handlers only while it runs, which an idle Qt loop never lets it.
    pulse = QTimer(application, interval=200)
    pulse.timeout.connect(lambda: application.exit() if signalled else None)
    pulse.start()


def main() -> int:
    """Show the start page or a project's window, and return the exit status once it closes."""
    utf8_mode.restart_if_ascii()
    parser = argparse.ArgumentParser(prog="python -m flagpost_ui")
    parser.add_argument("root", type=Path, nargs="?", help="the project's folder")
    parser.add_argument("--demo", action="store_true", help="offer the sample game's turns")
    parser.add_argument("--choose", type=Path, help="a folder to choose on the start page")
    parser.add_argument("--say", default="", help="a notice for the start page")
    arguments = parser.parse_args()
    if arguments.root and not os.path.isdir(arguments.root):
        print(f"{printable(str(arguments.root))} is not a folder.", file=sys.stderr)
        return 1
    keep_log("window")
    gc.freeze()  # or each full collection stalls the window to look through all that is imported
    application = _application()
    _exit_on_signals(application)
    windows: list[StartPage | Workbench] = []  # held, or Python would delete one before its end

    def follow(window: StartPage | Workbench) -> None:
        if windows:
            windows[-1].setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        windows.append(window)
        window.replaced.connect(follow)

    first = Workbench(arguments.root) if arguments.root else StartPage(arguments.say)
    follow(first)
    if arguments.demo and isinstance(first, Workbench):
        first.offer_demo()
    if arguments.choose and isinstance(first, StartPage):
        first.open(arguments.choose)
    first.show()
    sys.excepthook = Unexpected(application).hook
    status = application.exec()
    sys.excepthook = sys.__excepthook__
    last = windows[-1]
    last.shutdown()
    if isinstance(last, Workbench) and (folder := last.tabs.back_up_unsaved()):
        print(f"Your unsaved edits are kept in {printable(str(folder))}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
