"""How long a turn has been running, or took."""

import time

from PySide6.QtCore import QCoreApplication, QTimer

from flagpost_ui.widgets.controls import Remark

WORTH_SHOWING = 10  # seconds


def duration(seconds: float) -> str:
    """Return "42 s", "3 min 5 s" or "1 h 20 min"."""
    minutes, rest = divmod(int(seconds), 60)
    if minutes >= 60:
        return QCoreApplication.translate("Duration", "{0} h {1} min").format(*divmod(minutes, 60))
    if minutes:
        return QCoreApplication.translate("Duration", "{0} min {1} s").format(minutes, rest)
    return QCoreApplication.translate("Duration", "{0} s").format(rest)


class RunningRemark(Remark):
    """Says what a turn is doing and, after a while, for how long it has run."""

    def __init__(self, text: str, began: float) -> None:
        super().__init__("more", text, "accent")
        self._text, self._began = text, began
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._show_time)
        timer.start()
        self._show_time()

    def _show_time(self) -> None:
        if (seconds := time.time() - self._began) >= WORTH_SHOWING:
            self.label.setText(f"{self._text} {duration(seconds)}")
