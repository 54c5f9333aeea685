"""An error that nothing caught: the user hears of it, and the window goes on with their typing."""

from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from flagpost.base.logged import log
from flagpost.machine.logs import log_file
from flagpost_ui.workbench.questions import warn


class Unexpected(QObject):
    """Logs uncaught errors, and shows one warning at a time. `hook` is for `sys.excepthook`."""

    _raised = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._box: QMessageBox | None = None
        # Queued, since the error may have come from painting or from another thread.
        self._raised.connect(self._show_warning, Qt.ConnectionType.QueuedConnection)

    def hook(
        self, kind: type[BaseException], error: BaseException, _: TracebackType | None
    ) -> None:
        log.error("The window met an error", exc_info=error)
        self._raised.emit(kind.__name__)

    def _show_warning(self, name: str) -> None:
        if self._box:  # one that repeats must not bury the window
            return
        text = self.tr(
            "Flagpost ran into a fault of its own ({0}). Your typing and your checkpoints are "
            "safe. Save your work and restart it. To report this, send {1}"
        )
        self._box = warn(QApplication.activeWindow(), text.format(name, log_file("window")))
        self._box.finished.connect(self._on_closed)

    def _on_closed(self) -> None:
        self._box = None
